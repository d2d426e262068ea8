"""The jobs that use the corpus of models beside the checkout."""

import platform
import shutil
from pathlib import Path

from jobs import ROOT, Job
from stages import BOARDS, Checks

CHECK_CORPUS = "../shared/check-corpus"
# .ci/strict_ingot.py keeps each plan here, so that all the jobs with the same options share it.
PLANS = ROOT / "build/corpus-plans"
RELEASED_MONITOR = ROOT / "build/released/build/bin/ingot-monitor"

ALL: list[str] = []
SMALL = ["core-*", "tiny-*-int8", "sequence-micro-wake-word-int8"]
FAULTS = ["--corpus", "../shared/cases", "fault-*"]
IMPORTS = ["--corpus", "../shared/cases", "import-*"]
VARYING = ["--corpus", "../shared/cases", "loops-*", "lengths-*", "detect-*"]
NUMBERS = ["--corpus", "../shared/cases", "numbers-*"]
SOUNDS = ["--corpus", "../shared/cases", "sound-*"]
# The options of `ingot compile`, those of `ingot run`, and the cases.
RUNS = [
    ("--vulkan", "--backend vulkan", ALL),
    ("--target aarch64", "--board linux-aarch64 --cpu cortex-a53", ALL),
    ("--target aarch64", "--board linux-aarch64 --cpu cortex-a76", ALL),
    ("--target armv7", "--board linux-armv7", ALL),
    ("--ram min --threads 2", "--backend cpu", ALL),
    ("--format 1", f"--via {RELEASED_MONITOR}", ALL),
    ("--target cortex-m4", "--board mps2-an386", [*SMALL, "trees-*", "edge-tree-*"]),
    ("--target cortex-m55", "--board mps3-an547", SMALL),
    ("--target riscv32", "--board virt-rv32", [*SMALL, "trees-*"]),
    ("--external-io", "--backend cpu", ["core-*", "edge-[!m]*", "tiny-*-int8"]),
    ("--target cortex-m4 --ram min", "--board mps2-an386", SMALL),
    ("--target cortex-m55 --ram min", "--board mps3-an547", ["tiny-*-int8"]),
    ("--target cortex-m0 --ram min", "--board microbit", ["tiny-kws-int8"]),
    ("--target cortex-m4", "--board netduinoplus2", ["tiny-kws-int8"]),
    ("--target cortex-m0", "--board microbit", ["tiny-hello-world-int8", "core-index-select"]),
    (
        "--vulkan --vulkan-shared --vulkan-tile 8x8 --vulkan-group 32",
        "--backend vulkan",
        ["core-*", "edge-matmul-*", "edge-dense-*", "tiny-anomaly-int8"],
    ),
    (
        "--vulkan --ram min --external-io",
        "--backend vulkan",
        ["tiny-kws-int8", "vision-mnist*", "edge-conv-int8-odd-channels"],
    ),
    ("--target host", "--backend cpu", FAULTS),
    ("--target host", "--isa portable", FAULTS),
    ("--vulkan", "--backend vulkan", FAULTS),
    ("--target cortex-m4", "--board mps2-an386", FAULTS),
    ("", "", IMPORTS),  # With no options, the checker also holds the cases to their limits.
    ("--vulkan", "--backend vulkan", IMPORTS),
    ("--target cortex-m4", "--board mps2-an386", IMPORTS),
    ("", "", NUMBERS),
    ("--target host", "--isa portable", NUMBERS),
    ("--ram min --threads 2", "--backend cpu", NUMBERS),
    ("--vulkan", "--backend vulkan", NUMBERS),
    ("--target aarch64", "--board linux-aarch64", NUMBERS),
    ("--target armv7", "--board linux-armv7", NUMBERS),
    ("--target cortex-m4", "--board mps2-an386", NUMBERS),
    ("--target cortex-m55", "--board mps3-an547", NUMBERS),
    ("", "", VARYING),
    ("--vulkan", "--backend vulkan", VARYING),
    ("--target aarch64", "--board linux-aarch64", VARYING),
    ("--target cortex-m4", "--board mps2-an386", VARYING),
    ("", "", SOUNDS),
    ("--vulkan", "--backend vulkan", SOUNDS),
    ("--target aarch64", "--board linux-aarch64", SOUNDS),
    ("--target cortex-m4", "--board mps2-an386", SOUNDS),
    ("--target cortex-m55", "--board mps3-an547", SOUNDS),
]


def host_isas() -> list[str]:
    """The instruction sets that this machine can run."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    needs: dict[str, set[str]] = {"neon": set(), "neondot": {"asimddp"}}
    if platform.machine() != "aarch64":
        needs = {"sse": set(), "avx2": {"avx2", "fma"}, "avx512": {"avx512bw", "avx512vl"}}
    return ["portable", *(isa for isa in needs if needs[isa] <= flags)]


def add_corpus(checks: Checks) -> None:
    shutil.rmtree(PLANS, ignore_errors=True)
    host = checks.build("release")
    everything = [host, *(checks.build(board) for board in BOARDS)]
    released = checks.add(Job("build the released runtime", ["tests/frozen/released.sh"], cost=500))
    for script in "cortex_m", "counts", "riscv", "pools", "self_test", "sensors", "quantize":
        command = ["python3", "-B", f"tools/bench/{script}.py", "--check"]
        checks.add(Job(f"counts of {script}.py", command, everything, cost=20))
    mutants = ["build/venv/python/bin/python", "-B", "tests/mutants/mutants.py", "--quick"]
    checks.add(Job("mutants", mutants, [host], cost=100))

    on_each_isa = [("--target host", f"--isa {isa}", ALL) for isa in host_isas()]
    for compile_options, run_options, cases in RUNS + on_each_isa:
        is_released = str(RELEASED_MONITOR) in run_options
        where = "the released runtime" if is_released else run_options
        kind = f"cases {cases[-1]}" if "--corpus" in cases else "corpus"
        name = f"{kind}: {compile_options}, on {where}" if where else kind
        command = [CHECK_CORPUS, "--ingot", ".ci/strict_ingot.py", *cases]
        command += [f"--compile={compile_options}", f"--run={run_options}"] if where else []
        needs = [*everything, *([released] if is_released else [])]
        checks.add(Job(name, command, needs, cost=10 if cases else 200))
