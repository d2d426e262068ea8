"""Builds small random TFLite models from the schema's classes, and compares Ingot's results."""

from contextlib import contextmanager

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from compare import run_sets
from tflite_reference import by_reference_kernels, check_sets, packed, random_values

FLOAT, SIGNED, INTEGERS = ("float32",), ("float32", "int8"), ("int8", "uint8")
ANY = ("float32", "int8", "uint8")


class Model:
    """A TFLite model under construction. Its tensors have the type `dtype` unless given another.

    A `quantization` argument is a pair: a list of scales and one zero point. It is ignored for
    floats and bools, and for wide integers unless their type is given explicitly.
    """

    def __init__(self, ingot, random, dtype):
        self.ingot, self.random, self.dtype = ingot, random, np.dtype(dtype)
        self.file = schema.ModelT()
        self.file.version, self.file.buffers = 3, [schema.BufferT()]
        self.file.operatorCodes, self.file.subgraphs = [], []
        self.graph = self.add_subgraph()
        self.names, self.draws, self.pinned = [], [], {}
        self.peer, self.runs = by_reference_kernels, 1

    def number(self, low, high):
        return int(self.random.integers(low, high + 1))

    def flip(self):
        return bool(self.number(0, 1))

    def lowest(self):
        return 0 if self.dtype == np.uint8 else -128

    def quantization(self, scale=0.05):
        scale = scale * 2 ** self.random.uniform(-2, 2)
        if self.number(0, 3) == 0:
            scale = 2 ** np.round(np.log2(scale))  # A power of two often gives ties in rounding.
        return [float(np.float32(scale))], self.lowest() + self.number(0, 255)

    def image(self):
        return [self.number(1, 2), self.number(5, 12), self.number(5, 12), self.number(1, 19)]

    def shape(self, low=1, high=4):
        return [self.number(1, 6) for _ in range(self.number(low, high))]

    def axis(self, rank):
        return self.number(-rank, rank - 1)

    def activation(self):
        return {"fusedActivationFunction": self.number(0, 3)}

    def values(self, shape, dtype=None):
        return random_values(self.random, np.dtype(dtype or self.dtype), shape)

    def add_subgraph(self):
        graph = schema.SubGraphT()
        graph.tensors, graph.inputs, graph.outputs, graph.operators = [], [], [], []
        self.file.subgraphs.append(graph)
        return graph

    @contextmanager
    def subgraph(self):
        """Creates a subgraph and yields its index. Whatever the `with` block adds goes there."""
        outer, self.graph = self.graph, self.add_subgraph()
        yield len(self.file.subgraphs) - 1
        self.graph = outer

    def tensor(self, shape, quantization=None, dtype=None, axis=0):
        made = schema.TensorT()
        kind = dtype if dtype == "resource" else np.dtype(dtype or self.dtype).name
        made.name, made.shape = f"t{len(self.graph.tensors)}", list(shape)
        made.type = getattr(schema.TensorType, kind.upper())
        if quantization and "int" in kind and (dtype or kind in INTEGERS):
            made.quantization = q = schema.QuantizationParametersT()
            q.scale, q.zeroPoint = quantization[0], [quantization[1]] * len(quantization[0])
            q.quantizedDimension = axis
        self.graph.tensors.append(made)
        return len(self.graph.tensors) - 1

    def input(self, shape, quantization=None, dtype=None, change=lambda x: x):
        """Adds an input to the current subgraph, and returns its tensor's index.

        An input of the main subgraph is fed random values, which are first passed through `change`.
        """
        self.graph.inputs.append(self.tensor(shape, quantization, dtype))
        if self.graph is self.file.subgraphs[0]:
            kind = dtype or self.dtype
            self.draws.append(lambda: np.asarray(change(self.values(shape, kind)), kind))
        return self.graph.inputs[-1]

    def integers(self, shape, low, high, dtype=np.int32):
        """Adds an input of random integers from `low` to `high`, such as indices or counts."""
        return self.input(shape, None, dtype, lambda _: self.random.integers(low, high + 1, shape))

    def pinned_input(self, value):
        """Adds a scalar input that always has `value`. Ingot gets it through `--constant`."""
        self.pinned[len(self.draws)] = value
        return self.input([], None, value.dtype, lambda _: value)

    def variable(self, shape, quantization=None, dtype=None):
        index = self.tensor(shape, quantization, dtype)
        self.graph.tensors[index].isVariable, self.runs = True, 3
        return index

    def constant(self, values, quantization=None, axis=0):
        values = np.asarray(values, None if hasattr(values, "dtype") else np.int32)
        dtype = None if values.dtype == self.dtype else values.dtype
        index = self.tensor(values.shape, quantization, dtype, axis)
        self.graph.tensors[index].buffer = len(self.file.buffers)
        self.file.buffers.append(schema.BufferT())
        self.file.buffers[-1].data = np.frombuffer(values.tobytes(), np.uint8)
        return index

    def weights_and_bias(self, shape, axis, x):
        per_channel = self.dtype == np.int8 and self.flip()
        scales = [self.quantization(0.004)[0][0] for _ in range(shape[axis] if per_channel else 1)]
        zero_point = self.number(90, 170) if self.dtype == np.uint8 else 0
        weights = self.values(shape)
        bias = self.random.normal(0, 2, shape[axis]).astype(np.float32)
        if self.dtype != np.float32:
            weights, bias = np.maximum(weights, self.lowest() + 1), (bias * 999).astype(np.int32)
        return (
            self.constant(weights, (scales, zero_point), axis),
            self.constant(bias, ([scale * x[0][0] for scale in scales], 0)),
        )

    def add(self, name, inputs, outputs, table=None, intermediates=None, **fields):
        """Adds the operator `name`, and returns its first output.

        `table` names the operator's options table without the suffix "Options", and `fields` sets
        that table's fields.
        """
        layer = schema.OperatorT()
        if name not in self.names:
            code = schema.OperatorCodeT()
            code.builtinCode = getattr(schema.BuiltinOperator, name)
            code.deprecatedBuiltinCode = min(code.builtinCode, 127)
            code.version = 2 if name == "BROADCAST_TO" else 1  # BROADCAST_TO has no version 1.
            self.names.append(name)
            self.file.operatorCodes.append(code)
        layer.opcodeIndex, layer.intermediates = self.names.index(name), intermediates
        layer.inputs, layer.outputs = inputs, outputs
        if table:
            layer.builtinOptionsType = getattr(schema.BuiltinOptions, f"{table}Options")
            layer.builtinOptions = getattr(schema, f"{table}OptionsT")()
            vars(layer.builtinOptions).update(fields)
        self.graph.operators.append(layer)
        return outputs[0] if outputs else None

    def compare(self, outputs):
        self.graph.outputs = outputs
        names = [self.graph.tensors[index].name for index in self.graph.inputs]
        flags = [f"--constant={names[i]}={int(value)}" for i, value in self.pinned.items()]
        sets = [[draw() for draw in self.draws] for _ in range(self.runs)]
        live = [[x for i, x in enumerate(inputs) if i not in self.pinned] for inputs in sets]
        file = packed(self.file)
        expected = self.peer(self.file, sets)
        check_sets(run_sets(self.ingot, file, live, flags)[0], expected)

    def check_all(self, name, inputs, outputs, table=None, **fields):
        """Adds the model's last operator, and compares its `outputs` with TensorFlow Lite's."""
        self.add(name, inputs, outputs, table, **fields)
        self.compare(outputs)

    def check(self, name, inputs, quantization, table=None, dtype=None, **fields):
        self.check_all(name, inputs, [self.tensor([], quantization, dtype)], table, **fields)
