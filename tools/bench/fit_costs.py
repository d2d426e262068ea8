"""Fits the costs in tools/report/unit_costs.def to the counts of counts.py, and rewrites that file.

Each cost is drawn weakly towards its present value, so one that no model exercises keeps it.
The arguments name the cores to fit, and the default is all of them.
"""

import io
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import riscv
from counts import HARNESS, ROOT, SHARED, Harness, Row, peer_rows
from numpy.typing import NDArray
from scipy.optimize import nnls

COSTS = ROOT / "tools/report/unit_costs.def"
UNIT = re.compile(r"^(INGOT_UNIT\(\w+, )([^)]*)", re.MULTILINE)
CORES = "m0", "m3", "m4", "m55", "riscv"
Vector = NDArray[np.float64]


def link_for_m3(folder: Path) -> None:
    """The harness knows no M3, so that core's library takes the place of the M0's."""
    build = ROOT / "build/cortex-m3"
    flags = "-std=c++20 -O2 -w -mthumb -mcpu=cortex-m3 -DJOBS=0x21000000 -DARENA=0x20100000"
    flags += " -fno-exceptions -nostartfiles --specs=nano.specs --specs=nosys.specs"
    command: list[str | Path] = ["arm-none-eabi-g++", *flags.split(), "-Wl,--gc-sections"]
    command += [f"-I{path}" for path in (*ROOT.glob("*/include"), build / "generated/include")]
    command += [f"-T{HARNESS}/link.ld", HARNESS / "harness.cpp", HARNESS / "run_ingot.cpp"]
    subprocess.check_call([*command, build / "lib/libingot.a", "-o", folder / "m0/ingot.elf"])


def units_of(plan: Path) -> Vector:
    printed = subprocess.check_output([ROOT / "build/release/bin/ingot-units", plan], text=True)
    return np.asarray(np.loadtxt(io.StringIO(printed), ndmin=2).sum(axis=0))


def count_models(core: str, folder: Path) -> Iterator[tuple[bool, Row]]:
    """Yields each plan's counts, and whether it is a whole model."""
    peer = {"m3": "m0", "riscv": "m0"}.get(core, core)
    sets = {name: row["set"] for name, row in peer_rows(peer).items()}
    sets |= {case.name: "numbers" for case in sorted(SHARED.glob("cases/numbers-*"))}
    models = [name for name in sets if sets[name] != "layers"]
    if core == "riscv":
        yield from ((name in models, riscv.count(name, folder)) for name in sets)
        yield from ((True, riscv.count(name, folder, "--ram=min")) for name in models)
        return
    harness = Harness(peer, folder)
    if core == "m3":
        link_for_m3(folder)
    harness.models |= {name: harness.stage(name) for name in sets if sets[name] == "numbers"}
    for side, names in ("ingot", list(sets)), ("ingot-min", models):
        yield from ((name in models, row) for name, row in harness.count(names, side).items())


def fit(core: str, present: Vector) -> Vector:
    """Returns the costs with the least relative error. Whole models count more than layers."""
    rows, weights = [], []
    with tempfile.TemporaryDirectory() as folder:
        for is_model, row in count_models(core, Path(folder)):
            weights.append(3.0 if is_model else 1.0)
            rows.append(weights[-1] * units_of(row["plan"]) / row["instructions"])
    pull = 0.08
    scale = np.where(present > 0, present, 1)
    system = np.vstack([np.array(rows) * scale, pull * np.eye(len(scale))])
    costs = scale * nnls(system, np.append(weights, pull * present / scale))[0]
    return np.array([float(f"{cost:.2g}") for cost in costs])


def main() -> None:
    text = COSTS.read_text()
    present = np.array([costs.split(",") for _, costs in UNIT.findall(text)], np.float64)
    chosen = sys.argv[1:] or CORES
    columns = [
        fit(core, costs) if core in chosen else costs
        for core, costs in zip(CORES, present.T, strict=True)
    ]
    rows = (", ".join(f"{c:g}" for c in row) for row in zip(*columns, strict=True))
    COSTS.write_text(UNIT.sub(lambda match: match[1] + next(rows), text))


if __name__ == "__main__":
    main()
