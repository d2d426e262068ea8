"""Fails on an include that crosses the layers of docs/architecture.md, or that makes a cycle."""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ON_DEVICES = "base", "format", "kernels", "runtime", "platform", "monitor"
FAMILIES = (
    "kernels/*"  # Every folder with an entries.def. They may use each other, but in no cycle.
)
KERNELS = "include", "math", "layout", "mcu", "simd", "entry", "glsl", "*", "catalog"
COMPILER = "ir", "program", "ops", "import", "passes", "quantize", "memory", "self_test", "emit"
TOOLS = "files", "device", "report", "export", "cli", "python", "bench"
# Each layer may use those before it, but for the exceptions.
LAYERS = (
    "base",
    "format",
    *(f"kernels/{name}" for name in KERNELS),
    "runtime",
    "platform",
    "monitor",
    "host",
    *(f"compiler/{name}" for name in COMPILER),
    "compiler",
    *(f"tools/{name}" for name in TOOLS),
)
EXCEPTIONS = {(user, used) for user in ("host", "compiler") for used in ("platform", "monitor")}
# These headers allocate or throw. Of the device's folders, only the plan's writer may use them.
FOR_HOSTS = re.compile(
    r"vector|string|(unordered_)?(map|set)|deque|list|functional|[io]?[fs]?stream|filesystem"
    r"|stdexcept|thread|future|regex|(fmt|nlohmann|CLI|onnx|spirv-tools)/.*|format/write\.h"
)
# Of the host's code, only host/os/ may use these.
OF_A_SYSTEM = re.compile(
    r"(sys|asio)/.*|csignal|(dlfcn|elf|fcntl|iconv|io|link|malloc|poll|pthread|spawn|termios"
    r"|unistd|uv|windows)\.h"
)
MAY_CALL_THE_SYSTEM = *ON_DEVICES, "host/os/", "tools/bench/"
WRITER = "format/write.h", "format/write.cpp"
SUFFIXES = ".h", ".c", ".cpp", ".in", ".def", ".fbs", ".glsl", ".comp"
# Where each public header is. The build generates <ingot/kernels.h>.
PUBLIC = {"ingot/kernels.h": "kernels/include/ingot/kernels.h"} | {
    f"ingot/{path.name}": path.relative_to(ROOT).as_posix()
    for top in ON_DEVICES
    for path in (ROOT / top).rglob("include/ingot/*.h")
}


def layer_of(file: str) -> str | None:
    """Gives None for a file that is in no layer."""
    folder = "/".join(file.split("/")[:2])
    if (ROOT / folder / "entries.def").exists():
        return FAMILIES
    if folder in LAYERS:
        return folder
    if file.count("/") == 1 and file.startswith("kernels/"):
        return "kernels/catalog"  # These are generated from the lists of all families.
    top = file.split("/")[0]
    return top if top in LAYERS and (top != "compiler" or file.count("/") == 1) else None


def may_use(layer: str, used: str | None) -> bool:
    is_excepted = (layer.split("/")[0], used) in EXCEPTIONS
    return used in LAYERS[: LAYERS.index(layer) + 1] and not is_excepted


def includes_of(file: str) -> list[str]:
    pattern = r'^\s*(?:#\s*)?include\s*["<](.*?)[">]'
    return re.findall(pattern, (ROOT / file).read_text(), re.MULTILINE)


def find_faults() -> Iterator[str]:
    tops = {layer.split("/")[0] for layer in LAYERS}
    paths = (path for top in tops for path in (ROOT / top).rglob("*") if path.suffix in SUFFIXES)
    # Which files include which, and which folders use which.
    uses: dict[str, set[str]] = defaultdict(set)
    for file in sorted(path.relative_to(ROOT).as_posix() for path in paths):
        layer = layer_of(file)
        if layer is None:
            if not file.startswith("tools/lint/"):
                yield f"{file}: its folder is in no layer"
            continue
        for header in includes_of(file):
            used = PUBLIC.get(header, header)
            is_ours = used.split("/")[0] in (*tops, "tests", "examples")
            if ".." in header or (is_ours and not may_use(layer, layer_of(used))):
                yield f"{file}: {layer}/ may not include {header}"
            elif file.startswith(ON_DEVICES) and file not in WRITER and FOR_HOSTS.fullmatch(header):
                yield f"{file}: device code may not include {header}"
            elif not file.startswith(MAY_CALL_THE_SYSTEM) and OF_A_SYSTEM.fullmatch(header):
                yield f"{file}: {header} belongs in host/os/"
            elif "/include/" in file and is_ours and header not in PUBLIC:
                yield f"{file}: a public header may not include {header}"
            elif is_ours:
                uses[file].add(used)
                folder, used_folder = (name.rpartition("/")[0] for name in (file, used))
                if folder != used_folder and file.startswith(("kernels/", "compiler/")):
                    uses[f"{folder}/"].add(f"{used_folder}/")
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield f"there is a cycle: {' includes '.join(reversed(error.args[1]))}"


if __name__ == "__main__":
    if faults := list(find_faults()):
        sys.exit("\n".join(faults))
