"""Checks the path from a camera's frame to a model's image, and a model's integer ends."""

import warnings

import ingot
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from models import ROOT, build, floats, identity
from onnx_cases import Fixed, by_onnx_runtime, octets
from PIL import Image
from tflite_models import Network
from user import UserTest

U8, F32 = np.uint8, np.float32
QUANTIZED = {"s": F32(0.0187), "z": np.int8(-15)}
NORMALIZED = {
    "mean": F32([0.485, 0.456, 0.406]).reshape(3, 1, 1),
    "deviation": F32([0.229, 0.224, 0.225]).reshape(3, 1, 1),
}


def bilinear(image, rows, columns):
    for axis, count in enumerate((rows, columns)):
        extent = image.shape[axis]
        places = np.clip((np.arange(count) + 0.5) * extent / count - 0.5, 0, extent - 1)
        weights = np.maximum(1 - np.abs(places[:, None] - np.arange(extent)), 0)
        image = np.moveaxis(np.tensordot(weights, image, (1, axis)), 0, axis)
    return image


def qdq_network():
    nodes = [
        ("Sub", ["x", "mean"], "centred"),
        ("Div", ["centred", "deviation"], "normal"),
        ("QuantizeLinear", ["normal", "s", "z"], "q"),
        ("DequantizeLinear", ["q", "s", "z"], "real"),
        ("MaxPool", ["real"], "y", {"kernel_shape": [8, 8], "strides": [8, 8]}),
    ]
    return build({"x": ("f4", (1, 3, 96, 96))}, nodes, QUANTIZED | NORMALIZED)


def quantized_identity(dtype, scale, zero_point):
    network = Network()
    network.add("RESHAPE", np.zeros((1, 4, 64, 1), dtype), Fixed([-1], np.int32), dtype=dtype)
    for index in network.graph.inputs[0], network.graph.outputs[0]:
        network.graph.tensors[index].quantization = schema.QuantizationParametersT(
            scale=[scale], zeroPoint=[zero_point]
        )
    return network.packed()


