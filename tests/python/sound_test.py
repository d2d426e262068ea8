"""Compares the audio front ends with their originals, from a sound file to the model's outputs."""

import warnings
from pathlib import Path

import ingot
import kaldi_native_fbank as kaldi
import numpy as np
import onnx
import soundfile
from models import build, identity
from onnx_cases import by_onnx_runtime
from sounds import SIGNALS, SPEECH, by_pymicro
from transformers import WhisperFeatureExtractor
from user import UserTest


def by_kaldi(samples, is_mfcc, bands, frame=None, mel=None, **others):
    options = kaldi.MfccOptions() if is_mfcc else kaldi.FbankOptions()
    groups = (options.frame_opts, {"dither": 0} | (frame or {})), (options, others)
    for group, values in (*groups, (options.mel_opts, {"num_bins": bands} | (mel or {}))):
        for name, value in values.items():
            setattr(group, name, value)
    front_end = (kaldi.OnlineMfcc if is_mfcc else kaldi.OnlineFbank)(options)
    front_end.accept_waveform(options.frame_opts.samp_freq, samples.astype(np.float32))
    return np.array([front_end.get_frame(i) for i in range(front_end.num_frames_ready)])


def by_whisper(samples, bands):
    extractor = WhisperFeatureExtractor(feature_size=bands, chunk_length=1)
    return extractor(samples / np.float32(32768), sampling_rate=16000).input_features[0]


def summing_model():
    """Returns a model whose state is the sum of all the frames that it has seen, three a run."""
    model = build(
        {"x": ("f4", (1, 3, 40)), "sum": ("f4", (1, 3, 40))},
        [("Add", ["x", "sum"], "next"), ("Identity", ["next"], "y")],
    )
    model.graph.output.append(onnx.ValueInfoProto(name="next"))
    return model


class SoundTest(UserTest):
    def build(self, model, *options):
        onnx.save(model, "m.onnx")
        notes = self.compile(*options).stderr
        self.ingot("selftest", "m.plan")
        return notes

    def listen(self, shape, features, *options):
        return self.build(identity("f4", *shape), "--audio", "x", "--features", features, *options)

    def hear(self, samples, *options, rate=16000):
        soundfile.write("in.wav", samples, rate)
        self.ingot("run", "m.plan", "-i", "in.wav", "-o", "out", *options)
        return np.load("out/output_0.npy")


class Features(SoundTest):
    def test_micro_gives_the_bits_of_the_original(self):
        self.listen((1, 40), "micro")
        for name, samples in SIGNALS.items():
            np.testing.assert_array_equal(self.hear(samples), by_pymicro(samples), name)

    def test_micro_gives_the_same_bits_on_a_microcontroller(self):
        self.listen((1, 21, 40), "micro,stride=21", "--target", "cortex-m4")
        samples = np.concatenate([signal[:7200] for signal in SIGNALS.values()])[: 5 * 3360]
        expected = by_pymicro(samples)[:84].reshape(4, 21, 40)
        np.testing.assert_array_equal(self.hear(samples, "--board", "mps2-an386"), expected)

    def check_kaldi(self, got, expected):
        """Bands far below a frame's loudest hold only rounding errors, in either front end."""
        self.assertEqual(got.shape, expected.shape)
        loudest = np.exp(expected.max(axis=1, keepdims=True))
        np.testing.assert_allclose(np.exp(got) / loudest, np.exp(expected) / loudest, 1e-3, 1e-8)

    def test_fbank_agrees_with_kaldi(self):
        self.listen((1, 80), "fbank")
        for samples in SIGNALS.values():
            self.check_kaldi(self.hear(samples), by_kaldi(samples, False, 80))
        np.testing.assert_allclose(self.hear(SPEECH), by_kaldi(SPEECH, False, 80), 0, 2e-3)

        settings = "rate=8000,window=32,hop=12.5,low=60,high=-400,shape=hamming,emphasis=0.5"
        self.listen((1, 40), f"fbank,{settings},remove_dc=0,gain=1/32768")
        frame = {"samp_freq": 8000, "frame_length_ms": 32, "frame_shift_ms": 12.5}
        frame |= {"window_type": "hamming", "preemph_coeff": 0.5, "remove_dc_offset": False}
        expected = by_kaldi(SPEECH / 32768, False, 40, frame, {"low_freq": 60, "high_freq": -400})
        self.check_kaldi(self.hear(SPEECH, rate=8000), expected)

    def test_mfcc_agrees_with_kaldi(self):
        self.listen((1, 13), "mfcc")
        for samples in SIGNALS.values():
            np.testing.assert_allclose(self.hear(samples), by_kaldi(samples, True, 23), 0, 5e-3)
        self.listen((1, 20), "mfcc,bands=40,lifter=0,energy=0")
        expected = by_kaldi(SPEECH, True, 40, num_ceps=20, cepstral_lifter=0, use_energy=False)
        np.testing.assert_allclose(self.hear(SPEECH), expected, 0, 1e-3)

    def test_whisper_agrees_with_transformers(self):
        for bands in 80, 128:
            self.listen((1, bands, 100), "whisper")
            for samples in SIGNALS.values():
                clips = [
                    by_whisper(samples[at:][:16000], bands) for at in range(0, len(samples), 16000)
                ]
                np.testing.assert_allclose(self.hear(samples), clips, 0, 2e-4)

    def test_whisper_as_a_stream_differs_only_at_the_ends_of_a_clip(self):
        self.listen((1, 80, 100), "whisper,stride=20")
        got, expected = self.hear(SPEECH)[1], by_whisper(SPEECH[3200:19200], 80)
        np.testing.assert_allclose(got[:, 2:-1], expected[:, 2:-1], 0, 2e-4)


