"""Quantises the trained models of ../shared/quantize, and measures their accuracy.

With --check, the script fails if a plan is too far below the float model, has a float or an untuned
step, or gives other bits on the emulated Cortex-M4 or on Vulkan than on this machine.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from cortex_m import BOARDS, CORPUS, ingot

CASES = CORPUS.parent / "quantize"
# The accuracy that a plan may lose with int8 weights, and with a quarter of their bytes less flash.
MOST_LOSS, MOST_LOSS_WITH_INT4 = 0.01, 0.02


class Case:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.plan = folder, scratch / "model.plan"
        self.facts: Any = json.loads((folder / "case.json").read_text())
        self.faults: list[str] = []

    def compile(self, *options: str) -> Any:
        quantize = "--quantize=int8", f"--calibrate={self.folder}/calibrate.npy"
        ingot("compile", self.folder / "model.onnx", "-o", self.plan, *quantize, *options)
        return json.loads(ingot("inspect", self.plan, "--json"))

    def accuracy(self, most_loss: float) -> float:
        data = "-i", self.folder / "inputs.npy", "--labels", self.folder / "labels.npy"
        accuracy: float = json.loads(ingot("evaluate", self.plan, "--json", *data))["accuracy"]
        if accuracy < self.facts["float_accuracy"] - most_loss - 1e-9:
            self.faults.append(f"its accuracy falls to {accuracy}")
        return accuracy

    def check_steps(self, report: Any) -> None:
        for step in report["steps"]:
            if "f32" in step["entry"] or "quantize" in step["entry"] or not step["tuned"]:
                self.faults.append(f"{step['entry']} is a float or an untuned step")

    def check_bits(self, *where: str) -> None:
        run = "run", self.plan, "-i", self.folder / "calibrate.npy"
        if ingot(*run, *where) != ingot(*run, "--backend=cpu"):
            self.faults.append(f"it gives other bits with {' '.join(where)}")

    def measure(self) -> list[str]:
        self.check_steps(self.compile())
        accuracy = self.accuracy(MOST_LOSS)
        report = self.compile("--target=cortex-m4")
        self.check_steps(report)
        self.check_bits("--board", BOARDS["M4"])
        cells = [
            f"{100 * x:.1f}"
            for x in (self.facts["float_accuracy"], self.facts["peer_accuracy"], accuracy)
        ]
        cells += [f"{report['ram_bytes']:,}", f"{report['plan_bytes']:,}", "", ""]
        if "Conv" in self.facts["ops"]:
            weights = sum(step["weight_bytes"] for step in report["steps"])
            smaller = self.compile(
                "--target=cortex-m4", f"--flash={report['plan_bytes'] - weights // 4}"
            )
            self.check_steps(smaller)
            self.check_bits("--board", BOARDS["M4"])
            cells[-2:] = (
                f"{100 * self.accuracy(MOST_LOSS_WITH_INT4):.1f}",
                f"{smaller['plan_bytes']:,}",
            )
        self.compile("--vulkan")
        self.check_bits("--backend=vulkan")
        return [self.folder.name, *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if not CASES.exists():
        sys.exit(f"error: {CASES} is missing, so THE QUANTISER'S ACCURACY WAS NOT MEASURED")
    os.environ["INGOT_CHECK_GRAPHS"] = "1"
    print("\n| model | float | ONNX Runtime | Ingot | RAM | flash | with less flash | that flash |")
    print("| --- |" + " ---: |" * 7)
    faults: list[str] = []
    for folder in sorted(path.parent for path in CASES.glob("*/case.json")):
        with tempfile.TemporaryDirectory() as scratch:
            case = Case(folder, Path(scratch))
            print("|", " | ".join(case.measure()), "|")
            faults += [f"{folder.name}: {fault}" for fault in case.faults]
    if options.check and faults:
        sys.exit("error:\n  " + "\n  ".join(faults))


if __name__ == "__main__":
    main()
