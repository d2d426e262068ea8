"""Builds random layers for tflite_layers.py that move elements, or work on shapes and indices."""

import numpy as np
from tflite_model import ANY, FLOAT, SIGNED
from tflite_reference import by_float_twin


def concatenation(m, name):
    shape, q, axis = m.image(), m.quantization(), m.number(0, 3)
    inputs = [m.input(shape, m.quantization() if m.dtype == np.uint8 else q) for _ in range(3)]
    m.check(name, inputs, q, "Concatenation", axis=axis)


def pack(m, name):
    shape, q, count = m.shape(1, 3), m.quantization(), m.number(1, 4)
    inputs = [m.input(shape, q) for _ in range(count)]
    m.check(name, inputs, q, "Pack", valuesCount=count, axis=m.axis(len(shape) + 1))


def split(m, name):
    shape, q, count = m.shape(), m.quantization(), m.number(1, 4)
    axis = m.axis(len(shape))
    sizes = [m.number(1, 4) for _ in range(count)]
    shape[axis] = {"SPLIT": count * sizes[0], "SPLIT_V": sum(sizes), "UNPACK": count}[name]
    x, outputs = m.input(shape, q), [m.tensor([], q) for _ in range(count)]
    if name == "UNPACK":
        m.check_all(name, [x], outputs, "Unpack", num=count, axis=axis)
    elif name == "SPLIT":
        m.check_all(name, [m.constant(axis), x], outputs, "Split", numSplits=count)
    else:
        sizes[m.number(0, count - 1)] = -1
        inputs = [x, m.constant(sizes), m.constant(axis)]
        m.check_all(name, inputs, outputs, "SplitV", numSplits=count)


def with_list(m, name):
    """Checks an operator whose second input is a constant list of extents, axes or repeats."""
    shape, q = m.shape(), m.quantization()
    first = m.number(0, len(shape) - 1)
    numbers = {
        "BROADCAST_TO": [2, *(3 if n == 1 else n for n in shape)],
        "EXPAND_DIMS": m.axis(len(shape) + 1),
        "RESHAPE": [shape[-1], -1, 1],
        "REVERSE_V2": list(range(first, m.number(first + 1, len(shape)))),
        "TILE": [m.number(1, 3) for _ in shape],
        "TRANSPOSE": m.random.permutation(len(shape)).tolist(),
    }
    m.check(name, [m.input(shape, q), m.constant(numbers[name])], q)


def squeeze(m, name):
    q, axes = m.quantization(), [[], [0], [-2], [0, 2]][m.number(0, 3)]
    m.check(name, [m.input([1, 4, 1, 3], q)], q, "Squeeze", squeezeDims=axes)


def slicing(m, name):
    shape, q = m.shape(), m.quantization()
    starts = [m.number(0, n - 1) for n in shape]
    sizes = [m.number(1, n - at) if m.flip() else -1 for n, at in zip(shape, starts, strict=True)]
    m.check(name, [m.input(shape, q), m.constant(starts), m.constant(sizes)], q)


def strided_slice(m, name):
    shape, q = m.image(), m.quantization()
    ranges, shrunk = [], 1 << m.number(0, 5) & 15
    for axis, n in enumerate(shape):
        low, high = sorted(m.number(0, n - 1) for _ in range(2))
        forward = m.flip() or shrunk >> axis & 1
        step = m.number(1, 3)
        ranges.append(
            (low - n * m.flip(), high + 1, step) if forward else (high, low - 1 - n, -step)
        )
    masks = {side: m.number(0, 15) & ~shrunk for side in ("beginMask", "endMask")}
    inputs = [m.input(shape, q), *(m.constant(column) for column in zip(*ranges, strict=True))]
    m.check(name, inputs, q, "StridedSlice", shrinkAxisMask=shrunk, **masks)


def fill(m, name):
    q = m.quantization()
    m.check(name, [m.constant(m.shape()), m.input([], q)], q)


def zeros(m, name):
    m.peer = by_float_twin if m.dtype == np.int8 else m.peer
    m.check(name, [m.input(m.shape(), m.quantization())], m.quantization())


def shape_of(m, name):
    table = "Shape" if name == "SHAPE" else None
    m.check(name, [m.input(m.shape(), m.quantization())], None, table, np.int32, outType=2)


