"""Quantises models of many kinds, and compares them with ONNX Runtime on the float model."""

import os
import subprocess
import warnings
from pathlib import Path

import ingot
import numpy as np
import onnx
import soundfile
from models import ROOT, build, floats, network
from onnx_cases import by_onnx_runtime
from PIL import Image
from sounds import SPEECH
from user import INGOT, UserTest

SAME = {"pads": [1] * 4}


def ints(*values):
    return np.array(values, np.int64)


def weights(seed, *shape):
    return floats(*shape, seed=seed) / np.float32(np.sqrt(np.prod(shape[1:])))


def mobile_block(spread=1, activation="Relu"):
    """`spread` scales the channels between the layers by up to that, and keeps the function."""
    first, second = (
        np.float32(spread) ** np.linspace(-0.5, 0.5, 24, dtype="f4")[::step] for step in (1, -1)
    )
    first, second = first[:, None, None, None], second[:, None, None, None]
    return build(
        {"x": ("f4", (1, 8, 9, 9))},
        [
            ("Conv", ["x", "wide", "bias"], "a"),
            (activation, ["a"], "b"),
            ("Conv", ["b", "each"], "c", SAME | {"group": 24}),
            (activation, ["c"], "d"),
            ("Conv", ["d", "narrow"], "e"),
            ("Add", ["e", "x"], "f"),
            ("Relu", ["f"], "y"),
        ],
        {
            "wide": weights(1, 24, 8, 1, 1) * first,
            "bias": floats(24, seed=2) * first.ravel(),
            "each": weights(3, 24, 1, 3, 3) / first * second,
            "narrow": weights(4, 8, 24, 1, 1) / second.reshape(1, -1, 1, 1),
        },
    )


def recurrent(kind, steps=12, **attributes):
    gates, ways = {"LSTM": 4, "GRU": 3, "RNN": 1}[kind], 2 if "direction" in attributes else 1
    return build(
        {"x": ("f4", (steps, 1, 5))},
        [
            (kind, ["x", "w", "r", "b"], "all", {"hidden_size": 16} | attributes),
            ("MatMul", ["all", "head"], "y"),
        ],
        {
            "w": floats(ways, gates * 16, 5) / 3,
            "r": floats(ways, gates * 16, 16, seed=1) / 6,
            "b": floats(ways, gates * 32, seed=2) / 4,
            "head": floats(16, 3),
        },
    )


def transformer():
    heads = [
        node
        for name, order in (("q", [1, 0, 2]), ("k", [1, 2, 0]), ("v", [1, 0, 2]))
        for node in [
            ("MatMul", ["normal", f"w{name}"], f"{name}0"),
            ("Reshape", [f"{name}0", "in_heads"], f"{name}1"),
            ("Transpose", [f"{name}1"], name, {"perm": order}),
        ]
    ]
    return build(
        {"ids": ("i8", (10,)), "mask": ("bool", (10,))},
        [
            ("Gather", ["table", "ids"], "rows"),
            ("LayerNormalization", ["rows", "gain", "offset"], "normal"),
            *heads,
            ("MatMul", ["q", "k"], "products"),
            ("Where", ["mask", "zero", "lowest"], "penalty"),
            ("Mul", ["products", "third"], "scaled"),
            ("Add", ["scaled", "penalty"], "masked"),
            ("Softmax", ["masked"], "shares"),
            ("MatMul", ["shares", "v"], "mixed"),
            ("Transpose", ["mixed"], "turned", {"perm": [1, 0, 2]}),
            ("Flatten", ["turned"], "joined"),
            ("Add", ["joined", "rows"], "sum"),
            ("Sigmoid", ["sum"], "gate"),
            ("Mul", ["gate", "sum"], "swish"),
            ("MatMul", ["swish", "wq"], "y"),
        ],
        {f"w{name}": weights(seed, 16, 16) for seed, name in enumerate("qkv")}
        | {"table": floats(50, 16), "gain": 1 + floats(16) / 4, "offset": floats(16, seed=5) / 4}
        | {"in_heads": ints(10, 2, 8), "third": np.float32(1 / 3), "zero": np.float32(0)}
        | {"lowest": np.finfo("f4").min},
    )


