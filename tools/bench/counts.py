"""Counts instructions on three Cortex-M cores, beside TFLite Micro with CMSIS-NN.

The models, the peer's counts and the harness come with the test corpus. With --check, the script
fails if a count is more than 2% above its value in counts.tsv, if the compiler's estimate for a
whole model is off by more than 20%, or if another input changes an integer model's count by
0.1%.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
INGOT, SHARED = ROOT / "build/release/bin/ingot", ROOT.parent / "shared"
HARNESS = SHARED / "counts/harness"
RECORD = Path(__file__).with_suffix(".tsv")
CORES = "m4", "m55", "m0"

Row = dict[str, Any]


def read_table(path: Path) -> list[Row]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def peer_rows(core: str) -> dict[str, Row]:
    rows = read_table(SHARED / "counts/peer.tsv")
    return {r["model"]: r for r in rows if r["core"] == core}


def find_model(name: str) -> Path:
    case = SHARED / ("cases" if name.startswith("numbers-") else "corpus") / name
    return next(
        case.glob("model.*") if case.is_dir() else SHARED.glob(f"counts/models/{name}.[ot]*")
    )


class Harness:
    """Runs models on one core under QEMU, with a plugin that counts the blocks that run."""

    def __init__(self, core: str, folder: Path) -> None:
        self.core, self.folder = core, folder
        self.environment = {**os.environ, "INGOT": str(INGOT), "WORK": str(folder)}
        subprocess.check_call([HARNESS / "build.sh", ROOT, core], env=self.environment)
        self.models = {name: self.stage(name) for name in peer_rows(core)}

    def stage(self, name: str) -> Path:
        """Puts a model into the folder, with the raw bytes of its inputs beside it."""
        source = find_model(name)
        if source.stem == "model":
            arrays = [path.read_bytes() for path in sorted(source.parent.glob("0/input_*.npy"))]
            inputs = b"".join(array.partition(b"\n")[2] for array in arrays)
        else:
            inputs = source.with_suffix(".in").read_bytes()
        model = self.folder / f"{name}{source.suffix}"
        model.symlink_to(source)
        model.with_suffix(".in").write_bytes(inputs)
        return model

    def count(self, names: list[str], side: str = "ingot") -> dict[str, Row]:
        """Returns each model's counts and plan. The side `ingot-min` compiles with --ram min."""
        results = self.folder / "results.jsonl"
        results.write_text("")
        command: list[str | Path] = [sys.executable, "-B", HARNESS / "count.py", self.core, side]
        command += [self.models[name] for name in names]
        printed = subprocess.check_output(command, env=self.environment, text=True)
        rows = {row["model"]: row for row in map(json.loads, results.read_text().splitlines())}
        if rows.keys() != set(names):
            sys.exit(f"error: some models did not run on the {self.core}:\n{printed}")
        for name, row in rows.items():
            row["plan"] = self.folder / self.core / f"{name}.{side}.plan"
        return rows

    def scramble_input(self, name: str) -> None:
        inputs = self.models[name].with_suffix(".in")
        inputs.write_bytes(random.Random(1).randbytes(inputs.stat().st_size))


def measure(core: str) -> dict[str, Row]:
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(core, Path(folder))
        rows = harness.count(list(harness.models))
        integer_models = []
        for name, peer in peer_rows(core).items():
            row = rows[name]
            plan = json.loads(subprocess.check_output([INGOT, "inspect", row["plan"], "--json"]))
            row |= {"set": peer["set"], "peer": peer, "estimate": plan["estimated_instructions"]}
            if all(port["dtype"] != "float32" for port in plan["inputs"] + plan["outputs"]):
                integer_models.append(name)
                harness.scramble_input(name)
        for name, row in harness.count(integer_models).items():
            rows[name]["on_other_input"] = row["instructions"]
    return rows


def ratio(row: Row, unit: str = "instructions") -> float:
    return float(row[unit] / int(row["peer"][unit]))


def print_table(results: dict[str, dict[str, Row]]) -> None:
    def print_row(title: str, cells: list[str]) -> None:
        print("|", " | ".join([title, *cells]), "|")

    def of_set(name: str) -> list[list[Row]]:
        return [[row for row in rows.values() if row["set"] == name] for rows in results.values()]

    def describe(rows: list[Row]) -> str:
        means = (
            statistics.geometric_mean(ratio(row, unit) for row in rows)
            for unit in ("instructions", "cycles")
        )
        return "{:.2f} ({:.2f})".format(*means)

    print()
    print_row("Ingot / the peer", [core.upper() for core in results])
    print_row("---", ["---:"] * len(results))
    for name in "mlperf", "models", "layers":
        columns = of_set(name)
        for model in [row["model"] for row in columns[0] if name != "layers"]:
            cells = [describe([rows[model]]) if model in rows else "" for rows in results.values()]
            print_row(f"`{model}`", cells)
        title = f"**the set `{name}`, geometric mean**"
        print_row(title, [describe(rows) for rows in columns])
    layers = of_set("layers")
    print_row("layers that are behind", [str(sum(ratio(r) > 1 for r in rows)) for rows in layers])
    worst = [max(rows, key=ratio) for rows in layers]
    print_row("the worst layer", [f"{ratio(row):.2f}, `{row['model']}`" for row in worst])
    errors = [max(map(estimate_error, rows.values())) for rows in results.values()]
    print_row("the compiler's worst estimate for a model", [f"{e:.0%} off" for e in errors])


def estimate_error(row: Row) -> float:
    """Returns the estimate's relative error for a whole model, and zero for a single layer."""
    return 0 if row["set"] == "layers" else float(abs(row["estimate"] / row["instructions"] - 1))


def find_faults(core: str, rows: dict[str, Row]) -> list[str]:
    recorded = {row["model"]: int(row[core]) for row in read_table(RECORD)}
    faults = []
    for name, row in rows.items():
        count = row["instructions"]
        said = f"{name} takes {count:,} instructions on the {core}"
        if count > 1.02 * recorded.get(name, 0):
            faults.append(f"{said}, and {RECORD.name} has {recorded.get(name, 0):,}")
        if estimate_error(row) > 0.2:
            faults.append(f"{said}, and the compiler estimates {row['estimate']:,}")
        if abs(row.get("on_other_input", count) - count) > 0.001 * count:
            faults.append(f"{said}, and {row['on_other_input']:,} for another input")
    return faults


def record(results: dict[str, dict[str, Row]]) -> None:
    lines = [["model", *results]]
    for name in results[CORES[0]]:
        counts = (rows.get(name, {}).get("instructions", 0) for rows in results.values())
        lines.append([name, *map(str, counts)])
    RECORD.write_text("".join("\t".join(line) + "\n" for line in lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--record", action="store_true", help=f"write the counts to {RECORD.name}")
    options = parser.parse_args()
    if not HARNESS.exists():
        sys.exit(f"error: {HARNESS} is missing, so THE CORTEX-M COUNTS WERE NOT MEASURED")
    results = {core: measure(core) for core in CORES}
    print_table(results)
    if options.record:
        record(results)
    if options.check and (faults := [f for c in CORES for f in find_faults(c, results[c])]):
        sys.exit("error: " + "\nerror: ".join(faults))


if __name__ == "__main__":
    main()
