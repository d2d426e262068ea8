"""Builds benchmark networks with random weights, and saves each as both ONNX and TFLite."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from case import Array, Case
from onnx import helper, numpy_helper


def save_onnx(
    path: Path, nodes: list[onnx.NodeProto], inputs: dict[str, Array], constants: dict[str, Array]
) -> None:
    """Saves `nodes` as an ONNX model whose output is the first output of the last node."""
    ports = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in inputs.items()
    ]
    weights = [numpy_helper.from_array(x, name) for name, x in constants.items()]
    output = onnx.ValueInfoProto(name=nodes[-1].output[0])
    graph = helper.make_graph(nodes, "case", ports, [output], weights)
    opsets = [
        helper.make_opsetid(own, 1 if own else 19) for own in {"", *(n.domain for n in nodes)}
    ]
    model = helper.make_model(graph, ir_version=9, opset_imports=opsets)
    onnx.save(onnx.shape_inference.infer_shapes(model), path)


@dataclass
class Value:
    name: str
    index: int
    shape: tuple[int, ...]  # For an image, the channels are the last axis.


class Network:
    """Builds the same network as an ONNX graph and as a TFLite graph, one layer at a time.

    The parameter `top` selects a layer's activation: None for no activation, infinity for ReLU, or
    6 for ReLU6.
    """

    def __init__(self, *shape: int) -> None:
        self.random = np.random.default_rng(0)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, Array] = {}
        self.graph = schema.SubGraphT()
        self.graph.tensors, self.graph.operators = [], []
        self.file = schema.ModelT()
        self.file.version, self.file.subgraphs = 3, [self.graph]
        self.file.buffers, self.file.operatorCodes = [schema.BufferT()], []
        self.input = self.value(shape)

    def value(self, shape: tuple[int, ...]) -> Value:
        tensor = schema.TensorT()
        tensor.name, tensor.shape = f"t{len(self.graph.tensors)}", list(shape)
        self.graph.tensors.append(tensor)
        return Value(tensor.name, len(self.graph.tensors) - 1, shape)

    def constant(self, for_tflite: Array, for_onnx: Array | None = None) -> Value:
        value = self.value(for_tflite.shape)
        tensor = self.graph.tensors[value.index]
        tensor.buffer = len(self.file.buffers)
        tensor.type = getattr(schema.TensorType, for_tflite.dtype.name.upper())
        self.file.buffers.append(schema.BufferT())
        self.file.buffers[-1].data = np.frombuffer(for_tflite.tobytes(), np.uint8)
        self.constants[value.name] = for_tflite if for_onnx is None else for_onnx
        return value

    def normal(self, shape: tuple[int, ...], terms: int) -> Array:
        return self.random.standard_normal(shape, np.float32) / np.float32(terms**0.5)

    def layer(
        self,
        ops: tuple[str, str, str],
        inputs: list[Value],
        shape: tuple[int, ...],
        attributes: dict[str, Any],
        fields: dict[str, Any],
        top: float | None = None,
    ) -> Value:
        """Adds a layer. `ops` names the ONNX operator, the TFLite one and its options table."""
        y = self.value(shape)
        raw = y.name if top is None else f"{y.name}_raw"
        self.nodes.append(helper.make_node(ops[0], [x.name for x in inputs], [raw], **attributes))
        if top == np.inf:
            self.nodes.append(helper.make_node("Relu", [raw], [y.name]))
        elif top is not None:
            self.constants |= {"zero": np.array(0, np.float32), "top": np.array(top, np.float32)}
            self.nodes.append(helper.make_node("Clip", [raw, "zero", "top"], [y.name]))

        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, ops[1])
        operator.opcodeIndex = len(self.file.operatorCodes)
        operator.inputs, operator.outputs = [x.index for x in inputs], [y.index]
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{ops[2]}Options")
        operator.builtinOptions = getattr(schema, f"{ops[2]}OptionsT")()
        activation = 0 if top is None else 1 if top == np.inf else 3
        vars(operator.builtinOptions).update(fields, fusedActivationFunction=activation)
        self.file.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return y

    @staticmethod
    def window(x: Value, size: int, stride: int) -> tuple[int, dict[str, Any], dict[str, Any]]:
        """Returns the output's side, the ONNX attributes and TFLite options for SAME padding."""
        side = -(-x.shape[1] // stride)
        total = max((side - 1) * stride + size - x.shape[1], 0)
        pads = [total // 2] * 2 + [total - total // 2] * 2
        attributes = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": pads}
        return side, attributes, {"strideW": stride, "strideH": stride}

    def conv(
        self, x: Value, channels: int | None, size: int, stride: int, top: float | None
    ) -> Value:
        """Adds a convolution with `channels` outputs, or a depthwise one if that is None."""
        side, attributes, fields = self.window(x, size, stride)
        outputs, inputs = (channels, x.shape[3]) if channels else (x.shape[3], 1)
        weights = self.normal((outputs, inputs, size, size), inputs * size * size)
        order = (0, 2, 3, 1) if channels else (1, 2, 3, 0)
        filters = self.constant(weights.transpose(order), weights)
        bias = self.constant(self.normal((outputs,), 25))
        ops = ("Conv", "CONV_2D", "Conv2D")
        if not channels:
            ops = ("Conv", "DEPTHWISE_CONV_2D", "DepthwiseConv2D")
            attributes["group"], fields["depthMultiplier"] = outputs, 1
        return self.layer(
            ops, [x, filters, bias], (1, side, side, outputs), attributes, fields, top
        )

    def add(self, a: Value, b: Value, top: float | None) -> Value:
        return self.layer(("Add", "ADD", "Add"), [a, b], a.shape, {}, {}, top)

    def max_pool(self, x: Value, size: int, stride: int) -> Value:
        side, attributes, fields = self.window(x, size, stride)
        fields |= {"filterWidth": size, "filterHeight": size}
        shape = (1, side, side, x.shape[3])
        return self.layer(("MaxPool", "MAX_POOL_2D", "Pool2D"), [x], shape, attributes, fields)

    def mean(self, x: Value) -> Value:
        axes = self.constant(np.array([1, 2], np.int32))
        y = self.layer(("GlobalAveragePool", "MEAN", "Reducer"), [x, axes], (1, x.shape[3]), {}, {})
        del self.constants[axes.name], self.nodes[-1].input[1]
        self.nodes[-1].output[0] = "pooled"
        self.nodes.append(helper.make_node("Flatten", ["pooled"], [y.name]))
        return y

    def dense(self, x: Value, columns: int) -> Value:
        weights = self.constant(self.normal((columns, x.shape[1]), x.shape[1]))
        inputs = [x, weights, self.constant(self.normal((columns,), 25))]
        ops = ("Gemm", "FULLY_CONNECTED", "FullyConnected")
        return self.layer(ops, inputs, (x.shape[0], columns), {"transB": 1}, {})

    def quantize(self) -> None:
        """Converts the TFLite graph to int8, with plausible but uncalibrated scales."""
        for tensor in self.graph.tensors:
            is_bias = len(tensor.shape) == 1
            scale = 0.05 if not tensor.buffer else 0.0005 if is_bias else 0.01
            tensor.type = schema.TensorType.INT32 if is_bias else schema.TensorType.INT8
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale = [scale]
            tensor.quantization.zeroPoint = [0 if tensor.buffer else 3]
            if tensor.buffer:
                buffer = self.file.buffers[tensor.buffer]
                whole = (buffer.data.view(np.float32) / scale).clip(-127, 127)
                buffer.data = whole.astype(np.int32 if is_bias else np.int8).view(np.uint8)

    def save(self, output: Value, folder: Path) -> Case:
        x = self.normal(self.input.shape, 1)
        x = np.ascontiguousarray(np.moveaxis(x, 3, 1)) if x.ndim == 4 else x
        case = Case(folder / "model.onnx", [[x]], folder / "twin.tflite")
        save_onnx(case.model, self.nodes, {self.input.name: x}, self.constants)
        self.graph.inputs, self.graph.outputs = [self.input.index], [output.index]
        builder = flatbuffers.Builder()
        builder.Finish(self.file.Pack(builder), b"TFL3")
        (folder / "twin.tflite").write_bytes(builder.Output())
        return case


def matmul(m: int, n: int, k: int, folder: Path) -> Case:
    net = Network(m, k)
    case = net.save(net.dense(net.input, n), folder)
    case.flops = 2 * m * n * k
    return case


def mobilenet_v2(folder: Path) -> Case:
    net = Network(1, 224, 224, 3)
    x = net.conv(net.conv(net.conv(net.input, 32, 3, 2, 6), None, 3, 1, 6), 16, 1, 1, None)
    stages = [(24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    for channels, blocks, first_stride in stages:
        for block in range(blocks):
            y = net.conv(x, 6 * x.shape[3], 1, 1, 6)
            y = net.conv(y, None, 3, 1 if block else first_stride, 6)
            y = net.conv(y, channels, 1, 1, None)
            x = net.add(x, y, None) if block else y
    return net.save(net.dense(net.mean(net.conv(x, 1280, 1, 1, 6)), 1000), folder)


def resnet_18(folder: Path) -> Case:
    net = Network(1, 224, 224, 3)
    x = net.max_pool(net.conv(net.input, 64, 7, 2, np.inf), 3, 2)
    for channels in 64, 64, 128, 128, 256, 256, 512, 512:
        stride = channels // x.shape[3]
        y = net.conv(net.conv(x, channels, 3, stride, np.inf), channels, 3, 1, None)
        x = net.add(y, x if stride == 1 else net.conv(x, channels, 1, 2, None), np.inf)
    return net.save(net.dense(net.mean(x), 1000), folder)
