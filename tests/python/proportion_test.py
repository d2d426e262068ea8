"""Audits every operator's lowering for flash or RAM out of proportion, on a Cortex-M4.

Each case is one operator on tensors of some 10,000 elements. The plan may be a little larger than
the operator's constants, and its RAM a few times the inputs and outputs.
"""

import re
import unittest
import warnings

import ingot
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from models import ROOT
from onnx_cases import Case, Fixed, octets, real, weights, whole
from tflite_models import Network

MS = "com.microsoft."
I8, U8, I32, I64, F32 = np.int8, np.uint8, np.int32, np.int64, np.float32
SPARE_FLASH, FLASH_FOR_EACH_BYTE, RAM_FOR_EACH_BYTE = 12_000, 1.4, 4
# The first two compute on bytes as int32, and RoiAlign may hold a whole row for each of its bins.
MORE_RAM = {"Pack": 6, "Unpack": 6, "RoiAlign": 6}

MATRIX, IMAGE, SIGNAL, VOLUME = (
    real(100, 100),
    real(1, 8, 40, 40),
    real(1, 1, 16_000),
    real(1, 4, 10, 16, 16),
)
TOKENS, INTEGERS, FLAGS = real(1, 100, 32), whole(I32, 1, 9, 100, 100), MATRIX > 0
BYTES, SCALE, ZERO = octets(U8, 1, 8, 40, 40), Fixed(0.1, F32), Fixed(9, U8)
QUANTIZED, CHANNELS = (BYTES, SCALE, ZERO), weights(8)
LAYER = Fixed(octets(I8, 32, 96))
SAME = {"pads": [1] * 4}

# Operators that differ only in their arithmetic, and the operands that they share.
ALIKE = {
    "Abs Acos Acosh Asin Asinh Atan Atanh Ceil Celu Clip Cos Cosh Dropout Elu Erf Exp Expm1 "
    "Flatten Floor Gelu HardSigmoid HardSwish Hardmax Identity IsInf IsNaN LeakyRelu Log Log1p "
    "LogCumSumExp LogSoftmax LpNormalization Mish Neg Reciprocal Relu Round Selu Shrink Sigmoid "
    "Sign Sin Sinh Softmax Softplus Softsign Sqrt Squeeze Swish Tan Tanh ThresholdedRelu "
    "Transpose Trilu ArgMax ArgMin ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax "
    f"ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare {MS}FastGelu {MS}Gelu "
    f"{MS}QuickGelu {MS}Trilu": [MATRIX],
    "Add CastLike Div Equal GeGLU Gemm Greater GreaterOrEqual Less LessOrEqual MatMul Max Mean Min "
    f"Mod Mul PRelu Pow Sub Sum SwiGLU {MS}FusedGemm {MS}FusedMatMul {MS}GemmFastGelu "
    f"{MS}TransposeMatMul": [MATRIX, MATRIX],
    "BitwiseAnd BitwiseOr BitwiseXor MatMul": [INTEGERS, INTEGERS],
    "BitwiseNot": [INTEGERS],
    "And Or Xor": [FLAGS, FLAGS],
    "Not ReduceMax": [FLAGS],
    "ArgMax ArgMin ReduceMax ReduceMin": [BYTES],
    "GlobalAveragePool GlobalLpPool GlobalMaxPool MeanVarianceNormalization": [IMAGE],
    "CumProd CumSum": [MATRIX, Fixed(1)],
    "Gather GatherElements": [MATRIX, INTEGERS[:1]],
    f"LayerNormalization RMSNormalization SimplifiedLayerNormalization {MS}BiasGelu": [
        TOKENS,
        weights(32),
    ],
    f"{MS}SkipLayerNormalization {MS}SkipSimplifiedLayerNormalization": [
        TOKENS,
        TOKENS,
        weights(32),
    ],
    f"QuantizeLinear {MS}QuantizeLinear": [IMAGE, SCALE, ZERO],
    f"DequantizeLinear {MS}DequantizeLinear": QUANTIZED,
    f"{MS}QLinearGlobalAveragePool {MS}QLinearLeakyRelu {MS}QLinearSigmoid": [
        *QUANTIZED,
        SCALE,
        ZERO,
    ],
    f"{MS}QLinearAdd {MS}QLinearMul QLinearMatMul": [*QUANTIZED * 2, SCALE, ZERO],
    f"GridSample {MS}GridSample": [IMAGE, real(1, 40, 40, 2)],
}


