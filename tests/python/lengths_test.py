"""Tests bounded axes and data-dependent sizes against ONNX Runtime, at every length."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import ingot
import numpy as np
from onnx_cases import real, whole
from PIL import Image
from varying import SMALL, check_on, model_from

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/markers"
CONSTANTS = {
    "zero": [0],
    "one": [1],
    "two": [2],
    "three": [3],
    "back": [-1],
    "back2": [-2],
    "end": [2**63 - 1],
    "start": [-(2**63)],
    "first": np.int64(0),
    "second": np.int64(1),
    "last": np.int64(-1),
    "half": 0.5,
    "taps": real(4, 3, 3),
    "dense": real(3, 5),
    "pads": [0, 0, 2, 0, 0, 1],
    "merged": [2, -1],
    "rows": [-1, 3],
    "copies": [1, 1, 2],
    "gates": real(2, 12, 3),
    "recurrent": real(2, 12, 4),
    "scale": real(3),
}
# Each reads x [2, 3, n].
BODIES = [
    "y = AveragePool<kernel_shape = [3], pads = [1, 1]>(x)",
    'y = AveragePool<kernel_shape = [3], strides = [2], auto_pad = "SAME_UPPER">(x)',
    "r = Floor(x) i = ArgMax<axis = 2, select_last_index = 1>(r) y = Cast<to = 1>(i)",
    "y = Softmax(x)",
    "y = ReduceMean(x, two)",
    "y = ReduceMax(x)",
    "y = ArgMin<axis = 2>(x)",
    "y = CumSum<reverse = 1>(x, last)",
    "t = Transpose<perm = [0, 2, 1]>(x) y = MatMul(x, t)",
    "t = Transpose<perm = [0, 2, 1]>(x) s = MatMul(t, x) y = Softmax(s)",
    "y = Conv<pads = [1, 1], strides = [2]>(x, taps)",
    'y = Conv<auto_pad = "SAME_UPPER", strides = [2]>(x, taps)',
    'y = MaxPool<kernel_shape = [3], auto_pad = "SAME_LOWER", strides = [3]>(x)',
    "y = InstanceNormalization(x, scale, scale)",
    "y = Pad(x, pads, half)",
    "y = Concat<axis = 2>(x, x)",
    "y = Reshape(x, merged)",
    "y = Flatten<axis = 2>(x)",
    "y = Tile(x, copies)",
    "y = Gather<axis = 2>(x, last)",
    "y = Slice(x, back2, end, two)",
    "y = Slice(x, one, back, two, two)",
    "y = Slice(x, back, start, two, back)",
    "s = Shape(x) n = Gather(s, last) r = Range(first, n, second) y = Mul(r, r)",
    "s = Shape(x) c = ConstantOfShape(s) n = Size(x) f = Cast<to = 1>(n) y = Add(c, f)",
    "s = Shape<start = 2>(x) k = Min(s, three) y, i = TopK(x, k)",
    "t = Transpose<perm = [2, 0, 1]>(x) "
    'y = GRU<hidden_size = 4, direction = "bidirectional">(t, gates, recurrent)',
    "g = Greater(x, half) y = NonZero(g)",
    "g = Greater(x, half) i = NonZero(g) t = Transpose(i) v = GatherND(x, t) y = ReduceSum(v)",
    "m = ReduceSum<keepdims = 0>(x, firsts) g = Greater(m, half) y = Compress<axis = 2>(x, g)",
]


def command(*words):
    return subprocess.run([os.environ["INGOT"], *words], check=True, capture_output=True, text=True)


def on_signal(body):
    used = {name: x for name, x in (CONSTANTS | {"firsts": [0, 1]}).items() if name in body}
    model = model_from(f"(float[2, 3, n] x) => (float y) {{ {body} }}", **used)
    model.graph.output[0].ClearField("type")
    return model


def attention():
    return model_from(
        """(float[b, n, 64] x) => (float[b, n, 64] y) {
            q = MatMul(x, wide)
            t = Transpose<perm = [0, 2, 1]>(q)
            s = MatMul(q, t)
            p = Softmax(s)
            y = MatMul(p, x)
        }""",
        wide=real(64, 256, scale=0.03),
    )


class Lengths(unittest.TestCase):
    def test_operators_agree_at_every_length(self):
        feeds = [[real(2, 3, n)] for n in (9, 1, 8, 2, 7, 3, 6, 4, 5)]
        for body in BODIES:
            with self.subTest(body):
                check_on(on_signal(body), feeds, dims={"n": (1, 9)})

    def test_padding_that_is_nan_changes_nothing(self):
        for body in BODIES[:7]:
            runner = ingot.compile(on_signal(body), dims={"n": (1, 9)}).runner()
            x = real(2, 3, 2)
            expected = runner.run(x)[0]
            runner.run(np.full((2, 3, 9), np.nan, np.float32))
            np.testing.assert_array_equal(runner.run(x)[0], expected)

    def test_short_inputs_take_a_shorter_copy_of_the_model(self):
        feeds = [[real(b, n, 64)] for b, n in ((1, 1), (3, 40), (2, 17), (1, 40), (3, 8), (2, 9))]
        variants = {"vulkan": True}, SMALL, {"threads": 2}
        plan = check_on(attention(), feeds, variants, dims={"b": (1, 3), "n": (1, 40)})
        self.assertGreater(len(plan.inspect()["repeats"]), 3)
        self.assertEqual(plan.inputs[0].bounded_axes, (0, 1))
        self.assertIn("the shortest inputs", plan.self_test())

    def test_a_length_beyond_its_bound_is_an_error_with_both_numbers(self):
        plan = ingot.compile(on_signal("y = Softmax(x)"), shapes={"x": [2, 3, (2, 9)]})
        for n in 1, 10:
            with self.assertRaisesRegex(ingot.Error, f"a length of {n}, and the plan takes 2 to 9"):
                plan.run(real(2, 3, n))
        top = model_from("(float[5] x, int64[1] k) => (float[m] y) { y, i = TopK(x, k) }")
        plan = check_on(top, [[real(5), np.array([k])] for k in (0, 2, 5)])
        with self.assertRaisesRegex(ingot.Error, "it is 6, and must be at most 5"):
            plan.run(real(5), [6])

    def test_a_mismatch_is_looked_for_in_the_true_elements(self):
        model = on_signal("c = Conv<pads = [1, 1]>(x, taps) s = Softmax(c) y = Tanh(s)")
        plan = ingot.compile(model, dims={"n": (1, 9)})
        self.assertEqual(plan.runner().dump(real(2, 3, 5))["s"].shape, (2, 4, 9))
        self.assertIsNone(ingot.find_mismatch(model, [real(2, 3, 5)], plan))
        other = on_signal("c = Conv<pads = [1, 1]>(x, taps) s = Sigmoid(c) y = Tanh(s)")
        self.assertIn("'s' differs", str(ingot.find_mismatch(other, [real(2, 3, 5)], plan)))

    def test_attention_masks_its_padding_through_the_keys(self):
        model = model_from(
            """
            (float[2, n, 4] q, float[2, 4, n] k, float[2, n, 3] v, float[1, 1, n] mask)
                    => (float[2, n, 3] y) {
                products = MatMul(q, k)
                scaled = Div(products, root)
                scores = Add(scaled, mask)
                weights = Softmax(scores)
                y = MatMul(weights, v)
            }""",
            root=2.0,
        )
        feeds = [
            [real(2, n, 4), real(2, 4, n), real(2, n, 3), real(1, 1, n)] for n in (100, 1, 37, 99)
        ]
        plan = check_on(model, feeds, variants=[SMALL, {}], dims={"n": (1, 100)})
        steps = plan.inspect()["steps"]
        largest = {step["entry"] for step in steps if step.get("shape") == [2, 100, 100]}
        self.assertEqual(largest, {"matmul_f32", "softmax_f32"})

    def test_an_index_into_the_padding_is_out_of_range(self):
        plan = ingot.compile(on_signal("y = Gather<axis = 2>(x, three)"), dims={"n": (1, 9)})
        with self.assertRaisesRegex(ingot.Error, "out of range"):
            plan.run(real(2, 3, 3))

    def test_lengths_that_must_agree_are_checked(self):
        model = model_from("(float[m] a, float[n] b) => (float[n] y) { y = Add(a, b) }")
        plan = check_on(model, [[real(3), real(3)]], dims={"m": (1, 5), "n": (1, 5)})
        with self.assertRaisesRegex(ingot.Error, "it is 2, and must be at least 3"):
            plan.run(real(2), real(3))

    def test_an_operator_with_no_rule_is_refused_by_name(self):
        for body, name in ("y = Hardmax(x)", "Hardmax"), ('y = Pad<mode = "edge">(x, pads)', "Pad"):
            with self.assertRaisesRegex(ingot.Error, f"{name} .* whose length varies"):
                ingot.compile(on_signal(body), dims={"n": (1, 9)})
        with self.assertRaisesRegex(ingot.Error, "format 1 cannot"):
            ingot.compile(on_signal(BODIES[0]), dims={"n": (1, 9)}, format=1)

    def test_suppression_takes_its_settings_at_run_time(self):
        model = model_from("""
            (float[2, n, 4] boxes, float[2, 3, n] scores, int64[1] most, float[1] overlap)
                    => (int64[m, 3] y) {
                y = NonMaxSuppression<center_point_box = 1>(boxes, scores, most, overlap)
            }""")
        feeds = [
            [np.abs(real(2, n, 4)), real(2, 3, n), whole(np.int64, 0, 9, 1), np.float32([0.3])]
            for n in (20, 1, 7, 13)
        ]
        check_on(model, feeds, dims={"n": (1, 20)})

    def test_the_example_draws_its_boxes(self):
        with tempfile.TemporaryDirectory() as folder:
            plan, drawing = Path(folder, "markers.plan"), Path(folder, "found.png")
            command(
                "compile",
                EXAMPLE / "markers.onnx",
                "-o",
                plan,
                "--camera",
                "image",
                "--meta",
                "classes=red,green,blue",
            )
            for _ in range(2):
                said = command(
                    "run",
                    plan,
                    "-i",
                    EXAMPLE / "markers.png",
                    "--resize",
                    "stretch",
                    "--draw",
                    drawing,
                ).stdout
            self.assertRegex(
                said, r"red 0\.\d\d: x 40 to 88, y 48 to 96\ngreen .*\nblue .* y 160 to 208\n$"
            )
            self.assertEqual(Image.open(drawing).getpixel((40, 70)), (255, 214, 0))
