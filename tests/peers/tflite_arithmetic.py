"""Builds random layers for tflite_layers.py: elementwise functions, matmuls and reductions."""

import numpy as np
from tflite_model import ANY, FLOAT, INTEGERS, SIGNED
from tflite_reference import by_float_twin, by_repeating_twin, by_unsigned_twin


def broadcasting_shapes(m):
    shape = m.image()
    return shape, [n if m.number(0, 2) else 1 for n in shape][m.number(0, 3) :]


def power_of_two(m, scale):
    return [scale * 2.0 ** m.number(-2, 2)], m.number(-128, 127)


def binary(m, name):
    (shape, other), same = broadcasting_shapes(m), m.quantization()
    scales = [same if name in ("MAXIMUM", "MINIMUM") else m.quantization() for _ in range(3)]
    table = name.title() if name in ("ADD", "SUB", "MUL") else None
    inputs = [m.input(shape, scales[0]), m.input(other, scales[1])]
    m.check(name, inputs, scales[2], table, **m.activation())


def division(m, name):
    shape, other = broadcasting_shapes(m)
    # Dividing by tenths gives quotients that are nearly whole, which float32 rounds to whole
    # numbers.
    divisors = [-0.7, -0.1, 0.1, 0.3, 1.9] if m.dtype == np.float32 else [-100, -7, -2, 1, 3, 12]
    x = m.input(shape, change=np.round if m.flip() else np.asarray)
    y = m.input(other, change=lambda _: m.random.choice(divisors, other))
    m.check(name, [x, y], None, "Div" if name == "DIV" else None, **m.activation())


def quantized_division(m, name):
    (shape, other), a, b = broadcasting_shapes(m), m.quantization(), m.quantization()
    result = m.quantization(a[0][0] / b[0][0] / 32)
    # For a tiny quotient, TFLite's reference kernel shifts by 32 bits or more, which is undefined:
    # 0 / y comes out as one quantisation step. So each dividend near zero is moved by half of the
    # type's range.
    least = 128 * b[0][0] * result[0][0] / a[0][0]

    def clear_of_zero(x):
        moved = (x.view(np.uint8) ^ 0x80).view(x.dtype)
        return np.where(abs(x - np.int32(a[1])) <= least, moved, x)

    x = m.input(shape, a, change=clear_of_zero)
    y = m.input(other, b, change=lambda y: np.where(y == b[1], y ^ 1, y))
    m.peer = m.peer if m.dtype == np.uint8 else by_unsigned_twin
    m.check(name, [x, y], result, "Div", **m.activation())


def power(m, name):
    shape, other = broadcasting_shapes(m)
    if m.dtype == np.float32:
        m.check(name, [m.input(shape, change=abs), m.input(other)], None)
    else:
        m.check(name, [m.integers(shape, -4, 4, m.dtype), m.integers(other, 0, 9, m.dtype)], None)


def bits(m, name):
    shape, other = broadcasting_shapes(m)
    m.check(name, [m.input(shape), m.integers(other, -3, 40, m.dtype)], None)


def comparison(m, name):
    (shape, other), q = broadcasting_shapes(m), m.quantization(10 ** m.random.uniform(-4, -1))

    def coarse(x):
        return np.round(x) if m.dtype == np.float32 else x % 32

    a = m.input(shape, q, change=coarse)
    b = m.input(other, q if m.flip() else (m.quantization(q[0][0])[0], q[1]), change=coarse)
    m.check(name, [a, b], None, dtype=np.bool_)


def choice(m, name):
    (shape, other), q = broadcasting_shapes(m), m.quantization()
    if name == "SELECT":
        other = shape
    condition = m.input(shape[:1] if name == "SELECT" and m.flip() else other, dtype=np.bool_)
    m.check(name, [condition, m.input(shape, q), m.input(other, q)], q)


def add_all(m, name):
    shape, q = m.shape(), power_of_two(m, 1 / 16)
    m.peer = by_float_twin if m.dtype == np.int8 else m.peer
    m.check(name, [m.input(shape, q) for _ in range(m.number(2, 5))], power_of_two(m, 1 / 4))


def running_sum(m, name):
    shape, options = m.shape(), {"exclusive": m.flip(), "reverse": m.flip()}
    m.peer = by_float_twin if m.dtype == np.int8 else m.peer
    inputs = [m.input(shape, power_of_two(m, 1 / 16)), m.constant(m.axis(len(shape)))]
    m.check(name, inputs, power_of_two(m, 1 / 4), "Cumsum", **options)


def unary(m, name):
    fixed = {"LOGISTIC": ([1 / 256], m.lowest()), "TANH": ([1 / 128], m.lowest() + 128)}
    table = {"LEAKY_RELU": "LeakyRelu", "GELU": "Gelu"}.get(name)
    q = m.quantization()
    inputs = [m.input([2000], (q[0], m.lowest()) if name in ("LOG", "RSQRT", "SQRT") else q)]
    options = {"alpha": m.random.uniform(0, 1.2), "approximate": m.flip()}
    scale = 0.005 if name == "RSQRT" else 0.05
    m.check(name, inputs, fixed.get(name, m.quantization(scale)), table, **options)


def cast(m, name):
    wide = m.dtype.name in ("float32", "int32")
    kinds = ["float32", "int32", "int64", "bool", "int16" if wide else "int8"]
    m.check(name, [m.input([500])], None, dtype=kinds[m.number(0, 4)])


def quantization(m, name):
    inputs = [m.input([2000], m.quantization())]
    m.dtype = np.dtype(INTEGERS[m.flip()])
    m.check(name, inputs, m.quantization())