def onnx_cases():
    for names, operands in ALIKE.items():
        for name in names.split():
            yield name, operands, {}
    for x, sides in (SIGNAL, 1), (IMAGE, 2), (VOLUME, 3):
        window, channels = {"kernel_shape": [3] * sides}, x.shape[1]
        for name in "AveragePool", "LpPool", "MaxPool":
            yield name, [x], window
        for name in "Conv", "ConvTranspose":
            yield name, [x, weights(channels, channels, *[3] * sides)], {}
        for mode in "constant", "edge", "reflect", "wrap":
            yield "Pad", [x, Fixed([0, 0, *[3] * sides] * 2)], {"mode": mode}
        yield "Resize", [x, None, Fixed([1, 1, *[2] * sides], F32)], {}
    for mode, antialias in ("linear", 0), ("cubic", 0), ("linear", 1):
        yield (
            "Resize",
            [IMAGE, None, Fixed([1, 1, 0.4, 1.5], F32)],
            {"mode": mode, "antialias": antialias},
        )
    for name, gates in ("RNN", 1), ("GRU", 3), ("LSTM", 4):
        yield name, [real(4, 64, 32), weights(1, 32 * gates, 32), weights(1, 32 * gates, 32)], {}
    for name in "QLinearConv", MS + "QLinearConv":
        filters = Fixed(octets(I8, 64, 75, 3, 1)), SCALE, Fixed(0, I8)
        yield name, [octets(U8, 1, 75, 20, 6), SCALE, ZERO, *filters, SCALE, ZERO], {}
    for name in "Scatter", "ScatterElements":
        yield name, [Fixed(np.zeros((100, 100), F32)), INTEGERS[:9], MATRIX[:9]], {"stored": 0}
    yield from [
        ("AffineGrid", [real(1, 2, 3), Fixed([1, 1, 70, 70])], {}),
        ("Attention", [real(1, 1, 100, 64)] * 3, {"is_causal": 1}),
        ("BatchNormalization", [IMAGE, CHANNELS, CHANNELS, CHANNELS, Fixed(np.ones(8), F32)], {}),
        ("BitCast", [MATRIX], {"to": onnx.TensorProto.INT32}),
        ("BitShift", [INTEGERS, INTEGERS], {"direction": "LEFT"}),
        ("Cast", [BYTES], {"to": onnx.TensorProto.FLOAT}),
        ("CausalConvWithState", [real(1, 32, 300), weights(32, 1, 4)], {}),
        ("CenterCropPad", [MATRIX, Fixed([120, 80])], {}),
        ("Col2Im", [real(1, 400, 50), Fixed([8240]), Fixed([400])], {"strides": [160]}),
        ("Col2Im", [real(1, 18, 1444), Fixed([40, 40]), Fixed([3, 3])], {}),
        ("Concat", [MATRIX, Fixed(np.zeros((100, 100), F32))], {"axis": 1, "stored": 0}),
        ("Conv", [SIGNAL, weights(2, 1, 2048)], {"strides": [128]}),
        ("ConvInteger", [BYTES, Fixed(octets(U8, 8, 8, 3, 3)), octets(U8)], SAME),
        ("ConvInteger", [BYTES, Fixed(octets(U8, 8, 8, 7, 7)), octets(U8)], SAME),
        ("DeformConv", [IMAGE, weights(8, 8, 2, 2), real(1, 8, 39, 39)], {}),
        ("DepthToSpace", [IMAGE], {"blocksize": 2}),
        ("DequantizePacked", [octets(U8, 5400)], {"format": "gguf:q4_0", "shape": [300, 32]}),
        ("DynamicQuantizeLinear", [IMAGE], {"outputs": 3}),
        ("DFT", [real(20, 512, 1)], {"onesided": 1}),
        ("STFT", [real(1, 16_000, 1), Fixed(160), weights(400)], {}),
        ("Einsum", [TOKENS, TOKENS], {"equation": "bik,bjk->bij"}),
        ("Expand", [real(100, 1), Fixed([100, 100])], {}),
        ("GatherND", [MATRIX, whole(I64, 0, 9, 1000, 2)], {}),
        ("GroupNormalization", [IMAGE, CHANNELS, CHANNELS], {"num_groups": 2}),
        ("GroupedMatMul", [MATRIX, weights(4, 100, 32), whole(I64, 0, 3, 100, 2)], {}),
        ("InstanceNormalization", [IMAGE, CHANNELS, CHANNELS], {}),
        ("LRN", [IMAGE], {"size": 3}),
        (
            "LinearAttention",
            [real(16, 3, 32)] * 3,
            {"q_num_heads": 4, "kv_num_heads": 4, "update_rule": "linear"},
        ),
        ("MatMulInteger", [BYTES, BYTES, octets(U8), octets(U8)], {}),
        ("MaxPool", [IMAGE], {"kernel_shape": [3, 3], "outputs": 2}),
        (
            "MaxUnpool",
            [IMAGE, whole(I64, 0, 9, *IMAGE.shape)],
            {"kernel_shape": [2, 2], "strides": [2, 2]},
        ),
        ("OneHot", [INTEGERS[0], Fixed(100), Fixed([0, 1], F32)], {}),
        ("Pack", [BYTES], {"bits": 3}),
        ("Reshape", [MATRIX, Fixed([-1])], {}),
        ("ReverseSequence", [MATRIX, whole(I64, 1, 9, 100)], {}),
        (
            "RoiAlign",
            [IMAGE, real(20, 4), np.zeros(20, I64)],
            {"output_height": 7, "output_width": 7},
        ),
        (
            "RoiAlign",
            [IMAGE, real(20, 4), np.zeros(20, I64)],
            {"output_height": 7, "sampling_ratio": 1},
        ),
        ("RotaryEmbedding", [TOKENS, real(1, 100, 4), real(1, 100, 4)], {"num_heads": 4}),
        ("ScatterND", [MATRIX, whole(I64, 0, 9, 50, 1), MATRIX[:50]], {}),
        ("Slice", [MATRIX, Fixed([-1]), Fixed([0]), Fixed([1]), Fixed([-2])], {}),
        ("SpaceToDepth", [IMAGE], {"blocksize": 2}),
        ("Split", [MATRIX], {"axis": 1, "num_outputs": 2, "outputs": 2}),
        ("TensorScatter", [IMAGE, real(1, 8, 2, 40), np.zeros(1, I64)], {}),
        ("Tile", [MATRIX, Fixed([2, 3])], {}),
        ("NonZero", [MATRIX], {}),
        ("Compress", [MATRIX, real(len(MATRIX)) > 0], {"axis": 0}),
        ("NonMaxSuppression", [real(1, 500, 4), real(1, 3, 500), Fixed([10])], {}),
        ("TopK", [MATRIX, Fixed([5])], {"outputs": 2}),
        ("Unpack", [BYTES, Fixed(80)], {"bits": 4}),
        ("Unsqueeze", [MATRIX, Fixed([0])], {}),
        ("Upsample", [IMAGE, Fixed([1, 1, 2, 2], F32)], {"opset": 9}),
        ("Where", [FLAGS, MATRIX, Fixed(np.zeros((100, 100), F32))], {"stored": 0}),
        (
            MS + "Attention",
            [real(1, 100, 64), weights(64, 192)],
            {"num_heads": 1, "unidirectional": 1},
        ),
        (MS + "DynamicQuantizeMatMul", [TOKENS, LAYER, SCALE], {}),
        (
            MS + "QEmbedLayerNormalization",
            [
                INTEGERS[:1],
                None,
                Fixed(octets(U8, 8, 32).repeat(2, 0)),
                Fixed(octets(U8, 100, 32)),
                None,
                *[Fixed(octets(U8, 32))] * 2,
                None,
                *[SCALE] * 5,
                *[ZERO] * 5,
            ],
            {"stored": 4 * 100 * 32},
        ),
        (
            MS + "EmbedLayerNormalization",
            [INTEGERS[:1], None, weights(99, 32), weights(100, 32), None, weights(32), weights(32)],
            {},
        ),
        (
            MS + "DynamicQuantizeLSTM",
            [
                real(1, 64, 128),
                *[Fixed(octets(I8, 1, 128, 512)) for _ in "WR"],
                *[None] * 5,
                *[Fixed([0.01], F32), Fixed([0], I8)] * 2,
            ],
            {"hidden_size": 128, "outputs": 3},
        ),
        (
            MS + "MatMulNBits",
            [real(20, 256), Fixed(octets(U8, 256, 8, 16)), weights(2048)],
            {"K": 256, "N": 256, "block_size": 32},
        ),
        (MS + "FusedConv", [IMAGE, weights(8, 8, 3, 3)], {"activation": "Relu"}),
        (MS + "MatMulIntegerToFloat", [octets(U8, 100, 32), LAYER, SCALE, SCALE, octets(U8)], {}),
        (MS + "MultiHeadAttention", [real(1, 100, 64)] * 3, {"num_heads": 1}),
        (MS + "NhwcMaxPool", [BYTES], {"kernel_shape": [2, 2]}),
        (
            MS + "QAttention",
            [octets(U8, 8, 12, 32), LAYER, weights(96), SCALE, SCALE],
            {"num_heads": 1},
        ),
        (
            MS + "QGemm",
            [octets(U8, 100, 32), SCALE, ZERO, LAYER, SCALE, Fixed(0, I8), None, SCALE, ZERO],
            {},
        ),
        (MS + "QLinearAveragePool", [*QUANTIZED, SCALE, ZERO], {"kernel_shape": [2, 2]}),
        (MS + "QLinearConcat", [SCALE, ZERO, *QUANTIZED * 2], {"axis": 1}),
        (
            MS + "QLinearSoftmax",
            [*QUANTIZED, Fixed(1 / 256, F32), Fixed(0, U8)],
            {"axis": -1, "attributes": {"opset": 13}},
        ),
        (MS + "QLinearWhere", [BYTES > 9, *QUANTIZED * 2, SCALE, ZERO], {}),
    ]


