"""Tests dumps of intermediate tensors, and `ingot.find_mismatch`.

That function finds the first tensor on which Ingot differs from ONNX Runtime or LiteRT.
"""

import json
from pathlib import Path

import ingot
import numpy as np
from models import DIGITS, HOSTILE, WINE, floats, network
from tflite_models import with_signatures
from user import UserTest

IMAGE = floats(1, 3, 24, 20)


class Mismatch(UserTest):
    def test_every_schedule_and_device_agrees_layer_by_layer(self):
        for options, where in (
            ({}, {}),
            ({"ram": "min"}, {}),
            ({"target": "cortex-m4", "ram": "min"}, {"board": "mps2-an386"}),
            ({"vulkan": True}, {"backend": "vulkan"}),
        ):
            with (
                self.subTest(options),
                ingot.compile(network(), **options).runner(**where) as runner,
            ):
                self.assertEqual(
                    list(runner.dump(IMAGE)), ["wide", "second", "both", "small", "mean", "scores"]
                )
                self.assertIsNone(ingot.find_mismatch(network(), [IMAGE], runner))

    def test_names_the_first_layer_that_differs(self):
        found = ingot.find_mismatch(network(), [IMAGE], ingot.compile(network(nudge=0.01)))
        self.assertEqual((found.tensor, found.last_match), ("second", "wide"))
        self.assertEqual(found.got.shape, (1, 4, 24, 20))
        self.assertRegex(
            str(found), "'second' differs: in .* of 1,920 elements.*'wide' still agrees"
        )

    def test_tflite_and_forests(self):
        image = np.load(DIGITS / "data/0/input_0.npy")
        model = (DIGITS / "digits.tflite").read_bytes()
        self.assertIsNone(ingot.find_mismatch(model, [image]))
        found = ingot.find_mismatch(
            model, [image], model_inputs={ingot.compile(model).inputs[0].name: ~image}
        )
        self.assertIsNone(found.last_match)
        self.assertIsNone(
            ingot.find_mismatch(WINE / "wine.onnx", [np.load(WINE / "data/0/input_0.npy")])
        )

    def test_follows_the_signature(self):
        x = np.float32([1, -2, 3])
        model = with_signatures(other="NEG", serving_default="ABS", third="RELU")
        self.assertIsNone(ingot.find_mismatch(model, [x]))
        for key, expected in ("", [1, 2, 3]), ("other", [-1, 2, -3]), ("third", [1, 0, 3]):
            plan = ingot.compile(model, signature=key)
            self.assertEqual([y.tolist() for y in plan.runner().dump(x).values()], [expected])
            self.assertIsNone(ingot.find_mismatch(model, [x], plan))
            self.assertIsNone(ingot.find_mismatch(model, [x], signature=key))
        changed = with_signatures(other="NEG", serving_default="ABS", third="NEG")
        self.assertEqual(ingot.find_mismatch(changed, [x], plan).tensor, "third_y")
        with self.assertRaisesRegex(ingot.Error, "no signature 'fourth'"):
            ingot.find_mismatch(model, [x], plan, signature="fourth")

    def test_the_files_of_a_dump_stay_in_their_folder(self):
        np.save("x.npy", IMAGE)
        for number, name in enumerate((HOSTILE, "..", "a" * 300, "SECOND")):
            Path("m.onnx").write_bytes(network(name).SerializeToString())
            self.compile()
            self.ingot("run", "m.plan", "-i", "x.npy", "--dump", f"dump{number}")
            folder = Path(f"dump{number}")
            index = json.loads((folder / "index.json").read_text())
            self.assertEqual(
                {entry["file"] for entry in index} | {"index.json"},
                {path.name for path in folder.iterdir()},
            )
            first = next(entry for entry in index if entry["tensor"])
            self.assertEqual(first["tensor"], name)
            self.assertEqual(np.load(folder / first["file"]).shape, (1, 8, 24, 20))
            self.assertTrue((folder / "scores.npy").exists())
        self.compile("--strip")
        self.refuses(["run", "m.plan", "-i", "x.npy", "--dump", "more"], "--strip")
