"""Counts the instructions of whole models on the board virt-rv32.

With --check, the script fails if a count is more than 2% above its value in riscv.tsv, or if the
compiler's estimate is off by more than 20%.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from counts import INGOT, SHARED, Row, estimate_error, find_model, read_table

RECORD = Path(__file__).with_suffix(".tsv")


def count(name: str, folder: Path, *options: str) -> Row:
    """Compiles a model of the corpus into `folder`, and returns its plan and its counts."""
    plan = folder / f"{name}{''.join(options)}.plan"
    command: list[str | Path] = [INGOT, "compile", find_model(name), "-o", plan, "--target=riscv32"]
    subprocess.run([*command, *options], check=True, capture_output=True)

    def report(*words: str) -> Row:
        done = subprocess.run([INGOT, *words, plan, "--json"], check=True, capture_output=True)
        return dict(json.loads(done.stdout))

    facts = report("inspect")
    return {
        "set": "models",
        "plan": plan,
        "work": facts["work"],
        "estimate": facts["estimated_instructions"],
        "instructions": round(
            report("bench", "--board=virt-rv32", "--runs=1", "--no-steps")["instructions"]
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--record", action="store_true", help=f"write the counts to {RECORD.name}")
    options = parser.parse_args()
    if not SHARED.exists():
        sys.exit(f"error: {SHARED} is missing, so THE RISC-V COUNTS WERE NOT MEASURED")
    recorded = {row["model"]: int(row["instructions"]) for row in read_table(RECORD)}
    with tempfile.TemporaryDirectory() as folder:
        rows = {name: count(name, Path(folder)) for name in recorded}

    print("\n| model | instructions | for each unit of work | the compiler's estimate |")
    print("| --- | ---: | ---: | ---: |")
    faults = []
    for name, row in rows.items():
        taken = row["instructions"]
        print(f"| `{name}` | {taken:,} | {taken / row['work']:.2f} | {row['estimate']:,} |")
        said = f"{name} takes {taken:,} instructions"
        if taken > 1.02 * recorded[name]:
            faults.append(f"{said}, and {RECORD.name} has {recorded[name]:,}")
        if estimate_error(row) > 0.2:
            faults.append(f"{said}, and the compiler estimates {row['estimate']:,}")
    if options.record:
        lines = (f"{name}\t{row['instructions']}\n" for name, row in rows.items())
        RECORD.write_text("model\tinstructions\n" + "".join(lines))
    if options.check and faults:
        sys.exit("error: " + "\nerror: ".join(faults))


if __name__ == "__main__":
    main()
