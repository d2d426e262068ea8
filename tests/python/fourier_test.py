"""Compares Fourier transforms with NumPy and LiteRT, and the Signal operators with TFLite Micro."""

import itertools
import unittest
import warnings

import ingot
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers
from models import build
from onnx_cases import (
    Case,
    Fixed,
    by_ingot,
    by_onnx_runtime,
    by_reference,
    check_close,
    octets,
    real,
    whole,
)
from sounds import SIGNALS, SPEECH
from tflite_micro.python.tflite_micro import runtime
from tflite_models import Network
from tflite_operators_test import by_litert

I16, I32, U32, F32 = np.int16, np.int32, np.uint32, np.float32


def entries_of(plan):
    return [step["entry"] for step in plan.inspect()["steps"]]


class Onnx(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore", ingot.Note)

    def test_every_kind_of_size(self):
        # Smooth sizes, sizes with a small rough factor, and primes that need Bluestein's method.
        sizes = 1, 2, 9, 14, 256, 400, 441, 480, 1024, 4096, 101, 802
        for size, inverse, onesided in itertools.product(sizes, (0, 1), (0, 1)):
            x = real(2, size // 2 + 3, 1 if onesided and not inverse else 2)
            case = Case("DFT", x, Fixed(size), inverse=inverse, onesided=onesided, opset=20)
            with self.subTest(case.title):
                check_close(
                    by_ingot(case.model, case.feed), by_reference(case.model, case.feed), 2e-6
                )

    def test_short_time_transforms(self):
        for operands, onesided in [
            ([real(2, 100, 1), Fixed(7), Fixed(real(20))], 1),
            ([real(1, 100, 1), Fixed(30), None, Fixed(15)], 0),
            ([real(2, 50, 2), Fixed(8), real(16), Fixed(16)], 0),
        ]:
            case = Case("STFT", *operands, onesided=onesided)
            with self.subTest(case.title):
                check_close(by_ingot(case.model, case.feed), by_reference(case.model, case.feed))

    def mel_model(self, length):
        mel = np.maximum(1 - np.abs(np.arange(33) - np.linspace(2, 30, 12)[:, None]) / 2.5, 0)
        nodes = [
            ("STFT", ["x", "hop", "window"], "spectrum"),
            ("Transpose", ["spectrum"], "turned", {"perm": [0, 2, 1, 3]}),
            ("ReduceL2", ["turned", "last"], "magnitude", {"keepdims": 0}),
            ("Mul", ["magnitude", "magnitude"], "power"),
            ("MatMul", ["mel", "power"], "y"),
        ]
        constants = {"hop": np.array(24), "last": np.array([-1]), "mel": mel.astype(F32)}
        return build({"x": ("f4", (1, length, 1))}, nodes, constants | {"window": real(64)})

    def test_a_mel_spectrogram_is_four_steps_and_runs_in_bands(self):
        model, feed = self.mel_model(2000), {"x": real(1, 2000, 1)}
        steps = ["spectrum_frames", "fft_real_f32", "spectrum_power", "spectrum_bank", "copy"]
        self.assertEqual(entries_of(ingot.compile(model)), steps)
        self.assertLess(ingot.compile(model, target="cortex-m4", ram="min").ram_bytes, 13_000)
        for options in {}, {"ram": "min"}:
            check_close(by_ingot(model, feed, **options), by_onnx_runtime(model, feed))

    def test_a_signal_of_any_length(self):
        model = self.mel_model("n")
        with ingot.compile(model, dims={"n": (64, 500)}).runner() as runner:
            for length in 64, 87, 88, 500:
                x = real(1, length, 1)
                check_close(list(runner.run(x)), by_onnx_runtime(model, {"x": x}))


class Builtins(unittest.TestCase):
    def check(self, network, tolerance=2e-5):
        got = list(ingot.compile(network.packed()).run(*network.feed))
        expected = [
            np.stack([x.real, x.imag], -1) if x.dtype.kind == "c" else x for x in by_litert(network)
        ]
        check_close(got, expected, tolerance)

    def test_real_transforms_and_complex_operators(self):
        for lengths in (1, 16), (4, 8), (8, 32):
            for last in None, "REAL", "IMAG", "COMPLEX_ABS", "MUL", "RESHAPE":
                network = Network()
                z = network.add("RFFT2D", real(2, 5, 12), Fixed(lengths, I32), dtype="c8")
                if last in ("MUL", "RESHAPE"):
                    network.add(last, z, z if last == "MUL" else Fixed([2, -1], I32), dtype="c8")
                elif last:
                    network.add(last, z)
                with self.subTest(lengths=lengths, last=last):
                    self.check(network)

    def test_a_complex_tensor_is_rearranged_in_parts(self):
        network, x = Network(), real(3, 1, 8)
        z = network.add("RFFT2D", x, Fixed([1, 8], I32), dtype="c8")
        network.add("TRANSPOSE", z, Fixed([2, 1, 0], I32), dtype="c8")
        got = ingot.compile(network.packed()).run(x)[0]
        np.testing.assert_allclose(got @ [1, 1j], np.fft.rfft(x).T, 0, 1e-5)
        network.add("TANH", z, dtype="c8")
        with self.assertRaisesRegex(ingot.Error, "not supported on complex numbers"):
            ingot.compile(network.packed())

    def test_spectrogram_and_mfcc(self):
        samples = (SPEECH[8000:12000].reshape(2, -1).T / 32768).astype(F32)
        for is_squared in False, True:
            network = Network()
            options = {"window_size": 480, "stride": 320, "magnitude_squared": is_squared}
            power = network.add(
                "AudioSpectrogram", samples, options=bytes(flexbuffers.Dumps(options))
            )
            self.check(network)
        options = {"upper_frequency_limit": 4000.0, "lower_frequency_limit": 20.0}
        options |= {"filterbank_channel_count": 40, "dct_coefficient_count": 10}
        network.add("Mfcc", power, Fixed(16000, I32), options=bytes(flexbuffers.Dumps(options)))
        self.check(network)


class Signal(unittest.TestCase):
    def check(self, name, runs, outputs, *constants, **options):
        """Runs one operator on each of `runs`. After a false flag, no other output counts."""
        warnings.simplefilter("ignore", ingot.Note)
        network = Network()
        network.add(
            f"Signal{name}", *runs[0], *constants, options=bytes(flexbuffers.Dumps(options))
        )
        results = [network.declare(shape, dtype) for shape, dtype in outputs]
        network.graph.outputs = network.graph.operators[0].outputs = results
        original = runtime.Interpreter.from_bytes(network.packed(), arena_size=1 << 20)
        with (
            self.subTest(name=name, options=options),
            ingot.compile(network.packed()).runner() as runner,
        ):
            runner.self_test()
            runner.reset()
            for inputs in runs:
                for i, x in enumerate(inputs):
                    original.set_input(x, i)
                original.invoke()
                expected = [
                    original.get_output(i).reshape(outputs[i][0]) for i in range(len(outputs))
                ]
                first = len(outputs) - 1 if expected[-1].dtype == bool and not expected[-1] else 0
                check_close(list(runner.run(*inputs))[first:], expected[first:], 2e-6)

    def test_transforms(self):
        for size, dtype in itertools.product((4, 24, 256, 400, 480, 512), (I16, I32, F32)):
            options = {
                "T": getattr(schema.TensorType, np.dtype(dtype).name.upper()),
                "fft_length": size,
            }
            draw = (
                real
                if dtype == F32
                else lambda *shape, dtype=dtype: octets(dtype, *shape) // (1 if dtype == I16 else 4)
            )
            self.check("Rfft", [[draw(2, size - 1)]], [((2, size + 2), dtype)], **options)
            self.check("Irfft", [[draw(2, size + 2)]], [((2, size), dtype)], **options)

    def test_window_and_scale(self):
        frames = [[x[:400] // divisor] for x in SIGNALS.values() for divisor in (1, 50)]
        frames += [[x] for x in SIGNALS["full scale"][4000:].reshape(-1, 400)]
        self.check("FftAutoScale", frames, [((400,), I16), ((), I32)])
        self.check("Window", frames, [((400,), I16)], Fixed(octets(I16, 100)), shift=13)
        self.check("Energy", frames, [((200,), U32)], start_index=0, end_index=200)

    def test_levels(self):
        levels = [[octets(U32, 32) >> np.arange(32, dtype=U32)] for _ in range(8)]
        self.check(
            "FilterBankLog", levels, [((32,), I16)], input_correction_bits=2, output_scale=1600
        )
        gains = Fixed(whole(I16, -2000, 2000, 125))
        self.check(
            "PCAN",
            [[*x, y[0][::-1].copy()] for x, y in itertools.pairwise(levels)],
            [((32,), U32)],
            gains,
            snr_shift=6,
        )
        sums = [
            [x.astype(np.uint64) * 4_000_000_001 >> np.uint64(3 * i), np.array(i, I32)]
            for i, [x] in enumerate(levels)
        ]
        self.check("FilterBankSquareRoot", sums, [((32,), U32)])
        options = {"smoothing": 400, "one_minus_smoothing": 15984, "alternate_smoothing": 900}
        options |= {"alternate_one_minus_smoothing": 15484, "min_signal_remaining": 819}
        options |= {"num_channels": 32, "smoothing_bits": 7, "spectral_subtraction_bits": 14}
        for clamping in False, True:
            self.check(
                "FilterBankSpectralSubtraction",
                levels,
                [((32,), U32)] * 2,
                clamping=clamping,
                **options,
            )

    def test_filter_bank(self):
        tables = whole(I16, 0, 4096, 12), whole(I16, 0, 4096, 12), [1, 4, 6], [0, 4, 8], [4, 3, 4]
        constants = [Fixed(table, I16) for table in tables]
        self.check(
            "FilterBank", [[octets(U32, 11)]], [((2,), np.uint64)], *constants, num_channels=2
        )

    def test_operators_with_state(self):
        pieces = [[octets(I16, 2, 12)] for _ in range(7)]
        for delay in 0, 5, 30:
            self.check("Delay", pieces, [((2, 12), I16)], delay_length=delay)
        for size, prefill in itertools.product((6, 10, 32), (False, True)):
            self.check(
                "Framer",
                pieces,
                [((2, 2, size), I16), ((), bool)],
                frame_size=size,
                frame_step=6,
                prefill=prefill,
            )
        for left, right, step in (0, 0, 1), (1, 0, 1), (2, 1, 2), (0, 2, 3):
            options = {
                "stacker_left_context": left,
                "stacker_right_context": right,
                "stacker_step": step,
            }
            outputs = [((12 * (left + right + 1),), I16), ((), bool)]
            self.check("Stacker", [[x[0]] for [x] in pieces], outputs, num_channels=12, **options)
        for dtype, kind in (I16, schema.TensorType.INT16), (F32, schema.TensorType.FLOAT32):
            frames = [[octets(I16, 2, 3, 10).astype(dtype)] for _ in range(3)]
            self.check("OverlapAdd", frames, [((2, 12), dtype)], T=kind, frame_step=4)
