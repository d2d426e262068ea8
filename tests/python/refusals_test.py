"""Tests what `compile` and `inspect` tell a user whose model does not compile, and the cuts."""

import json
import re
import shlex
from pathlib import Path

import ingot
import numpy as np
import onnx
from models import DIGITS, HOSTILE, build, floats
from onnx import helper
from onnx_cases import Fixed, model_of, real, weights
from tflite_models import Network, with_signatures
from user import UserTest

node = helper.make_node


def detector(scores="scores"):
    """Returns a network between unsupported pre-processing and post-processing of 40 classes."""
    nodes = [
        node("RandomNormalLike", ["x"], ["noise"]),
        node("Add", ["x", "noise"], ["noisy"]),
        node("MatMul", ["noisy", "w"], ["logits"]),
        node("Softmax", ["logits"], [scores]),
        node("Split", [scores], [f"class{i}" for i in range(40)], axis=1, num_outputs=40),
        *(node("Unique", [f"class{i}"], [f"kept{i}"]) for i in range(40)),
        node("Concat", [f"kept{i}" for i in range(40)], ["y"], axis=1),
    ]
    model = model_of(nodes, {"x": real(3, 8)}, ["y"], {"w": real(8, 40)})
    model.graph.value_info.append(
        helper.make_tensor_value_info("noise", onnx.TensorProto.FLOAT, [3, 8])
    )
    return model


