"""Tests that `compile` and `inspect` name the steps that will miss their target's tuned kernels."""

import json
from pathlib import Path

import numpy as np
from models import DIGITS, HOSTILE, ROOT, build
from user import UserTest

TARGETS = json.loads((ROOT / "toolchains/targets.json").read_text())


class Tuning(UserTest):
    def untuned(self, model, target, *options):
        """Returns the kernels of the untuned steps, and what `compile` printed."""
        Path("m.onnx").write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        printed = self.ingot("compile", "m.onnx", "-o", "m.plan", "--target", target, *options)
        steps = self.report("inspect")["steps"]
        return [step["entry"] for step in steps if not step["tuned"]], printed.stdout

    def test_every_target_packs_products_for_its_own_variants(self):
        weights = {"w": np.ones((24, 8, 3, 3), np.float32), "d": np.ones((6, 20), np.float32)}
        nodes = [("Conv", ["x", "w"], "c"), ("MatMul", ["c", "d"], "y")]
        floats = build({"x": ("float32", (1, 8, 8, 8))}, nodes, weights)
        for target in TARGETS:
            for model in floats, (DIGITS / "digits.tflite").read_bytes():
                for options in [], ["--ram", "min", "--threads", "3"]:
                    untuned, printed = self.untuned(model, target["name"], *options)
                    products = {"conv_f32", "conv_i8", "matmul_f32", "matmul_i8"}
                    self.assertEqual(products & set(untuned), set(), printed)

    def test_a_product_with_int32_results_is_named_on_a_cortex_m4_alone(self):
        weights = {"w": np.ones((16, 8), np.int8)}
        model = build({"x": ("int8", (4, 16))}, [("MatMulInteger", ["x", "w"], HOSTILE)], weights)
        for target in "x86-64", "aarch64", "cortex-m0":
            untuned, printed = self.untuned(model, target)
            self.assertEqual(untuned, [])
            self.assertNotIn("tuned", printed)
        untuned, printed = self.untuned(model, "cortex-m4")
        self.assertEqual(untuned, ["matmul_i8_i32"])
        for text in printed, self.ingot("inspect", "m.plan").stdout:
            self.assertIn("1 of 1 step, with 100.0% of the work, will miss the tuned kernels", text)
            self.assertRegex(text, r"step 0 '.*' \(matmul_i8_i32\): its results are int32")
            self.assertNotIn("\x1b", text)

    def test_a_convolution_with_computed_weights_is_named_unless_it_has_a_shader(self):
        ports = {"x": ("float32", (1, 4, 6, 6)), "w": ("float32", (8, 4, 3, 3))}
        model = build(ports, [("Conv", ["x", "w"], "y")])
        untuned, printed = self.untuned(model, "aarch64")
        self.assertEqual(untuned, ["conv_f32"])
        self.assertIn("not packed for the tuned kernel", printed)
        self.assertEqual(self.untuned(model, "aarch64", "--vulkan")[0], [])

    def test_compile_names_twenty_layers_and_inspect_all(self):
        names = ["x", *(f"sine{i}" for i in range(25))]
        nodes = [("Sin", [names[i]], names[i + 1]) for i in range(25)]
        untuned, printed = self.untuned(build({"x": ("float32", (8,))}, nodes), "x86-64")
        self.assertEqual(len(untuned), 25)
        self.assertEqual(printed.count("(elementwise_sin_f32)"), 20)
        self.assertIn("lists the other 5", printed)
        self.assertEqual(self.ingot("inspect", "m.plan").stdout.count("(elementwise_sin_f32)"), 25)