def after_a_layer(*nodes, **constants):
    """Returns a model of one convolution, whose result is `a`, and then of `nodes`."""
    return build(
        {"x": ("f4", (1, 4, 6, 6))},
        [("Conv", ["x", "w"], "a", SAME), *nodes],
        {"w": weights(1, 8, 4, 3, 3)} | constants,
    )


def dense(*widths, seed=0):
    nodes, constants = [], {}
    for i, shape in enumerate(zip(widths[1:], widths, strict=False)):
        constants |= {f"w{i}": weights(seed + i, *shape) * 1.4, f"b{i}": floats(shape[0]) / 10}
        nodes += [
            ("Gemm", [f"r{i}" if i else "x", f"w{i}", f"b{i}"], f"s{i}", {"transB": 1}),
            ("Relu", [f"s{i}"], f"r{i + 1}"),
        ]
    return build({"x": ("f4", (1, widths[0]))}, nodes[:-1], constants)


def examples_for(model, count, seed):
    dice, stacks = np.random.default_rng(seed), []
    for port in model.graph.input:
        shape = count, *(axis.dim_value for axis in port.type.tensor_type.shape.dim)
        kind = port.type.tensor_type.elem_type
        stacks.append(
            dice.integers(0, 50, shape)
            if kind == onnx.TensorProto.INT64
            else np.arange(shape[1]) < dice.integers(3, 11, (count, 1))
            if kind == onnx.TensorProto.BOOL
            else dice.normal(size=shape).astype("f4")
        )
    return tuple(stacks)


def reals(port, array):
    return port.scale * (array.astype(float) - port.zero_point) if port.scale else array


def float_steps(plan):
    return [
        step["entry"]
        for step in plan.inspect()["steps"]
        if "f32" in step["entry"] or "quantize" in step["entry"]
    ]


class QuantizeTest(UserTest):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore", ingot.Note)

    def quantize(self, model, kind="int8", **options):
        return ingot.compile(model, quantize=kind, calibrate=examples_for(model, 200, 1), **options)

    def error_of(self, plan, model):
        """Returns the error on new examples, as a share of the outputs' standard deviation."""
        names, got, expected = [port.name for port in model.graph.input], [], []
        with plan.runner() as runner:
            for inputs in zip(*examples_for(model, 30, 2), strict=True):
                got.append(reals(plan.outputs[0], runner.run(*inputs)[0]))
                expected.append(by_onnx_runtime(model, dict(zip(names, inputs, strict=True)))[0])
        return np.sqrt(np.mean(np.subtract(got, expected) ** 2) / np.var(expected, axis=0).mean())


