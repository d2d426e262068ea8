"""Fails on an include that crosses the layers of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAY_USE = {
    "kernels": set[str](),
    "runtime": {"kernels"},
    "platform": {"runtime", "kernels"},
    "monitor": {"platform", "runtime", "kernels"},
    "compiler": {"runtime", "kernels"},
}
FOLDERS = {*MAY_USE, "tools", "tests", "examples"}
ON_DEVICES = "kernels", "runtime", "platform", "monitor"
# These allocate or throw.
FOR_HOSTS = re.compile(
    r"vector|string|(unordered_)?(map|set)|deque|list|functional|[io]?[fs]?stream|filesystem"
    r"|stdexcept|thread|future|regex|(fmt|nlohmann|CLI|onnx|spirv-tools)/.*"
)


def find_faults(layer: str, owners: dict[str, str]) -> Iterator[str]:
    for path in sorted((ROOT / layer).rglob("*")):
        if path.suffix not in (".h", ".c", ".cpp", ".in", ".def"):
            continue
        for header in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', path.read_text(), re.M):
            owner = owners.get(header, header.partition("/")[0])
            if ".." in header or (owner in FOLDERS and owner not in {layer, *MAY_USE[layer]}):
                yield f"{path.relative_to(ROOT)}: {layer}/ may not include {header}"
            elif layer in ON_DEVICES and FOR_HOSTS.fullmatch(header):
                yield f"{path.relative_to(ROOT)}: device code may not include {header}"
            elif "include" in path.parts and owner in FOLDERS and header not in owners:
                yield f"{path.relative_to(ROOT)}: a public header may not include {header}"


def main() -> None:
    owners = {
        f"ingot/{path.name}": layer
        for layer in MAY_USE
        for path in (ROOT / layer).rglob("include/ingot/*.h")
    }
    if faults := [fault for layer in MAY_USE for fault in find_faults(layer, owners)]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
