"""Compares Ingot with TensorFlow Lite's reference kernels, layer by layer.

With no arguments it draws single layers with random shapes, options and scales, in float32, int8
and uint8. Given models, it compares every tensor that their layers write. Integers must be equal.
"""

import sys
from functools import partial

import flatbuffers
import numpy as np
import tensorflow as tf
from compare import PeerRefuses, check_same, parse_arguments, run_cases, run_ingot
from tensorflow.lite.python import schema_py_generated as schema

OPTIONS = parse_arguments(__doc__)


def interpreter_for(model, reference):
    kinds = tf.lite.experimental.OpResolverType
    kernels = kinds.BUILTIN_REF if reference else kinds.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    return tf.lite.Interpreter(
        model_content=model,
        experimental_op_resolver_type=kernels,
        experimental_preserve_all_tensors=True,
    )


def random_values(random, dtype, shape):
    if dtype == np.float32:
        return random.normal(0, 2, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max + 1, shape).astype(dtype)


def compare(model, random, reference=True):
    interpreter = interpreter_for(model, reference)
    interpreter.allocate_tensors()
    inputs, flags = [], []
    for port in interpreter.get_input_details():
        inputs.append(random_values(random, port["dtype"], port["shape"]))
        interpreter.set_tensor(port["index"], inputs[-1])
        flags += ["--shape", f"{port['name']}={'x'.join(map(str, port['shape']))}"]
    interpreter.invoke()
    graph = schema.ModelT.InitFromPackedBuf(model).subgraphs[0]
    written = [index for layer in graph.operators for index in layer.outputs]
    for index in written:
        flags += ["--output", graph.tensors[index].name.decode()]
    outputs, _ = run_ingot(OPTIONS.ingot, model, inputs, flags)
    for got, index in zip(outputs, written, strict=True):
        check_same(got, interpreter.get_tensor(index))
    return len(written)