MODELS = {
    "mobile block": mobile_block(),
    "hard swish": mobile_block(activation="HardSwish"),
    "concatenation and softmax": network(),
    "lstm": recurrent("LSTM"),
    "two-way lstm": recurrent("LSTM", 3, direction="bidirectional"),
    "gru": recurrent("GRU", linear_before_reset=1),
    "gru that resets first": recurrent("GRU", 7),
    "rnn": recurrent("RNN"),
    "clip": after_a_layer(
        ("Clip", ["a", "low", "high"], "y"), low=np.float32(0.2), high=np.float32(1.5)
    ),
    "elu": after_a_layer(("Elu", ["a"], "y")),
    "prelu": after_a_layer(("PRelu", ["a", "slopes"], "y"), slopes=floats(8, 1, 1)),
    "padded mean": after_a_layer(("AveragePool", ["a"], "y", SAME | {"kernel_shape": [3, 3]})),
    "maximum": after_a_layer(
        ("ReduceMax", ["a", "axes"], "b"), ("Sub", ["a", "b"], "y"), axes=ints(2, 3)
    ),
    "minimum of two": after_a_layer(
        ("Tanh", ["a"], "b"),
        ("ReduceMin", ["a", "axes"], "c"),
        ("Min", ["b", "c"], "y"),
        axes=ints(0, 3),
    ),
    "resize": after_a_layer(
        ("Resize", ["a", "", "by"], "y", {"mode": "linear"}), by=np.float32([1, 1, 2, 2])
    ),
    "transposed": after_a_layer(
        ("ConvTranspose", ["a", "up"], "y", {"strides": [2, 2]}), up=weights(2, 8, 4, 2, 2)
    ),
    "groups": after_a_layer(
        ("Conv", ["a", "g"], "y", {"group": 2, "dilations": [2, 1]}), g=weights(2, 6, 4, 2, 3)
    ),
    "instance norm": after_a_layer(
        ("InstanceNormalization", ["a", "gain", "gain"], "y"), gain=1 + floats(8) / 4
    ),
    "log softmax": after_a_layer(("LogSoftmax", ["a"], "y", {"axis": 1})),
    "weights on the left": after_a_layer(("MatMul", ["left", "a"], "y"), left=weights(2, 5, 6)),
    "padding": after_a_layer(
        ("Pad", ["a", "pads", "fill"], "y"),
        pads=ints(0, 0, 1, 1, 0, 0, 2, 2),
        fill=np.float32(9),
    ),
}


class Kinds(QuantizeTest):
    def test_each_becomes_integer_and_stays_close(self):
        for name, model in MODELS.items():
            for kind, most in ("int8", 0.1), ("int16", 0.04):
                with self.subTest(name, kind=kind):
                    plan = self.quantize(model, kind, target="cortex-m4")
                    self.assertEqual(float_steps(plan), [])
                    self.assertTrue(plan.inputs[0].scale and plan.outputs[0].scale)
                    self.assertLess(self.error_of(plan, model), most)
                    plan.self_test()

    def test_attention_and_normalisation(self):
        for kind, most in ("int8", 0.1), ("int16", 0.04):
            plan = self.quantize(transformer(), kind)
            self.assertEqual(float_steps(plan), [])
            self.assertLess(self.error_of(plan, transformer()), most)

    def test_what_has_no_integer_form_stays_float(self):
        model = after_a_layer(
            ("CumSum", ["a", "axis"], "b"),
            ("Conv", ["b", "last"], "y"),
            axis=np.int64(2),
            last=weights(2, 3, 8, 1, 1),
        )
        plan = self.quantize(model)
        self.assertEqual(len(float_steps(plan)), 3)
        self.assertLess(self.error_of(plan, model), 0.05)

    def test_a_class_is_found_among_integers(self):
        model = dense(16, 32, 5)
        model.graph.node.append(onnx.helper.make_node("ArgMax", ["s1"], ["best"], axis=1))
        model.graph.output[0].name = "best"
        plan = self.quantize(model)
        self.assertEqual(float_steps(plan), [])
        self.assertGreater(
            ingot.evaluate(plan, examples_for(model, 200, 2), against=model).agreement, 0.95
        )

    def test_small_scores_survive_beside_large_boxes(self):
        nodes = (
            ("Sigmoid", ["a"], "scores"),
            ("Mul", ["a", "size"], "boxes"),
            ("Concat", ["boxes", "scores"], "y", {"axis": 1}),
        )
        model = after_a_layer(*nodes, size=np.float32(100))
        plan, x = self.quantize(model), floats(1, 4, 6, 6, seed=9)
        np.testing.assert_allclose(
            reals(plan.outputs[0], plan.run(x)[0])[:, 8:],
            by_onnx_runtime(model, {"x": x})[0][:, 8:],
            0,
            0.03,
        )

    def test_state_becomes_integer(self):
        knock = ROOT / "examples/knock/knock.onnx"
        dice = np.random.default_rng(0)
        stream = (0.2 * dice.random(3000) + (dice.random(3000) < 0.15) * 0.7).astype("f4")
        options = {"states": {"next_memory": "memory"}}
        exact = ingot.compile(knock, **options)
        with self.assertRaisesRegex(ingot.Error, "--stream"):
            ingot.compile(knock, quantize="int8", calibrate=stream[:2000], **options)
        for examples in ingot.Examples(stream[:2000], stream=True), stream[:2000].reshape(50, 40):
            plan = ingot.compile(knock, quantize="int8", calibrate=examples, **options)
            self.assertEqual(float_steps(plan), [])
            self.assertLessEqual(plan.inspect()["state_bytes"], 32)
            self.assertGreater(
                ingot.evaluate(
                    plan, ingot.Examples(stream[2000:], stream=True), against=exact
                ).agreement,
                0.99,
            )

    def test_only_the_last_output_of_a_recurrent_layer_is_kept(self):
        for place, is_last in (-1, True), (39, True), (38, False):
            model = recurrent("GRU", 40)
            model.graph.node.insert(1, onnx.helper.make_node("Gather", ["all", "place"], ["last"]))
            model.graph.node[2].input[0] = "last"
            model.graph.initializer.append(onnx.numpy_helper.from_array(np.int64(place), "place"))
            plan = ingot.compile(model, target="cortex-m4")
            self.assertEqual("scatter" in str(plan.inspect()["steps"]), not is_last)
            self.assertLess(self.error_of(plan, model), 1e-4)


