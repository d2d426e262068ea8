"""Chooses the tests that a change touches, for `./dev quick`."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from jobs import ROOT

CORES = "mps2-an386", "mps3-an547", "microbit", "virt-rv32"
BUILD_CHECKS = ("release", "runtime_tests.plan|command_compile"), (CORES[0], "has_no_heap")
# Each row has a pattern for a changed path, a preset, and a pattern for the names of that preset's
# tests. The latter may use the groups of the former. All rows that match apply.
RULES = [
    # A change to the build, or to a header that every board uses, must at least compile and link.
    *((r".*(CMake|\.cmake)|platform/\w+\.h|tests/main", *row) for row in BUILD_CHECKS),
    (r"(base|format|runtime)/", "release", r"runtime_|monitor_|c_api|no_heap"),
    (r"(format|kernels)/.*\.fbs", "release", r"schemas_only_grow"),
    (r"kernels/", "release", r"runtime_tests.frozen|kernel_tests.entries"),
    (r"kernels/(include|math|layout|simd|entry|glsl|catalog)/", "release", r"kernel_tests\."),
    (r"kernels/.*(variants|packings)\.h", "release", r"python_tuning"),
    (r"kernels/.*neon", "linux-aarch64", r"kernel_tests\."),
    *((r"kernels/.*mcu", core, r"kernel_tests") for core in CORES),
    (r"runtime/vulkan/|compiler/emit/spirv/", "release", r"vulkan_tests"),
    (r"runtime/self_test|runtime/probe", "release", r"compiler_tests.(self_test|probes)"),
    (r"platform/linux/|monitor/", "release", r"runtime_tests|monitor_|command_(devices|flash)"),
    (r"platform/(bare_metal|cortex_m)/|tests/(cortex_m|firmware)/", CORES[0], r"."),
    (r"platform/(bare_metal|riscv|virt-rv32)/|tests/riscv/", "virt-rv32", r"."),
    (r"platform/(mps.-an\d+|microbit|netduinoplus2)/", r"\1", r"."),
    (r"host/|toolchains/|compiler/", "release", r"compiler_tests"),
    (r"compiler/(ir|program|ops|passes|memory|import/onnx)/", "release", r"python_differential"),
    (r"host/|tools/cli/", "release", r"tools_tests|command_(compile|run|overwriting)|python_docs"),
    (r"tools/files/", "release", r"tools_tests|python_(files|tables|pixels)"),
    (r"tools/device/", "release", r"command_(devices|links|flash|rollback|unchecked)"),
    (r"tools/.*(signing|key_file)|platform/sodium/", "release", r"signed_|command_signing"),
    (r"tools/report/", "release", r"python_(report|tuning)|command_tiles"),
    (r"tools/export/", "release", r"python_(export|kernel_sets)"),
    (r"tools/python/", "release", r"python_(module|mismatch)"),
    (r"cmake/(install|monitors|host_libraries)|tests/packages/", "release", r"installed_files"),
    (r"examples/", "release", r"_example|python_custom"),
    (r"docs/|README", "release", r"python_docs|compiler_tests.manual"),
    (r"tests/cli/(\w+)_test\.py", "release", r"command_\1$"),
    (r"tests/python/(\w+)_test\.py", "release", r"python_\1$"),
    (r"tests/runtime/isa_test", "linux-armv7", r"runtime_tests.isa"),
    (r"tests/\w+/(\w+)_test\.cpp", "release", r"_tests.\1$"),
    (
        r"tests/(kernel|compiler|runtime|monitor|vulkan|fuzz)s?/(?!\w+_test\.)",
        "release",
        r"\1_tests",
    ),
    (r"tests/cli/(?!\w+_test\.)", "release", r"command_"),
    (r"tests/python/(?!\w+_test\.)", "release", r"python_"),
    (r"tests/c_api/", "release", r"c_api"),
]


def changed_files(base: str) -> list[str]:
    """The files that differ from this commit, with those that git does not know yet."""
    commands = ["diff", "--name-only", base, "--"], ["ls-files", "--others", "--exclude-standard"]
    outputs = [subprocess.check_output(["git", *words], cwd=ROOT, text=True) for words in commands]
    return "".join(outputs).splitlines()


def suites_of_family(family: str) -> Iterator[str]:
    """The kernel suites that use a family, or a family that builds on it."""
    users = {family} | {
        path.parent.name
        for path in ROOT.glob("kernels/*/*.*")
        if f'"kernels/{family}/' in path.read_text()
    }
    for suite in ROOT.glob("tests/kernels/*_test.cpp"):
        if any(f'"kernels/{user}/' in suite.read_text() for user in users):
            yield f"kernel_tests.{suite.stem.removesuffix('_test')}$"


def tests_for(files: list[str]) -> dict[str, str]:
    """For each preset, a pattern for the names of the tests that these files touch."""
    patterns: dict[str, set[str]] = defaultdict(set)
    for file in files:
        for path, preset, tests in RULES:
            if match := re.match(path, file):
                patterns[match.expand(preset)].add(
                    tests.replace(r"\1", match[match.lastindex or 0])
                )
        if (ROOT / Path(file).parent / "entries.def").exists():
            patterns["release"].update(suites_of_family(Path(file).parent.name))
    return {preset: "|".join(sorted(names)) for preset, names in patterns.items()}