class Cameras(UserTest):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore", ingot.Note)

    def see(self, model, data, name="x", ram=None, **camera):
        plan = ingot.compile(model, cameras={name: ingot.Camera(**camera)}, ram=ram)
        self.entries = {step["entry"] for step in plan.inspect()["steps"]}
        with plan.runner() as runner:
            runner.self_test()
            return runner.run(data)[0]

    def test_a_frame_is_cropped_stretched_or_padded(self):
        frame, model = octets(U8, 30, 50, 3), identity("u1", 1, 12, 12, 3)
        for options, expected in [
            ({}, bilinear(frame[:, 10:40], 12, 12)),
            ({"resize": "stretch", "bgr": True}, bilinear(frame, 12, 12)[..., ::-1]),
            ({"resize": "pad"}, np.pad(bilinear(frame, 7, 12), ((2, 3), (0, 0), (0, 0)))),
            ({"crop": (41, 2, 5, 5)}, bilinear(frame[2:7, 41:46], 12, 12)),
        ]:
            np.testing.assert_allclose(
                self.see(model, frame, frame=(50, 30), **options)[0], expected, 0, 0.7
            )

    def test_a_qdq_model_gets_the_same_integers_with_no_float_image(self):
        model, pixels = qdq_network(), octets(U8, 1, 96, 96, 3)
        image = pixels.transpose(0, 3, 1, 2) * F32(1 / 255)
        for ram in None, "min":
            np.testing.assert_array_equal(
                self.see(model, pixels, ram=ram), by_onnx_runtime(model, {"x": image})[0]
            )
            self.assertFalse([entry for entry in self.entries if "f32" in entry])
        camera = ingot.Camera(pixels="rgb565", frame=(320, 240))
        plan = ingot.compile(model, cameras={"x": camera}, target="cortex-m4", ram="min")
        self.assertLess(plan.ram_bytes, 6000)

    def test_bands_of_a_frame_give_the_same_bytes(self):
        frame = octets(U8, 180, 160)
        whole, banded = (
            self.see(qdq_network(), frame, ram=ram, pixels="nv12", frame=(160, 120))
            for ram in (None, "min")
        )
        np.testing.assert_array_equal(whole, banded)

    def test_a_quantised_input_gets_the_range_that_fills_it(self):
        ramp = np.arange(256, dtype=U8).reshape(4, 64, 1)
        for dtype, scale, zero_point in (
            ("i1", 1 / 255, -128),
            ("i1", 1, -128),
            ("u1", 1 / 128, 128),
        ):
            got = self.see(quantized_identity(dtype, scale, zero_point), ramp, "t0")
            self.assertEqual(
                got.tolist(), list(range(np.iinfo(dtype).min, np.iinfo(dtype).max + 1))
            )
        odd = quantized_identity("i1", 0.02, -10)
        with self.assertRaisesRegex(ingot.Error, "no usual range"):
            self.see(odd, ramp, "t0")
        with self.assertRaisesRegex(ingot.Error, "give 0 to 255, but it is quantised from -2.36"):
            self.see(odd, ramp, "t0", scale=1)
        got = self.see(odd, ramp, "t0", mean=100, scale=0.02)
        self.assertEqual(got.tolist(), np.minimum(np.arange(256) - 110, 127).tolist())

    def test_a_float_input_that_is_quantised_at_once_gets_its_range_too(self):
        ramp = np.arange(256, dtype=U8).reshape(4, 64, 1)
        nodes = [
            ("QuantizeLinear", ["x", "s", "z"], "q"),
            ("DequantizeLinear", ["q", "s", "z"], "y"),
        ]
        for scale, zero_point, lightest in (1, 0, 255), (1 / 128, 128, 127 / 128), (1 / 255, 0, 1):
            model = build(
                {"x": ("f4", (1, 4, 64, 1))}, nodes, {"s": np.float32(scale), "z": U8(zero_point)}
            )
            expected = np.linspace(-scale * zero_point, lightest, 256)
            np.testing.assert_allclose(self.see(model, ramp, "x").ravel(), expected, 1e-6, 1e-6)

    def test_run_encodes_a_picture_as_the_camera_would(self):
        rows, columns = np.mgrid[:24, :32]
        picture = np.stack([8 * columns, 10 * rows, 255 - 4 * (rows + columns)], -1).astype(U8)
        Image.fromarray(picture).save("in.png")
        onnx.save(identity("u1", 1, 24, 32, 3), "m.onnx")
        for pixels, error in (
            ("rgb888", 0),
            ("rgb565", 4),
            ("rgb565be", 4),
            ("yuyv", 7),
            ("nv12", 12),
        ):
            self.compile("--camera", "x", "--pixels", pixels)
            self.ingot("run", "m.plan", "-i", "in.png", "-o", "out")
            np.testing.assert_allclose(
                np.load("out/output_0.npy")[0], picture, 0, error, err_msg=pixels
            )

    def test_boxes_are_drawn_where_they_are_in_the_frame(self):
        markers = ROOT / "examples/markers"
        options = (
            "--camera",
            "image",
            "--pixels",
            "yuyv",
            "--frame",
            "320x240",
            "--crop",
            "20,32,160,120",
        )
        self.ingot("compile", markers / "markers.onnx", "-o", "m.plan", *options)
        printed = self.ingot(
            "run", "m.plan", "-i", markers / "markers.png", "--draw", "boxes.png"
        ).stdout
        self.assertRegex(printed, r"x (4|5|6)\d to (6|7|8)\d, y (4|5|6|7)\d to (7|8|9)\d")

    def test_frames_that_cannot_be_are_refused(self):
        onnx.save(identity("f4", 1, 3, 8, 8), "m.onnx")
        for options, cause in [
            ("--pixels nv12 --frame 20x15", "even height"),
            ("--pixels yuyv --frame 21x16", "even width"),
            ("--frame 20000x16", "16383"),
            ("--frame 20x16 --crop 10,0,11,4", "does not lie within"),
            ("--frame 20x16 --format 1", "format 1 cannot express"),
        ]:
            self.refuses(
                ["compile", "m.onnx", "-o", "m.plan", "--camera", "x", *options.split()], cause
            )


class IntegerEnds(UserTest):
    def test_the_ends_become_the_models_integers(self):
        nodes = [
            ("Transpose", ["x"], "turned", {"perm": [1, 0]}),
            ("QuantizeLinear", ["turned", "s", "z"], "q"),
            ("DequantizeLinear", ["q", "s", "z"], "real"),
            ("Flatten", ["real"], "y", {"axis": 0}),
        ]
        plan = ingot.compile(build({"x": ("f4", (2, 3))}, nodes, QUANTIZED), integer_io=True)
        for port in *plan.inputs, *plan.outputs:
            self.assertEqual(
                (port.dtype, F32(port.scale), port.zero_point), (np.int8, QUANTIZED["s"], -15)
            )
        x = octets(np.int8, 2, 3)
        np.testing.assert_array_equal(plan.run(x)[0], x.T.reshape(1, 6))

    def test_a_float_model_has_none(self):
        model = build({"x": ("f4", (1, 3))}, [("MatMul", ["x", "w"], "y")], {"w": floats(3, 2)})
        with self.assertRaisesRegex(ingot.Error, "needs a model that quantises"):
            ingot.compile(model, integer_io=True)