class Methods(QuantizeTest):
    def test_unequal_channels_do_no_harm(self):
        errors = [
            self.error_of(self.quantize(model), model)
            for model in (mobile_block(), mobile_block(1000))
        ]
        self.assertLess(errors[1], 1.1 * errors[0])
        self.assertNotIn("int16", self.quantize(mobile_block(1000)).quantization)

    def test_a_layer_that_int8_hurts_gets_int16(self):
        model = dense(8, 64, 64, 4)
        sizes = np.float32(4) ** np.arange(8, dtype="f4")
        model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(weights(0, 64, 8), "w0"))
        model.graph.node.insert(0, onnx.helper.make_node("Div", ["x", "sizes"], ["even"]))
        model.graph.node[1].input[0] = "even"
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.sqrt(sizes), "sizes"))
        rows = floats(300, 8) * np.sqrt(sizes)
        plan = ingot.compile(model, quantize="int8", calibrate=rows[:200])
        self.assertEqual((plan.inputs[0].dtype, plan.outputs[0].dtype), (np.int16, np.int8))
        self.assertLess(ingot.evaluate(plan, rows[200:], against=model).error, 0.06)

    def test_raw_columns_are_scaled_in_float_if_integers_cannot_hold_them(self):
        model, sizes = dense(8, 32, 4), np.float32(10) ** np.arange(-3, 5, dtype="f4")
        model.graph.node.insert(0, onnx.helper.make_node("Div", ["x", "sizes"], ["even"]))
        model.graph.node[1].input[0] = "even"
        model.graph.initializer.append(onnx.numpy_helper.from_array(sizes, "sizes"))
        rows = floats(300, 8) * sizes
        with self.assertWarnsRegex(ingot.Note, "before the first layer stay float"):
            plan = ingot.compile(model, quantize="int8", calibrate=rows[:200])
        self.assertIn("float32 in 2 steps", plan.quantization)
        self.assertLess(ingot.evaluate(plan, rows[200:], against=model).error, 0.05)

    def test_an_outlier_does_not_hide_the_error(self):
        model, rows = dense(6, 32, 5), floats(400, 6)
        rows[10, 2] = 300
        with self.assertWarnsRegex(ingot.Note, "example 10 has 300 in input 'x'"):
            plan = ingot.compile(model, quantize="int8", calibrate=rows[:200])
        self.assertLess(ingot.evaluate(plan, rows[200:], against=model).error, 0.11)
        rows[10, 2] = 1e6
        with self.assertRaisesRegex(ingot.Error, "(?s)too far.*example 10 has 1e.06"):
            ingot.compile(model, quantize="int8", calibrate=rows[:200])

    def test_a_steep_function_gets_a_finer_table(self):
        nodes = ("Mul", ["a", "a"], "b"), ("Add", ["b", "least"], "c"), ("Log", ["c"], "y")
        power = ("Mul", ["a", "a"], "b"), ("ReduceMean", ["b", "axes"], "c"), ("Log", ["c"], "y")
        for model in (
            after_a_layer(*nodes, least=np.float32(0.1)),
            after_a_layer(*power, axes=ints(1)),
        ):
            self.assertLess(self.error_of(self.quantize(model, "int16"), model), 0.03)

    def test_flash_is_met_with_int4_and_the_least_is_true(self):
        model = dense(64, 128, 128, 128, 10)
        whole = self.quantize(model, target="cortex-m4")
        plan = self.quantize(model, target="cortex-m4", flash=whole.plan_bytes - 6000)
        self.assertRegex(plan.quantization, "1 layer got int4")
        self.assertLessEqual(plan.plan_bytes, whole.plan_bytes - 6000)
        self.assertLess(self.error_of(plan, model), 0.15)
        with self.assertRaisesRegex(ingot.Error, r"least that fits is \d+") as refusal:
            self.quantize(model, target="cortex-m4", flash="10K")
        least = int(str(refusal.exception).split()[-2])
        self.assertEqual(
            self.quantize(model, target="cortex-m4", flash=least, max_error=99).plan_bytes, least
        )
        with self.assertRaisesRegex(ingot.Error, "(?s)too far.*Most error enters at.*--max-error"):
            self.quantize(model, target="cortex-m4", flash=least, max_error=5)
        with self.assertRaisesRegex(ingot.Error, "does not fit in --flash"):
            ingot.compile(model, flash="10K")

    def test_the_ends_may_stay_float(self):
        plan = self.quantize(mobile_block(), float_io=True)
        self.assertEqual((plan.inputs[0].dtype, plan.outputs[0].dtype), (np.float32, np.float32))
        self.assertLess(self.error_of(plan, mobile_block()), 0.05)

    def test_every_machine_gives_the_same_bits(self):
        for model in recurrent("LSTM"), transformer(), mobile_block(activation="HardSwish"):
            plan, inputs = (
                self.quantize(model, target="cortex-m4", vulkan=True),
                [x[0] for x in examples_for(model, 1, 3)],
            )
            for where in {"isa": "portable"}, {"backend": "vulkan"}, {"board": "mps2-an386"}:
                with plan.runner(**where) as runner:
                    np.testing.assert_array_equal(runner.run(*inputs)[0], plan.run(*inputs)[0])


