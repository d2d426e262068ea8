"""Compares Ingot with ONNX Runtime on small random networks, as they are and quantised.

A quantised one must run on integer kernels. ONNX Runtime evaluates its QDQ form in float32, which
may round the other way at a tie, so a few of the results may differ by some steps.
"""

import logging
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from compare import PeerRefuses, check_same, parse_arguments, run_cases, run_ingot
from onnx import helper, numpy_helper
from onnxruntime import quantization

OPTIONS = parse_arguments(__doc__)


def run_peer(model, x):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model, options).run(None, {"x": x})[0]
    except Exception as error:
        raise PeerRefuses from error


class Network:
    """A random ONNX network under construction. The next layer reads the tensor `last`."""

    def __init__(self, random):
        self.random, self.nodes, self.weights, self.last = random, [], [], "x"
        sides = [self.number(6, 14) for _ in range(self.choose(1, 2, 2))]
        self.x = self.floats(self.number(1, 2), self.choose(1, 3, 4, 10), *sides)

    def number(self, low, high):
        return int(self.random.integers(low, high + 1))

    def choose(self, *choices):
        return choices[self.number(0, len(choices) - 1)]

    def for_axes(self, low, high, each=1):
        return [self.number(low, high) for _ in range(each * (self.x.ndim - 2))]

    def floats(self, *shape):
        return self.random.normal(0, 1, shape).astype(np.float32)

    def add(self, op, *operands, **attributes):
        names = []
        for operand in operands:
            names.append(operand if isinstance(operand, str) else f"w{len(self.weights)}")
            if not isinstance(operand, str):
                self.weights.append(numpy_helper.from_array(np.asarray(operand), names[-1]))
        self.last = f"{op}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, names, [self.last], self.last, **attributes))
        return self.last

    def model(self):
        ports = [("x", self.x.shape), (self.last, None)]
        x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, s) for name, s in ports)
        graph = helper.make_graph(self.nodes, "network", [x], [y], self.weights)
        return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)])

    def shape(self):
        result = run_peer(self.model().SerializeToString(), self.x) if self.nodes else self.x
        if result.size == 0:
            raise PeerRefuses
        return result.shape

    def filters(self, first, second, taps):
        return self.floats(first, second, *taps) / np.float32(np.sqrt(second * np.prod(taps)))


