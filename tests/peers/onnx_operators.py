"""Compares Ingot with ONNX Runtime on operators whose options ONNX's own cases hardly try."""

import sys
from functools import partial

import numpy as np
import onnxruntime
from compare import PeerRefuses, check_same, parse_arguments, run_cases, run_ingot
from onnx import helper, numpy_helper

OPTIONS = parse_arguments(__doc__)


class Case:
    def __init__(self, random):
        self.random = random

    def number(self, low, high):
        return int(self.random.integers(low, high + 1))

    def numbers(self, low, high, *shape, dtype=np.int64):
        return self.random.integers(low, high + 1, shape).astype(dtype)

    def floats(self, *shape):
        return self.random.normal(size=shape).astype(np.float32)

    def choose(self, *choices):
        return choices[self.number(0, len(choices) - 1)]

    def maybe(self, x):
        return self.choose(x, None)

    def window(self, axes):
        def each(low, high, times=1):
            return self.numbers(low, high, axes * times).tolist()

        return {"strides": each(1, 2), "dilations": each(1, 2), "pads": each(0, 1, 2)}

    def check(self, op, inputs, outputs=1, pinned=(), opset=22, **attributes):
        """Compares Ingot with ONNX Runtime on a model with the single node `op`.

        An input or attribute that is None is omitted. The inputs whose positions are in `pinned`
        become constants.
        """
        names = ["" if x is None else f"x{i}" for i, x in enumerate(inputs)]
        given = {n: np.asarray(x) for n, x in zip(names, inputs, strict=True) if n}
        fed = {n: x for n, x in given.items() if int(n[1:]) not in pinned}
        results = [f"y{i}" for i in range(outputs)]
        graph = helper.make_graph(
            [helper.make_node(op, names, results, **attributes)],
            op,
            [
                helper.make_tensor_value_info(n, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
                for n, x in fed.items()
            ],
            [helper.make_empty_tensor_value_info(name) for name in results],
            [numpy_helper.from_array(x, n) for n, x in given.items() if n not in fed],
        )
        model = helper.make_model(
            graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)]
        ).SerializeToString()
        try:
            expected = onnxruntime.InferenceSession(model).run(None, fed)
        except Exception as error:
            raise PeerRefuses from error
        got, _ = run_ingot(OPTIONS.ingot, model, list(fed.values()))
        for a, b in zip(got, expected, strict=True):
            check_same(a, b)


def recurrent(op, gates, functions, c):
    way = c.choose("forward", "reverse", "bidirectional")
    ways, times, batch, width = 1 + (way[0] == "b"), c.number(1, 5), c.number(1, 3), c.number(1, 9)
    weights = [c.floats(ways, gates * width, n) / 2 for n in (4, width)]
    inputs = [c.floats(times, batch, 4), *weights, c.maybe(c.floats(ways, 2 * gates * width))]
    inputs += [c.maybe(c.numbers(1, times, batch, dtype=np.int32))]
    inputs += [c.maybe(c.floats(ways, batch, width)) for _ in range(1 + (op == "LSTM"))]
    options = {"direction": way, "hidden_size": width, "clip": c.choose(0.7, None, None)}
    if op == "LSTM":
        inputs.append(c.maybe(c.floats(ways, 3 * width)))
        options["input_forget"] = c.choose(0, 0, 1)
    if op == "GRU":
        options["linear_before_reset"] = c.number(0, 1)
    if c.number(0, 2) == 0:
        choices = ("Tanh", "Sigmoid", "Softsign", "HardSigmoid", "LeakyRelu")
        options["activations"] = [c.choose(*choices) for _ in range(ways * functions)]
        # ONNX Runtime's RNN uses up an alpha and a beta even for an activation that takes none. So
        # for RNN all the values are made equal.
        spread = np.linspace(0, 0 if op == "RNN" else 0.2, 6)
        options["activation_alpha"] = (0.1 + spread).tolist()
        options["activation_beta"] = (0.4 + spread).tolist()
    c.check(op, inputs, 2 + (op == "LSTM"), c.choose((), (1, 2, 3)), **options)