def of_constants(m, name):
    m.input([1])
    if name == "BROADCAST_ARGS":
        shape = m.shape()
        shapes = [
            [n if m.flip() else 1 for n in shape[skipped:]] for skipped in (0, len(shape) // 2)
        ]
        m.check(name, [m.constant(np.array(shape, m.dtype)) for shape in shapes], None)
    else:
        start, step = m.random.uniform(-9, 9), m.random.uniform(1, 3) * [1, -1][m.flip()]
        numbers = start, start + step * m.random.uniform(2, 30), step
        m.check(name, [m.constant(np.array(number).astype(m.dtype)) for number in numbers], None)


def gather(m, name):
    shape, q = m.shape(2, 4), m.quantization()
    axis = m.axis(len(shape))
    batch = m.number(0, axis % len(shape))
    if m.number(0, 3) == 0:
        indices, batch = m.constant(m.number(0, shape[axis] - 1)), 0
    else:
        kind = [np.int32, np.int64][m.flip()]
        indices = m.integers(shape[:batch] + m.shape(0, 2), 0, shape[axis] - 1, kind)
    m.check(name, [m.input(shape, q), indices], q, "Gather", axis=axis, batchDims=batch)


def gather_or_scatter(m, name):
    shape, q, places = m.shape(), m.quantization(), m.shape(1, 2)
    depth = m.number(1, len(shape))
    indices = m.integers([*places, depth], 0, min(shape[:depth]) - 1)
    if name == "GATHER_ND":
        m.check(name, [m.input(shape, q), indices], q)
    else:
        m.check(name, [indices, m.input(places + shape[depth:]), m.constant(shape)], None)


def embedding_lookup(m, name):
    shape, q = m.shape(2, 3), (m.quantization()[0], 0)
    inputs = [m.integers([m.number(1, 9)], 0, shape[0] - 1), m.constant(m.values(shape), q)]
    m.check(name, inputs, q, dtype=np.float32 if m.flip() else None)


def update_slice(m, name):
    shape, q = m.shape(), m.quantization()
    update = [n if m.flip() else m.number(1, n) for n in shape]
    fixed = [m.number(-1, 5) for _ in shape]
    starts = m.constant(fixed) if m.flip() else m.integers([len(shape)], -1, 5)
    m.check(name, [m.input(shape, q), m.input(update, q), starts], q)


def reverse_sequences(m, name):
    shape, q = m.shape(2, 4), m.quantization()
    time, batch = m.random.permutation(len(shape))[:2]
    inputs = [m.input(shape, q), m.integers([shape[batch]], 1, shape[time])]
    m.check(name, inputs, q, "ReverseSequence", seqDim=time, batchDim=batch)


def one_hot(m, name):
    shape, depth, q = m.shape(1, 3), m.number(1, 7), m.quantization()
    inputs = [m.integers(shape, -2, depth + 1), m.constant(depth), m.input([], q), m.input([], q)]
    m.check(name, inputs, q, "OneHot", axis=m.number(-1, len(shape)))


def top_k(m, name):
    shape, q = [*m.shape(0, 2), m.number(1, 60)], m.quantization()
    inputs = [
        m.input(shape, q, change=lambda x: np.round(x, 1)),
        m.constant(m.number(1, shape[-1])),
    ]
    m.check_all(name, inputs, [m.tensor([], q), m.tensor([], None, np.int32)])


KINDS = [
    (concatenation, ANY, "CONCATENATION"),
    (pack, ANY, "PACK"),
    (split, ANY, "SPLIT SPLIT_V UNPACK"),
    (with_list, ANY, "BROADCAST_TO EXPAND_DIMS RESHAPE REVERSE_V2 TILE TRANSPOSE"),
    (squeeze, ANY, "SQUEEZE"),
    (slicing, ANY, "SLICE"),
    (strided_slice, ANY, "STRIDED_SLICE"),
    (fill, SIGNED, "FILL"),
    (zeros, SIGNED, "ZEROS_LIKE"),
    (shape_of, SIGNED, "SHAPE RANK"),
    (of_constants, ("int32", "int64"), "BROADCAST_ARGS"),
    (of_constants, (*FLOAT, "int32", "int64"), "RANGE"),
    (gather, ANY, "GATHER"),
    (gather_or_scatter, ANY, "GATHER_ND"),
    (gather_or_scatter, (*SIGNED, "int32"), "SCATTER_ND"),
    (embedding_lookup, SIGNED, "EMBEDDING_LOOKUP"),
    (update_slice, SIGNED, "DYNAMIC_UPDATE_SLICE"),
    (reverse_sequences, (*FLOAT, "uint8"), "REVERSE_SEQUENCE"),
    (one_hot, ANY, "ONE_HOT"),
    (top_k, ANY, "TOPK_V2"),
]