def packed(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def compare_with_unsigned_twin(model, random):
    """Checks an int8 layer against the reference kernel for the same layer in uint8."""
    graph, signed = model.subgraphs[0], packed(model)
    source, result = graph.inputs[0], graph.outputs[0]
    for tensor in graph.tensors[source], graph.tensors[result]:
        tensor.type = schema.TensorType.UINT8
        tensor.quantization.zeroPoint[0] += 128
    interpreter = interpreter_for(packed(model), reference=True)
    interpreter.allocate_tensors()
    values = random_values(random, np.int8, graph.tensors[source].shape)
    interpreter.set_tensor(source, values.view(np.uint8) ^ 0x80)
    interpreter.invoke()
    outputs, _ = run_ingot(OPTIONS.ingot, signed, [values], [])
    check_same(outputs[0], (interpreter.get_tensor(result) ^ 0x80).view(np.int8))


class Layer:
    """A model of one operator. A quantisation is a pair of scales and a zero point."""

    def __init__(self, random, dtype):
        self.random, self.dtype = random, dtype
        self.graph = schema.SubGraphT()
        self.graph.tensors, self.graph.inputs = [], []
        self.buffers = [schema.BufferT()]

    def number(self, low, high):
        return int(self.random.integers(low, high + 1))

    def flip(self):
        return bool(self.number(0, 1))

    def lowest(self):
        return 0 if self.dtype == np.uint8 else -128

    def quantization(self, scale=0.05):
        scale = scale * 2 ** self.random.uniform(-2, 2)
        if self.number(0, 3) == 0:
            scale = 2 ** np.round(np.log2(scale))  # Ties become common.
        return [float(np.float32(scale))], self.lowest() + self.number(0, 255)

    def tensor(self, shape, quantization, dtype=None, axis=0):
        made = schema.TensorT()
        dtype = np.dtype(dtype or self.dtype)
        made.name, made.shape = f"t{len(self.graph.tensors)}", list(shape)
        made.type = getattr(schema.TensorType, dtype.name.upper())
        if quantization and dtype != np.float32:
            made.quantization = q = schema.QuantizationParametersT()
            q.scale, q.zeroPoint = quantization[0], [quantization[1]] * len(quantization[0])
            q.quantizedDimension = axis
        self.graph.tensors.append(made)
        return len(self.graph.tensors) - 1

    def input(self, shape, quantization):
        self.graph.inputs.append(self.tensor(shape, quantization))
        return self.graph.inputs[-1]

    def constant(self, values, quantization=None, axis=0):
        values = np.asarray(values, None if hasattr(values, "dtype") else np.int32)
        index = self.tensor(values.shape, quantization, values.dtype, axis)
        self.graph.tensors[index].buffer = len(self.buffers)
        self.buffers.append(schema.BufferT())
        self.buffers[-1].data = np.frombuffer(values.tobytes(), np.uint8)
        return index

    def image(self):
        return [self.number(1, 2), self.number(5, 12), self.number(5, 12), self.number(1, 19)]

    def window(self):
        strides = {"strideH": self.number(1, 3), "strideW": self.number(1, 3)}
        return strides | {"padding": self.number(0, 1)} | self.activation()

    def activation(self):
        return {"fusedActivationFunction": self.number(0, 3)}

    def weights_and_bias(self, shape, axis, x):
        per_channel = self.dtype == np.int8 and self.flip()
        scales = [self.quantization(0.004)[0][0] for _ in range(shape[axis] if per_channel else 1)]
        zero_point = self.number(90, 170) if self.dtype == np.uint8 else 0
        weights = random_values(self.random, self.dtype, shape)
        bias = self.random.normal(0, 2, shape[axis]).astype(np.float32)
        if self.dtype != np.float32:
            weights, bias = np.maximum(weights, self.lowest() + 1), (bias * 999).astype(np.int32)
        return (
            self.constant(weights, (scales, zero_point), axis),
            self.constant(bias, ([scale * x[0][0] for scale in scales], 0)),
        )

    def check(self, name, inputs, quantization, table=None, **fields):
        layer, code, model = schema.OperatorT(), schema.OperatorCodeT(), schema.ModelT()
        layer.inputs = inputs
        layer.outputs = self.graph.outputs = [self.tensor([], quantization)]
        if table:
            layer.builtinOptionsType = getattr(schema.BuiltinOptions, f"{table}Options")
            layer.builtinOptions = getattr(schema, f"{table}OptionsT")()
            vars(layer.builtinOptions).update(fields)
        code.builtinCode = getattr(schema.BuiltinOperator, name)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        self.graph.operators = [layer]
        model.version, model.buffers = 3, self.buffers
        model.operatorCodes, model.subgraphs = [code], [self.graph]
        # The reference kernels have no ELU, and their int8 SUM saturates as if it were uint8.
        try:
            if (name, self.dtype) == ("SUM", np.int8):
                compare_with_unsigned_twin(model, self.random)
            else:
                compare(packed(model), self.random, reference=name != "ELU")
        except (RuntimeError, ValueError) as error:
            raise PeerRefuses from error


def convolution(m, name):
    shape, q = m.image(), m.quantization()
    taps, options = [m.number(1, 3), m.number(1, 3)], m.window()
    options |= {"dilationHFactor": m.number(1, 2), "dilationWFactor": m.number(1, 2)}
    if name == "CONV_2D":
        groups = m.number(1, 2)
        filters, axis, table = [groups * m.number(1, 11), *taps, shape[3]], 0, "Conv2D"
        shape[3] *= groups
    else:
        options["depthMultiplier"] = m.number(1, 3)
        filters = [1, *taps, shape[3] * options["depthMultiplier"]]
        axis, table = 3, "DepthwiseConv2D"
    inputs = [m.input(shape, q), *m.weights_and_bias(filters, axis, q)]
    m.check(name, inputs, m.quantization(0.2), table, **options)


def transposed_convolution(m, name):
    shape, q, options = m.image(), m.quantization(), m.window()
    filters = [m.number(1, 9), m.number(1, 5), m.number(1, 5), shape[3]]
    size = [shape[0], 0, 0, filters[0]]
    for axis, stride in (1, options["strideH"]), (2, options["strideW"]):
        size[axis] = shape[axis] * stride + options["padding"] * max(filters[axis] - stride, 0)
    weights, bias = m.weights_and_bias(filters, 0, q)
    inputs = [m.constant(size), weights, m.input(shape, q), bias]
    m.check(name, inputs, m.quantization(0.2), "TransposeConv", **options)


def fully_connected(m, name):
    depth, q = m.number(1, 70), m.quantization()
    inputs = [m.input([9, depth], q), *m.weights_and_bias([m.number(1, 40), depth], 0, q)]
    m.check(name, inputs, m.quantization(0.2), "FullyConnected", **m.activation())


def pooling(m, name):
    q, size = m.quantization(), {"filterHeight": m.number(1, 5), "filterWidth": m.number(1, 5)}
    m.check(name, [m.input(m.image(), q)], q, "Pool2D", **size, **m.window())


def binary(m, name):
    shape, same = m.image(), m.quantization()
    other = [n if m.number(0, 2) else 1 for n in shape][m.number(0, 3) :]
    scales = [same if name in ("MAXIMUM", "MINIMUM") else m.quantization() for _ in range(3)]
    table = name.title() if name in ("ADD", "SUB", "MUL") else None
    inputs = [m.input(shape, scales[0]), m.input(other, scales[1])]
    m.check(name, inputs, scales[2], table, **m.activation())


def unary(m, name):
    fixed = {"LOGISTIC": ([1 / 256], m.lowest()), "TANH": ([1 / 128], m.lowest() + 128)}
    table = {"LEAKY_RELU": "LeakyRelu", "GELU": "Gelu"}.get(name)
    q = m.quantization()
    inputs = [m.input([2000], (q[0], m.lowest()) if name == "LOG" else q)]
    options = {"alpha": m.random.uniform(0, 1.2), "approximate": m.flip()}
    m.check(name, inputs, fixed.get(name, m.quantization()), table, **options)


def requantization(m, name):
    inputs = [m.input([2000], m.quantization())]
    m.dtype = [np.int8, np.uint8][m.flip()]
    m.check(name, inputs, m.quantization())


def softmax(m, name):
    inputs = [m.input([50, m.number(1, 300)], m.quantization(10 ** m.random.uniform(-3, 0)))]
    m.check(name, inputs, ([1 / 256], m.lowest()), "Softmax", beta=[1, 0.37][m.flip()])


def reduction(m, name):
    q, axes = m.quantization(), [[1, 2], [3], [1], [0, 2], [-1, 1]][m.number(0, 4)]
    inputs = [m.input(m.image(), q), m.constant(axes)]
    output = (
        q if m.flip() or name == "REDUCE_MAX" else m.quantization(0.4 if name == "SUM" else 0.02)
    )
    m.check(name, inputs, output, "Reducer", keepDims=m.flip())


def resize(m, name):
    q, mode = m.quantization(), m.number(0, 2)
    inputs = [m.input(m.image(), q), m.constant([m.number(1, 30), m.number(1, 30)])]
    table = name.title().replace("_", "")
    m.check(name, inputs, q, table, alignCorners=mode == 1, halfPixelCenters=mode == 2)


def padding(m, name):
    shape, q = m.image(), m.quantization()
    amounts = [[m.number(0, min(n - 1, 3)) for _ in range(2)] for n in shape]
    inputs = [m.input(shape, q), m.constant(amounts)]
    if name == "PADV2":
        inputs.append(m.constant(random_values(m.random, m.dtype, [1]), q))
    m.check(name, inputs, q, "MirrorPad" if name == "MIRROR_PAD" else None, mode=m.number(0, 1))


def concatenation(m, name):
    shape, q, axis = m.image(), m.quantization(), m.number(0, 3)
    inputs = [m.input(shape, m.quantization() if m.dtype == np.uint8 else q) for _ in range(3)]
    m.check(name, inputs, q, "Concatenation", axis=axis)


def blocks(m, name):
    q, size, axes = m.quantization(), m.number(1, 3), m.number(1, 2)
    if "DEPTH" in name:
        inputs = [m.input([2, 6, 12, 36], q)]
        m.check(name, inputs, q, name.title().replace("_", ""), blockSize=size)
    else:
        x = m.input([36, *[9] * axes, 3], q)
        m.check(name, [x, m.constant([size] * axes), m.constant([[1, 2]] * axes)], q)


ANY, SIGNED, INTEGERS = ("float32", "int8", "uint8"), ("float32", "int8"), ("int8", "uint8")
KINDS = [
    (convolution, ANY, "CONV_2D DEPTHWISE_CONV_2D"),
    (transposed_convolution, ANY, "TRANSPOSE_CONV"),
    (fully_connected, ANY, "FULLY_CONNECTED"),
    (pooling, ANY, "AVERAGE_POOL_2D MAX_POOL_2D"),
    (binary, ANY, "ADD SUB MUL PRELU MAXIMUM MINIMUM"),
    (binary, ["float32"], "SQUARED_DIFFERENCE"),
    (unary, ANY, "LOGISTIC TANH HARD_SWISH LEAKY_RELU GELU RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1"),
    (unary, SIGNED, "ABS ELU EXP LOG"),
    (requantization, INTEGERS, "QUANTIZE"),
    (softmax, ANY, "SOFTMAX"),
    (reduction, ANY, "MEAN SUM REDUCE_MAX"),
    (resize, ANY, "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR"),
    (padding, ANY, "PAD PADV2 MIRROR_PAD"),
    (concatenation, ANY, "CONCATENATION"),
    (blocks, ANY, "DEPTH_TO_SPACE SPACE_TO_DEPTH SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND"),
]


def draw(build, name, dtype, random):
    build(Layer(random, np.dtype(dtype)), name)


if __name__ == "__main__":
    for path in OPTIONS.models:
        print(f"{path}: {compare(path.read_bytes(), np.random.default_rng(0))} tensors agree")
    cases = {
        f"{name} {dtype}": partial(draw, build, name, dtype)
        for build, dtypes, names in KINDS
        for name in names.split()
        for dtype in dtypes
    }
    sys.exit(0 if OPTIONS.models else run_cases(cases, OPTIONS))