class Streams(SoundTest):
    def test_a_window_slides_over_the_frames(self):
        frames = by_pymicro(SPEECH[:8000])
        self.assertIn("ignore the outputs of the first 6 runs", self.listen((1, 5, 40), "micro"))
        windows = np.lib.stride_tricks.sliding_window_view(frames, 5, 0)
        np.testing.assert_array_equal(self.hear(SPEECH[:8000]), windows.swapaxes(1, 2))
        self.listen((1, 40, 5), "micro,bands=40,stride=2", "--ram", "min")
        np.testing.assert_array_equal(self.hear(SPEECH[:8000]), windows[1::2])

    def test_a_square_input_has_its_frames_where_the_user_says(self):
        self.listen((1, 40, 40), "fbank,frames=first,stride=clip")
        first = self.hear(SPEECH[:6640])
        self.listen((1, 40, 40), "fbank,frames=last,stride=clip")
        np.testing.assert_array_equal(self.hear(SPEECH[:6640]), first.swapaxes(1, 2))

    def test_a_stack_of_blocks_is_one_stream(self):
        self.listen((1, 40), "micro")
        np.save("blocks.npy", SPEECH[:3200].reshape(-1, 160))
        self.refuses(["run", "m.plan", "-i", "blocks.npy", "--reset"], "keeps its frames")
        self.ingot("run", "m.plan", "-i", "blocks.npy", "--stream", "-o", "out")
        np.testing.assert_array_equal(np.load("out/output_0.npy"), by_pymicro(SPEECH[:3200]))
        np.save("floats.npy", SPEECH[:160] / 32768)
        self.refuses(["run", "m.plan", "-i", "floats.npy"], "by 32767")

    def test_a_clip_stands_alone(self):
        self.listen((1, 200), "micro,stride=clip")
        clips = SPEECH[8000:10240].reshape(2, 1120)
        np.testing.assert_array_equal(
            self.hear(clips.ravel()), [by_pymicro(x).ravel() for x in clips]
        )

    def test_a_model_with_state_sees_only_whole_frames(self):
        self.build(summing_model(), "--state", "next=sum", "--audio", "x", "--features", "micro")
        expected = by_pymicro(SPEECH[:8000]).reshape(-1, 3, 40).cumsum(0)
        np.testing.assert_array_equal(self.hear(SPEECH[:8000]), expected)

    def test_a_quantised_model_gets_integers_with_no_float_step(self):
        scale = {"s": np.float32(0.1), "z": np.int8(-128)}
        nodes = [
            ("QuantizeLinear", ["x", "s", "z"], "q"),
            ("DequantizeLinear", ["q", "s", "z"], "y"),
        ]
        model = build({"x": ("f4", (1, 2, 40))}, nodes, scale)
        self.build(model, "--audio", "x", "--features", "micro", "--integer-io")
        self.assertNotIn("f32", str([step["entry"] for step in self.report("inspect")["steps"]]))
        last = by_pymicro(SPEECH)[1:]
        steps = self.hear(SPEECH)[:, 1].astype(int) + 128
        self.assertLessEqual(np.abs(steps - np.minimum(last.astype(float) * 10, 255)).max(), 0.5)

    def test_python_takes_a_hop_at_a_time(self):
        warnings.simplefilter("ignore", ingot.Note)
        with ingot.compile(identity("f4", 1, 40), audio={"x": "micro"}).runner() as runner:
            frames = [runner.run(hop)[0][0].copy() for hop in SPEECH[:3200].reshape(-1, 160)]
        np.testing.assert_array_equal(frames[2:], by_pymicro(SPEECH[:3200]))

    def test_settings_that_do_not_fit_are_refused(self):
        for shape, features, cause in [
            ((1, 40), "mel", "micro, fbank, mfcc, whisper"),
            ((1, 40), "micro,lifter=2", "no setting 'lifter'"),
            ((1, 40), "fbank,hop=0.01", "hop is in milliseconds"),
            ((1, 40), "fbank,low=7000,high=6000", "7000 to 6000 Hz"),
            ((1, 40, 101), "fbank", "frames=first or frames=last"),
            ((1, 80, 128), "fbank", "80 frames of 128 features or 128 frames of 80"),
            ((1, 40, 40), "fbank,bands=40", "frames=first or frames=last"),
            ((1, 13, 32), "mfcc", "frames=first or frames=last"),
            ((1, 49, 40), "fbank,bands=64", "no axis of 64"),
            ((1, 1961), "micro", "1961 numbers"),
            ((1, 3, 40), "micro,stride=4", "its 3 frames"),
            ((2, 3, 40), "micro", "not that of frames"),
        ]:
            onnx.save(identity("f4", *shape), "m.onnx")
            self.refuses(
                ["compile", "m.onnx", "-o", "m.plan", "--audio=x", f"--features={features}"], cause
            )


