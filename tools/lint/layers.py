"""Fails on an include that crosses the layers of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ON_DEVICES = "kernels", "runtime", "platform", "monitor"
TOOLS = "text", "files", "device", "report", "export", "cli", "python", "bench"
# Each may use those before it, but for the exceptions.
LAYERS = (*ON_DEVICES, "compiler", *(f"tools/{name}" for name in TOOLS))
EXCEPTIONS = {("compiler", "platform"), ("compiler", "monitor")}
# These allocate or throw.
FOR_HOSTS = re.compile(
    r"vector|string|(unordered_)?(map|set)|deque|list|functional|[io]?[fs]?stream|filesystem"
    r"|stdexcept|thread|future|regex|(fmt|nlohmann|CLI|onnx|spirv-tools)/.*"
)
PUBLIC = {
    f"ingot/{path.name}": layer
    for layer in ON_DEVICES
    for path in (ROOT / layer).rglob("include/ingot/*.h")
}


def owner_of(header: str) -> str | None:
    """None for a header from outside the project."""
    folders = (*LAYERS, "tools", "tests", "examples")
    return PUBLIC.get(header) or next((f for f in folders if header.startswith(f"{f}/")), None)


def may_use(layer: str, owner: str) -> bool:
    return owner in LAYERS[: LAYERS.index(layer) + 1] and (layer, owner) not in EXCEPTIONS


def find_faults(layer: str) -> Iterator[str]:
    for path in sorted((ROOT / layer).rglob("*")):
        if path.suffix not in (".h", ".c", ".cpp", ".in", ".def"):
            continue
        for header in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', path.read_text(), re.M):
            owner, file = owner_of(header), path.relative_to(ROOT)
            if ".." in header or (owner and not may_use(layer, owner)):
                yield f"{file}: {layer}/ may not include {header}"
            elif layer in ON_DEVICES and FOR_HOSTS.fullmatch(header):
                yield f"{file}: device code may not include {header}"
            elif "include" in file.parts and owner and header not in PUBLIC:
                yield f"{file}: a public header may not include {header}"


if __name__ == "__main__":
    if faults := [fault for layer in LAYERS for fault in find_faults(layer)]:
        sys.exit("\n".join(faults))
