"""Builds small ONNX models for the Python tests, and gives the paths of the example models."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

ROOT = Path(__file__).resolve().parents[2]
DIGITS, WINE = ROOT / "examples/digits", ROOT / "examples/wine"
HOSTILE = '=<b>"a", ../*/ \'\\\n\x1b[2J</script>\u6a21??/'


def floats(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def build(inputs, nodes, weights=None):
    """Returns an ONNX model whose only output is the result of the last node.

    `inputs` maps a name to (dtype, shape). Each node is (operator, input names, output name),
    optionally followed by a dict of attributes.
    """
    graph = helper.make_graph(
        [
            helper.make_node(op, xs, [y], f"make {y}", **(more[0] if more else {}))
            for op, xs, y, *more in nodes
        ],
        "test",
        [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape
            )
            for name, (dtype, shape) in inputs.items()
        ],
        [onnx.ValueInfoProto(name=nodes[-1][2])],
        [numpy_helper.from_array(array, name) for name, array in (weights or {}).items()],
    )
    return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)])


def identity(dtype, *shape):
    return build({"x": (dtype, shape)}, [("Identity", ["x"], "y")])


def network(name="wide", nudge=0):
    """Returns a small NCHW network with a skip connection, a concatenation and a softmax head.

    `name` names the first layer's result, and `nudge` is added to the second layer's weights.
    """
    same = {"pads": [1] * 4}
    return build(
        {"image": ("float32", (1, 3, 24, 20))},
        [
            ("Conv", ["image", "w1"], "first", same),
            ("Relu", ["first"], name),
            ("Conv", [name, "w2"], "second", same),
            ("Concat", [name, "second"], "both", {"axis": 1}),
            ("MaxPool", ["both"], "small", {"kernel_shape": [2, 2], "strides": [2, 2]}),
            ("GlobalAveragePool", ["small"], "mean"),
            ("Softmax", ["mean"], "scores", {"axis": 1}),
        ],
        {"w1": floats(8, 3, 3, 3) / 5, "w2": floats(4, 8, 3, 3) / 8 + np.float32(nudge)},
    )