class Refusals(UserTest):
    def refusal(self, model, *options):
        Path("m.onnx").write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        return self.refuses(["compile", "m.onnx", "-o", "m.plan", *options]).stderr

    def follow(self, message):
        """Compiles with the flags that `message` advises, and returns them."""
        flags = shlex.split(re.search(r"them, give (.*)", message)[1])
        self.compile(*flags)
        return flags

    def test_equal_causes_share_a_line_and_the_advised_cuts_work(self):
        for name in "scores", "-a 'b'; $c":
            message = self.refusal(detector(name))
            self.assertIn("41 nodes are not supported", message)
            self.assertIn("Unique 'kept0' and 39 more: its output size depends", message)
            self.assertLess(len(message.splitlines()), 7)
            cut = [f"--output={name}"] if name[0] == "-" else ["--output", name]
            self.assertEqual(self.follow(message), ["--input", "noise", *cut])
            Path("m.plan").unlink()

    def test_the_cuts_of_a_tflite_model(self):
        network = Network()
        spectrum = network.add("FlexSpectrum", real(1, 32), options=b"", shape=[1, 8])
        options = {"shape": [1, 4]}
        network.add(
            "UNIQUE",
            network.add(
                "LOGISTIC",
                network.add("FULLY_CONNECTED", spectrum, weights(4, 8), **options),
                **options,
            ),
        )
        message = self.refusal(network.packed())
        self.assertIn("TFLITE_BUILTINS", message)
        self.assertEqual(self.follow(message), ["--input", "t1", "--output", "t4"])
        self.assertEqual([port["shape"] for port in self.report("inspect")["inputs"]], [[1, 8]])

    def test_no_cut_is_advised_where_nothing_would_be_left(self):
        self.assertNotIn(
            "--output", self.refusal(build({"x": ("float32", (4,))}, [("Unique", ["x"], "y")]))
        )

    def test_an_input_cut_takes_its_type_from_the_nodes_before_it(self):
        nodes = [("Cast", ["x"], "whole", {"to": onnx.TensorProto.INT32}), ("Neg", ["whole"], "y")]
        model = build({"x": ("float32", ("n", 3))}, nodes)
        plan = ingot.compile(model, inputs=["whole"])
        self.assertEqual(
            [(p.name, p.dtype, tuple(p.shape)) for p in plan.inputs], [("whole", np.int32, (1, 3))]
        )
        self.assertEqual(plan.run([[1, 2, 3]])[0].tolist(), [[-1, -2, -3]])
        self.assertEqual(
            tuple(ingot.compile(model, inputs="whole", shapes={"whole": [5, 3]}).outputs[0].shape),
            (5, 3),
        )
        self.assertIn("no tensor 'hole'", self.refusal(model, "--input", "hole"))

    def test_a_cut_at_a_tensor_that_the_file_does_not_declare(self):
        nodes = [
            node("Unique", ["x"], ["at"]),
            node("Gather", ["w", "at"], ["rows"]),
            node("MatMul", ["rows", "w"], ["y"]),
        ]
        model = model_of(nodes, {"x": real(4)}, ["y"], {"w": real(4, 4)})
        self.assertRegex(
            self.refusal(model), r"(?s)give --input at\n.*--shape at=.*--input at:int64"
        )
        self.compile("--input", "at:int64", "--shape", "at=1x3", "--shape", "x=4")
        self.assertEqual(
            [(p["dtype"], p["shape"]) for p in self.report("inspect")["inputs"]],
            [("int64", [1, 3])],
        )

    def test_two_nodes_may_not_write_one_tensor(self):
        nodes = [("Abs", ["x"], "y"), ("Neg", ["x"], "y")]
        self.assertIn(
            "two of its nodes write the tensor 'y'",
            self.refusal(build({"x": ("float32", (4,))}, nodes)),
        )

    def test_float16_is_no_cause_of_a_refusal(self):
        nodes = [("MatMul", ["x", "x"], "a"), ("Conv", ["a", "x"], "c"), ("Det", ["c"], "y")]
        message = self.refusal(build({"x": ("float16", (1, 4, 4))}, nodes))
        self.assertIn("1 node is not supported\n  Det 'make y'", message)

    def test_a_free_dimension_does_not_hide_an_unsupported_operator(self):
        message = self.refusal(
            build({"x": ("float32", (1, "n"))}, [("Relu", ["x"], "a"), ("Det", ["a"], "y")])
        )
        self.assertRegex(message, r"(?s)--shape x=1xN.*Det 'make y'.*checked in 1 other node")

    def test_pinning_is_advised_only_if_data_is_left(self):
        x, size = ("float32", (100,)), ("int64", (2,))
        self.assertIn(
            "--constant size=VALUE",
            self.refusal(build({"x": x, "size": size}, [("Reshape", ["x", "size"], "y")])),
        )
        self.assertNotIn(
            "--constant", self.refusal(build({"size": size}, [("ConstantOfShape", ["size"], "y")]))
        )
        nodes = [("ArgMax", ["x"], "k"), ("Tile", ["size", "k"], "y")]
        self.assertNotIn("--constant", self.refusal(build({"x": x, "size": size}, nodes)))
        network = Network()
        network.add("FILL", np.ones(2, np.int32), Fixed(1, np.float32))
        self.assertNotIn("--constant", self.refusal(network.packed()))

    def test_a_cycle_is_named(self):
        nodes = [("Add", ["x", "b"], "a"), ("Neg", ["a"], "b")]
        self.assertIn("cycle", self.refusal(build({"x": ("float32", (4,))}, nodes)))

    def test_inspect_shows_a_model(self):
        printed = self.ingot("inspect", DIGITS / "digits.tflite").stdout
        self.assertRegex(
            printed, r"(?s)CONV_2D +int8 \[1, .*operators.*inputs.*outputs.*supports all of it"
        )
        Path("m.onnx").write_bytes(detector(HOSTILE).SerializeToString())
        printed = self.ingot("inspect", "m.onnx").stdout
        self.assertRegex(
            printed,
            r"(?s)40  Unique.*x  float32 \[3, 8\].*ONNX, opset 22, with 46 nodes.*--input noise",
        )
        self.assertNotIn("\x1b", printed)
        report = json.loads(
            self.ingot("inspect", "m.onnx", "--json", "--input=noise", "--output=logits").stdout
        )
        self.assertEqual((report["is_supported"], report["operators"]["Unique"]), (True, 40))
        self.assertEqual(report["nodes"][2]["outputs"][0]["type"], "float32 [3, 40]")
        self.refuses(["inspect", "m.onnx", "--board", "microbit"], "is a model")

    def test_inspect_lists_signatures_and_tells_a_plan_from_a_model(self):
        Path("two.tflite").write_bytes(with_signatures(negate="NEG", size="ABS"))
        self.assertRegex(
            self.ingot("inspect", "two.tflite").stdout,
            r"(?s)signatures\s+negate\s+size.*give --signature",
        )
        self.assertIn("ABS", self.ingot("inspect", "two.tflite", "--signature", "size").stdout)
        self.compile()
        self.refuses(["inspect", "m.plan", "--output", "rows"], "is a plan")
        np.save("x.npy", floats(3))
        self.refuses(["inspect", "x.npy"], "is not a plan", "not an ONNX or TFLite model")
