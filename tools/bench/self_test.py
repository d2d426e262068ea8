"""Measures what the self-test costs for the MLPerf Tiny models on emulated Cortex-M boards."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from cortex_m import BOARDS, CORPUS, MODELS, ingot, link_firmware, size_of

MOST_RUNS = 5
MOST_STACK_BYTES = 2048


class Cost(NamedTuple):
    runs: float
    stack_bytes: int
    plan_bytes: int
    code_bytes: int


def first_line(board: str, firmware: Path, plan: Path) -> str:
    symbols = subprocess.check_output(["arm-none-eabi-nm", firmware], text=True).split()
    slot = symbols[symbols.index("ingot_slot0_begin") - 2]
    command: list[str | Path] = ["qemu-system-arm", "-M", board, "-icount", "shift=0"]
    command += ["-display", "none", "-monitor", "none", "-serial", "stdio", "-kernel", firmware]
    command += ["-device", f"loader,file={plan},addr=0x{slot},force-raw=on"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as emulator:
        assert emulator.stdout is not None
        line: bytes = emulator.stdout.readline()
        emulator.kill()
    return line.decode()


def measure(model: str, core: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder) / "model.plan"
        source, target = CORPUS / f"tiny-{model}-int8/model.tflite", f"cortex-{core.lower()}"
        ingot("compile", source, "-o", plan, "--target", target, "--no-self-test")
        bare_plan_bytes = plan.stat().st_size
        ingot("compile", source, "-o", plan, "--target", target)
        ingot("header", plan, "-o", plan.with_name("model.h"), "--name=model")
        bare_bytes = size_of(link_firmware("self_test.cpp", core, plan.parent))
        firmware = link_firmware("self_test.cpp", core, plan.parent, "-DWITH_SELF_TEST")
        verdict, run, test, stack = first_line(BOARDS[core], firmware, plan).split()
        if verdict != "passed":
            sys.exit(f"error: {model} fails its self-test on the {core}")
        plan_bytes = plan.stat().st_size - bare_plan_bytes
        return Cost(int(test) / int(run), int(stack), plan_bytes, size_of(firmware) - bare_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the M4 is over its limits")
    options = parser.parse_args()
    if not CORPUS.exists():
        sys.exit(f"error: {CORPUS} is missing, so THE SELF-TEST'S COST WAS NOT MEASURED")
    m4, m55 = ([measure(model, core) for model in MODELS] for core in ("M4", "M55"))
    rows = {
        "instructions in runs, M4": [f"{cost.runs:.2f}" for cost in m4],
        "instructions in runs, M55": [f"{cost.runs:.2f}" for cost in m55],
        "stack bytes with the kernels', M4": [f"{cost.stack_bytes:,}" for cost in m4],
        "bytes in the plan, M4": [f"{cost.plan_bytes:,}" for cost in m4],
        "bytes of code, M4": [f"{cost.code_bytes:,}" for cost in m4],
    }
    print("\n| the self-test |", " | ".join(MODELS.values()), "|")
    print("| --- |" + " ---: |" * len(MODELS))
    for name, cells in rows.items():
        print("|", " | ".join([name, *cells]), "|")
    if options.check and any(c.runs > MOST_RUNS or c.stack_bytes > MOST_STACK_BYTES for c in m4):
        sys.exit(f"error: it takes over {MOST_RUNS} runs or {MOST_STACK_BYTES} bytes of stack")


if __name__ == "__main__":
    main()