# These give constants or sequences, or hold other nodes, and so have no cost of their own.
WITHOUT_STEPS = (
    "BlackmanWindow ConcatFromSequence Constant ConstantOfShape EyeLike HammingWindow "
    "HannWindow If Loop MelWeightMatrix Optional OptionalGetElement OptionalHasElement Range "
    "Scan SequenceAt SequenceConstruct SequenceEmpty SequenceErase SequenceInsert "
    "SequenceLength SequenceMap Shape Size SplitToSequence"
)


def tflite_cases():
    """Yields the TFLite operators whose lowering no ONNX operator shares."""

    def ints(*values):
        return Fixed(values, I32)

    image, volume, rows = real(1, 40, 40, 8), real(1, 10, 16, 16, 4), whole(I32, 0, 9, 100)
    stride = schema.Conv3DOptionsT(0, 2, 2, 2)
    yield from [
        ("ARG_MAX", [octets(I8, 1, 40, 40, 8), Fixed(3, I32)], {"dtype": I32}),
        ("ATAN2", [MATRIX, MATRIX], {}),
        ("BATCH_TO_SPACE_ND", [real(4, 20, 20, 8), ints(2, 2), ints([0, 1], [0, 1])], {}),
        (
            "CONV_3D_TRANSPOSE",
            [ints(1, 20, 32, 32, 4), weights(3, 3, 3, 4, 4), volume],
            {"options": stride},
        ),
        ("DILATE", [MATRIX, ints(2, 2), SCALE], {}),
        ("DYNAMIC_UPDATE_SLICE", [image, real(1, 30, 30, 8), np.zeros(4, I32)], {}),
        ("FLOOR_DIV", [MATRIX, MATRIX], {}),
        ("L2_NORMALIZATION", [MATRIX], {}),
        ("MATRIX_DIAG", [MATRIX[0]], {}),
        ("MIRROR_PAD", [real(1, 16_000, 1), ints([0, 0], [128, 128], [0, 0])], {}),
        (
            "REDUCE_WINDOW",
            [MATRIX, SCALE, Fixed([5, 5]), Fixed([1, 1]), Fixed([1, 1])],
            {"options": schema.ReduceWindowOptionsT(1)},
        ),
        ("RESIZE_NEAREST_NEIGHBOR", [real(1, 1, 8000, 1), ints(1, 16_000)], {}),
        ("SCATTER_ND", [rows[:, None], MATRIX, ints(100, 100)], {}),
        ("SPACE_TO_BATCH_ND", [image, ints(2, 2), ints([1, 1], [1, 1])], {}),
        ("SPARSE_TO_DENSE", [rows, ints(10_000), MATRIX[0], SCALE], {}),
        (
            "STABLEHLO_GATHER",
            [MATRIX, INTEGERS[:4, :2]],
            {"options": schema.StablehloGatherOptionsT([1, 2], [], [0, 1], 1, [40, 40])},
        ),
        ("UNSORTED_SEGMENT_SUM", [MATRIX, rows, Fixed(100, I32)], {}),
    ]


