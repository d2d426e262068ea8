"""Fits the costs in tools/report/unit_costs.def to the counts of counts.py, and rewrites that file.

Each cost is drawn weakly towards its present value, so one that no model exercises keeps it.
"""

import io
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from counts import HARNESS, ROOT, SHARED, Harness, peer_rows
from numpy.typing import NDArray
from scipy.optimize import nnls

COSTS = ROOT / "tools/report/unit_costs.def"
UNIT = re.compile(r"^(INGOT_UNIT\(\w+, )([^)]*)", re.MULTILINE)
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


def fit(core: str, present: Vector) -> Vector:
    """Returns the costs with the least relative error. Whole models count more than layers."""
    rows, weights = [], []
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(core.replace("m3", "m0"), Path(folder))
        if core == "m3":
            link_for_m3(Path(folder))
        sets = {name: row["set"] for name, row in peer_rows(harness.core).items()}
        for case in sorted(SHARED.glob("cases/numbers-*")):
            harness.models[case.name], sets[case.name] = harness.stage(case.name), "numbers"
        models = [name for name in sets if sets[name] != "layers"]
        for side, names in ("ingot", list(sets)), ("ingot-min", models):
            for name, row in harness.count(names, side).items():
                weights.append(3.0 if name in models else 1.0)
                rows.append(weights[-1] * units_of(row["plan"]) / row["instructions"])
    pull = 0.08
    scale = np.where(present > 0, present, 1)
    system = np.vstack([np.array(rows) * scale, pull * np.eye(len(scale))])
    return np.asarray(scale * nnls(system, np.append(weights, pull * present / scale))[0])


def main() -> None:
    text = COSTS.read_text()
    present = np.array([costs.split(",") for _, costs in UNIT.findall(text)], np.float64)
    columns = [fit(core, present[:, i]) for i, core in enumerate(["m0", "m3", "m4", "m55"])]
    rows = (", ".join(f"{float(f'{c:.2g}'):g}" for c in row) for row in zip(*columns, strict=True))
    COSTS.write_text(UNIT.sub(lambda match: match[1] + next(rows), text))


if __name__ == "__main__":
    main()
