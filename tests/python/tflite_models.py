"""Builds small TFLite models for the Python tests."""

from contextlib import contextmanager

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema


def packed(file):
    builder = flatbuffers.Builder()
    builder.Finish(file.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class Network:
    """A TFLite model under construction. Its outputs are those of the operator added last."""

    def __init__(self):
        self.graph, self.feed = schema.SubGraphT([], [], [], []), []
        self.file = schema.ModelT(3, [], [self.graph], buffers=[schema.BufferT()])

    def declare(self, shape, dtype):
        kind = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        name = f"t{len(self.graph.tensors)}"
        self.graph.tensors.append(schema.TensorT(list(shape), kind, name=name))
        return len(self.graph.tensors) - 1

    def tensor(self, operand):
        """Returns the index of an input for an array, or of a constant for its `Fixed` form."""
        if isinstance(operand, int):
            return operand
        values = getattr(operand, "values", operand)
        index = self.declare(values.shape, values.dtype)
        if values is not operand:
            self.graph.tensors[index].buffer = len(self.file.buffers)
            self.file.buffers.append(schema.BufferT(np.frombuffer(values.tobytes(), np.uint8)))
            return index
        self.graph.inputs.append(index)
        if self.graph is self.file.subgraphs[0]:
            self.feed.append(values)
        return index

    def add(self, name, *operands, options=None, shape=(1,), dtype="f4", outputs=1, version=1):
        """Adds a builtin with a table of `options`, or a custom operator with their bytes."""
        code = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        layer = schema.OperatorT(len(self.file.operatorCodes), [self.tensor(x) for x in operands])
        custom = None if name.isupper() else name
        self.file.operatorCodes.append(schema.OperatorCodeT(min(code, 127), custom, version, code))
        layer.outputs = self.graph.outputs = [self.declare(shape, dtype) for _ in range(outputs)]
        table = type(options).__name__.removesuffix("T")
        if isinstance(options, bytes):
            layer.customOptions = list(options)
        elif kind := getattr(schema.BuiltinOptions, table, None):
            layer.builtinOptionsType, layer.builtinOptions = kind, options
        elif kind := getattr(schema.BuiltinOptions2, table, None):
            layer.builtinOptions2Type, layer.builtinOptions2 = kind, options
        self.graph.operators.append(layer)
        return layer.outputs[0]

    @contextmanager
    def subgraph(self):
        """Yields the number of a new subgraph. Whatever the `with` block adds goes there."""
        outer, self.graph = self.graph, schema.SubGraphT([], [], [], [])
        self.file.subgraphs.append(self.graph)
        yield len(self.file.subgraphs) - 1
        self.graph = outer

    def packed(self):
        return packed(self.file)


def with_signatures(**operators):
    """Returns a TFLite file with one signature for each keyword, such as `negate="NEG"`.

    Each signature applies the named operator to a vector of three floats.
    """
    file = schema.ModelT(3, [], [], buffers=[schema.BufferT()], signatureDefs=[])
    for index, (key, name) in enumerate(operators.items()):
        code = getattr(schema.BuiltinOperator, name)
        file.operatorCodes.append(schema.OperatorCodeT(code, builtinCode=code))
        tensors = [schema.TensorT([3], name=f"{key}_{port}") for port in "xy"]
        file.subgraphs.append(
            schema.SubGraphT(tensors, [0], [1], [schema.OperatorT(index, [0], [1])])
        )
        ports = [schema.TensorMapT("x", 0)], [schema.TensorMapT("y", 1)]
        file.signatureDefs.append(schema.SignatureDefT(*ports, key, index))
    return packed(file)
