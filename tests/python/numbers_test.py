"""Tests int16 activations, float16 graphs and narrow weights, from the model to its results."""

import re
import tempfile
import unittest
import warnings
from pathlib import Path

import ingot
import numpy as np
import onnx
from onnx import helper
from onnx_cases import (
    Case,
    Fixed,
    by_ingot,
    by_onnx_runtime,
    check_close,
    model_of,
    octets,
    real,
    whole,
)
from onnxruntime import quantization

TARGETS = "host", "cortex-m0", "cortex-m4", "cortex-m55"
node = helper.make_node


def network(dtype=np.float32):
    """Returns a model with each kind of layer that has weights, and its inputs."""
    same = {"pads": [1] * 4}
    nodes = [
        node("Conv", ["x", "first", "bias"], ["a"], **same),
        node("Relu", ["a"], ["b"]),
        node("Conv", ["b", "depthwise"], ["c"], group=32, **same),
        node("Conv", ["c", "wide"], ["d"], **same),
        node("Add", ["d", "b"], ["e"]),
        node("MaxPool", ["e"], ["f"], kernel_shape=[4, 4], strides=[4, 4]),
        node("Flatten", ["f"], ["g"]),
        node("MatMul", ["g", "dense"], ["y"]),
    ]
    shapes = {"first": (32, 3, 3, 3), "bias": (32,), "depthwise": (32, 1, 3, 3)}
    shapes |= {"wide": (32, 32, 3, 3), "dense": (288, 160)}
    weights = {name: real(*shape, scale=0.1).astype(dtype) for name, shape in shapes.items()}
    feed = {"x": real(1, 3, 12, 12).astype(dtype)}
    return model_of(nodes, feed, ["y"], weights), feed


def in_int16(model, feed, **options):
    """Returns what ONNX Runtime's quantiser makes of `model`, with 16-bit activations."""
    feeds = iter([feed])
    reader = type("Reader", (), {"get_next": lambda _: next(feeds, None)})()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "m.onnx")
        onnx.save(onnx.shape_inference.infer_shapes(model), path)
        quantization.quantize_static(path, path, reader, **options)
        return onnx.load(path)