def convolution(n):
    channels = n.shape()[1]
    groups = n.choose(1, 1, channels, 2 - channels % 2)
    outputs = groups * n.number(1, 12 if groups == 1 else 3)
    window = {"pads": n.for_axes(0, 2, 2), "dilations": n.for_axes(1, 2)}
    window = n.choose(window, window, {"auto_pad": "SAME_UPPER"}, {"auto_pad": "SAME_LOWER"})
    weights = n.filters(outputs, channels // groups, n.for_axes(1, 3))
    bias = [n.floats(outputs)] * n.number(0, 1)
    n.add("Conv", n.last, weights, *bias, group=groups, strides=n.for_axes(1, 2), **window)


def transposed_convolution(n):
    channels, strides = n.shape()[1], n.for_axes(1, 3)
    groups, outputs = n.choose(1, channels, 2 - channels % 2), n.number(1, 4)
    window = {"pads": n.for_axes(0, 3, 2), "dilations": n.for_axes(1, 2), "strides": strides}
    window["output_padding"] = [n.number(0, stride - 1) for stride in strides]
    weights = n.filters(channels, outputs, n.for_axes(1, 4))
    n.add("ConvTranspose", n.last, weights, n.floats(groups * outputs), group=groups, **window)


def pooling(n):
    window = {"kernel_shape": n.for_axes(2, 3), "strides": n.for_axes(1, 3)}
    window |= {"pads": n.for_axes(0, 1, 2), "ceil_mode": n.number(0, 1)}
    if n.number(0, 1):
        n.add("MaxPool", n.last, **window)
    else:
        n.add("AveragePool", n.last, count_include_pad=n.number(0, 1), **window)


def resize(n):
    rule = n.choose("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel")
    nearest = n.choose("floor", "ceil", "round_prefer_floor", "round_prefer_ceil")
    scales = np.float32([1, 1, *[n.choose(0.75, 1.5, 2, 3) for _ in n.x.shape[2:]]])
    sizes = np.int64([*n.shape()[:2], *n.for_axes(3, 20)])
    operands = [scales] if n.number(0, 1) else ["", sizes]
    options = {"coordinate_transformation_mode": rule, "nearest_mode": nearest}
    n.add("Resize", n.last, "", *operands, mode=n.choose("nearest", "linear"), **options)


def padding(n):
    pads = np.int64([0, 0, *n.for_axes(0, 2), 0, 0, *n.for_axes(0, 2)])
    n.add("Pad", n.last, pads, mode=n.choose("constant", "constant", "reflect", "edge"))
    convolution(n)


def batch_norm(n):
    convolution(n)
    channels = n.shape()[1]
    statistics = [n.floats(channels) for _ in range(3)]
    n.add("BatchNormalization", n.last, *statistics, n.floats(channels) ** 2 + 0.5)


def activation(n):
    n.add(n.choose("Relu", "Sigmoid", "LeakyRelu", "HardSwish", "Tanh"), n.last)


def branches(n):
    first, channels = n.last, n.shape()[1]
    weights = n.filters(channels, channels, n.for_axes(1, 1))
    op = n.choose("Add", "Mul", "Concat")
    gate = op == "Mul" and n.add("GlobalAveragePool", first)
    second = n.add("Conv", gate or first, weights)
    n.add(op, first, second, **({"axis": 1} if op == "Concat" else {}))


def head(n):
    weights = n.filters(7, int(np.prod(n.shape()[1:])), [])
    n.add("Gemm", n.add("Flatten", n.last), weights, n.floats(7), transB=1)
    if n.number(0, 1):
        n.add("Softmax", n.last)


def grow(random, layers, count):
    n = Network(random)
    convolution(n)
    for _ in range(count):
        n.choose(*layers)(n)
    if n.number(0, 2) == 0:
        head(n)
    n.shape()
    return n


def check_float(layers, count, random):
    n = grow(random, layers, count)
    model = n.model().SerializeToString()
    check_same(run_ingot(OPTIONS.ingot, model, [n.x])[0][0], run_peer(model, n.x))


def check_quantized(layers, form, random):
    n = grow(random, layers, 2)
    is_linear = any(field.s == b"linear" for node in n.nodes for field in node.attribute)
    if is_linear and form == quantization.QuantFormat.QOperator:
        # ONNX Runtime truncates when it interpolates integers, whereas ONNX's reference rounds.
        raise PeerRefuses
    batches = iter([{"x": n.x}])
    reader = type("Reader", (), {"get_next": lambda _: next(batches, None)})()
    # Activations and weights get the same type, because on x86-64 ONNX Runtime's integer kernels
    # saturate if uint8 inputs meet int8 weights.
    kind = n.choose(quantization.QuantType.QInt8, quantization.QuantType.QUInt8)
    if form == quantization.QuantFormat.QOperator:
        kind = quantization.QuantType.QUInt8
    options = {"activation_type": kind, "weight_type": kind}
    options["per_channel"] = kind == quantization.QuantType.QInt8 and bool(n.number(0, 1))
    with tempfile.TemporaryDirectory() as folder:
        plain, quantized = Path(folder) / "plain.onnx", Path(folder) / "quantized.onnx"
        onnx.save(n.model(), plain)
        try:
            quantization.quantize_static(plain, quantized, reader, form, **options)
        except Exception as error:
            raise PeerRefuses from error
        model = quantized.read_bytes()
    expected = run_peer(model, n.x)
    (got,), kernels = run_ingot(OPTIONS.ingot, model, [n.x])
    assert not {"conv_f32", "depthwise_f32", "matmul_f32"} & set(kernels), kernels
    assert got.shape == expected.shape
    step = (max(expected.max(), 0) - min(expected.min(), 0)) / 255
    errors = np.abs(got - expected) / max(step, 1 / 256 if "Softmax" in n.last else 1e-9)
    assert errors.max() < 4.5 and errors.mean() < 0.5, (errors.max(), errors.mean(), kernels)


if __name__ == "__main__":
    logging.disable()
    quantizable = [convolution, pooling, resize, padding, activation, branches]
    everything = [*quantizable, transposed_convolution, batch_norm]
    cases = {layer.__name__: partial(check_float, [layer], 1) for layer in everything}
    cases["networks"] = partial(check_float, everything, 5)
    for form in quantization.QuantFormat:
        cases[f"networks as {form}"] = partial(check_quantized, quantizable, form)
    sys.exit(run_cases(cases, OPTIONS))
