"""The jobs of each stage of the checks: the tests, the linters and the sanitizers."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from jobs import ROOT, Job

LINUX_BOARDS = "linux-aarch64", "linux-armv7"
BARE_BOARDS = "mps2-an386", "mps3-an547", "netduinoplus2", "microbit", "virt-rv32"
BOARDS = *LINUX_BOARDS, *BARE_BOARDS
CORES_WITH_NO_BOARD = "cortex-m7", "cortex-m33"
PRESETS = "release", *BOARDS, *CORES_WITH_NO_BOARD
LINTERS = "build/venv/lint/bin"
# Builds and environments start before all else, because the rest waits for them.
FIRST = 10_000
# For each cross build, the sources that the host's build does not show to clang-tidy.
TIDY_PATTERNS = {
    "release": ["*"],
    "linux-aarch64": ["kernels/*simd*", "platform/linux/old_glibc*"],
    "mps2-an386": [
        "platform/*",
        "monitor/bare_metal*",
        "examples/*",
        "kernels/*mcu*",
        "runtime/memory_type*",
        "tests/cortex_m/*",
    ],
    "mps3-an547": ["platform/mps3-an547/*", "kernels/*mcu*"],
    "netduinoplus2": ["platform/netduinoplus2/*"],
    "microbit": ["platform/microbit/*", "kernels/*mcu*"],
    "virt-rv32": ["platform/riscv/*", "platform/virt-rv32/*", "kernels/*mcu*"],
}


def sources(*patterns: str) -> list[str]:
    """The project's files with such names. A release archive has no git to ask."""
    tops = [p for p in ROOT.iterdir() if p.name == ".ci" or not re.match(r"\.|build$", p.name)]
    paths = [path for top in tops for path in (top, *top.rglob("*")) if path.is_file()]
    return sorted(str(p.relative_to(ROOT)) for p in paths if any(map(p.match, patterns)))


@dataclass
class Checks:
    """Collects jobs by name, so that stages share the builds that they need."""

    jobs: dict[str, Job] = field(default_factory=dict)
    tests_found: int = 0

    def add(self, job: Job) -> str:
        return self.jobs.setdefault(job.name, job).name

    def venv(self, folder: str) -> str:
        return self.add(Job(f"venv {folder}", ["./dev", "venv", folder], cost=3 * FIRST))

    def build(self, preset: str) -> str:
        job = Job(f"build {preset}", ["./dev", "preset", preset], cost=FIRST)
        if preset == "release":
            job.needs, job.cost = [self.venv("tests/python")], 2 * FIRST
        elif preset == "sanitize-32":
            job.command = [*job.command, "fuzz"]
        elif preset in BARE_BOARDS:
            job.needs = [self.build("release")]  # Its command compiles the examples' models.
        return self.add(job)

    def add_tests(self, preset: str, arguments: Sequence[str], uses_boards: bool = True) -> None:
        """Makes a job of each test that ctest selects with these arguments."""
        is_for_host = preset in ("release", "sanitize")
        needs = [self.build(name) for name in (BOARDS if is_for_host and uses_boards else ())]
        ctest = ["ctest", "--preset", preset, *arguments]
        is_verbose = bool({"-V", "-VV", "--verbose"} & set(arguments))

        def list_tests() -> Iterator[Job]:
            listing = subprocess.check_output([*ctest, "--show-only=json-v1"], cwd=ROOT, text=True)
            for test in json.loads(listing[listing.index("{") :])["tests"]:
                self.tests_found += 1
                settings = {entry["name"]: entry["value"] for entry in test["properties"]}
                command = [*ctest, "-R", f"^{re.escape(test['name'])}$"]
                name, cost = f"test {preset} {test['name']}", settings.get("COST", 1)
                yield Job(name, command, needs, cost, shows_output=is_verbose)

        self.jobs[self.build(preset)].then = list_tests

    def test(self, arguments: Sequence[str]) -> None:
        for preset in PRESETS:
            self.add_tests(preset, arguments)

    def lint_text(self) -> None:
        """Adds the linters that need no build."""
        venv = self.venv("tools/lint")
        code, scripts = sources("*.cpp", "*.h", "*.c"), sources("dev", "run", "*.sh")
        typed = [file for file in sources("*.py") if not file.startswith("tests/")]
        self.add(Job("clang-format", ["clang-format-19", "--dry-run", "--Werror", *code], cost=5))
        self.add(Job("shellcheck", ["shellcheck", *scripts]))
        self.add(Job("layers", ["python3", "-B", "tools/lint/layers.py"]))
        self.add(Job("ruff format", [f"{LINTERS}/ruff", "format", "--check"], [venv]))
        self.add(Job("ruff check", [f"{LINTERS}/ruff", "check"], [venv]))
        self.add(Job("mypy", [f"{LINTERS}/mypy", *typed], [venv], cost=5))

    def lint(self) -> None:
        self.lint_text()
        for preset, patterns in TIDY_PATTERNS.items():
            command = ["python3", "-B", "tools/lint/tidy.py", f"build/{preset}", *patterns]
            cost = 300 if preset == "release" else 20
            # clang-tidy needs the headers that the build generates.
            self.add(Job(f"clang-tidy {preset}", command, [self.build(preset)], cost))

    def sanitize(self) -> None:
        self.add_tests("sanitize", [])
        needs = [self.build("sanitize"), self.build("sanitize-32"), self.venv("tests/python")]
        for targets in "onnx", "tflite", "plan plan-32", "monitor npy csv":
            command = ["tests/fuzz/run.sh", "-runs=5000", *targets.split()]
            self.add(Job(f"fuzz {targets}", command, needs, cost=40))