def dequantization(m, name):
    m.check(name, [m.input([2000], m.quantization())], None, dtype=np.float32)


def fully_connected(m, name):
    depth, q = m.number(1, 70), m.quantization()
    inputs = [m.input([9, depth], q), *m.weights_and_bias([m.number(1, 40), depth], 0, q)]
    m.check(name, inputs, m.quantization(0.2), "FullyConnected", **m.activation())


def batch_matmul(m, name):
    rows, depth, columns = (m.number(1, 20) for _ in range(3))
    options = {"adjX": m.flip(), "adjY": m.flip()}
    a = [2, m.number(1, 3), *([depth, rows] if options["adjX"] else [rows, depth])]
    b = [[1, a[1]][m.flip()], *([columns, depth] if options["adjY"] else [depth, columns])]
    # TensorFlow Lite gives garbage if it both transposes the first operand and broadcasts the
    # second. In that case it is given a second operand that is already broadcast.
    m.peer = by_repeating_twin if options["adjX"] and b[0] < a[1] else m.peer
    inputs = [m.input(a, m.quantization()), m.input(b, m.quantization())]
    m.check(name, inputs, m.quantization(0.5), "BatchMatMul", **options)


def softmax(m, name):
    inputs = [m.input([50, m.number(1, 300)], m.quantization(10 ** m.random.uniform(-3, 0)))]
    if name == "SOFTMAX":
        m.check(name, inputs, ([1 / 256], m.lowest()), "Softmax", beta=[1, 0.37][m.flip()])
    else:
        m.check(name, inputs, ([1 / 16], m.lowest() + 255))


def l2_normalization(m, name):
    q, spread = m.quantization(), [1, 2, 16, 128][m.number(0, 3)]

    def near_zero(x):
        if m.dtype == np.float32:
            return x
        return np.clip(q[1] + x.view(np.int8) // np.int32(spread), m.lowest(), m.lowest() + 255)

    inputs = [m.input([50, m.number(1, [3, 200][m.flip()])], q, change=near_zero)]
    m.check(name, inputs, ([1 / 128], m.lowest() + 128), "L2Norm")


def reduction(m, name):
    q, axes = m.quantization(), [[1, 2], [3], [1], [0, 2], [-1, 1]][m.number(0, 4)]
    # TFLite's reference kernel for an int8 SUM saturates as if the result were uint8, so the
    # expected values come from the equivalent uint8 layer.
    m.peer = by_unsigned_twin if (name, m.dtype) == ("SUM", np.int8) else m.peer
    inputs = [m.input([2, 3, 2, 3] if m.dtype == np.bool_ else m.image(), q), m.constant(axes)]
    output = q if m.flip() or "REDUCE" in name else m.quantization(0.4 if name == "SUM" else 0.02)
    m.check(name, inputs, output, "Reducer", keepDims=m.flip())


def extreme(m, name):
    shape, wide = m.image(), m.flip()
    inputs = [m.input(shape, m.quantization()), m.constant([m.axis(4)])]
    table, dtype = name.title().replace("_", ""), np.int64 if wide else np.int32
    m.check(name, inputs, None, table, dtype, outputType=4 if wide else 2)


def bucketize(m, name):
    boundaries = np.sort(m.values([m.number(1, 40)])).astype(np.float32)
    m.check(name, [m.input([500])], None, "Bucketize", np.int32, boundaries=boundaries)


BOOL, WIDE = ("bool",), ("float32", "int32")
KINDS = [
    (binary, ANY, "ADD SUB MUL PRELU MAXIMUM MINIMUM"),
    (binary, SIGNED, "SQUARED_DIFFERENCE"),
    (binary, BOOL, "LOGICAL_AND LOGICAL_OR"),
    (division, WIDE, "DIV"),
    (quantized_division, INTEGERS, "DIV"),
    (division, (*WIDE, "int8"), "FLOOR_DIV FLOOR_MOD"),
    (power, WIDE, "POW"),
    (bits, ("int8", "uint8", "int32"), "BITWISE_XOR RIGHT_SHIFT"),
    (comparison, (*ANY, "int32"), "EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL"),
    (choice, ANY, "SELECT SELECT_V2"),
    (add_all, SIGNED, "ADD_N"),
    (running_sum, (*SIGNED, "int32"), "CUMSUM"),
    (unary, ANY, "LOGISTIC TANH HARD_SWISH LEAKY_RELU GELU RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1"),
    (unary, SIGNED, "ABS ELU EXP LOG RSQRT"),
    (unary, FLOAT, "CEIL COS FLOOR NEG ROUND SIGN SIN SQRT SQUARE"),
    (unary, BOOL, "LOGICAL_NOT"),
    (cast, (*ANY, "int32", "bool"), "CAST"),
    (quantization, ANY, "QUANTIZE"),
    (dequantization, INTEGERS, "DEQUANTIZE"),
    (fully_connected, ANY, "FULLY_CONNECTED"),
    (batch_matmul, SIGNED, "BATCH_MATMUL"),
    (softmax, ANY, "SOFTMAX LOG_SOFTMAX"),
    (l2_normalization, ANY, "L2_NORMALIZATION"),
    (reduction, ANY, "MEAN SUM REDUCE_MAX REDUCE_MIN"),
    (reduction, FLOAT, "REDUCE_PROD"),
    (reduction, BOOL, "REDUCE_ALL REDUCE_ANY"),
    (extreme, ANY, "ARG_MAX ARG_MIN"),
    (bucketize, WIDE, "BUCKETIZE"),
]
