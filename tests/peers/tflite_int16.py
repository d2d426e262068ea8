"""Cases with int16 activations or int4 weights, for `tflite_layers.py`."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from compare import PeerRefuses
from tflite_reference import packed

I16 = np.int16
UNIT = [2.0**-15], 0


def symmetric(m, scale=2e-4):
    return m.quantization(scale)[0], 0


def check(m, name, inputs, quantization, table=None, **fields):
    m.check(name, inputs, quantization, table, dtype=I16, **fields)


def by_tflite_micro(model, sets):
    from tflite_micro import runtime

    try:
        interpreter = runtime.Interpreter.from_bytes(packed(model), arena_size=1 << 22)
    except RuntimeError as error:
        raise PeerRefuses(str(error)) from error
    results = []
    for inputs in sets:
        for index, values in enumerate(inputs):
            interpreter.set_input(values, index)
        interpreter.invoke()
        results.append([interpreter.get_output(0)])
    return results


def layer_operands(m, shape, axis, x, bias_type):
    """Returns weights with a scale for each channel, and a bias of that type unless it is None."""
    scales = [m.quantization(0.004)[0][0] for _ in range(shape[axis] if m.flip() else 1)]
    weights = m.constant(np.maximum(m.values(shape, np.int8), -127), (scales, 0), axis)
    if bias_type is None:
        return [weights, -1]
    bias = m.random.normal(0, 1e6, shape[axis]).astype(bias_type)
    return [weights, m.constant(bias, ([scale * x[0][0] for scale in scales], 0))]


def bias_option(bias_type):
    return {"quantizedBiasType": schema.TensorType.INT32 if bias_type == np.int32 else 0}


def window(m):
    return {"padding": m.number(0, 1), "strideW": m.number(1, 2), "strideH": m.number(1, 2)}


def convolution(m, name):
    shape, x, bias = m.image(), symmetric(m), (np.int64, np.int32)[m.number(0, 1)]
    operands = layer_operands(
        m, [m.number(1, 20), m.number(1, 3), m.number(1, 3), shape[3]], 0, x, bias
    )
    check(
        m,
        name,
        [m.input(shape, x, I16), *operands],
        symmetric(m, 2e-3),
        "Conv2D",
        **window(m),
        **m.activation(),
        **bias_option(bias),
    )


def depthwise(m, name):
    shape, x, multiplier = m.image(), symmetric(m), m.number(1, 2)
    operands = layer_operands(m, [1, 3, 3, shape[3] * multiplier], 3, x, np.int64)
    check(
        m,
        name,
        [m.input(shape, x, I16), *operands],
        symmetric(m, 5e-4),
        "DepthwiseConv2D",
        depthMultiplier=multiplier,
        **window(m),
        **m.activation(),
    )


def transposed(m, name):
    shape, x, outputs = m.image(), symmetric(m), m.number(1, 9)
    bias = (np.int64, np.int32, None)[m.number(0, 2)]
    weights, offsets = layer_operands(m, [outputs, 3, 3, shape[3]], 0, x, bias)
    size = m.constant([shape[0], 2 * shape[1], 2 * shape[2], outputs])
    inputs = [size, weights, m.input(shape, x, I16), *([offsets] if bias else [])]
    check(
        m,
        name,
        inputs,
        symmetric(m, 2e-3),
        "TransposeConv",
        strideW=2,
        strideH=2,
        **bias_option(bias),
    )


def dense(m, name):
    depth, x, bias = m.number(1, 700), symmetric(m), (np.int64, np.int32, None)[m.number(0, 2)]
    operands = layer_operands(m, [m.number(1, 40), depth], 0, x, bias)
    check(
        m,
        name,
        [m.input([m.number(1, 5), depth], x, I16), *operands],
        symmetric(m, 4e-3),
        "FullyConnected",
        **m.activation(),
        **bias_option(bias),
    )


def batch_matmul(m, name):
    rows, depth, columns, flips = m.number(1, 6), m.number(1, 30), m.number(1, 9), m.flip()
    a = m.input([2, 3, rows, depth], symmetric(m), I16)
    b = m.input(
        [m.number(1, 2), 3, *((columns, depth) if flips else (depth, columns))], symmetric(m), I16
    )
    check(m, name, [a, b], symmetric(m, 4e-3), "BatchMatMul", adjY=flips)


def arithmetic(m, name):
    shape = m.shape()
    inputs = [m.input(own, symmetric(m), I16) for own in (shape, shape if m.flip() else shape[-1:])]
    options = m.activation() | ({} if name == "MUL" else {"potScaleInt16": False})
    check(m, name, inputs, symmetric(m, 1e-3), name.title(), **options)


def sums_with_scales_of_two(m, name):
    scales = m.random.permutation([0, m.number(0, 5)])
    inputs = [m.input([99], ([2.0 ** (-12 - int(shift))], 0), I16) for shift in scales]
    check(m, name, inputs, ([2.0**-12], 0), name.title(), **m.activation())


def squashing(m, name):
    check(m, name, [m.input([4000], symmetric(m, 3e-4), I16)], UNIT)


def tables(m, name):
    x = m.input([4000], symmetric(m, 1e-4), I16, lambda x: x if name == "EXP" else np.abs(x) + 1)
    check(m, name, [x], symmetric(m, 1e-3))


def rectifiers(m, name):
    options = {"table": "LeakyRelu", "alpha": 0.2} if name == "LEAKY_RELU" else {}
    x = symmetric(m)
    check(m, name, [m.input([500], x, I16)], x if name == "RELU6" else symmetric(m), **options)


def conversions(m, name):
    pairs = [(I16, I16), (I16, np.int8), (np.int8, I16), (I16, np.int32), (np.float32, I16)]
    source, result = pairs[m.number(0, 4)]
    scales = [m.quantization() if kind == np.int8 else symmetric(m) for kind in (source, result)]
    m.check(name, [m.input([500], scales[0], source)], scales[1], dtype=result)


def softmax(m, name):
    shape, beta = [20, m.number(1, 50)], (1.0, 0.7)[m.number(0, 1)]
    if m.flip():
        x, result = m.input(shape, symmetric(m), I16), UNIT
    else:
        x, result = m.input(shape, m.quantization(), np.int8), ([2.0**-16], -32768)
    check(m, name, [x], result, "Softmax", beta=beta)


def pooling(m, name):
    x = symmetric(m)
    check(
        m,
        name,
        [m.input(m.image(), x, I16)],
        x,
        "Pool2D",
        filterWidth=m.number(1, 4),
        filterHeight=m.number(1, 4),
        **window(m),
        **m.activation(),
    )


def reductions(m, name):
    x = symmetric(m)
    axes = m.constant(([1, 2], [3], [0, 2])[m.number(0, 2)])
    result = symmetric(m, 4e-4) if name == "MEAN" and m.flip() else x
    # The reference kernel's SUM wraps around where Ingot's saturates, so the sums are kept small.
    values = m.input(m.image(), x, I16, lambda x: x // 150 if name == "SUM" else x)
    check(m, name, [values, axes], result, "Reducer", keepDims=m.flip())


def resizing(m, name):
    x, size, centres = symmetric(m), m.constant([m.number(1, 20), m.number(1, 20)]), m.flip()
    check(
        m,
        name,
        [m.input(m.image(), x, I16), size],
        x,
        "ResizeBilinear",
        halfPixelCenters=centres,
        alignCorners=not centres and m.flip(),
    )


def only_in_tflite_micro(m, name):
    m.peer = by_tflite_micro
    a = m.input([3, 40], symmetric(m), I16)
    result = m.tensor([3, 40], symmetric(m, 1e-3), I16)
    if name == "PRELU":
        b = m.constant(m.values([40], np.int8), symmetric(m, 0.01))
    else:
        b = m.input([3, 40], symmetric(m), I16)
    m.check_all(name, [a, b], [result])


def lstm(m, name):
    m.peer = by_tflite_micro
    batch, steps, inputs, width, x = (
        m.number(1, 2),
        m.number(1, 5),
        m.number(1, 9),
        m.number(1, 12),
        symmetric(m, 1e-4),
    )
    gates = [
        m.constant(m.values([width, n], np.int8), symmetric(m, 0.004))
        for n in [inputs] * 4 + [width] * 4
    ]
    biases = [
        m.constant(m.random.normal(0, 1e6, width).astype(np.int64), symmetric(m, 4e-7))
        for _ in range(4)
    ]
    hidden, cell = symmetric(m, 5e-5), ([2.0 ** -m.number(10, 14)], 0)
    states = [m.variable([batch, width], each, I16) for each in (hidden, cell)]
    operands = [
        m.input([batch, steps, inputs], x, I16),
        *gates,
        -1,
        -1,
        -1,
        *biases,
        -1,
        -1,
        *states,
        *[-1] * 4,
    ]
    m.check_all(
        name,
        operands,
        [m.tensor([batch, steps, width], hidden, I16)],
        "UnidirectionalSequenceLSTM",
        fusedActivationFunction=4,
        cellClip=(0.0, 0.6)[m.number(0, 1)],
    )


def int4_layers(m, name):
    image, x, outputs = m.image(), m.quantization(), m.number(2, 20)
    shape, axis, table, options = {
        "C": ([outputs, 3, m.number(1, 3), image[3]], 0, "Conv2D", window(m)),
        "D": ([1, 3, 3, image[3]], 3, "DepthwiseConv2D", window(m) | {"depthMultiplier": 1}),
        "F": ([outputs, image[3]], 0, "FullyConnected", {}),
    }[name[0]]
    weights, bias = layer_operands(m, shape, axis, x, np.int32)
    m.graph.tensors[weights].type = schema.TensorType.INT4
    m.file.buffers[m.graph.tensors[weights].buffer].data = m.values(
        [-(-np.prod(shape) // 2)], np.uint8
    )
    m.file.buffers[m.graph.tensors[bias].buffer].data = (
        m.values([shape[axis]], np.int32) // 30
    ).view(np.uint8)
    m.check(name, [m.input(image, x), weights, bias], m.quantization(0.02), table, **options)


INT16 = ("int16",)
KINDS = [
    (convolution, INT16, "CONV_2D"),
    (depthwise, INT16, "DEPTHWISE_CONV_2D"),
    (transposed, INT16, "TRANSPOSE_CONV"),
    (dense, INT16, "FULLY_CONNECTED"),
    (batch_matmul, INT16, "BATCH_MATMUL"),
    (arithmetic, INT16, "ADD SUB MUL"),
    (sums_with_scales_of_two, INT16, "ADD SUB"),
    (squashing, INT16, "LOGISTIC TANH"),
    (tables, INT16, "EXP LOG RSQRT"),
    (rectifiers, INT16, "RELU RELU6 LEAKY_RELU ABS"),
    (conversions, INT16, "QUANTIZE"),
    (softmax, INT16, "SOFTMAX"),
    (pooling, INT16, "AVERAGE_POOL_2D MAX_POOL_2D"),
    (reductions, INT16, "MEAN SUM REDUCE_MAX REDUCE_MIN"),
    (resizing, INT16, "RESIZE_BILINEAR"),
    (only_in_tflite_micro, INT16, "SQUARED_DIFFERENCE PRELU"),
    (lstm, INT16, "UNIDIRECTIONAL_SEQUENCE_LSTM"),
    (int4_layers, ("int8",), "CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED"),
]
