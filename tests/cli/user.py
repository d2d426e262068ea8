"""The base of the command-line tests, which run `ingot` on a small model in a temporary folder."""

import contextlib
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from formats import Array, model, node, port, save, weight

INGOT = Path(os.environ["INGOT"]).resolve()
MONITOR = INGOT.with_name("ingot-monitor")

# The test model computes scores = TABLE[ids] @ weights. The table is large enough to need several
# frames of the monitor's protocol, and its values make the float32 arithmetic exact.
ROWS, WIDTH = 3000, 4
# One element cannot be represented in float16, so the compiler keeps the table in float32.
TABLE = Array(
    "f4", (ROWS, WIDTH), [(i * 7) % 23 - 11 + (i == 8000) * 2**-12 for i in range(ROWS * WIDTH)]
)
WEIGHTS = Array("f4", (WIDTH, 1), [1, -2, 3, 0.5])
IDS = [0, 5, ROWS - 1]


def lookup_model(ids_shape=(3,), ids="ids", step="lookup"):
    return model(
        [
            node("Gather", step, ["table", ids], "rows"),
            node("MatMul", "score", ["rows", "weights"], "scores"),
        ],
        [weight("table", TABLE)],
        [port(ids, "i8", ids_shape), port("weights", "f4", WEIGHTS.shape)],
        [port("scores", "f4", (*ids_shape, 1))],
    )


def scores(ids, weights=WEIGHTS.values):
    rows = [TABLE.values[i * WIDTH : (i + 1) * WIDTH] for i in ids]
    sums = [sum(a * b for a, b in zip(row, weights, strict=True)) for row in rows]
    return Array("f4", (len(ids), 1), sums)


def save_inputs(folder, ids):
    files = [f"{folder}/input_0.npy", f"{folder}/input_1.npy"]
    save(files[0], Array("i8", (len(ids),), ids))
    save(files[1], WEIGHTS)
    return files


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


class UserTest(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        Path("m.onnx").write_bytes(lookup_model())
        self.inputs = save_inputs("data/0", IDS)
        save("data/0/output_0.npy", scores(IDS))

    def ingot(self, *arguments, status=0, **environment):
        done = subprocess.run(
            [INGOT, *arguments],
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def compile(self, *arguments):
        return self.ingot("compile", *arguments, "m.onnx", "-o", "m.plan")

    def report(self, command, *arguments, **environment):
        return json.loads(self.ingot(command, "m.plan", "--json", *arguments, **environment).stdout)

    def refuses(self, arguments, *causes, status=1, **environment):
        """Checks that `ingot` fails, prints each of `causes` in its error, and changes no file."""
        before = snapshot()
        done = self.ingot(*arguments, status=status, **environment)
        self.assertRegex(done.stderr, "(?m)^error: ")
        for cause in causes:
            self.assertIn(cause, done.stderr)
        self.assertEqual(snapshot(), before)
        return done
