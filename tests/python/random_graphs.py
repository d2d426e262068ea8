"""Generates seeded random ONNX graphs for comparison with ONNX Runtime.

The graphs have branches, shared tensors, views, and several inputs and outputs.
"""

import math
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper, numpy_helper


@dataclass
class Value:
    name: str
    shape: tuple
    # True if no operator that rounds contributes to this value. Comparing such values gives the
    # same answer in every runtime.
    is_exact: bool

    @property
    def rank(self):
        return len(self.shape)


class RandomGraph:
    MOST_ELEMENTS = 40_000
    LEFT_OUT = ()

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.nodes, self.weights, self.feed = [], [], {}
        self.values = [self.input() for _ in range(self.number(1, 2))]
        names = [name for name in dir(self) if name.startswith("add_")]
        makers = [getattr(self, name) for name in names if name not in self.LEFT_OUT]
        makers += [self.add_convolution, self.add_binary] * 3 + [self.add_wrapping]
        for _ in range(self.number(2, 24)):
            x = self.values[-1] if self.number(0, 2) else self.choose(*self.values)
            y = self.choose(*makers)(x)
            if y and 0 < math.prod(y.shape) <= self.MOST_ELEMENTS:
                self.values.append(y)
        others = [self.choose(*self.values) for _ in range(self.number(0, 2))]
        self.outputs = [self.op("Identity", [x]).name for x in (self.values[-1], *others)]

    def model(self):
        def port(name, x):
            return helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape
            )

        inputs = [port(name, x) for name, x in self.feed.items()]
        outputs = [onnx.ValueInfoProto(name=name) for name in self.outputs]
        graph = helper.make_graph(self.nodes, "random", inputs, outputs, self.weights)
        return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)])

    def number(self, low, high):
        return int(self.random.integers(low, high + 1))

    def choose(self, *options):
        return options[self.number(0, len(options) - 1)]

    def axis(self, x):
        return self.number(0, x.rank - 1)

    def floats(self, *shape):
        return self.random.normal(size=shape).astype(np.float32)

    def input(self):
        sizes = [self.choose(1, 2, 3, 5, 8, 16, 17, 24) for _ in range(3)]
        shape = self.choose((1, *sizes), (1, *sizes), (2, *sizes), tuple(sizes), tuple(sizes[:2]))
        name = f"x{len(self.feed)}"
        self.feed[name] = self.floats(*shape)
        return Value(name, shape, True)

    def constant(self, array, dtype=None):
        array = np.asarray(array, dtype)
        self.weights.append(numpy_helper.from_array(array, f"w{len(self.weights)}"))
        return Value(self.weights[-1].name, array.shape, True)

    def integers(self, *values):
        return self.constant(values, np.int64)

    def op(self, kind, inputs, shape=None, rounds=False, **attributes):
        name = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, [x.name for x in inputs], [name], **attributes))
        is_exact = not rounds and all(x.is_exact for x in inputs)
        return Value(name, inputs[0].shape if shape is None else tuple(shape), is_exact)

    def partner(self, x):
        """Returns an earlier value, or a new constant, that broadcasts to the shape of `x`."""
        fitting = [
            y
            for y in self.values
            if y.rank <= x.rank
            and all(a in (1, b) for a, b in zip(y.shape[::-1], x.shape[::-1], strict=False))
        ]
        if fitting and self.number(0, 2):
            return self.choose(*fitting)
        shape = [self.choose(1, n) for n in x.shape[self.number(0, x.rank) :]]
        return self.constant(self.floats(*shape))

    @staticmethod
    def changed(shape, axis, extent):
        return (*shape[:axis], extent, *shape[axis + 1 :])

    def add_unary(self, x):
        if self.number(0, 1):
            return self.op(self.choose("Relu", "Neg", "Abs"), [x])
        kind = self.choose("Sigmoid", "Tanh", "Erf", "HardSwish", "LeakyRelu", "Elu", "Softplus")
        return self.op(kind, [x], rounds=True)

    def add_clip(self, x):
        return self.op("Clip", [x, *(self.constant(n, np.float32) for n in (-0.5, 1.5))])

    def add_binary(self, x):
        kind, y = self.choose("Add", "Add", "Sub", "Mul", "Min", "Max"), self.partner(x)
        if kind == "Mul":
            y = self.op("Tanh", [y], rounds=True)
        return self.op(kind, self.choose([x, y], [y, x]), x.shape, kind not in ("Min", "Max"))

    def add_choice(self, x):
        y = self.partner(x)
        if x.is_exact and y.is_exact:
            mask = self.op(self.choose("Less", "GreaterOrEqual"), [x, y])
            return self.op("Where", [mask, self.partner(x), self.partner(x)])
        return None

    def add_transpose(self, x):
        order = self.random.permutation(x.rank).tolist()
        return self.op("Transpose", [x], [x.shape[i] for i in order], perm=order)

    def add_reshape(self, x):
        shape, left = [], math.prod(x.shape)
        for _ in range(self.number(0, 3)):
            shape.append(self.choose(*(n for n in range(1, 25) if left % n == 0)))
            left //= shape[-1]
        return self.op("Reshape", [x, self.integers(*shape, -1)], [*shape, left])

    def add_slice(self, x, axis=None):
        axis, step = self.axis(x) if axis is None else axis, self.choose(1, 1, 2, 3, -1, -2)
        start, end = self.number(0, x.shape[axis] - 1), self.choose(self.number(0, 30), 99)
        end = end if step > 0 else -99
        shape = self.changed(x.shape, axis, len(range(x.shape[axis])[start:end:step]))
        return self.op("Slice", [x, *map(self.integers, (start, end, axis, step))], shape)

    def add_concatenation(self, x):
        axis = self.axis(x)
        rest = self.changed(x.shape, axis, 0)
        fitting = [y for y in self.values if y.rank == x.rank]
        fitting = [y for y in fitting if self.changed(y.shape, axis, 0) == rest]
        parts = [x, *(self.choose(*fitting) for _ in range(self.number(1, 2)))]
        shape = self.changed(x.shape, axis, sum(part.shape[axis] for part in parts))
        return self.op("Concat", parts, shape, axis=axis)

    def add_wrapping(self, x):
        """Concatenates a tensor with slices of itself. The tensor is `x` or the first input."""
        x = self.choose(x, self.values[0])
        axis = self.axis(x)
        parts = [self.add_slice(x, axis) for _ in range(self.number(1, 2))]
        parts = [part for part in parts if part.shape[axis]]
        parts.insert(self.number(0, len(parts)), x)
        shape = self.changed(x.shape, axis, sum(part.shape[axis] for part in parts))
        return self.op("Concat", parts, shape, axis=axis)

    def add_padding(self, x):
        mode = self.choose("constant", "constant", "reflect", "edge")
        pads = [self.number(0, min(n - 1, 2)) * self.number(0, 1) for n in x.shape * 2]
        shape = np.add(x.shape, np.reshape(pads, (2, -1)).sum(0)).tolist()
        return self.op("Pad", [x, self.integers(*pads)], shape, mode=mode)

    def add_tile(self, x):
        repeats = [self.choose(1, 1, 2) for _ in x.shape]
        return self.op("Tile", [x, self.integers(*repeats)], np.multiply(x.shape, repeats).tolist())

    def add_gather(self, x):
        axis, count = self.axis(x), self.number(1, 6)
        indices = self.random.integers(-x.shape[axis], x.shape[axis], count)
        chosen = self.constant(indices)
        if self.number(0, 1):
            chosen = Value(f"x{len(self.feed)}", (count,), True)
            self.feed[chosen.name] = indices
        return self.op("Gather", [x, chosen], self.changed(x.shape, axis, count), axis=axis)

    def add_reduction(self, x):
        axes = sorted({self.axis(x), self.axis(x)})
        keeps = len(axes) == x.rank or self.number(0, 1)
        shape = np.zeros(x.shape, bool).any(tuple(axes), keepdims=bool(keeps)).shape
        kind = self.choose("ReduceMean", "ReduceMax", "ReduceMin", "ReduceSum")
        rounds = kind in ("ReduceMean", "ReduceSum")
        y = self.op(kind, [x, self.integers(*axes)], shape, rounds, keepdims=int(keeps))
        if kind != "ReduceSum":
            return y
        terms = self.constant(math.prod(x.shape) / math.prod(shape), np.float32)
        return self.op("Div", [y, terms])

    def add_softmax(self, x):
        return self.op(self.choose("Softmax", "LogSoftmax"), [x], rounds=True, axis=self.axis(x))

    def add_normalization(self, x):
        scale, bias = (self.constant(self.floats(x.shape[-1])) for _ in range(2))
        return self.op("LayerNormalization", [x, scale, bias], rounds=True, epsilon=0.5)

    def add_dense(self, x):
        depth, width = x.shape[-1], self.choose(1, 3, 8, 16, 33, 50)
        weights = self.constant(self.floats(depth, width) / np.float32(depth**0.5))
        return self.op("MatMul", [x, weights], (*x.shape[:-1], width), True)

    def add_product(self, x):
        if x.rank >= 2:
            order = [*range(x.rank - 2), x.rank - 1, x.rank - 2]
            y = self.op("Transpose", [self.op("Tanh", [x], rounds=True)], perm=order)
            product = self.op("MatMul", [x, y], (*x.shape[:-1], x.shape[-2]), True)
            return self.op("Div", [product, self.constant(x.shape[-1], np.float32)])
        return None

    def window(self, x, dilates):
        """Draws a window for `x`. Returns its ONNX attributes and the output's spatial size."""
        spatial = range(x.rank - 2)
        taps = [self.choose(1, 2, 3, 3, 5) for _ in spatial]
        strides = [self.choose(1, 1, 2) for _ in spatial]
        dilations = [self.choose(1, 1, 1, 2) if dilates else 1 for _ in spatial]
        pads = [self.choose(n // 2, self.number(0, n - 1)) for n in taps * 2]
        if self.number(0, 2) == 0:
            taps, pads = [3] * len(taps), [1] * len(pads)
            strides = dilations = [1] * len(taps)
        extents = [
            (x.shape[2 + i] + sum(pads[i :: len(taps)]) - (taps[i] - 1) * dilations[i] - 1)
            // strides[i]
            + 1
            for i in spatial
        ]
        window = {"kernel_shape": taps, "strides": strides, "pads": pads, "dilations": dilations}
        return window, extents

    def add_convolution(self, x):
        if x.rank not in (3, 4) or x.shape[1] > 100:
            return None
        window, extents = self.window(x, True)
        groups = self.choose(1, x.shape[1], *(n for n in (1, 2, 3) if x.shape[1] % n == 0))
        channels = groups * self.choose(*((1, 2) if groups > 3 else (1, 4, 7, 16)))
        filters = self.floats(channels, x.shape[1] // groups, *window["kernel_shape"])
        filters /= filters[0].size ** 0.5
        filters[self.number(0, channels - 1)] *= self.number(0, 1)
        if min(extents) > 0:
            inputs = [x, self.constant(filters), self.constant(self.floats(channels))]
            shape = (x.shape[0], channels, *extents)
            return self.op("Conv", inputs[: self.number(2, 3)], shape, True, group=groups, **window)
        return None

    def add_pooling(self, x, kinds=("MaxPool", "AveragePool")):
        if x.rank in (3, 4):
            kind, (window, extents) = self.choose(*kinds), self.window(x, False)
            if min(extents) > 0:
                return self.op(kind, [x], (*x.shape[:2], *extents), kind != "MaxPool", **window)
        return None

    def add_upsampling(self, x):
        if x.rank == 4:
            factors, mode = (1, 1, 2, self.number(1, 3)), self.choose("nearest", "linear")
            inputs = [x, Value("", (), True), self.constant(factors, np.float32)]
            shape = np.multiply(x.shape, factors).tolist()
            return self.op("Resize", inputs, shape, mode == "linear", mode=mode)
        return None
