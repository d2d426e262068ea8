"""Counts instructions and bytes for the MLPerf Tiny models on emulated Cortex-M boards.

The counts are repeatable to within one timer tick. With --check, the script fails if a count is
more than 2% above its value in docs/performance.md.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
INGOT, CORPUS = ROOT / "build/release/bin/ingot", ROOT.parent / "shared/corpus"
MODELS = {"kws": "KWS", "vww": "VWW", "resnet8": "ResNet-8", "anomaly": "anomaly"}
BOARDS = {"M4": "mps2-an386", "M55": "mps3-an547"}

# The counts of TFLite Micro 90b983c2 with CMSIS-NN 4ab83cc3, in the order of `MODELS`. They are the
# best of several builds, measured on the same emulator.
PEER = {
    "instructions, M4": (7_225_900, 22_609_000, 28_506_940, 573_200),
    "instructions, M55": (1_696_359, 6_033_266, 4_421_412, 62_942),
    "instructions to start, M4": (789_800, 3_522_520, 540_640, 83_480),
    "RAM bytes, M4": (22_820, 100_708, 54_996, 2_580),
    "stack bytes, M4": (844, 844, 844, 556),
    "code bytes, M4": (53_668, 53_668, 51_472, 27_356),
}


def ingot(*arguments: str | Path) -> str:
    return subprocess.check_output([INGOT, *arguments], text=True, stderr=subprocess.DEVNULL)


def link_firmware(source: str, core: str, folder: Path, *options: str) -> Path:
    """Builds the firmware cortex_m/`source` with the model.h in `folder`, and returns its path.

    A memory.ld in `folder` takes the place of the board's.
    """
    build, firmware = ROOT / "build" / BOARDS[core], folder / "firmware.elf"
    includes = folder, ROOT, *ROOT.glob("*/include")
    flags = f"-std=c++20 -O2 -mthumb -mcpu=cortex-{core.lower()} -mfloat-abi=hard -fno-exceptions"
    flags += " -fno-rtti -nostartfiles --specs=nano.specs -Wl,--gc-sections -Wall -Wextra -Werror"
    command: list[str | Path] = ["arm-none-eabi-g++", *flags.split(), f"-L{folder}", "-o", firmware]
    command += [f"-I{path}" for path in (*includes, build / "generated/include")]
    command += [f"-L{ROOT}/platform/{BOARDS[core]}", f"-T{ROOT}/platform/cortex_m/sections.ld"]
    command += [Path(__file__).with_suffix("") / source, *options]
    subprocess.check_call([*command, build / "lib/libingot_platform.a", build / "lib/libingot.a"])
    return firmware


def size_of(firmware: Path) -> int:
    text, data = subprocess.check_output(["arm-none-eabi-size", firmware]).split()[6:8]
    return int(text) + int(data)


def code_bytes(plan: Path) -> int:
    """Returns the size of firmware with only the plan's kernels, minus that of an empty program."""
    ingot("header", plan, "-o", plan.with_name("model.h"), "--name=model")
    whole = size_of(link_firmware("firmware.cpp", "M4", plan.parent))
    return whole - size_of(link_firmware("firmware.cpp", "M4", plan.parent, "-DEMPTY"))


def measure(model: str) -> dict[str, int]:
    counts = {}
    with tempfile.TemporaryDirectory() as folder:
        plan, case = Path(folder) / "model.plan", CORPUS / f"tiny-{model}-int8"

        def run(core: str, *flags: str) -> tuple[Any, int]:
            target = f"--target=cortex-{core.lower()}"
            ingot("compile", case / "model.tflite", "-o", plan, target, *flags)
            report = ingot("bench", plan, "--json", "--no-steps", "--board", BOARDS[core])
            return json.loads(report), json.loads(ingot("inspect", plan, "--json"))["ram_bytes"]

        for core in BOARDS:
            report, ram = run(core)
            counts[f"instructions, {core}"] = report["instructions"]
            if core == "M4":
                counts["instructions to start, M4"] = round(report["load_us"] * 1000)
                counts["RAM bytes, M4"] = ram
                counts["stack bytes, M4"] = report["stack_bytes"]
                counts["code bytes, M4"] = code_bytes(plan)
            report, ram = run(core, "--ram=min")
            counts[f"`--ram min`: instructions, {core}"] = report["instructions"]
            counts[f"`--ram min`: RAM bytes, {core}"] = ram
    return counts


def find_growth(rows: dict[str, list[int]]) -> list[str]:
    lines = (ROOT / "docs/performance.md").read_text().splitlines()
    manual = {cells[1]: cells[2:] for line in lines if len(cells := line.split("|")) > 2}
    return [
        f"{name}, {model}: {count:,}, and docs/performance.md has{cell}"
        for name, counts in rows.items()
        for model, count, cell in zip(MODELS.values(), counts, manual[f" {name} "], strict=False)
        if count > 1.02 * int(cell.split()[0].replace(",", ""))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if not CORPUS.exists():
        sys.exit(f"error: {CORPUS} is missing, so THE CORTEX-M COUNTS WERE NOT MEASURED")
    with ThreadPoolExecutor() as pool:
        columns = list(pool.map(measure, MODELS))
    rows = {name: [column[name] for column in columns] for name in columns[0]}
    print("\n| Ingot (the peer) |", " | ".join(MODELS.values()), "| geometric mean of ratios |")
    print("| --- |" + " ---: |" * (len(MODELS) + 1))
    for name in [*PEER, *(name for name in rows if name not in PEER)]:
        cells = [*(f"{count:,}" for count in rows[name]), ""]
        if name in PEER:
            pairs = list(zip(rows[name], PEER[name], strict=True))
            mean = statistics.geometric_mean(own / peer for own, peer in pairs)
            cells = [*(f"{own:,} ({peer:,})" for own, peer in pairs), f"{mean:.2f}"]
        print("|", " | ".join([name, *cells]), "|")
    if options.check and (growth := find_growth(rows)):
        sys.exit("error: these grew by more than 2%:\n  " + "\n  ".join(growth))


if __name__ == "__main__":
    main()