class Proportion(unittest.TestCase):
    def check(self, name, model, operands, stored=None):
        """`stored` replaces the size of the constants, if they only repeat one number."""
        warnings.simplefilter("ignore", ingot.Note)
        plan = ingot.compile(model, target="cortex-m4", strip=True, self_test=False)
        if stored is None:
            stored = sum(x.values.nbytes for x in operands if isinstance(x, Fixed))
        ports = sum(
            np.prod(port.shape, dtype=int) * port.dtype.itemsize
            for port in (*plan.inputs, *plan.outputs)
        )
        self.assertLessEqual(plan.plan_bytes, SPARE_FLASH + FLASH_FOR_EACH_BYTE * stored, "flash")
        self.assertLessEqual(plan.ram_bytes / ports, MORE_RAM.get(name, RAM_FOR_EACH_BYTE), "RAM")

    def test_onnx(self):
        audited = set(WITHOUT_STEPS.split())  # The corpus bounds `ai.onnx.ml`.
        for name, operands, options in onnx_cases():
            attributes = {"opset": 29} | options
            stored, clashing = attributes.pop("stored", None), attributes.pop("attributes", {})
            case = Case(name, *operands, **attributes)
            case.model.graph.node[0].attribute.extend(
                map(onnx.helper.make_attribute, clashing, clashing.values())
            )
            audited.add(name)
            with self.subTest(case.title):
                self.check(name, case.model, operands, stored)
        manual = (
            (ROOT / "docs/operators.md").read_text().split("## ONNX operators")[1].split("\n## ")[0]
        )
        listed = re.findall(r"(?m)^\| ((?:com\.microsoft\.)?[A-Z]\w*) \|", manual)
        self.assertEqual(set(listed), audited)

    def test_tflite(self):
        for name, operands, options in tflite_cases():
            network = Network()
            network.add(name, *operands, **options)
            with self.subTest(name):
                self.check(name, network.packed(), operands)
