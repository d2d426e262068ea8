"""Shared code for the comparisons with other runtimes, which are called peers.

It runs Ingot, compares outputs, and loops over seeded random cases.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


class PeerRefuses(Exception):
    """Raised when the other runtime cannot run a random case. The case is then skipped."""


def run_sets(command, model, sets, flags=()):
    """Compiles `model` with the `ingot` program at `command`, and runs each input set in `sets`.

    State is carried from one set to the next. The plan must pass its self-test. Returns the outputs
    for each set, and the name of each step's kernel.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def call(*arguments):
            done = subprocess.run([command, *arguments], cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr + done.stdout
            return done.stdout

        (folder / "model").write_bytes(model)
        for k, inputs in enumerate(sets):
            (folder / f"in/{k}").mkdir(parents=True)
            for i, x in enumerate(inputs):
                np.save(folder / f"in/{k}/input_{i}.npy", x)
        call("compile", "model", "-o", "plan", *flags)
        call("selftest", "plan")
        call("run", "plan", "--data", "in", "-o", "out")
        plan = json.loads(call("inspect", "plan", "--json"))
        outputs = [
            [np.load(folder / f"out/{k}/output_{i}.npy") for i in range(len(plan["outputs"]))]
            for k in range(len(sets))
        ]
        return outputs, [step["entry"] for step in plan["steps"]]


def run_ingot(command, model, inputs, flags=()):
    """Compiles `model` and runs it once on `inputs`. Returns its outputs and its steps' kernels."""
    (outputs,), kernels = run_sets(command, model, [inputs], flags)
    return outputs, kernels


def check_same(got, expected):
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype), (got.shape, expected.shape)
    if got.dtype == np.float32:
        np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-4)
    else:
        np.testing.assert_array_equal(got, expected)


def parse_arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("models", nargs="*", type=Path, help="compare these instead")
    parser.add_argument("--ingot", type=Path, default=ROOT / "build/release/bin/ingot")
    parser.add_argument("--seeds", type=int, default=30, help="random cases of each kind")
    parser.add_argument("--only", default="", help="only the kinds with this text")
    options = parser.parse_args()
    options.ingot = options.ingot.resolve()
    return options


def run_cases(cases, options):
    """Runs every case with each seed, prints the failures, and returns the exit status.

    `cases` maps a name to a function that takes a NumPy random generator.
    """
    failures = compared = 0
    for name, case in cases.items():
        if options.only not in name:
            continue
        before = compared
        for seed in range(options.seeds):
            try:
                case(np.random.default_rng(seed))
            except PeerRefuses:
                continue
            except AssertionError as error:
                failures += 1
                print(f"FAIL {name}, seed {seed}: {' '.join(str(error).split())[:400]}", flush=True)
            compared += 1
        if compared == before:
            failures += 1
            print(f"FAIL {name}: the peer ran no case")
    print(f"{compared} cases compared, {failures} failed")
    return 1 if failures else 0
