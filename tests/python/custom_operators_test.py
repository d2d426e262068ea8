"""Tests custom operators, from their description and C code to a board."""

import copy
import json
import os
import struct
import subprocess
import warnings
import zlib
from pathlib import Path

import ingot
import numpy as np
import onnx
from emulated import Emulator, firmware, frame, read_until
from flatbuffers import flexbuffers
from models import ROOT, floats
from scipy import signal
from snippets import blocks, run_blocks
from tflite_models import Network, schema
from user import INGOT, UserTest

EXAMPLE = ROOT / "examples/biquad"
METER, BIQUAD = EXAMPLE / "meter.onnx", EXAMPLE / "biquad.json"
FILES = [BIQUAD, "biquad.so"]
OPTIONS = [f"--operators={file}" for file in FILES]
B, A = [0.2, 0.3, 0.1], [-0.5, 0.25]
FILTER = f"com.example.Biquad<b = {B}, a = {A}>"

# This operator has padding in its struct, and results of three types that end at an odd byte.
THIN = {
    "name": "thin",
    "onnx": "com.example.Thin",
    "tflite": "Thin",
    "inputs": [{"name": "x", "type": "int8", "shape": ["n"]}],
    "outputs": [
        {"name": "kept", "type": "int8", "shape": ["(n + step - 1) / step"]},
        {"name": "total", "type": "float32", "shape": []},
    ],
    "state": [{"name": "sum", "type": "int64", "shape": [1]}],
    "parameters": [
        {"name": "negates", "type": "uint8", "attribute": "sign", "choices": ["+", "-"]},
        {"name": "bias", "type": "int64", "default": 7},
        {"name": "step", "type": "uint16"},
        {"name": "n", "type": "uint32"},
        {"name": "scale", "type": "float32", "default": 0.5},
    ],
    "ignore": ["T"],
}
THIN_CODE = """
#include <ingot/operator.h>
typedef struct { uint8_t negates; int64_t bias; uint16_t step; uint32_t n; float scale; } Thin;
static bool measure(const Thin* p, ingot_footprint* f) {
  if (p->step == 0 || p->step > 100) return false;
  f->inputs[0] = ingot_extent_of(p->n, 1);
  f->outputs[0] = ingot_extent_of(((uint64_t)p->n + p->step - 1) / p->step, 1);
  f->outputs[1] = ingot_extent_of(1, 4);
  f->inputs[1] = f->outputs[2] = ingot_extent_of(1, 8);
  return true;
}
static void run(const Thin* p, const void* const* in, void* const* out) {
  const int8_t* x = in[0];
  uint64_t sum = *(const uint64_t*)in[1] + (uint64_t)p->bias;
  for (uint32_t i = 0; i < p->n; ++i) {
    if (i % p->step == 0) ((int8_t*)out[0])[i / p->step] = (int8_t)(p->negates ? -x[i] : x[i]);
    sum += (uint64_t)x[i];
  }
  *(float*)out[1] = p->scale * (float)(int64_t)sum;
  *(uint64_t*)out[2] = sum;
}
INGOT_OPERATOR(thin, Thin, measure, run);
"""


def build_library(source, library):
    flags = "-std=c99", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-shared", "-fPIC"
    subprocess.run(["cc", *flags, f"-I{ROOT}/kernels/include", source, "-o", library], check=True)


def parse(graph):
    opsets = '<ir_version: 9, opset_import: ["": 17, "com.example": 1]>'
    return onnx.parser.parse_model(f"{opsets} test {graph}")


def describe(*operators):
    Path("own.json").write_text(json.dumps({"operators": operators}))
    return "own.json"


def biquad():
    return json.loads(BIQUAD.read_text())["operators"][0]


def overstated(plan, *, is_consistent):
    """Returns the meter's plan with 64 samples in its biquad's parameters, and not 32.

    If `is_consistent`, the sizes that the step states grow too, and only the operands do not.
    """
    plan = bytearray(plan)
    at = plan.index(struct.pack("<6I2B", 64, 4, 0, 0, 0, 0, 4, 4))
    assert struct.unpack_from("<2I", plan, at + 72) == (2, 32)
    struct.pack_into("<I", plan, at + 76, 64)
    for side in (0, 32) if is_consistent else ():
        struct.pack_into("<I", plan, at + side, 128)
    struct.pack_into("<I", plan, 16, zlib.crc32(plan[:16] + plan[20:]))
    return bytes(plan)