class Files(SoundTest):
    def test_every_encoding_reads_alike(self):
        self.listen((1, 40), "micro")
        expected = self.ingot("run", "m.plan", "-i", self.write("a.wav", "PCM_16")).stdout
        self.assertRegex(expected, r"^seconds,y_0,.*\n0\.030,.*\n0\.040,")
        for name, subtype in ("b.FLAC", "PCM_16"), ("c.wav", "PCM_24"), ("d.wav", "FLOAT"):
            self.assertEqual(
                self.ingot("run", "m.plan", "-i", self.write(name, subtype)).stdout, expected
            )
        self.ingot("run", "m.plan", "-i", "a.wav", "-o", "a.csv")
        self.assertEqual(Path("a.csv").read_text(), expected)

    def write(self, name, subtype):
        samples = SPEECH[:4000]
        soundfile.write(name, samples / 32768 if subtype == "FLOAT" else samples, 16000, subtype)
        return name

    def test_another_rate_and_two_channels_are_converted(self):
        self.build(identity("f4", 1, 4000))
        tone = np.sin(np.arange(11025) * 2 * np.pi * 440 / 44100)
        soundfile.write("in.wav", np.stack([tone / 2, tone / 4], 1), 44100)
        self.refuses(["run", "m.plan", "-i", "in.wav"], "44100 Hz", "--rate")
        notes = self.ingot("run", "m.plan", "-i", "in.wav", "--rate", "16000", "-o", "out").stderr
        self.assertRegex(notes, "(?s)2 channels.*from 44100 Hz to 16000 Hz")
        expected = 0.375 * np.sin(np.arange(4000) * 2 * np.pi * 440 / 16000)
        np.testing.assert_allclose(
            np.load("out/output_0.npy")[0, 200:-200], expected[200:-200], 0, 1e-3
        )

    def test_bad_sounds_are_refused(self):
        self.listen((1, 40), "micro")
        soundfile.write("whole.flac", SPEECH, 16000)
        Path("cut.flac").write_bytes(Path("whole.flac").read_bytes()[:20000])
        Path("text.wav").write_text("no sound at all")
        soundfile.write("empty.wav", SPEECH[:0], 16000)
        soundfile.write("nan.wav", np.full(500, np.nan), 16000, "FLOAT")
        for name, cause in (
            ("cut.flac", "cut short"),
            ("text.wav", "recognised"),
            ("empty.wav", "no samples"),
            ("nan.wav", "NaN"),
        ):
            self.refuses(["run", "m.plan", "-i", name, "-o", "out"], name, cause)
        self.refuses(["run", "m.plan", "-i", "whole.flac", "--reset"], "keeps its frames")
        self.build(identity("f4", 1, 49, 40))
        self.refuses(["run", "m.plan", "-i", "whole.flac"], "--audio and --features")


class Stacks(SoundTest):
    def test_a_stack_runs_each_example(self):
        model = build({"x": ("f4", (1, 4))}, [("Softmax", ["x"], "y")])
        self.build(model, "--meta", "classes=a,=b,c,d")
        x = np.eye(4, dtype="f4")[[2, 1, 0]]
        expected = [by_onnx_runtime(model, {"x": row[None]})[0][0] for row in x]
        np.save("rows.npy", x)
        np.save("batches.npy", x[:, None].astype("f8"))
        np.savez("named.npz", other=x + 1, x=x)
        np.savez_compressed("set.npz", images=x, labels=["c", "b", "a"])
        for name in "rows.npy", "batches.npy", "named.npz", "set.npz":
            self.ingot("run", "m.plan", "-i", name, "-o", "out")
            np.testing.assert_allclose(np.load("out/output_0.npy"), expected, 1e-6)
        self.assertRegex(
            self.ingot("run", "m.plan", "-i", "set.npz").stdout,
            r"^example,class,y_0.*\n0,c,.*\n1,\"?'=b",
        )

        np.savez("two.npz", train=x, test=x)
        Path("cut.npz").write_bytes(Path("named.npz").read_bytes()[:-30])
        self.refuses(["run", "m.plan", "-i", "two.npz"], "'train', 'test'", "input 'x'")
        self.refuses(["run", "m.plan", "-i", "cut.npz"], "cut short")

    def test_state_needs_a_choice(self):
        self.build(summing_model(), "--state", "next=sum")
        np.save("ones.npy", np.ones((4, 3, 40), "f4"))
        self.refuses(["run", "m.plan", "-i", "ones.npy"], "--reset", "--stream")
        for choice, expected in ("--reset", [1, 1, 1, 1]), ("--stream", [1, 2, 3, 4]):
            self.ingot("run", "m.plan", "-i", "ones.npy", choice, "-o", "out")
            self.assertEqual(np.load("out/output_0.npy")[:, 0, 0].tolist(), expected)