def notes_of(model, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        plan = ingot.compile(model, **options)
    return plan, "\n".join(str(each.message) for each in caught)


class Numbers(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore", ingot.Note)

    def check(self, model, feed, tolerance=2e-5, expected=None, **options):
        """Checks the results, the plan's size, and that bands and threads change no bit."""
        expected = expected or by_onnx_runtime(model, feed)
        for target in TARGETS:
            with self.subTest(target=target):
                whole_layers = by_ingot(model, feed, target=target, **options)
                check_close(whole_layers, expected, tolerance)
                in_bands = by_ingot(model, feed, target=target, ram="min", threads=2, **options)
                check_close(in_bands, whole_layers, 0)
                plan, notes = notes_of(model, target=target, strip=True, self_test=False, **options)
                self.assertLess(plan.plan_bytes, 1.1 * model.ByteSize() + 3000)
                self.assertNotIn("the plan's weights", notes)

    def test_weights_shrinks_a_float_model_and_reports_the_true_error(self):
        model, feed = network()
        [exact] = by_onnx_runtime(model, feed)
        for name, share, tolerance in (
            ("float16", 0.52, 1e-3),
            ("int8", 0.28, 0.03),
            ("int4", 0.19, 0.3),
        ):
            with self.subTest(name):
                self.check(model, feed, tolerance, weights=name)
                plan, notes = notes_of(model, weights=name, test_inputs=[feed["x"]])
                self.assertLess(plan.plan_bytes, share * model.ByteSize() + 6000)
                said = re.search(r"largest error of --weights is (\S+) in 'y'", notes)[1]
                error = np.abs(plan.run(feed["x"])[0] - exact).max()
                self.assertAlmostEqual(float(said) / error, 1, delta=0.02)

    def test_weights_says_when_it_has_nothing_to_round(self):
        notes = notes_of(Case("Relu", real(9)).model, weights="int4")[1]
        self.assertRegex(notes, "error of --weights is 0 .* may have none")

    def test_a_weight_beyond_float16_keeps_its_layer_in_float32(self):
        case = Case("MatMul", real(2, 64), Fixed(real(64, 64, scale=1e5)))
        self.check(case.model, case.feed, weights="float16")

    def test_a_float16_graph_is_computed_in_float32(self):
        self.check(*network(np.float16), tolerance=3e-3)

    def test_16_bit_qdq(self):
        kinds = quantization.QuantType
        for options in (
            {"activation_type": kinds.QInt16, "per_channel": True},
            {"activation_type": kinds.QUInt16, "per_channel": True},
            {"activation_type": kinds.QUInt16, "weight_type": kinds.QUInt8},
        ):
            floats, feed = network()
            model = in_int16(floats, feed, **options)
            self.check(model, feed, tolerance=2e-4)
            self.assertNotIn(b"coded_conv_f32", bytes(ingot.compile(model)))

    def test_sums_of_int16_that_need_64_bits(self):
        constants = {"w": np.full((3000, 16), 127, np.int8), "zero": np.int16(0)}
        constants |= {"one": np.float32(1), "large": np.float32(2**20)}
        nodes = [
            node("DequantizeLinear", ["x", "one", "zero"], ["a"]),
            node("DequantizeLinear", ["w", "one"], ["b"]),
            node("MatMul", ["a", "b"], ["c"]),
            node("QuantizeLinear", ["c", "large", "zero"], ["y"]),
        ]
        feed = {"x": np.full((4, 3000), 32_767, np.int16)}
        expected = np.full((4, 16), round(3000 * 127 * 32_767 / 2**20), np.int16)
        self.check(model_of(nodes, feed, ["y"], constants), feed, 0, [expected])

    def test_matmul_nbits(self):
        for rows, bits, has_zero_points in (1, 4, False), (9, 4, True), (2, 8, True):
            codes, scales = Fixed(octets(np.uint8, 70, 8, 4 * bits)), Fixed(real(560, scale=0.01))
            zero_points = [Fixed(octets(np.uint8, 70 * bits))] * has_zero_points
            sizes = {"K": 250, "N": 70, "bits": bits, "block_size": 32}
            case = Case(
                "com.microsoft.MatMulNBits", real(rows, 250), codes, scales, *zero_points, **sizes
            )
            self.check(case.model, case.feed)

    def test_a_quantised_embedding_table_stays_quantised(self):
        constants = {"codes": octets(np.int8, 900, 33), "scales": np.abs(real(900)) + 0.1}
        nodes = [
            node("DequantizeLinear", ["codes", "scales"], ["table"], axis=0),
            node("Gather", ["table", "ids"], ["y"]),
        ]
        feed = {"ids": whole(np.int64, -900, 899, 2, 5)}
        self.check(model_of(nodes, feed, ["y"], constants), feed, 0)

    def test_weights_rounds_an_embedding_table(self):
        case = Case("Gather", Fixed(real(900, 70)), whole(np.int64, 0, 899, 7))
        for name, share, tolerance in (
            ("float16", 0.52, 1e-3),
            ("int8", 0.28, 0.01),
            ("int4", 0.19, 0.13),
        ):
            self.check(case.model, case.feed, tolerance, weights=name)
            self.assertLess(
                ingot.compile(case.model, weights=name).plan_bytes, share * 252_000 + 4000
            )

    def test_weights_rounds_a_float16_table_further(self):
        case = Case("Gather", Fixed(real(900, 70), np.float16), whole(np.int64, 0, 899, 7))
        self.check(case.model, case.feed, 0.01, weights="int8")
        self.assertLess(ingot.compile(case.model, weights="int8").plan_bytes, 75_000)

    def test_weights_that_time_steps_share_count_once(self):
        case = Case(
            "GRU",
            real(20, 1, 64),
            *[Fixed(real(1, 192, 64, scale=0.1)) for _ in "WR"],
            hidden_size=64,
        )
        self.assertNotIn("the plan's weights", notes_of(case.model, weights="int8")[1])

    def test_growth_is_explained(self):
        for dtype, options, cause in (
            (np.float16, {"format": 1}, "--format 1 read no narrow weights"),
            (np.float16, {"weights": "float32"}, "come from --weights float32"),
            (np.float32, {"winograd_tile": 4}, "Winograd's method"),
        ):
            case = Case("Conv", real(1, 64, 28, 28).astype(dtype), Fixed(real(64, 64, 3, 3), dtype))
            notes = notes_of(case.model, **options)[1]
            self.assertRegex(notes, rf"and the file's {64 * 64 * 9 * dtype().itemsize}: .*{cause}")
