"""Tests that each set of `--kernels` links all that models of its type need."""

import re
from pathlib import Path

import numpy as np
from models import DIGITS, WINE, build, network
from user import UserTest

QUANTIZATION = {"scale": np.array(0.1, np.float32), "zero": np.array(3, np.int8)}


class KernelSets(UserTest):
    def table(self, *sets):
        """Returns the kernels in the header that `ingot header` writes with these `--kernels` sets.

        The plan itself needs only the copy kernel, so all the others come from `sets`.
        """
        copy = build({"x": ("int8", (2, 3))}, [("Transpose", ["x"], "y")])
        Path("m.onnx").write_bytes(copy.SerializeToString())
        self.compile()
        self.ingot("header", "m.plan", "-o", "m.h", *(f"--kernels={name}" for name in sets))
        return set(re.findall(r"&ingot::kernels::(\w+)", Path("m.h").read_text()))

    def check_holds(self, name, models):
        table = self.table(name)
        for model, *options in models:
            data = model.read_bytes() if isinstance(model, Path) else model.SerializeToString()
            Path("m.onnx").write_bytes(data)
            for more in [], ["--ram", "min", "--target", "cortex-m4"]:
                self.compile(*options, *more)
                needed = {step["entry"] for step in self.report("inspect")["steps"]}
                self.assertEqual(needed - table, set())

    def test_every_kernel_is_in_one_of_them(self):
        self.assertEqual(
            self.table("all") - self.table("int8", "float32", "int16", "coded", "sound", "camera"),
            set(),
        )

    def test_neither_has_the_layers_of_the_other(self):
        int8, float32 = self.table("int8"), self.table("float32")
        self.assertLessEqual({"conv_i8", "matmul_i8", "recurrent_lstm_cell_i16"}, int8 - float32)
        self.assertLessEqual({"conv_f32", "matmul_f32", "forest_f32"}, float32 - int8)

    def test_only_their_own_sets_link_the_kernels_for_narrow_numbers(self):
        self.assertEqual(
            [k for k in self.table("int8", "float32") if re.match("int16|coded", k)], []
        )

    def test_int8_models(self):
        label = build({"x": ("int8", (1, 9))}, [("ArgMax", ["x"], "y", {"axis": 1})])
        ends = [
            ("Sub", ["x", "scale"], "centred"),
            ("QuantizeLinear", ["centred", "scale", "zero"], "q"),
            ("DequantizeLinear", ["q", "scale", "zero"], "real"),
            ("ArgMax", ["real"], "y", {"axis": 1}),
        ]
        with_float_ends = build({"x": ("float32", (1, 9))}, ends, QUANTIZATION)
        self.check_holds("int8", [[DIGITS / "digits.tflite"], [label], [with_float_ends]])

    def test_float_models(self):
        nodes = [("Less", ["x", "scale"], "low"), ("Where", ["low", "x", "scale"], "y")]
        masked = build({"x": ("float32", (1, 9))}, nodes, QUANTIZATION)
        self.check_holds(
            "float32", [[WINE / "wine.onnx"], [network(), "--camera", "image"], [masked]]
        )
