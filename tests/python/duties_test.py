"""Tests that every description of a plan states what the plan requires of firmware.

A plan may overwrite its inputs, or need kernels that older firmware lacks.
"""

from pathlib import Path

from models import DIGITS, build, floats
from user import UserTest


class Duties(UserTest):
    def describe(self, *options):
        """Compiles the model with `options`, and returns its descriptions as (texts, report).

        `texts` holds what `compile` and `inspect` print, and the HTML page. `report` is the parsed
        output of `inspect --json`.
        """
        texts = [self.compile(*options).stdout, self.ingot("inspect", "m.plan").stdout]
        self.ingot("inspect", "m.plan", "--html", "m.html")
        return [*texts, Path("m.html").read_text()], self.report("inspect")

    def test_whether_a_run_consumes_its_inputs(self):
        Path("m.onnx").write_bytes((DIGITS / "digits.tflite").read_bytes())
        for options, consumes in ([], False), (["--ram=1M"], False), (["--ram=min"], True):
            texts, plan = self.describe("--target=cortex-m4", *options)
            self.assertEqual(plan["consumes_inputs"], consumes)
            for text in texts:
                self.assertEqual("A run consumes its inputs" in text, consumes)
            self.ingot("header", "m.plan", "-o", "m.h")
            self.assertIn(f"#define M_CONSUMES_INPUTS {consumes:d}\n", Path("m.h").read_text())

    def test_whether_it_needs_newer_firmware(self):
        model = build(
            {"x": ("float32", (1, 64, 16, 16))},
            [("Conv", ["x", "w"], "y", {"pads": [1] * 4})],
            {"w": floats(64, 64, 3, 3)},
        )
        Path("m.onnx").write_bytes(model.SerializeToString())
        later = ["conv_winograd2_in_f32", "conv_winograd2_out_f32"]
        for options, kernels in ([], later), (["--format=1"], []), (["--winograd-tile=4"], []):
            texts, plan = self.describe(*options)
            self.assertEqual((plan["format"], plan["later_kernels"]), (1, kernels))
            for text in texts:
                self.assertEqual("needs newer firmware" in text, bool(kernels))
        self.refuses(["compile", "m.onnx", "-o", "m.plan", "--format=3"], "there is no format 3")
