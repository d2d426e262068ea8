"""Builds ONNX models of one node, and runs them in Ingot and in a peer."""

import ingot
import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

RANDOM = np.random.default_rng(0)


class Fixed:
    """An operand that is a constant of the model. A plain array is an input."""

    def __init__(self, values, dtype=None):
        self.values = np.asarray(values, dtype)


def real(*shape, scale=1.0):
    return np.asarray(RANDOM.normal(0, scale, shape), np.float32)


def weights(*shape):
    return Fixed(real(*shape, scale=0.3))


def whole(dtype, low, high, *shape):
    return np.asarray(RANDOM.integers(low, high + 1, shape), dtype)


def octets(dtype, *shape):
    return whole(dtype, np.iinfo(dtype).min, np.iinfo(dtype).max, *shape)


class Case:
    """One node. `op` may have a domain, and an operand that is None is omitted."""

    def __init__(self, op, *operands, outputs=1, opset=22, **attributes):
        self.op, self.opset = op, opset
        names = ["" if x is None else f"x{i}" for i, x in enumerate(operands)]
        named = [(name, x) for name, x in zip(names, operands, strict=True) if name]
        self.feed = {name: x for name, x in named if not isinstance(x, Fixed)}
        self.constants = {name: x.values for name, x in named if isinstance(x, Fixed)}
        results = [f"y{i}" for i in range(outputs)]
        domain, _, name = op.rpartition(".")
        node = helper.make_node(name, names, results, domain=domain, **attributes)
        self.model = model_of([node], self.feed, results, self.constants, opset)
        shapes = [list(getattr(x, "values", x).shape) for _, x in named]
        self.title = f"{op} {shapes} {attributes}"


def model_of(nodes, feed, outputs, constants=None, opset=22):
    graph = helper.make_graph(
        nodes,
        "test",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feed.items()
        ],
        [onnx.ValueInfoProto(name=name) for name in outputs],
        [numpy_helper.from_array(x, name) for name, x in (constants or {}).items()],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, ir_version=10, opset_imports=opsets)


def by_onnx_runtime(model, feed):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    # Without this, 8-bit products may saturate on a CPU that lacks VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed)


def by_reference(model, feed):
    with np.errstate(all="ignore"):
        return ReferenceEvaluator(model).run(None, feed)


def by_ingot(model, feed, **options):
    with ingot.compile(model, **options).runner() as runner:
        runner.self_test()
        return list(runner.run(*feed.values()))


def check_close(got, expected, tolerance=2e-5):
    """Integers must be equal, unless `tolerance` is 1 or more."""
    assert [(x.shape, x.dtype) for x in got] == [(x.shape, x.dtype) for x in expected]
    for x, y in zip(got, expected, strict=True):
        scale = max(1, np.abs(y[np.isfinite(y)]).max(initial=0)) if y.dtype.kind == "f" else 1
        np.testing.assert_allclose(x.astype(float), y.astype(float), rtol=0, atol=tolerance * scale)
