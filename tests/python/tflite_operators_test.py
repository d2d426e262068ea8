"""Compares TFLite's rarer builtins and its ways of storing weights with LiteRT.

LiteRT lacks most of MediaPipe's operators, so NumPy states their definitions here.
"""

import itertools
import struct
import warnings
from array import array
from pathlib import Path

import ingot
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from flatbuffers import flexbuffers
from onnx_cases import RANDOM, Fixed, check_close, real, weights, whole
from tflite_models import Network
from user import UserTest

I32, F32 = np.int32, np.float32


def ints(*values):
    return Fixed(values, I32)


def by_litert(network, kernels=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES):
    interpreter = Interpreter(model_content=network.packed(), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    for port, values in zip(interpreter.get_input_details(), network.feed, strict=True):
        interpreter.set_tensor(port["index"], values)
    interpreter.invoke()
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def by_ingot(network):
    with ingot.compile(network.packed()).runner() as runner:
        runner.self_test()
        return list(runner.run(*network.feed))


def one_layer(name, *operands, **options):
    network = Network()
    network.add(name, *operands, **options)
    return network


def combining(network, name):
    """Adds a subgraph that combines two numbers with the operator `name`, or gives the second."""
    with network.subgraph() as number:
        a, b = network.tensor(real()), network.tensor(real())
        network.graph.outputs = [network.add(name, a, b, shape=[]) if name else b]
    return number


def compressed(dense, block):
    """Returns the sparsity and the values of a matrix whose rows are cut into blocks."""
    blocks = dense.reshape(len(dense), -1, block)
    rows, columns = np.nonzero(blocks.any(2))
    segments = np.searchsorted(rows, np.arange(len(dense) + 1))
    lists = (
        2,
        schema.Uint16VectorT(segments.astype(np.uint16)),
        3,
        schema.Uint8VectorT(columns.astype(np.uint8)),
    )
    levels = [schema.DimensionMetadataT(0, len(dense)), schema.DimensionMetadataT(1, 0, *lists)]
    if block == 1:
        return schema.SparsityParametersT([0, 1], None, levels), blocks[rows, columns]
    levels.append(schema.DimensionMetadataT(0, block))
    return schema.SparsityParametersT([0, 1, 2], [1], levels), blocks[rows, columns]


class Operators(UserTest):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore", ingot.Note)

    def check_network(self, network):
        check_close(by_ingot(network), by_litert(network))

    def check(self, name, *operands, **options):
        with self.subTest(name, **options):
            self.check_network(one_layer(name, *operands, **options))

    def test_volumes(self):
        for padding, strides in itertools.product((0, 1), ((1, 1, 1), (2, 1, 3), (3, 2, 2))):
            options = schema.Conv3DOptionsT(
                padding, *strides, 1, *((2, 1, 2) if strides[0] == 1 else ())
            )
            x, filters = real(2, 7, 6, 8, 3), weights(3, 2, 2, 3, 4)
            self.check("CONV_3D", x, filters, weights(4), options=options)
            (y,) = by_ingot(one_layer("CONV_3D", x, filters, options=options))
            self.check("CONV_3D_TRANSPOSE", ints(*x.shape), filters, y, weights(3), options=options)

    def test_functions(self):
        special = np.array([0, -0.0, 1.5, -2, np.inf, -np.inf], F32)
        self.check("ATAN2", *(each.ravel() for each in np.meshgrid(special, special)))
        self.check("FAKE_QUANT", real(50), options=schema.FakeQuantOptionsT(-1.3, 0.9, 5))
        self.check("BITCAST", real(5), dtype=I32)
        for name in "STABLEHLO_ADD", "STABLEHLO_MULTIPLY", "STABLEHLO_MAXIMUM", "STABLEHLO_MINIMUM":
            self.check(name, real(2, 3), real(2, 3))
        for name in "STABLEHLO_AND", "STABLEHLO_SHIFT_LEFT":
            self.check(name, whole(I32, 0, 99, 6), whole(I32, 0, 9, 6), dtype=I32)

    def test_segments_and_diagonals(self):
        for name in (
            "UNSORTED_SEGMENT_SUM",
            "UNSORTED_SEGMENT_PROD",
            "UNSORTED_SEGMENT_MIN",
            "UNSORTED_SEGMENT_MAX",
        ):
            self.check(
                name,
                real(5, 3),
                np.array([3, -1, 0, 3, 1], I32),
                Fixed(4, I32),
            )
        self.check("SEGMENT_SUM", real(4, 3), ints(0, 0, 1, 1))
        self.check(
            "SPARSE_TO_DENSE",
            np.array([[0, 1], [2, 2]], I32),
            ints(3, 4),
            real(2),
            Fixed(7, F32),
            options=schema.SparseToDenseOptionsT(),
        )
        self.check("MATRIX_DIAG", real(2, 40))
        for shape in (2, 3, 5), (2, 5, 3):
            self.check("MATRIX_SET_DIAG", real(*shape), real(2, 3))

    def test_windows(self):
        x, value = real(5, 7), Fixed(0.5, F32)
        self.check("DILATE", x, ints(2, 3), value)
        self.check(
            "STABLEHLO_PAD", x, value, options=schema.StablehloPadOptionsT([1, -2], [0, 3], [2, 1])
        )
        for code, name in (1, "ADD"), (4, "MAXIMUM"):
            self.check(
                "REDUCE_WINDOW",
                x,
                value,
                Fixed([2, 3]),
                Fixed([1, 2]),
                Fixed([2, 1]),
                options=schema.ReduceWindowOptionsT(code),
            )
            network = Network()
            body = combining(network, f"STABLEHLO_{name}")
            network.add(
                "STABLEHLO_REDUCE_WINDOW",
                x,
                value,
                options=schema.StablehloReduceWindowOptionsT(
                    [2, 3], [1, 2], [2, 1], [1, 2], [1, 0, 2, 1], body
                ),
            )
            self.check_network(network)

    def test_gather_and_scatter(self):
        table, starts = real(5, 6, 2), whole(I32, 0, 5, 3, 4, 2)
        self.check(
            "STABLEHLO_GATHER",
            table,
            starts,
            shape=[3, 2, 4, 2],
            options=schema.StablehloGatherOptionsT([1, 3], [0], [1, 0], 2, [1, 2, 2]),
        )
        self.check(
            "STABLEHLO_GATHER",
            table,
            starts[0, :, :1],
            shape=[4, 4, 1],
            options=schema.StablehloGatherOptionsT([0, 2], [1], [1], 1, [4, 1, 1]),
        )
        for name in "STABLEHLO_ADD", "STABLEHLO_MAXIMUM", None:
            network = Network()
            options = schema.StablehloScatterOptionsT(
                False, [1, 2], [0], [1, 0], 1, False, combining(network, name)
            )
            network.add(
                "STABLEHLO_SCATTER",
                table,
                np.array([[0, 1], [3, 4], [2, 9]], I32),
                real(3, 2, 2),
                options=options,
            )
            self.check_network(network)

    def test_subgraphs(self):
        x, y = real(), real()
        network = Network()
        network.add(
            "STABLEHLO_COMPOSITE",
            x,
            y,
            shape=[],
            options=schema.StableHLOCompositeOptionsT(
                "odml.sum", combining(network, "ADD"), list(flexbuffers.Dumps({}))
            ),
        )
        self.check_network(network)
        for index, expected in (0, x + y), (-1, x * y):
            network = Network()
            branches = [combining(network, name) for name in ("ADD", "MUL")]
            network.add(
                "STABLEHLO_CASE",
                Fixed(index, I32),
                x,
                y,
                options=schema.StablehloCaseOptionsT(branches),
            )
            check_close(by_ingot(network), [expected])

    def test_sparse_weights(self):
        for block in 1, 4:
            dense = real(6, 16) * np.repeat(whole(F32, 0, 1, 6, 16 // block), block, 1)
            network = Network()
            stored = network.tensor(Fixed(dense))
            sparsity, values = compressed(dense, block)
            network.graph.tensors[stored].sparsity = sparsity
            network.file.buffers[-1].data = values.view(np.uint8).ravel()
            network.add("ADD", real(6, 16), network.add("DENSIFY", stored))
            self.check_network(network)
            sparsity.dimMetadata[1].arrayIndices.values[-1] = 16
            with self.assertRaisesRegex(ingot.Error, "sparsity is damaged"):
                by_ingot(network)

    def test_external_buffers(self):
        x, addend = real(4), real(4)
        network = one_layer("ADD", x, Fixed(addend))
        network.graph.tensors[1].buffer, network.graph.tensors[1].externalBuffer = 0, 7
        network.file.externalBuffers = [schema.ExternalBufferT(7, 0, 3, addend.nbytes)]
        Path("folder").mkdir()
        for path in "w.bin", "folder/w.bin":
            Path(path).write_bytes(b"abc" + addend.tobytes())
        for name, complaint in (
            ("../w.bin", "outside the model's folder"),
            ("none", "is missing"),
            ("w.bin", ""),
        ):
            network.file.externalBufferGroups = [schema.ExternalBufferGroupT(name)]
            Path("folder/m.tflite").write_bytes(network.packed())
            if complaint:
                self.refuses(["compile", "folder/m.tflite", "-o", "m.plan"], complaint)
        check_close(list(ingot.compile("folder/m.tflite").run(x)), [x + addend])

    def test_mediapipe_transposed_convolution(self):
        for padding, size in (1, 2), (2, 3):
            options = struct.pack("3i", padding, 2, 2)
            operands = real(1, 5, 4, 3), weights(2, size, size, 3), weights(2)
            network = one_layer(
                "Convolution2DTransposeBias",
                *operands,
                options=options,
                shape=[1, 8 + size, 6 + size, 2],
            )
            check_close(by_ingot(network), by_litert(network, OpResolverType.AUTO))

    def test_mediapipe_pooling(self):
        x, options = whole(F32, 0, 3, 1, 4, 6, 2), struct.pack("10i", 1, 3, 2, 3, 2, *[0] * 5)
        windows = x.reshape(2, 2, 2, 3, 2).transpose(0, 2, 4, 1, 3).reshape(1, 2, 2, 2, 6)
        maxima, taps = windows.max(-1), windows.argmax(-1).astype(F32) + F32(0.1)
        check_close(
            by_ingot(one_layer("MaxPoolingWithArgmax2D", x, options=options, outputs=2)),
            [maxima, taps],
        )
        spread = np.where(np.arange(6) == windows.argmax(-1)[..., None], windows, 0)
        expected = spread.reshape(2, 2, 2, 2, 3).transpose(0, 3, 1, 4, 2).reshape(x.shape)
        check_close(
            by_ingot(one_layer("MaxUnpooling2D", maxima, taps, options=options)), [expected]
        )

    def test_mediapipe_crops(self):
        def add(name, *operands, **options):
            return by_ingot(
                one_layer(name, *operands, options=bytes(flexbuffers.Dumps(options)), version=2)
            )[0]

        def interpolated(image, points):
            rows, columns = (
                np.maximum(1 - np.abs(points[..., at, None] - np.arange(9)), 0) for at in (1, 0)
            )
            return np.einsum("...y,...x,yxc->...c", rows, columns, image[0]).astype(F32)

        points, subset = RANDOM.uniform(1, 7, (1, 6, 3)).astype(F32), np.array([0, 2, 3, 5], I32)
        size = {"output_width": 4, "output_height": 6}
        matrix = add(
            "Landmarks2TransformMatrix",
            points,
            left_rotation_idx=1,
            right_rotation_idx=4,
            scale_x=1.5,
            scale_y=2.0,
            subset_idxs=array("i", subset),
            target_rotation_radians=0.3,
            **size,
        )
        angle = np.arctan2(*(points[0, 4] - points[0, 1])[1::-1]) - 0.3
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        level = points[0, subset, :2] @ turn
        extent = np.ptp(level, axis=0) * [1.5, 2]
        expected = np.eye(4, dtype=F32)
        expected[:2, :2], expected[:2, 3] = (
            turn * extent / [4, 6],
            turn @ (level.min(0) + level.max(0) - extent) / 2,
        )
        check_close([matrix], [expected[None]])

        linear, shift, image = expected[:2, :2].T, expected[:2, 3], real(1, 9, 9, 2)
        moved = np.concatenate([points[..., :2] @ linear + shift, points[..., 2:]], 2)
        check_close([add("TransformLandmarks", points, matrix)], [moved])
        grid = (np.stack(np.meshgrid(range(4), range(6)), -1)[None] + 0.5) @ linear + shift - 0.5
        is_inside = ((grid >= 0) & (grid <= 8)).all(-1, keepdims=True)
        check_close(
            [add("TransformTensorBilinear", image, matrix, **size)],
            [interpolated(image, grid) * is_inside],
        )
        warp = RANDOM.uniform(-2, 10, (1, 9, 9, 2)).astype(F32)
        check_close(by_ingot(one_layer("Resampler", image, warp)), [interpolated(image, warp)])