class Command(QuantizeTest):
    def calibrate(self, model, *arguments):
        onnx.save(model, "m.onnx")
        return [
            "compile",
            "m.onnx",
            "-o",
            "m.plan",
            "--quantize",
            "int8",
            "--calibrate",
            *arguments,
        ]

    def test_every_kind_of_source_gives_the_same_plan(self):
        rows = floats(40, 6).astype("f2").astype("f4")
        np.save("rows.npy", rows.astype("f2"))
        np.save("turned.npy", np.asfortranarray(rows.astype(">f8")))
        np.savez_compressed("set.npz", features=rows, labels=np.arange(40))
        np.savetxt("rows.csv", rows, "%.12g", ";")
        for i, row in enumerate(rows):
            Path(f"sets/{i}").mkdir(parents=True)
            np.save(f"sets/{i}/input_0.npy", row)
        expected = bytes(ingot.compile(dense(6, 8, 3), quantize="int8", calibrate=rows))
        for source in "rows.npy", "turned.npy", "set.npz", "rows.csv", "sets":
            printed = self.ingot(*self.calibrate(dense(6, 8, 3), source)).stdout
            self.assertRegex(
                printed, r"On 8 examples that calibration did not use.*\nMost error enters at '"
            )
            self.assertEqual(Path("m.plan").read_bytes(), expected, source)

    def test_an_older_processor_makes_the_same_plan(self):
        np.save("x.npy", examples_for(mobile_block(), 20, 0)[0])
        command = [
            *self.calibrate(mobile_block(activation="HardSwish"), "x.npy"),
            "--target=aarch64",
        ]
        self.ingot(*command)
        here = Path("m.plan").read_bytes()
        machine = os.uname().machine
        subprocess.run(
            [
                f"qemu-{machine}",
                "-cpu",
                "core2duo" if machine == "x86_64" else "cortex-a53",
                INGOT,
                *command,
            ],
            check=True,
            capture_output=True,
        )
        self.assertEqual(Path("m.plan").read_bytes(), here)

    def test_memory_does_not_grow_with_the_examples(self):
        peaks = []
        for count in 50, 2500:
            np.save("x.npy", floats(count, 4096))
            process = subprocess.Popen(
                [INGOT, *self.calibrate(dense(4096, 2), "x.npy")], stdout=subprocess.DEVNULL
            )
            lines = ["VmHWM: 0"]
            while process.poll() is None:
                lines += [
                    line
                    for line in Path(f"/proc/{process.pid}/status").read_text().splitlines()
                    if "VmHWM" in line
                ]
            self.assertEqual(process.returncode, 0)
            peaks.append(int(lines[-1].split()[1]))
        self.assertLess(peaks[1], peaks[0] + 10_000)

    def test_a_camera_and_a_microphone(self):
        Path("pictures").mkdir()
        Path("pictures/.DS_Store").write_text("")
        for i in range(20):
            Image.fromarray((floats(5, 4, 3, seed=i) * 60 + 128).clip(0, 255).astype("u1")).resize(
                (40, 48)
            ).save(f"pictures/{i}.PNG")
        for more in [], ["--camera", "image", "--pixels", "rgb565"]:
            self.ingot(
                *self.calibrate(
                    network(), "pictures", "--resize", "crop", "--scale", "1/255", *more
                )
            )
            self.assertEqual(float_steps(ingot.load("m.plan")), [])
        soundfile.write("speech.flac", SPEECH, 16000)
        self.ingot(
            *self.calibrate(dense(200, 16, 3), "speech.flac", "--audio", "x", "--features", "micro")
        )
        self.assertEqual(float_steps(ingot.load("m.plan")), [])
        self.assertLess(self.report("inspect")["state_bytes"], 1100)

    def test_bad_examples_are_refused(self):
        images = floats(20, 3, 24, 20)
        holed = images.copy()
        holed[7, 0, 0, 0] = np.nan
        for array, *causes in [
            (images[:4], "only 4 examples", "at least 10"),
            (images[:0], "no examples"),
            (np.ones_like(images), "all the examples", "the same"),
            (holed, "example 7 has NaN", "'image'"),
            (images.transpose(0, 2, 3, 1), "[20, 24, 20, 3]", "transpose it"),
            (images[:, :2], "no stack of examples", "[1, 3, 24, 20]"),
            (images.astype("u1"), "uint8", "float32"),
        ]:
            np.save("x.npy", array)
            self.refuses(self.calibrate(network(), "x.npy"), *causes)
        self.refuses(self.calibrate(network(), "missing.npy"), "missing.npy")
        np.save("x.npy", images)
        self.refuses(
            self.calibrate(build({"x": ("f4", (1, 3, 24, 20))}, [("Relu", ["x"], "y")]), "x.npy"),
            "no float convolution",
        )
        self.refuses(
            ["compile", "m.onnx", "-o", "m.plan", "--quantize", "int8"], "--calibrate", status=2
        )
