"""Measures how many plausible faults the self-test catches.

Each case of the corpus is compiled by the ordinary command, and runs on a monitor with one fault
switched on. If its outputs then change, that pair of a fault and a plan counts, and the plan's
self-test must fail on the same monitor.
"""

import argparse
import fnmatch
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from faults import ROOT, build_monitor, read_faults

INGOT = ROOT / "build/release/bin/ingot"
LEAST_SHARE = 0.98
# The options of `compile`, and those of `run` and `selftest`.
SETUPS = {
    "portable": ([], ["--isa", "portable"]),
    "simd": (["--threads", "2"], []),
    "bands": (["--ram", "min"], []),
}
QUICK_SETUPS = ["portable", "simd"]
QUICK_CASES = [
    "core-*",
    "edge-bucketize-*",
    "edge-conv-int8-*",
    "sequence-lstm-gru",
    "sequence-micro-wake-word-*",
    "tiny-kws-*",
    "tiny-mnist-lstm-*",
    "tiny-resnet8-*",
    "trees-lightgbm-*",
    "vision-mnist*",
]


def ingot(*arguments, timeout=600):
    """The exit status, or None if it hangs."""
    try:
        return subprocess.run(
            [INGOT, *arguments], capture_output=True, timeout=timeout, check=False
        ).returncode
    except subprocess.TimeoutExpired:
        return None


class Subject:
    """One case, compiled and run in one way."""

    def __init__(self, case, setup, monitor, folder):
        self.case, self.monitor, self.folder = case, monitor, folder
        self.name = f"{case.name} ({setup})"
        self.meta = json.loads((case / "case.json").read_text())
        self.plan = folder / "model.plan"
        compile_options, self.run_options = SETUPS[setup]
        options = [*compile_options, *self.meta.get("compile", [])]
        for name, shape in self.meta.get("shapes", {}).items():
            options += ["--shape", f"{name}={'x'.join(map(str, shape))}"]
        for name, value in self.meta.get("constants", {}).items():
            options += ["--constant", f"{name}={value}"]
        model = next(p for p in case.glob("model.*") if p.suffix in (".onnx", ".tflite"))
        if ingot("compile", model, "-o", self.plan, *options) != 0:
            raise SystemExit(f"error: {self.name} does not compile")

    def where(self, variable):
        return ["--via", f"{variable} {shlex.quote(str(self.monitor))}", *self.run_options]

    def run(self, variable):
        """The outputs, or None if the run fails."""
        out = self.folder / "out"
        shutil.rmtree(out, ignore_errors=True)
        reset = [] if self.meta.get("stateful") else ["--reset"]
        if ingot("run", self.plan, "--data", self.case, "-o", out, *reset, *self.where(variable)):
            return None
        return [np.load(path) for path in sorted(out.glob("*/*.npy"))] or None

    def passes(self, variable):
        return ingot("selftest", self.plan, *self.where(variable)) == 0

    def differ(self, outputs, sound):
        tolerance = {"atol": self.meta["atol"], "rtol": self.meta["rtol"], "equal_nan": True}
        return outputs is None or not all(
            np.allclose(a, b, **tolerance) if a.dtype.kind == "f" else np.array_equal(a, b)
            for a, b in zip(outputs, sound, strict=True)
        )

    def try_faults(self, numbers):
        """For each fault that changes the outputs, whether the self-test catches it."""
        notes = self.folder / "reached"
        notes.write_bytes(bytes(4096))
        sound = self.run(f"INGOT_REACHED={shlex.quote(str(notes))}")
        if sound is None or not self.passes(""):
            raise SystemExit(f"error: {self.name} fails with no fault switched on")
        reached = notes.read_bytes()
        return {
            number: not self.passes(f"INGOT_FAULT={number}")
            for number in numbers
            if reached[number] and self.differ(self.run(f"INGOT_FAULT={number}"), sound)
        }


def report(faults, numbers, results):
    """Prints the table and the misses, and returns whether the self-test is good enough."""
    pairs, caught = Counter(), Counter()
    misses = []
    for name, outcomes in results:
        for number, is_caught in outcomes.items():
            for key in (number, faults[number].list_name, "all"):
                pairs[key] += 1
                caught[key] += is_caught
            if not is_caught:
                misses.append((faults[number], name))
    for number in numbers:
        fault = faults[number]
        print(f"{caught[number]:4} of {pairs[number]:<4} {fault.kind:12} {fault.name}")
    for fault, name in misses:
        print(f"missed: {fault.name}, in {name}")
    for key in [*sorted({faults[number].list_name for number in numbers}), "all"]:
        print(f"{key}: the self-test caught {caught[key]} of {pairs[key]} pairs")
    loses_state = any(fault.kind == "state" for fault, _ in misses)
    return pairs["all"] != 0 and caught["all"] >= LEAST_SHARE * pairs["all"] and not loses_state


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="names of cases, with wildcards")
    parser.add_argument("--corpus", type=Path, default=ROOT.parent / "shared/corpus")
    parser.add_argument("--faults", default="*", help="names of faults or lists, with wildcards")
    parser.add_argument("--quick", action="store_true", help="take a few small cases")
    options = parser.parse_args()

    patterns = options.cases or (QUICK_CASES if options.quick else ["*"])
    cases = [
        path.parent
        for path in sorted(options.corpus.glob("*/case.json"))
        if any(fnmatch.fnmatch(path.parent.name, pattern) for pattern in patterns)
        and "fails" not in json.loads(path.read_text())
    ]
    if not cases:
        sys.exit(f"error: {options.corpus} has no such case, so NO MUTANT WAS TRIED")
    faults = read_faults()
    numbers = [
        number
        for number, fault in enumerate(faults)
        if fnmatch.filter([fault.name, fault.list_name], options.faults)
    ]
    monitor = build_monitor(faults, ROOT / "build/mutants")

    def try_subject(case, setup):
        with tempfile.TemporaryDirectory() as folder:
            subject = Subject(case, setup, monitor, Path(folder))
            return subject.name, subject.try_faults(numbers)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        setups = QUICK_SETUPS if options.quick else SETUPS
        jobs = [pool.submit(try_subject, case, setup) for case in cases for setup in setups]
        results = [job.result() for job in jobs]
    if not report(faults, numbers, results):
        sys.exit(f"error: it must catch {LEAST_SHARE:.0%} of the pairs, and every lost state")


if __name__ == "__main__":
    main()
