"""Reads the lists of faults, and builds a monitor that can switch each of them on.

A list is a TOML file in this folder. Each `[[fault]]` has a `name`, a `kind`, a `file`, the `old`
text, which must occur once in that file, and the `new` text that takes its place. In the new text,
`FAULT` is true while that fault is switched on. With it false the code must do what it did before.
"""

import re
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# The files and folders that the monitor is built from.
SOURCES = ["CMakeLists.txt", "cmake", "toolchains", "tests/mutants"]
SOURCES += ["base", "format", "kernels", "runtime", "platform", "monitor"]


@dataclass(frozen=True)
class Fault:
    name: str
    kind: str
    file: str
    old: str
    new: str
    list_name: str


def read_faults():
    return [
        Fault(**entry, list_name=path.stem)
        for path in sorted(HERE.glob("*.toml"))
        for entry in tomllib.loads(path.read_text())["fault"]
    ]


def mutate(text, numbered_faults):
    """Applies the faults of one file. Their old texts may not overlap."""
    edits = []
    for number, fault in numbered_faults:
        if text.count(fault.old) != 1:
            raise SystemExit(
                f"error: the old text of '{fault.name}' occurs {text.count(fault.old)} times in "
                f"{fault.file}; bring it up to date"
            )
        new = re.sub(r"\bFAULT\b", f"INGOT_FAULT_IS_ON({number})", fault.new)
        edits.append((text.index(fault.old), fault, new))
    end = len(text)
    for start, fault, new in sorted(edits, key=lambda edit: -edit[0]):
        if start + len(fault.old) > end:
            raise SystemExit(f"error: the old text of '{fault.name}' overlaps another's")
        text, end = text[:start] + new + text[start + len(fault.old) :], start
    return f'#include "tests/mutants/switch.h"\n{text}'


def build_monitor(faults, folder):
    """Copies the sources with the faults in them, and leaves unchanged copies alone."""
    source, build = folder / "source", folder / "build"
    for top in SOURCES:
        for path in [ROOT / top, *(ROOT / top).rglob("*")]:
            if not path.is_file() or path.suffix == ".pyc":
                continue
            name = path.relative_to(ROOT).as_posix()
            text = path.read_text()
            if here := [(number, f) for number, f in enumerate(faults) if f.file == name]:
                text = mutate(text, here)
            if name == "monitor/CMakeLists.txt":
                text += "target_sources(ingot-monitor PRIVATE ../tests/mutants/switch.cpp)\n"
            copy = source / name
            if not copy.exists() or copy.read_text() != text:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(text)
    options = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_CXX_FLAGS_RELEASE": "-O1 -w",
        "INGOT_HOST_TOOLS": "OFF",
        "INGOT_VULKAN": "OFF",
        "INGOT_INSTALL": "OFF",
    }
    defines = [f"-D{key}={value}" for key, value in options.items()]
    subprocess.run(
        ["cmake", "-S", source, "-B", build, "-G", "Ninja", *defines],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    subprocess.run(["cmake", "--build", build, "--target", "ingot-monitor"], check=True)
    return build / "bin/ingot-monitor"
