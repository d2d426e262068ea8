"""Runs exports on an emulated Cortex-M, beside the same plans on Ingot's own library.

It fails unless every export passes its self-test and gives the library's bits, and unless every
direct export takes no more instructions. Cases that do not fit the board are listed.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from cortex_m import BOARDS, CORPUS, ROOT, ingot, link_firmware, size_of

# The boards' own maps keep most of their memory for plans. An export has its plan among its code.
MEMORY = """MEMORY {{
  CODE : ORIGIN = 0, LENGTH = {code}K
  SLOT0 : ORIGIN = 0, LENGTH = 0
  SLOT1 : ORIGIN = 0, LENGTH = 0
  RAM : ORIGIN = {ram}, LENGTH = 4M
}}"""
CODE_KILOBYTES = {"M4": 4096, "M55": 512}
RAM_ADDRESS = {"M4": "0x20000000", "M55": "0x21000000"}
# The clock ticks once in this many instructions, at most.
TICK = 40


class Run(NamedTuple):
    failure: int
    instructions: int
    checksum: int


def run_firmware(core: str, firmware: Path) -> Run:
    command: list[str | Path] = ["timeout", "600", "qemu-system-arm", "-M", BOARDS[core]]
    command += ["-icount", "shift=0", "-display", "none", "-monitor", "none", "-serial", "stdio"]
    with subprocess.Popen(
        [*command, "-kernel", firmware],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as emulator:
        assert emulator.stdout is not None
        line = emulator.stdout.readline()
        emulator.terminate()
    return Run(*map(int, line.split())) if line else Run(-1, 0, 0)


def compile_case(case: Path, plan: Path, core: str, more: list[str]) -> bool:
    """Returns whether the plan fits the board."""
    facts = json.loads((case / "case.json").read_text())
    options = [*facts.get("compile", []), *more, f"--target=cortex-{core.lower()}"]
    for name, shape in facts.get("shapes", {}).items():
        options.append(f"--shape={name}={'x'.join(map(str, shape))}")
    options += [f"--constant={name}={value}" for name, value in facts.get("constants", {}).items()]
    ingot("compile", min(case.glob("model.[ot]*")), "-o", plan, *options)
    ram_bytes = json.loads(ingot("inspect", plan, "--json"))["ram_bytes"]
    return plan.stat().st_size < (CODE_KILOBYTES[core] - 192) << 10 and ram_bytes < 4000 << 10


def measure(case: Path, options: argparse.Namespace) -> tuple[str, bool]:
    """Returns a row of the table, and whether the case passes."""
    core = options.core
    with tempfile.TemporaryDirectory() as name:
        folder, plan = Path(name), Path(name) / "model.plan"
        if not compile_case(case, plan, core, options.compile.split()):
            return f"| {case.name} | does not fit the board | | | |", True
        memory = MEMORY.format(code=CODE_KILOBYTES[core], ram=RAM_ADDRESS[core])
        (folder / "memory.ld").write_text(memory)
        ingot("header", plan, "-o", folder / "model.h", "--embed")
        sizes = re.findall(r"MODEL_OUTPUT_\d+_BYTES", (folder / "model.h").read_text())
        flags = [f"-DOUTPUT_BYTES={','.join(sizes)}"]
        own = run_firmware(
            core, link_firmware("export.cpp", core, folder, *flags, "-DWITH_LIBRARY")
        )

        (folder / "model.h").unlink()
        ingot("export", plan, "-o", folder, "--library", *([] if options.plan else ["--direct"]))
        flags += ["-lmodel"]
        run = run_firmware(core, link_firmware("export.cpp", core, folder, *flags))
        firmware = link_firmware("export.cpp", core, folder, *flags, "-DBARE")
        symbols = subprocess.check_output(["arm-none-eabi-nm", "-S", firmware], text=True)
        data = re.search(r" (\w+) \w model_plan_data$", symbols, re.MULTILINE)
        code = size_of(firmware) - (int(data[1], 16) if data else 0)
        code -= size_of(link_firmware("firmware.cpp", core, folder, "-DEMPTY"))
    is_right = run.failure == own.failure == 0 and run.checksum == own.checksum
    is_fast = options.plan or run.instructions <= own.instructions + TICK
    verdict = "SLOWER" if is_right and not is_fast else "passes" if is_right else f"FAILS {run}"
    row = f"| {case.name} | {verdict} | {code:,} | {run.instructions:,} | {own.instructions:,} |"
    return row, is_right and is_fast


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["tiny-*-int8"], help="of the cases' names")
    parser.add_argument("--core", choices=BOARDS, default="M4")
    parser.add_argument("--plan", action="store_true", help="export without --direct")
    parser.add_argument("--compile", default="", help="more options of `ingot compile`")
    options = parser.parse_args()
    cases = [
        case
        for folder in (CORPUS, ROOT.parent / "shared/cases")
        for case in sorted(folder.glob("*/"))
        if (case / "case.json").exists() and any(map(case.match, options.patterns))
    ]
    if not cases:
        sys.exit(f"error: {CORPUS} has no such case, so NO EXPORT WAS MEASURED")
    print("\n| case | result | code bytes | instructions | with the library |")
    print("| --- | --- | ---: | ---: | ---: |")
    all_pass = True
    with ThreadPoolExecutor(2) as pool:
        for row, passes in pool.map(lambda case: measure(case, options), cases):
            print(row, flush=True)
            all_pass &= passes
    sys.exit(0 if all_pass else 1)


if __name__ == "__main__":
    main()
