"""Tests which errors `ingot compile --test-data` tolerates, and how it explains the others."""

import shutil
from pathlib import Path

import numpy as np
from models import DIGITS, build, identity
from user import UserTest

CHECK = ["compile", "m.onnx", "-o", "m.plan", "--test-data", "sets"]
X = np.array([[0.5, -1.0], [2.0, 0.0]], np.float32)


def requantized(scale, *after):
    nodes = [
        ("QuantizeLinear", ["x", "scale", "zero"], "q", {"axis": 0}),
        ("DequantizeLinear", ["q", "scale", "zero"], "real", {"axis": 0}),
    ]
    weights = {"scale": np.array(scale, np.float32), "zero": np.zeros_like(scale, np.uint8) + 128}
    weights = {name: np.asarray(array) for name, array in weights.items()}
    return build({"x": ("float32", X.shape)}, [*nodes, *after], weights)


class Tolerance(UserTest):
    def expect(self, model, x, y):
        Path("m.onnx").write_bytes(model.SerializeToString())
        Path("sets/0").mkdir(parents=True, exist_ok=True)
        np.save("sets/0/input_0.npy", x)
        np.save("sets/0/output_0.npy", y.astype(x.dtype) if y.dtype.kind == "f" else y)

    def test_small_outputs_are_checked_as_closely_as_large_ones(self):
        small = X * np.float32(1e-5)
        self.expect(identity("float32", 2, 2), small, small + 1e-9)
        self.ingot(*CHECK)
        self.expect(identity("float32", 2, 2), small, -small)
        self.assertNotIn("rounding", self.refuses(CHECK, "3 of 4 elements differ").stderr)
        self.ingot(*CHECK, "--atol", "1e-4")

    def test_an_output_has_one_scale_in_all_sets(self):
        tiny = np.full((1, 1), 1.2e-6, np.float32)
        self.expect(identity("float32", 1, 1), tiny, tiny + 1e-8)
        self.refuses(CHECK, "give --atol 1e-6")
        Path("sets/1").mkdir()
        for name in "input_0", "output_0":
            np.save(f"sets/1/{name}.npy", tiny * 0 + 0.9)
        self.ingot(*CHECK)

    def test_a_quantised_output_may_be_off_by_steps(self):
        shutil.copy(DIGITS / "digits.tflite", "m.onnx")
        shutil.copytree(DIGITS / "data/0", "sets/0")
        scores = np.load("sets/0/output_0.npy")
        scores[0, scores.argmin()] += 2
        np.save("sets/0/output_0.npy", scores)
        self.refuses(CHECK, "likely cause is rounding", "LiteRT", "give --steps 2")
        self.refuses([*CHECK, "--steps", "1"], "give --steps 2")
        self.ingot(*CHECK, "--steps", "2")
        np.save("sets/0/output_0.npy", np.roll(scores, 1))
        self.assertNotIn("rounding", self.refuses([*CHECK, "--steps", "2"]).stderr)

    def test_so_may_a_float_that_is_dequantised(self):
        for model, y in (
            (requantized(0.25), X + 0.25),
            (requantized(0.25, ("Transpose", ["real"], "y")), X.T - 0.25),
            (requantized([0.5, 0.125]), X + np.array([[0.5], [0.125]])),
        ):
            self.expect(model, X, y)
            self.refuses(CHECK, "likely cause is rounding", "give --steps 1")
            self.ingot(*CHECK, "--steps", "1")
        self.expect(requantized([0.5, 0.125]), X, X + 0.5)
        self.refuses([*CHECK, "--steps", "1"], "2 of 4 elements differ")
        self.expect(requantized(0.25), X, X + 0.3)
        self.assertNotIn("rounding", self.refuses(CHECK).stderr)

    def test_labels_and_other_numbers_may_not(self):
        label = ("ArgMax", ["real"], "y", {"axis": 1})
        for model, x, y in (
            (requantized(0.25, label), X, np.array([[1], [0]])),
            (requantized(0.25, ("Add", ["real", "x"], "y")), X, 2 * X + 0.25),
            (identity("int8", 2), np.int8([1, 2]), np.int8([1, 3])),
        ):
            self.expect(model, x, y)
            done = self.refuses([*CHECK, "--steps", "5"], "--steps does not apply")
            self.assertNotIn("rounding", done.stderr)

    def test_state_is_named_as_the_cause_if_each_set_starts_afresh(self):
        ports = dict.fromkeys(("x", "sum"), ("float32", X.shape))
        model = build(ports, [("Add", ["x", "sum"], "next"), ("Neg", ["next"], "y")])
        model.graph.output.add(name="next")
        self.expect(model, X, -X)
        shutil.copytree("sets/0", "sets/1")
        check = [*CHECK, "--state", "next=sum"]
        self.refuses(check, "1 of 2 sets", "Give --reset")
        self.ingot(*check, "--reset")
        np.save("sets/1/output_0.npy", X)
        self.assertNotIn("--reset", self.refuses(check).stderr)
