"""Writes ONNX models, and reads and writes .npy files, using only the standard library."""

import ast
import math
import struct
from pathlib import Path
from typing import NamedTuple

# Maps a NumPy type code to its `struct` format character and its ONNX element type number.
TYPES = {"f4": ("f", 1), "i4": ("i", 6), "i8": ("q", 7), "f8": ("d", 11), "b1": ("?", 9)}


class Array(NamedTuple):
    code: str
    shape: tuple
    values: list

    def data(self):
        return struct.pack(f"<{len(self.values)}{TYPES[self.code][0]}", *self.values)


def save(path, array):
    header = repr({"descr": f"<{array.code}", "fortran_order": False, "shape": array.shape})
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    start = b"\x93NUMPY\1\0" + struct.pack("<H", len(header))
    Path(path).write_bytes(start + header.encode() + array.data())


def load(path):
    file = Path(path).read_bytes()
    end = 10 + int.from_bytes(file[8:10], "little")
    header = ast.literal_eval(file[10:end].decode())
    code, shape = header["descr"][1:], header["shape"]
    values = struct.unpack(f"<{math.prod(shape)}{TYPES[code][0]}", file[end:])
    return Array(code, shape, list(values))


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *values):
    """Encodes protobuf field `number` once for each value: an integer, a string or bytes."""
    encoded = b""
    for value in values:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            data = value.encode(errors="surrogateescape") if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(data)) + data
    return encoded


def port(name, code, shape):
    """Encodes a graph's input or output. A string in `shape` names a dynamic dimension."""
    dims = [field(1 if isinstance(extent, int) else 2, extent) for extent in shape]
    tensor_type = field(1, TYPES[code][1]) + field(2, field(1, *dims))
    return field(1, name) + field(2, field(1, tensor_type))


def weight(name, array):
    type_number = TYPES[array.code][1]
    return field(1, *array.shape) + field(2, type_number) + field(8, name) + field(9, array.data())


def node(operator, name, inputs, output):
    return field(1, *inputs) + field(2, output) + field(3, name) + field(4, operator)


def model(nodes, weights, inputs, outputs):
    graph = field(1, *nodes) + field(2, "test") + field(5, *weights)
    graph += field(11, *inputs) + field(12, *outputs)
    return field(1, 8) + field(7, graph) + field(8, field(2, 17))
