"""Tests what `compile` and `inspect` say of a plan's speed: its untuned steps and instructions."""

import json
import re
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
                    products = {"conv_i8", "matmul_i8"}
                    if target.get("float_abi") != "soft":
                        products |= {"conv_f32", "matmul_f32"}
                    self.assertEqual(products & set(untuned), set(), printed)

    def test_a_product_with_int32_results_is_tuned_everywhere(self):
        weights = {"w": np.ones((16, 8), np.int8)}
        model = build({"x": ("int8", (4, 16))}, [("MatMulInteger", ["x", "w"], "y")], weights)
        for target in TARGETS:
            untuned, printed = self.untuned(model, target["name"])
            self.assertEqual(untuned, [])
            self.assertNotIn("tuned", printed)

    def test_a_float_softmax_is_named_on_a_cortex_m4(self):
        model = build({"x": ("float32", (4, 16))}, [("Softmax", ["x"], HOSTILE)])
        self.assertEqual(self.untuned(model, "aarch64")[0], [])
        untuned, printed = self.untuned(model, "cortex-m4")
        self.assertEqual(untuned, ["softmax_f32"])
        for text in printed, self.ingot("inspect", "m.plan").stdout:
            self.assertIn("1 of 1 step, with 100.0% of the work, will miss the tuned kernels", text)
            self.assertRegex(text, r"step 0 '.*' \(softmax_f32\): only other kernels of its family")
            self.assertNotIn("\x1b", text)

    def test_the_estimate_is_near_the_count_on_each_board(self):
        model = (DIGITS / "digits.tflite").read_bytes()
        for target, board in ("cortex-m4", "mps2-an386"), ("cortex-m55", "mps3-an547"):
            estimates = []
            for options in [], ["--ram", "min"]:
                printed = self.untuned(model, target, *options)[1]
                report = self.report("inspect")
                estimates.append(report["estimated_instructions"])
                steps = [step["estimated_instructions"] for step in report["steps"]]
                self.assertEqual(sum(steps), estimates[-1])
                counted = self.report("bench", "--no-steps", "--board", board)["instructions"]
                self.assertAlmostEqual(estimates[-1] / counted, 1, delta=0.2)
                said = re.search(r"A run takes about ([\d,]+) instructions", printed)[1]
                self.assertAlmostEqual(int(said.replace(",", "")) / estimates[-1], 1, delta=0.05)
            more = round(100 * (estimates[1] / estimates[0] - 1))
            self.assertIn(f"which is {more}% more than without --ram.", printed)

    def test_there_is_no_estimate_for_an_application_cpu(self):
        printed = self.untuned((DIGITS / "digits.tflite").read_bytes(), "aarch64")[1]
        self.assertNotIn("instructions", printed)
        self.assertNotIn("estimated_instructions", self.report("inspect"))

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
