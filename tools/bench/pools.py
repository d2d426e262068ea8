"""Counts, on emulated Cortex-M boards, the loads and stores that a run makes in each RAM pool.

Each plan runs in two separate arrays, and a QEMU plug-in counts the accesses to each. It must pass
its self-test there and give the bits of the plan without pools. With --check, the script measures
only VWW on the M4, and fails if a fast pool of 32 KB gets less than 85% of the accesses.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cortex_m import BOARDS, CORPUS, MODELS, ingot, link_firmware

SLOW_BYTES = 128 * 1024
FAST_BYTES = {"vww": 32 * 1024, "kws": 8 * 1024, "resnet8": 16 * 1024}
LEAST_SHARE = 0.85


@dataclass
class Run:
    fast: int
    slow: int
    flash: int
    checksum: int
    ticks: int

    @property
    def share(self) -> float:
        return self.fast / (self.fast + self.slow)


def build_plugin(folder: Path) -> Path:
    source, plugin = Path(__file__).parent / "cortex_m/count_accesses.cpp", folder / "count.so"
    subprocess.check_call(["c++", "-std=c++20", "-O2", "-shared", "-fPIC", source, "-o", plugin])
    return plugin


def count(plan: Path, core: str, fast_bytes: int, plugin: Path) -> Run:
    ingot("header", plan, "-o", plan.with_name("model.h"), "--name=model")
    sizes = f"-DFAST_BYTES={fast_bytes}", f"-DSLOW_BYTES={SLOW_BYTES}"
    firmware = link_firmware("pools.cpp", core, plan.parent, *sizes)
    lines = subprocess.check_output(["arm-none-eabi-nm", "--defined-only", firmware], text=True)
    at = {name: int(address, 16) for address, _, name in map(str.split, lines.splitlines())}
    slot = at["ingot_slot0_begin"]
    ranges = (
        (at["fast_pool"], fast_bytes),
        (at["slow_pool"], SLOW_BYTES),
        (slot, plan.stat().st_size),
    )
    arguments = [f"switch={at['count_switch']:x}"]
    arguments += [f"range={begin:x}-{begin + size:x}" for begin, size in ranges]
    command: list[str | Path] = ["qemu-system-arm", "-M", BOARDS[core], "-icount", "shift=0"]
    command += ["-display", "none", "-monitor", "none", "-serial", "stdio", "-kernel", firmware]
    command += ["-device", f"loader,file={plan},addr={slot:#x},force-raw=on"]
    command += ["-plugin", ",".join([str(plugin), *arguments])]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as emulator:
        assert emulator.stdout is not None
        words = emulator.stdout.readline().decode().split()
        emulator.kill()
    if "passed" not in words:
        sys.exit(f"error: the plan fails its self-test or its run on the {core}")
    return Run(*(int(word) for word in words if word != "passed"))


def measure(model: str, core: str, plugin: Path, variants: list[list[str]]) -> list[Run]:
    """Prints a row for the model in pools with each of `variants`, which are further options."""
    plan, fast_bytes = plugin.with_name("model.plan"), FAST_BYTES[model]
    source, target = CORPUS / f"tiny-{model}-int8/model.tflite", f"--target=cortex-{core.lower()}"
    ingot("compile", source, "-o", plan, target)
    plain = count(plan, core, fast_bytes, plugin)
    runs = []
    for options in variants:
        pools = f"--pool=fast={fast_bytes}", f"--pool=slow={SLOW_BYTES}"
        ingot("compile", source, "-o", plan, target, *pools, *options)
        run = count(plan, core, fast_bytes, plugin)
        if run.checksum != plain.checksum:
            sys.exit(f"error: {model} gives other bits in pools on the {core}")
        fast, slow = json.loads(ingot("inspect", plan, "--json"))["pools"]
        estimates = fast["estimated_accesses"], slow["estimated_accesses"]
        cells = [
            " ".join([MODELS[model], core, *(f"`{option}`" for option in options)]),
            f"{fast['bytes']:,} of {fast_bytes:,}",
            f"{slow['bytes']:,}",
            f"{run.share:.1%} ({estimates[0] / sum(estimates):.1%})",
            f"{run.flash / plain.flash:.2f}",
            f"{run.ticks / plain.ticks:.3f}",
        ]
        print("|", " | ".join(cells), "|", flush=True)
        runs.append(run)
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if not CORPUS.exists():
        sys.exit(f"error: {CORPUS} is missing, so THE POOLS' ACCESSES WERE NOT COUNTED")
    heads = (
        "fast bytes",
        "slow bytes",
        "fast accesses (estimated)",
        "loads from the plan",
        "instructions",
    )
    print("\n| |", " | ".join(heads), "|\n| --- |" + " ---: |" * len(heads))
    with tempfile.TemporaryDirectory() as folder:
        plugin = build_plugin(Path(folder))
        if options.check:
            if measure("vww", "M4", plugin, [[]])[0].share < LEAST_SHARE:
                sys.exit(f"error: the fast pool gets less than {LEAST_SHARE:.0%} of the accesses")
            return
        for model in FAST_BYTES:
            for core in BOARDS:
                measure(model, core, plugin, [[], ["--prefetch"]])


if __name__ == "__main__":
    main()
