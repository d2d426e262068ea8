"""Compares the ONNX operators that Ingot builds from several steps with ONNX Runtime.

ONNX's reference implementation is the peer where ONNX Runtime lacks the operator.
"""

import itertools
import unittest
import warnings

import ingot
import numpy as np
from onnx import helper
from onnx_cases import (
    RANDOM,
    Case,
    Fixed,
    by_ingot,
    by_onnx_runtime,
    by_reference,
    check_close,
    model_of,
    octets,
    real,
    weights,
    whole,
)

MS = "com.microsoft."
I8, U8, I32, I64, F32 = np.int8, np.uint8, np.int32, np.int64, np.float32


def some(low, high, count):
    return RANDOM.integers(low, high + 1, count).tolist()


def window(taps):
    return {
        "strides": some(1, 3, len(taps)),
        "dilations": some(1, 2, len(taps)),
        "pads": [some(0, each - 1, 1)[0] for each in taps * 2],
    }


def quantization(dtype=U8):
    return Fixed(RANDOM.uniform(0.02, 0.05), F32), Fixed(octets(dtype) // 2)


class Operators(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore", ingot.Note)

    def check(self, case, peer=by_onnx_runtime, tolerance=2e-5):
        with self.subTest(case.title):
            expected = peer(case.model, case.feed)
            for options in {}, {"target": "cortex-m4", "ram": "min", "format": 1}:
                check_close(by_ingot(case.model, case.feed, **options), expected, tolerance)

    def test_volumes(self):
        for groups in 1, 1, 1, 2, 2, 4:
            taps, x = some(1, 3, 3), real(*some(1, 2, 1), 4, *some(5, 7, 3))
            each = 4 // groups
            self.check(
                Case("Conv", x, weights(8, each, *taps), weights(8), group=groups, **window(taps))
            )
            spread = weights(4, 2, *taps), weights(2 * groups)
            self.check(Case("ConvTranspose", x, *spread, group=groups, **window(taps)))
            pool = {
                "kernel_shape": taps,
                "ceil_mode": groups % 2,
                **window(taps),
                "dilations": [1] * 3,
            }
            self.check(Case("MaxPool", x, outputs=2, storage_order=int(groups == 2), **pool))
            self.check(Case("AveragePool", x, count_include_pad=int(groups < 2), **pool))
            self.check(Case("LpPool", x, **pool))

    def test_a_quantised_volume_stays_in_integers(self):
        filters = (
            Fixed(octets(I8, 6, 2, 3, 2, 2)),
            Fixed(RANDOM.uniform(0.001, 0.002, 6), F32),
            Fixed([0] * 6, I8),
        )
        case = Case(
            "QLinearConv",
            octets(I8, 1, 4, 5, 6, 7),
            *quantization(I8),
            *filters,
            *quantization(I8),
            group=2,
            pads=[1] * 6,
        )
        self.check(case, tolerance=1)
        entries = {step["entry"] for step in ingot.compile(case.model).inspect()["steps"]}
        self.assertEqual(entries, {"copy", "conv_i8"})

    def test_positions_of_maxima_with_ties_and_dilation(self):
        for _ in range(6):
            x = whole(F32, 0, 2, 2, 3, 9, 8)
            self.check(Case("MaxPool", x, outputs=2, kernel_shape=[3, 2], **window([3, 2])))

    def test_columns_to_image(self):
        for extents, block in ([40], [7]), ([9], [5]), ([7, 9], [3, 2]), ([6, 5, 7], [2, 3, 2]):
            options = window(block)
            pads = np.reshape(options["pads"], (2, -1)).sum(0)
            stops = (extents + pads - (np.array(block) - 1) * options["dilations"] - 1) // options[
                "strides"
            ] + 1
            x = real(2, 3 * np.prod(block), np.prod(stops))
            self.check(Case("Col2Im", x, Fixed(extents), Fixed(block), **options), by_reference)

    def test_grid_sample(self):
        modes, paddings = ("linear", "nearest", "cubic"), ("zeros", "border", "reflection")
        for mode, padding, aligns in itertools.product(modes, paddings, (0, 1)):
            options = {"mode": mode, "padding_mode": padding, "align_corners": aligns}
            self.check(Case("GridSample", real(2, 3, 5, 7), real(2, 6, 4, 2), **options))
            if mode != "cubic":
                self.check(Case("GridSample", real(1, 2, 4, 3, 5), real(1, 3, 4, 2, 3), **options))

    def test_a_grid_far_outside_gives_zeros_and_nan_does_not_end_the_run(self):
        grid = np.array([np.inf, 0, 0, -1e30, np.nan, 0], F32).reshape(1, 1, 3, 2)
        case = Case("GridSample", real(1, 1, 4, 4), grid)
        np.testing.assert_array_equal(by_ingot(case.model, case.feed)[0].ravel(), [0, 0, np.nan])

    def test_roi_align(self):
        corners = np.sort(RANDOM.uniform(-6, 30, (9, 2, 2)), 1).reshape(9, 4).astype(F32)
        for rule, (mode, ratio) in itertools.product(
            ("half_pixel", "output_half_pixel"), (("avg", 0), ("avg", 1), ("avg", 3), ("max", 2))
        ):
            options = {
                "output_height": 3,
                "output_width": 2,
                "spatial_scale": 0.5,
                "sampling_ratio": ratio,
            }
            self.check(
                Case(
                    "RoiAlign",
                    real(2, 3, 11, 13),
                    corners,
                    whole(I64, 0, 1, 9),
                    opset=16,
                    mode=mode,
                    coordinate_transformation_mode=rule,
                    **options,
                )
            )

    def test_many_regions_are_aligned_in_groups(self):
        corners = np.sort(np.abs(real(150, 2, 2, scale=12)).clip(0, 39), 1).reshape(-1, 4)
        case = Case(
            "RoiAlign",
            real(1, 32, 40, 40),
            corners,
            np.zeros(150, I64),
            opset=16,
            output_height=7,
            output_width=7,
        )
        self.check(case)
        self.assertLess(ingot.compile(case.model).ram_bytes, 3_500_000)

    def test_quantized_embeddings(self):
        shapes = (9, 8), (5, 8), (2, 8), (8,), (8,)
        self.check(
            Case(
                MS + "QEmbedLayerNormalization",
                whole(I32, 0, 8, 2, 3),
                whole(I32, 0, 1, 2, 3),
                *(Fixed(octets(U8, *shape)) for shape in shapes),
                np.ones((2, 3), I32),
                *(Fixed(0.01 * i, np.float32) for i in range(1, 6)),
                *(Fixed(120 + i, U8) for i in range(5)),
                outputs=2,
            )
        )

    def test_deformable_convolution(self):
        for groups, offset_groups, mask in (1, 1, None), (2, 3, real(2, 18, 4, 5)):
            offsets = real(2, 12 * offset_groups, 4, 5, scale=2)
            operands = real(2, 6, 7, 6), weights(4, 6 // groups, 3, 2), offsets, weights(4), mask
            options = {"strides": [2, 1], "dilations": [1, 2], "pads": [1, 1, 1, 0]}
            self.check(
                Case("DeformConv", *operands, group=groups, offset_group=offset_groups, **options)
            )

    def test_cubic_and_antialiased_resize(self):
        filters = ("cubic", 0), ("cubic", 1), ("linear", 1)
        rules = "half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"
        for (mode, antialias), rule, excludes in itertools.product(filters, rules, (0, 1)):
            for sizes in [5, 4], [29, 7]:
                options = {
                    "antialias": antialias,
                    "exclude_outside": excludes,
                    "coordinate_transformation_mode": rule,
                }
                self.check(
                    Case(
                        "Resize",
                        real(1, 2, 17, 13),
                        None,
                        None,
                        Fixed([1, 2, *sizes]),
                        mode=mode,
                        **options,
                    )
                )
        pixels = octets(U8, 1, 3, 20, 20), None, None, Fixed([1, 3, 7, 9])
        self.check(Case("Resize", *pixels, mode="linear", antialias=1), tolerance=1)

    def test_long_signals_are_padded_and_repeated_by_copies(self):
        for mode in "reflect", "edge", "wrap":
            self.check(Case("Pad", real(1, 2, 300), Fixed([0, 0, 20, 0, 0, 31]), mode=mode))
        self.check(Case("Resize", real(1, 2, 300), None, Fixed([1, 1, 3], F32)))

    def test_extremes_of_bytes(self):
        for dtype, op in itertools.product(
            (I8, U8), ("ArgMax", "ArgMin", "ReduceMax", "ReduceMin")
        ):
            x = octets(dtype, 5, 40, 3)
            self.check(
                Case(op, x, axis=1, select_last_index=1)
                if "Arg" in op
                else Case(op, x, Fixed([1])),
                by_reference,
            )
        self.check(Case("ReduceMin", whole(np.bool_, 0, 1, 9, 2), Fixed([1])), by_reference)

    def test_integer_products(self):
        self.check(Case("MatMul", whole(I32, -9, 9, 2, 5, 19), whole(I32, -9, 9, 19, 3)))
        for wrap_b, zero_b in (
            (Fixed, Fixed(3, U8)),
            (Fixed, Fixed(octets(U8, 7))),
            (np.asarray, octets(U8)),
        ):
            for zero_a in octets(U8), Fixed(octets(U8)):
                self.check(
                    Case(
                        "MatMulInteger",
                        octets(U8, 2, 5, 19),
                        wrap_b(octets(U8, 19, 7)),
                        zero_a,
                        zero_b,
                    ),
                    by_reference,
                )
        for groups, taps in (
            (1, [3, 3]),
            (1, [1, 1]),
            (1, [5, 5]),
            (1, [2, 15]),
            (2, [3, 2]),
            (6, [3, 3]),
            (6, [17, 17]),
        ):
            x, filters = octets(U8, 2, 6, 34, 35), Fixed(octets(U8, 6, 6 // groups, *taps))
            self.check(
                Case(
                    "ConvInteger",
                    x,
                    filters,
                    octets(U8),
                    Fixed(120, U8),
                    group=groups,
                    **window(taps),
                )
            )

    def test_dynamic_quantisation(self):
        for x in (
            real(3, 37),
            np.abs(real(40)),
            -np.abs(real(40)),
            np.zeros(5, F32),
            np.arange(511, dtype=F32),
        ):
            self.check(Case("DynamicQuantizeLinear", x, outputs=3))
        layer = Fixed(octets(I8, 19, 7) // 2), Fixed(RANDOM.uniform(0.01, 0.02, 7), F32)
        self.check(Case(MS + "DynamicQuantizeMatMul", real(2, 5, 19), *layer, None, weights(7)))
        scale, zero = quantization()
        self.check(
            Case(
                MS + "MatMulIntegerToFloat",
                octets(U8, 5, 19),
                layer[0],
                scale,
                layer[1],
                zero,
                None,
                weights(7),
            )
        )
        scales = Fixed(np.full((2, 24), 0.003), F32), Fixed(np.zeros((2, 24)), I8)
        lstm = (
            real(4, 2, 5),
            Fixed(octets(I8, 2, 5, 24) // 2),
            Fixed(octets(I8, 2, 6, 24) // 2),
            weights(2, 48),
        )
        self.check(
            Case(
                MS + "DynamicQuantizeLSTM",
                *lstm,
                *[None] * 4,
                *scales,
                *scales,
                outputs=3,
                hidden_size=6,
                direction="bidirectional",
            ),
            tolerance=5e-3,
        )

    def test_fused_layers(self):
        for name, numbers in (
            ("Relu", []),
            ("Tanh", []),
            ("LeakyRelu", [0.2]),
            ("Clip", [-0.5, 1.0]),
            ("HardSigmoid", [0.3, 0.4]),
        ):
            more = {"activation_params": numbers} if numbers else {}
            self.check(
                Case(
                    MS + "FusedConv",
                    real(1, 3, 6, 5),
                    weights(4, 3, 3, 3),
                    weights(4),
                    real(1, 4, 4, 3),
                    activation=name,
                    **more,
                )
            )
        for more in {"activation": "Relu"}, {"activation": "Elu", "activation_alpha": 0.7}:
            self.check(
                Case(MS + "FusedGemm", real(3, 5), weights(4, 5), weights(4), transB=1, **more)
            )
        self.check(
            Case(MS + "FusedMatMul", real(2, 5, 3), real(2, 4, 5), transA=1, transB=1, alpha=0.5)
        )
        self.check(
            Case(
                MS + "FusedMatMul",
                real(3, 2, 6, 5),
                real(4, 2, 6, 5),
                transBatchA=1,
                transBatchB=1,
                transB=1,
            )
        )
        for op, *bias in (
            ("Gelu",),
            ("QuickGelu",),
            ("BiasGelu", weights(7)),
            ("FastGelu", weights(7)),
        ):
            self.check(Case(MS + op, real(2, 3, 7), *bias))

    def test_channels_last_layers(self):
        x = octets(U8, 1, 7, 6, 4)
        self.check(Case(MS + "NhwcMaxPool", x, kernel_shape=[2, 3]))
        filters = Fixed(octets(U8, 5, 4, 3, 3)), Fixed(0.001, F32), Fixed(128, U8)
        self.check(
            Case(
                MS + "QLinearConv", x, *quantization(), *filters, *quantization(), channels_last=1
            ),
            tolerance=1,
        )
        self.check(
            Case(
                MS + "QLinearGlobalAveragePool",
                x,
                *quantization(),
                *quantization(),
                channels_last=1,
            ),
            tolerance=1,
        )
        self.check(
            Case(
                MS + "QLinearWhere",
                x > 99,
                x,
                *quantization(),
                x // 2,
                *quantization(),
                *quantization(),
            ),
            tolerance=1,
        )

    def test_fused_normalisations(self):
        x, skip = real(2, 3, 8), real(2, 3, 8)
        self.check(
            Case(
                MS + "SkipLayerNormalization",
                x,
                skip,
                weights(8),
                weights(8),
                weights(8),
                outputs=4,
            )
        )
        self.check(Case(MS + "SkipSimplifiedLayerNormalization", x, skip, weights(8), weights(8)))
        self.check(Case("SimplifiedLayerNormalization", x, weights(8)))
        ids, mask = whole(I32, 0, 1, 2, 3), np.array([[1, 1, 0], [1, 0, 0]], I32)
        tables = weights(9, 8), weights(5, 8), weights(2, 8), weights(8), weights(8)
        for more in [], [mask], [mask, whole(I32, 0, 4, 2, 3)]:
            self.check(
                Case(
                    MS + "EmbedLayerNormalization",
                    whole(I32, 0, 8, 2, 3),
                    ids,
                    *tables,
                    *more,
                    outputs=3,
                )
            )

    def test_fused_attention(self):
        x, layer = real(2, 4, 8), (weights(8, 24), weights(24))
        flags = np.array([[1, 1, 1, 0], [1, 0, 1, 1]], I32)
        masks = (
            None,
            np.array([4, 2], I32),
            np.array([4, 3, 1, 0], I32),
            flags,
            np.stack([flags] * 4, 1),
        )
        for mask, causal in itertools.product(masks, (0, 1)):
            if causal and mask is masks[2]:
                continue  # The first query of the first sequence would see no key.
            self.check(
                Case(
                    MS + "Attention",
                    x,
                    *layer,
                    mask,
                    None,
                    real(1, 2, 4, 4),
                    num_heads=2,
                    unidirectional=causal,
                )
            )
        self.check(
            Case(
                MS + "Attention",
                x,
                *layer,
                None,
                real(2, 2, 2, 3, 4),
                outputs=2,
                num_heads=2,
                unidirectional=1,
            )
        )
        self.check(
            Case(MS + "Attention", x, *layer, num_heads=2, qkv_hidden_sizes=[6, 6, 12], scale=0.3)
        )
        scale, zero = quantization()
        self.check(
            Case(
                MS + "QAttention",
                octets(U8, 2, 4, 8),
                Fixed(octets(I8, 8, 24) // 2),
                layer[1],
                scale,
                Fixed(0.002, F32),
                masks[1],
                zero,
                Fixed(0, I8),
                num_heads=2,
            )
        )
        self.check(
            Case(
                MS + "MultiHeadAttention",
                real(2, 3, 8),
                x,
                real(2, 4, 8),
                layer[1],
                flags,
                num_heads=2,
            )
        )
        past = real(2, 2, 3, 4), real(2, 2, 3, 4)
        self.check(
            Case(
                MS + "MultiHeadAttention",
                x,
                real(2, 4, 8),
                real(2, 4, 8),
                *[None] * 3,
                *past,
                outputs=3,
                num_heads=2,
                unidirectional=1,
            )
        )

    def test_precise_functions_near_zero(self):
        x = np.array(
            [0, -0.0, 1e-8, -3e-20, 1e-4, -0.3, -1, -2, 7, 88, 3e38, np.inf, -np.inf, np.nan], F32
        )
        for op in "Log1p", "Expm1":
            case = Case(op, x, opset=29)
            (got,), (expected,) = (run(case.model, case.feed) for run in (by_ingot, by_reference))
            np.testing.assert_allclose(got, expected, rtol=2e-6)
            np.testing.assert_array_equal(np.signbit(got[:2]), [False, True])

    def test_opset_29(self):
        def check(*operands, **attributes):
            self.check(Case(*operands, opset=29, **attributes), by_reference)

        lines = real(3, 11, scale=100)
        lines[0, :3], lines[1, 4:6], lines[2, 7] = -np.inf, np.inf, np.nan
        check("LogCumSumExp", lines, axis=1)
        for tokens, flip in (1, 0), (5, 1):
            check(
                "GroupedMatMul",
                real(tokens, 6),
                weights(4, 6, 6),
                whole(I64, 0, 3, tokens, 2),
                weights(4, 6),
                transB=flip,
            )
        heads = {"q_num_heads": 2, "kv_num_heads": 2, "v_num_heads": 4}
        check(
            "LinearAttention",
            real(1, 3, 6),
            real(1, 3, 6),
            real(1, 3, 8),
            None,
            -np.abs(real(1, 3, 4)),
            real(1, 3, 4),
            outputs=3,
            **heads,
        )
        codings = [{"bits": bits} for bits in (1, 3, 4, 8)] + [
            {"radix": 3, "group_size": size} for size in (5, 39)
        ]
        for coding, word in itertools.product(codings, (2, 12)):
            codes = whole(U8, 0, coding.get("radix", 1 << coding.get("bits", 0)) - 1, 83, 2)
            packing = Case("Pack", codes, opset=29, axis=0, output_type=word, **coding)
            self.check(packing, by_reference)
            check(
                "Unpack", by_reference(packing.model, packing.feed)[0], Fixed(83), axis=0, **coding
            )
        for name, size in (
            ("q4_0", 18),
            ("q4_1", 20),
            ("q5_0", 22),
            ("q5_1", 24),
            ("q8_0", 34),
            ("q8_1", 36),
        ):
            blocks = octets(U8, 4, size)
            blocks[:, :4] = real(4, 2).astype(np.float16).view(U8)
            check("DequantizePacked", blocks.ravel(), format=f"gguf:{name}", shape=[2, 64])

    def test_sequences_and_loops_in_any_order(self):
        def graph(nodes, inputs, outputs):
            ports = (
                [helper.make_empty_tensor_value_info(name) for name in names]
                for names in (inputs, outputs)
            )
            return helper.make_graph(nodes, "body", *ports)

        node = helper.make_node
        body = [
            node("SequenceAt", ["rows", "i"], ["row"]),
            node("Neg", ["row"], ["negated"]),
            node("SequenceInsert", ["so_far", "negated", "zero"], ["longer"]),
        ]
        nodes = [
            node("SplitToSequence", ["x"], ["rows"], keepdims=0),
            node("SequenceLength", ["rows"], ["count"]),
            node("SequenceEmpty", [], ["empty"]),
            node(
                "Loop",
                ["count", "", "empty"],
                ["built"],
                body=graph(body[::-1], ["i", "go", "so_far"], ["go", "longer"]),
            ),
            node("SequenceErase", ["built"], ["shorter"]),
            node(
                "SequenceMap",
                ["shorter"],
                ["mapped"],
                body=graph([node("Abs", ["a"], ["b"])], ["a"], ["b"]),
            ),
            node("ConcatFromSequence", ["mapped"], ["y"], axis=1, new_axis=1),
            node("SequenceAt", ["rows", "which"], ["z"]),
        ]
        feed = {"x": real(4, 3), "which": np.array(-2)}
        for _ in range(3):
            shuffled = [nodes[i] for i in RANDOM.permutation(len(nodes))]
            got = by_ingot(model_of(shuffled, feed, ["y", "z"], {"zero": np.array(0)}), feed)
            check_close(got, [np.abs(feed["x"][:0:-1].T), feed["x"][-2]])
