"""Tests the Python package `ingot`: compiling, loading and running plans."""

import os
import signal
import tempfile
import unittest
from pathlib import Path

import ingot
import numpy as np
import onnxruntime
from models import DIGITS, ROOT, WINE, build, floats, identity, network
from numpy.testing import assert_allclose, assert_array_equal

DIFFERENCE = build(
    {"a": ("float32", ("n", 2)), "b/0": ("float32", (2,))}, [("Sub", ["a", "b/0"], "c")]
)


class Module(unittest.TestCase):
    def test_a_path_bytes_and_a_message_give_one_plan(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "\u6a21 model")
            path.write_bytes(network().SerializeToString())
            plans = [
                ingot.compile(model) for model in (path, str(path), path.read_bytes(), network())
            ]
            self.assertEqual(len(set(map(bytes, plans))), 1)
            plans[0].save(path)
            self.assertEqual(bytes(ingot.load(path)), bytes(plans[0]))

    def test_inputs_and_outputs_go_by_position_or_name(self):
        plan = ingot.compile(DIFFERENCE, shapes={"a": (3, 2)})
        a, b = floats(2, 3).T, floats(2).astype(">f4")
        for outputs in plan.run(a, b), plan.run(a, **{"b/0": b}), plan.run(**{"b/0": b}, a=a):
            assert_array_equal(outputs["c"], a - b)
            assert_array_equal(outputs[0], a - b)
        self.assertRaisesRegex(TypeError, "twice", plan.run, a, a=a)
        self.assertRaisesRegex(TypeError, "b/0", plan.run, a)
        self.assertRaisesRegex(KeyError, "b/0", plan.run, a, b=b)
        self.assertRaisesRegex(ingot.Error, r"wrong shape.*\[3, 2\]", plan.run, b, b)
        self.assertRaisesRegex(ingot.Error, "complex64", plan.run, a * 1j, b)

    def test_options_reach_the_compiler(self):
        plan = ingot.compile(
            DIFFERENCE,
            target="cortex-m0",
            constants={"b/0": [1, 2]},
            metadata={"k": "v"},
            external=True,
        )
        self.assertEqual((plan.inspect()["target"], plan.metadata), ("cortex-m0", {"k": "v"}))
        self.assertTrue(plan.inspect()["inputs"][0]["external"])
        assert_array_equal(plan.run([[5, 5]])[0], [[4, 3]])
        self.assertLess(
            ingot.compile(network(), ram="min").ram_bytes, ingot.compile(network()).ram_bytes
        )
        self.assertRaisesRegex(ingot.Error, "The least is", ingot.compile, network(), ram=10)
        self.assertRaisesRegex(TypeError, "export it", ingot.compile, object())

    def test_a_lossy_conversion_warns(self):
        plan = ingot.compile(identity("float32", 1))
        self.assertWarns(ingot.Note, plan.run, [16777217])
        self.assertRaises(ingot.Error, plan.run, [1e300])
        self.assertRaisesRegex(ValueError, "masked", plan.run, np.ma.masked_all(1, np.float32))
        with self.assertWarnsRegex(ingot.Note, "float64"):
            assert_array_equal(
                ingot.compile(identity("float32", 1)).run(np.array([0.1]))[0], np.float32(0.1)
            )

    def test_a_runner_keeps_its_state(self):
        model = ROOT / "examples/knock/knock.onnx"
        runner = ingot.compile(model, states={"next_memory": "memory"}).runner()
        x = np.ones(runner.plan.inputs[0].shape, np.float32)
        first, second = runner.run(x)[0], runner.run(x)[0]
        self.assertFalse(np.array_equal(first, second))
        runner.reset()
        assert_array_equal(runner.run(x)[0], first)

    def test_labels(self):
        plan = ingot.compile(WINE / "wine.onnx")
        self.assertEqual(plan.outputs[0].labels, ("Barbera", "Barolo", "Grignolino"))

    def test_two_boards_at_once_leave_the_interrupt_to_python(self):
        plan = ingot.compile(DIGITS / "digits.tflite", target="cortex-m4")
        with plan.runner(board="mps2-an386") as one, plan.runner(board="microbit") as other:
            for board in one, other:
                self.assertIn("\nok 2 - step 0", board.self_test())
                assert_array_equal(
                    board.run(np.load(DIGITS / "data/0/input_0.npy"))[0],
                    np.load(DIGITS / "data/0/output_0.npy"),
                )
            self.assertIn("dsp", one.device)
            self.assertRaises(KeyboardInterrupt, os.kill, os.getpid(), signal.SIGINT)
        self.assertRaisesRegex(ValueError, "closed", one.reset)

    def test_a_camera_takes_pixels(self):
        pixels = np.random.default_rng(0).integers(0, 256, (1, 24, 20, 3), np.uint8)
        camera = ingot.Camera((120, 110, 100), (1 / 58, 1 / 57, 1 / 56))
        image = (
            ((pixels - np.array(camera.mean)) * camera.scale)
            .astype(np.float32)
            .transpose(0, 3, 1, 2)
        )
        (expected,) = onnxruntime.InferenceSession(network().SerializeToString()).run(
            None, {"image": image}
        )
        for options in {}, {"ram": "min", "target": "cortex-m4"}, {"vulkan": True}:
            plan = ingot.compile(network(), cameras={"image": camera}, **options)
            runner = plan.runner(backend="vulkan" if "vulkan" in options else "cpu")
            assert_allclose(runner.run(pixels)[0], expected, atol=1e-5)
            runner.self_test()
        for model, camera, cause in (
            (network(), {"image": ingot.Camera((1, 2))}, "2 numbers"),
            (network(), {"other": ingot.Camera()}, "no input"),
            (DIFFERENCE, {"a": ingot.Camera()}, "not that of an image"),
            (identity("int8", 1, 3, 8, 8), {"x": ingot.Camera()}, "float32"),
        ):
            self.assertRaisesRegex(ingot.Error, cause, ingot.compile, model, cameras=camera)