class CustomOperators(UserTest):
    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings(action="error", category=ingot.Note))
        build_library(EXAMPLE / "biquad_operator.c", "biquad.so")

    def check_filters_a_stream(self, plan, shape):
        stream = [floats(*shape, seed=seed) for seed in range(3)]
        with plan.runner() as runner:
            got = np.concatenate([runner.run(block)[0] for block in stream], -1)
            expected = signal.lfilter(B, [1, *A], np.concatenate(stream, -1))
            np.testing.assert_allclose(got, expected, atol=1e-6)
            runner.reset()
            np.testing.assert_array_equal(runner.run(stream[0])[0], got[..., : shape[-1]])
        self.assertIn("(custom_biquad)", plan.self_test())

    def test_the_manual_and_the_command_that_the_export_prints(self):
        for folder in "examples", "kernels":
            Path(folder).symlink_to(ROOT / folder)
        commands, description = blocks("docs/custom-operators.md")
        self.assertEqual(description[1], BIQUAD.read_text())
        path = f"{INGOT.parent}:{os.environ['PATH']}"
        printed = run_blocks([commands], env=os.environ | {"PATH": path})
        self.assertRegex(printed, "(?s)your C code for 'biquad'.*agrees with 3 sets.*# passed on")
        build = printed.splitlines()[-1].replace("-O2", "-O0")
        run_blocks([("sh", f"cd meter && {build} && ./meter")])
        self.assertIn("custom_biquad", self.ingot("inspect", "meter.plan").stdout)
        self.ingot("export", "meter.plan", "-o", "meter", "--direct")
        run_blocks([("sh", f"cd meter && {build} && ./meter")])

    def test_onnx(self):
        model = parse(f"(float[2, 3, 5] x) => (float[2, 3, 5] y) {{ y = {FILTER}(x) }}")
        for options in {}, {"ram": "min", "format": 1}, {"threads": 2, "external": True}:
            plan = ingot.compile(model, operators=FILES, **options)
            self.check_filters_a_stream(plan, (2, 3, 5))
        plan.save("saved.plan")
        self.check_filters_a_stream(ingot.load("saved.plan", operators="biquad.so"), (2, 3, 5))

    def test_tflite(self):
        network = Network()
        network.add("Biquad", floats(7), options=bytes(flexbuffers.Dumps({"b": B, "a": A})))
        self.check_filters_a_stream(ingot.compile(network.packed(), operators=FILES), (7,))

    def test_each_node_has_its_own_state(self):
        model = parse(f"(float[4] x) => (float[4] z) {{ y = {FILTER}(x) z = {FILTER}(y) }}")
        runner, x = ingot.compile(model, operators=FILES).runner(), floats(8)
        got = np.concatenate([runner.run(half)[0] for half in np.split(x, 2)])
        twice = signal.lfilter(B, [1, *A], signal.lfilter(B, [1, *A], x))
        np.testing.assert_allclose(got, twice, atol=1e-6)

    def test_results_of_several_types_and_parameters_of_every_kind(self):
        Path("thin.c").write_text(THIN_CODE)
        build_library("thin.c", "thin.so")
        x = np.arange(-3, 4, dtype=np.int8) + np.int8(2)
        model = parse("""(int8[7] x) => (int8[3] kept, float root) {
            kept, total = com.example.Thin<sign = "-", step = 3, T = 1>(x)
            root = Sqrt(total) }""")
        plan = ingot.compile(model, operators=[describe(THIN), "thin.so"])
        self.assertNotIn("SKIP", plan.self_test())
        runner = plan.runner()
        for run in 1, 2:
            kept, root = runner.run(x)
            np.testing.assert_array_equal(kept, -x[::3])
            np.testing.assert_allclose(root, np.sqrt(0.5 * run * (x.sum() + 7)), rtol=1e-6)

        quantised = copy.deepcopy(THIN)
        quantised["parameters"][1] = {"name": "bias", "type": "int64", "value": "x.zero_point"}
        quantised["parameters"][4] = {"name": "scale", "type": "float32", "value": "x.scale"}
        network = Network()
        options = bytes(flexbuffers.Dumps({"sign": "+", "step": 2}))
        network.add("Thin", x, options=options, dtype="i1", outputs=2)
        network.graph.tensors[0].quantization = schema.QuantizationParametersT(
            scale=[0.25], zeroPoint=[-6]
        )
        network.graph.tensors[2].type = schema.TensorType.FLOAT32
        unfit = biquad() | {"tflite": "Thin"}
        plan = ingot.compile(network.packed(), operators=[describe(unfit, quantised), "thin.so"])
        kept, total = plan.run(x)
        np.testing.assert_array_equal(kept, x[::2])
        self.assertEqual(total, 0.25 * (x.sum() - 6))

        model.graph.node[0].attribute[1].i = 101
        with self.assertRaisesRegex(ingot.Error, "its C code refuses its parameters"):
            ingot.compile(model, operators=[describe(THIN), "thin.so"])

    def test_constant_inputs_are_folded_only_with_a_host_build(self):
        stateless = biquad()
        state = stateless.pop("state")[0]
        stateless["inputs"].append(state)
        stateless["outputs"].append(state | {"name": "next"})
        model = parse(f"""(float[2] x) => (float[2] y)
            <float[2] w = {{1, 2}}, float[1, 2] z = {{0, 0}}> {{
            v = {FILTER}(w, z) y = Add(x, v) }}""")
        folded = ingot.compile(model, operators=[describe(stateless), "biquad.so"])
        self.assertNotIn("custom_biquad", folded.report())
        np.testing.assert_allclose(
            folded.run(np.zeros(2, "f4"))[0], signal.lfilter(B, [1, *A], [1, 2]), 1e-6
        )
        plan = ingot.compile(model, operators="own.json", self_test=False)
        self.assertIn("custom_biquad", plan.report())

    def test_the_layers_around_it_are_quantised(self):
        model = parse(f"(float[1, 8] x) => (float[1, 8] z) {{ y = {FILTER}(x) z = MatMul(y, w) }}")
        model.graph.initializer.append(onnx.numpy_helper.from_array(floats(8, 8), "w"))
        options = {
            "quantize": "int8",
            "calibrate": ingot.Examples(floats(200, 1, 8), stream=True),
            "float_io": True,
        }
        plan = ingot.compile(model, operators=FILES, **options)
        self.assertRegex(plan.self_test(), r"(?s)custom_biquad.*matmul_i8")
        with self.assertRaisesRegex(ingot.Error, "--quantize runs the model, but .* no host build"):
            ingot.compile(model, operators=BIQUAD, **options)

    def test_without_a_host_build_a_plan_compiles_but_does_not_run_here(self):
        self.refuses(["compile", METER, "-o", "m.plan"], "com.example.Biquad", "--operators")
        done = self.ingot("compile", METER, "-o", "m.plan", "--operators", BIQUAD)
        self.assertIn("no self-test, because the custom operator 'biquad' has no", done.stderr)
        run = ["run", "m.plan", "--data", EXAMPLE / "data"]
        self.refuses(run, "'biquad' has no host build", "--operators")
        self.assertIn("set 2, output 1 'peak'", self.ingot(*run, "--operators=biquad.so").stdout)

    def test_a_node_that_does_not_fit_its_description_is_refused(self):
        branch = f"g () => (float[4] t) {{ t = {FILTER}(x) }}"
        for inputs, node, cause in [
            ("int32[4] x", f"{FILTER}(x)", r"inputs are \(int32\), .* takes \(float32\)"),
            ("float[4] x", f"{FILTER}(x, x)", r"inputs are \(float32, float32\)"),
            ("float x", f"{FILTER}(x)", "a rank of at least 1"),
            ("float[0] x", f"{FILTER}(x)", "empty operand"),
            ("float[4] x", f"com.example.Biquad<b = {B}>(x)", "lacks the attribute 'a'"),
            ("float[4] x", f"com.example.Biquad<b = {A}, a = {A}>(x)", "count of 3, and gets 2"),
            ("float[4] x", FILTER.replace(">", ", q = 1>(x)"), "'q' is not in its description"),
            (
                "float[4] x, bool c",
                f"If<then_branch = {branch}, else_branch = {branch}>(c)",
                "loop",
            ),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(ingot.Error, cause):
                ingot.compile(
                    parse(f"({inputs}) => (float[4] y) {{ y = {node} }}"), operators=FILES
                )
        with self.assertRaisesRegex(ingot.Error, "Biquad.*length"):
            model = parse(f"(float[n] x) => (float[n] y) {{ y = {FILTER}(x) }}")
            ingot.compile(model, operators=FILES, dims={"n": (1, 4)})

    def test_a_wrong_description_is_refused(self):
        for old, new, cause in [
            ("[{", "[[{", "neither JSON nor a shared library: .*line"),
            ('"state"', '"states"', r"operators\[0\] has the unknown key 'states'"),
            ('"onnx"', '"tflite"', "the key 'tflite' twice"),
            ('"biquad"', '"Bi quad"', r"operators\[0\].name must be a lower-case"),
            ('"uint32"', '"u32"', r"parameters\[0\].type must be one of float32"),
            ('"count": 3', '"count": -3', "count must be a whole number"),
            ('"name": "a"', '"name": "b"', "the name 'b' twice"),
            ('"channels", 2', '2, "channels..."', "only the first axis"),
            ('"channels", 2', '"lanes", 2', "'lanes', which is no axis"),
            ('"channels", 2', '"channels / (2 - 2)"', "divides by 0"),
            ('"channels", 2', '"2 channels"', "is malformed"),
            ('"channels", 2', f'"{2**62} * 4"', "overflows"),
            ('"channels", 2', '"1 - 2"', "negative extent"),
            ('"channels", 2', '"channels", 3', r"gives inputs\[1\] 4 elements .* description 6"),
            ('"uint32"', '"uint64"', "has 28 bytes in its C code, and 32"),
            ('"float32", "count"', '"int8", "count"', "parameter 'b': int8 cannot hold"),
            ('"biquad"', '"other"', "biquad.so has none of the operators"),
        ]:
            Path("own.json").write_text(BIQUAD.read_text().replace(old, new, 1))
            with self.subTest(cause), self.assertRaisesRegex(ingot.Error, cause):
                ingot.compile(METER, operators=["own.json", "biquad.so"])
        with self.assertRaisesRegex(ingot.Error, "also give --operators the JSON file"):
            ingot.compile(METER, operators="biquad.so")

    def test_changed_code_fails_the_self_test_and_is_not_taken_for_the_loaded_code(self):
        ingot.compile(METER, operators=FILES).save("m.plan")
        code = (EXAMPLE / "biquad_operator.c").read_text()
        Path("lossy.c").write_text(code.replace("*next_delays++ = z2", "*next_delays++ = 0"))
        build_library("lossy.c", "biquad.so")
        self.refuses(["selftest", "m.plan", "--operators=biquad.so"], "failed its self-test")
        with self.assertRaisesRegex(ingot.Error, "has changed since this process loaded it"):
            ingot.compile(METER, operators=FILES)

    def test_a_plan_that_overstates_its_operands_does_not_open(self):
        plan = bytes(ingot.compile(METER, operators=FILES))
        for is_consistent, cause in (False, "parameters"), (True, "operand"):
            with self.subTest(cause), self.assertRaisesRegex(ingot.Error, cause):
                ingot.Plan(overstated(plan, is_consistent=is_consistent), operators=FILES).runner()

    def test_on_boards(self):
        longer = parse(f"(float[3, 50] x) => (float[3, 50] y) {{ y = {FILTER}(x) }}")
        Path("longer.onnx").write_bytes(longer.SerializeToString())
        for board, target in ("mps2-an386", "cortex-m4"), ("microbit", "cortex-m0"):
            for name, model in ("meter", METER), ("longer", "longer.onnx"):
                self.ingot("compile", model, "-o", f"{name}.plan", "--target", target, *OPTIONS)
            self.refuses(["selftest", "meter.plan", "--board", board], "custom_biquad")
            monitor = firmware(board, "biquad_monitor")
            self.ingot("flash", "meter.plan", "--monitor", monitor, "--output", f"{board}.hex")
            with Emulator(board, "-device", f"loader,file={board}.hex") as emulator:
                text = emulator.boot_text()
                self.assertRegex(text, r"(?m)^ok \d+ - step 0 .*custom_biquad")
                self.assertNotRegex(text, "not ok|SKIP|Bail out")
                # The host would refuse to send one of these, so the test speaks to the monitor.
                for is_consistent, cause in (False, "parameters"), (True, "operand"):
                    plan = overstated(Path("meter.plan").read_bytes(), is_consistent=is_consistent)
                    self.assertIn(cause, self.load_on(emulator, plan))
                done = self.ingot("flash", "longer.plan", "--port", emulator.port)
                self.assertRegex(done.stdout, "(?s)custom_biquad.*now boots longer.plan")

    def load_on(self, emulator, plan):
        """Sends `plan` to the monitor's spare slot, and returns the reply to loading it."""
        begin, write, load = 1, 2, 3
        requests = [(begin, 0, 0, len(plan), b"")]
        requests += [(write, 0, at, 0, plan[at : at + 256]) for at in range(0, len(plan), 256)]
        for command, index, offset, count, data in [*requests, (load, 1, 0, 0, b"\xff" + bytes(7))]:
            head = struct.pack("<cBBBIII", b"Q", 0, command, 0, index, offset, count)
            os.write(emulator.terminal, frame(head + data))
            reply = read_until(emulator.terminal, rb"\xc0R[^\xc1]*\xc1")
        return reply