def attention(c):
    groups, share, length, past = c.number(1, 2), c.number(1, 3), c.number(1, 4), c.choose(0, 3)
    heads = (groups * share, groups, groups)
    inputs, options = [c.floats(2, n, length, 8) for n in heads], {}
    if c.number(0, 1):
        inputs = [c.floats(2, length, n * 8) for n in heads]
        options = {"q_num_heads": heads[0], "kv_num_heads": groups}
    allowed = c.floats(length, past + length) > 0
    allowed[:, 0] = True
    inputs.append(c.choose(None, allowed, c.floats(2, 1, length, past + length)))
    inputs += [c.floats(2, groups, past, 8) for _ in range(2 if past else 0)]
    options |= {"is_causal": c.number(0, 1), "scale": c.maybe(0.3)}
    c.check("Attention", inputs, 3 if past else 1, opset=23, **options)


def integer_product(is_convolution, c):
    dtype = np.uint8  # On x86-64, ONNX Runtime's kernels saturate with int8 weights.
    groups, axes = c.number(1, 2), c.number(1, 2)
    shapes = [(2, 2 * groups, *[7] * axes), (3 * groups, 2, *[c.number(1, 3)] * axes)]
    shapes = shapes if is_convolution else [(2, 3, 40), c.choose((40, 5), (2, 40, 5))]
    inputs = [c.numbers(0, 255, *shape, dtype=dtype) for shape in shapes]
    inputs += [c.maybe(c.numbers(0, 255, dtype=dtype)) for _ in range(2)]
    options = {"group": groups, **c.window(axes)} if is_convolution else {}
    op = "ConvInteger" if is_convolution else "MatMulInteger"
    c.check(op, inputs, 1, c.choose((), (1, 3)), **options)


def pooling(op, c):
    axes = c.number(1, 2)
    options = {"kernel_shape": c.numbers(2, 3, axes).tolist(), "ceil_mode": c.number(0, 1)}
    options |= {"storage_order": c.number(0, 1)} if op == "MaxPool" else {"p": c.number(1, 3)}
    x = c.floats(2, 3, *c.numbers(6, 9, axes)).round()
    c.check(op, [x], 1 + (op == "MaxPool"), **options, **c.window(axes))


def scatter(c):
    dtype, axis = c.choose(np.float32, np.int32, np.int64, np.uint8), c.number(-3, 2)
    table, updates = (c.numbers(0, 3, *shape, dtype=dtype) for shape in ((4, 4, 4), (2, 4, 3)))
    reduction = c.choose("add", "mul", "min", "max")
    indices = c.numbers(-4, 3, 2, 4, 3)
    c.check("ScatterElements", [table, indices, updates], axis=axis, reduction=reduction)


def ordering(c):
    x = c.numbers(-4, 4, 3, 5, 4, dtype=c.choose(np.float32, np.int32, np.int64))
    axis, flips = c.number(-3, 2), [c.number(0, 1) for _ in range(3)]
    c.check("TopK", [x, [c.number(1, 3)]], 2, (1,), axis=axis, largest=flips[0])
    c.check("CumSum", [x, axis], 1, (1,), exclusive=flips[1], reverse=flips[2])
    c.check("OneHot", [c.numbers(-6, 6, 2, 3), 4, c.floats(2)], 1, (1,), axis=axis)
    c.check("ReverseSequence", [x, c.numbers(1, 5, 3)], batch_axis=0, time_axis=1)
    c.check("MatMul", [x, c.choose(x[0].T, x[0, 0], x.transpose(0, 2, 1))])
    c.check("DynamicQuantizeLinear", [c.floats(5, 9) * c.choose(0, 1, 30) + c.number(-1, 1)], 3)


if __name__ == "__main__":
    onnxruntime.set_default_logger_severity(4)
    checks = {
        "LSTM": partial(recurrent, "LSTM", 4, 3),
        "GRU": partial(recurrent, "GRU", 3, 2),
        "RNN": partial(recurrent, "RNN", 1, 1),
        "Attention": attention,
        "MatMulInteger": partial(integer_product, False),
        "ConvInteger": partial(integer_product, True),
        "MaxPool": partial(pooling, "MaxPool"),
        "LpPool": partial(pooling, "LpPool"),
        "ScatterElements": scatter,
        "ordering": ordering,
    }
    cases = {name: lambda random, f=f: f(Case(random)) for name, f in checks.items()}
    sys.exit(run_cases(cases, OPTIONS))
