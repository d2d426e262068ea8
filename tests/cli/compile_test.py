"""Tests `ingot compile` and `ingot inspect`, including their refusals of bad input."""

import os
from pathlib import Path

from formats import Array, load, model, node, port, save
from user import IDS, WEIGHTS, UserTest, lookup_model, save_inputs, scores

COMPILE = ["compile", "m.onnx", "-o", "m.plan"]


class Compile(UserTest):
    def test_prints_the_sizes_that_inspect_reports(self):
        printed = self.compile("--target", "aarch64", "--meta", "labels=a=b,c").stdout
        plan = self.report("inspect")
        self.assertRegex(printed, f"RAM +{plan['ram_bytes']:,} .*\n +flash +{plan['plan_bytes']:,}")
        self.assertEqual(plan["target"], "aarch64")
        self.assertEqual(plan["plan_bytes"], Path("m.plan").stat().st_size)
        self.assertEqual(plan["metadata"], {"labels": "a=b,c"})
        self.assertEqual(plan["inputs"][0], {"name": "ids", "dtype": "int64", "shape": [3]})
        self.assertEqual(plan["outputs"], [{"name": "scores", "dtype": "float32", "shape": [3, 1]}])
        steps = [(s["name"], s["kernel"], s["entry"], s["vulkan"]) for s in plan["steps"]]
        self.assertEqual(steps[0], ("lookup", "gather", "gather_i64", False))
        self.assertRegex(self.ingot("inspect", "m.plan").stdout, r"(?s)labels  a=b,c.*gather_i64")

    def test_ram_counts_the_runner_of_the_target(self):
        runner_bytes = []
        for target in ("cortex-m0", "x86-64"):
            self.compile("--target", target)
            plan = self.report("inspect")
            runner_bytes.append(plan["ram_bytes"] - plan["arena_bytes"] - plan["state_bytes"])
        self.assertTrue(0 < runner_bytes[0] < runner_bytes[1])

    def test_a_budget_is_on_the_ram_that_inspect_reports(self):
        for flags in ([], ["--external-io"]):
            self.compile("--ram", "min", *flags)
            least = self.report("inspect")["ram_bytes"]
            self.compile("--ram", str(least), *flags)
            self.compile("--ram", "1,024" if flags else "1K", *flags)
            self.refuses([*COMPILE, "--ram", str(least - 1), *flags], f"The least is {least}")

    def test_external_buffers_run_through_the_monitor(self):
        self.compile("--external", "ids", "--external", "scores", "--test-data", "data")
        inputs = self.report("inspect")["inputs"]
        self.assertEqual([port.get("external") for port in inputs], [True, None])
        self.ingot("selftest", "m.plan")
        self.refuses([*COMPILE, "--external", "rows"], "'rows'", "'ids', 'weights', 'scores'")

    def test_a_name_may_hold_any_character_and_stays_text(self):
        name = 'a=b "層"\\\x1b[2J\n{}'
        Path("m.onnx").write_bytes(lookup_model((1, "n"), ids=name, step="bad\udcff\x07"))
        self.compile("--shape", f"{name}=1x5")
        plan = self.report("inspect")
        self.assertEqual((plan["inputs"][0]["name"], plan["inputs"][0]["shape"]), (name, [1, 5]))
        self.assertEqual(plan["steps"][0]["name"], "bad\ufffd\x07")
        text = self.ingot("inspect", "m.plan").stdout + self.ingot("selftest", "m.plan").stdout
        text += self.refuses(["run", "m.plan"]).stderr
        self.assertIn('a=b "層"\\\\x1b[2J\\x0a{}', text)
        self.assertTrue(text.replace("\n", "").isprintable())

    def test_a_constant_is_a_value_a_list_or_a_file(self):
        save("k=1/w.npy", WEIGHTS)
        for value, weights in (
            ("2", [2] * 4),
            ("1,0,0,-1", [1, 0, 0, -1]),
            ("k=1/w.npy", WEIGHTS.values),
        ):
            self.compile("--constant", f"weights={value}")
            self.ingot("run", "m.plan", "-i", self.inputs[0], "-o", "out")
            self.assertEqual(load("out/output_0.npy"), scores(IDS, weights))
        self.refuses([*COMPILE, "--constant", "weights=absent.npy"], "absent.npy", "No such file")

    def test_output_cuts_the_graph(self):
        self.compile("--output", "rows")
        self.assertEqual([port["name"] for port in self.report("inspect")["outputs"]], ["rows"])

    def test_the_plan_may_go_through_a_link_or_a_pipe(self):
        Path("m.plan").symlink_to("real.plan")
        Path("real.plan").write_text("old")
        self.compile("--constant", "ids=1")
        self.assertTrue(Path("m.plan").is_symlink())
        os.mkfifo("pipe")
        with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            self.ingot("compile", "m.onnx", "--constant", "ids=1", "-o", "pipe")
            self.assertEqual(pipe.read(), Path("real.plan").read_bytes())


class TestData(UserTest):
    def setUp(self):
        super().setUp()
        save_inputs("data/1", [7, 8, 9])
        save("data/1/output_0.npy", scores([7, 8, 9]))

    def test_agreeing_sets_pass_and_the_first_becomes_the_self_test(self):
        self.assertIn("agrees with 2 sets", self.compile("--test-data", "data").stdout)
        self.assertIn(load(self.inputs[0]).data(), Path("m.plan").read_bytes())
        self.ingot("selftest", "m.plan")

    def test_a_disagreement_is_shown_and_no_plan_is_written(self):
        wrong = scores([7, 8, 9])
        wrong.values[2] += 0.25
        save("data/1/output_0.npy", wrong)
        self.refuses(
            [*COMPILE, "--test-data", "data"],
            "1 of 2 sets",
            "data/1/output_0.npy 'scores': 1 of 3 elements differ",
            "the largest error is 0.25 at [2, 0]",
        )
        self.compile("--test-data", "data", "--atol", "0.3")

    def test_unfit_data_is_named(self):
        arguments = [*COMPILE, "--test-data", "data"]
        Path("data/0/output_0.npy").unlink()
        self.refuses(arguments, "data/0/output_0.npy is missing")
        save(self.inputs[0], Array("f4", (3,), [0, 1, 2]))
        self.refuses(arguments, "data/0/input_0.npy has the wrong type")


class BadInput(UserTest):
    def setUp(self):
        super().setUp()
        Path("m.plan").write_text("an older plan")

    def test_missing_model(self):
        self.refuses(["compile", "absent.onnx", "-o", "m.plan"], "absent.onnx", "No such file")
        self.refuses(["compile", "data", "-o", "m.plan"], "data", "directory")

    def test_empty_truncated_and_foreign_models(self):
        for contents, cause in (
            (b"", "empty"),
            (lookup_model()[:5000], "truncated"),
            (b"\x1c\0\0\0TFL3\x14\0", "truncated"),
            (b"<!DOCTYPE html><title>Not found</title>", "ONNX"),
        ):
            with self.subTest(contents[:12]):
                Path("m.onnx").write_bytes(contents)
                self.refuses(COMPILE, "m.onnx", cause)

    def test_every_unsupported_operator_is_listed(self):
        nodes = [node("Frobnicate", "first", ["x"], "y"), node("Quux", "second", ["y"], "z")]
        Path("m.onnx").write_bytes(model(nodes, [], [port("x", "f4", [2])], [port("z", "f4", [2])]))
        self.refuses(COMPILE, "Frobnicate 'first'", "Quux 'second'")

    def test_free_dimension(self):
        Path("m.onnx").write_bytes(lookup_model((2, "length")))
        self.refuses(COMPILE, "ids", "--shape")

    def test_unknown_names(self):
        for option in ("--shape=nope=1", "--constant=nope=1", "--output=nope"):
            self.refuses([*COMPILE, option], "nope")

    def test_unwritable_plan(self):
        self.refuses(["compile", "m.onnx", "-o", "data"], "cannot write data")
        self.refuses(["compile", "m.onnx", "-o", "new/"], "cannot write new/")
        self.refuses(["compile", "m.onnx", "-o", "m.plan/inside"], "cannot write m.plan/inside")
        self.refuses(["compile", "m.onnx", "-o", "./m.onnx"], "would replace the model")

    def test_wrong_calls(self):
        for arguments, cause in (
            (["frobnicate"], "frobnicate"),
            (["compile", "m.onnx"], "-o"),
            ([*COMPILE, "--target", "z80"], "cortex-m0"),
            ([*COMPILE, "--shape", "ids"], "NAME=1x3"),
            ([*COMPILE, "--shape", "ids=3x"], "NAME=1x3"),
            ([*COMPILE, "--shape", "ids=-3"], "NAME=1x3"),
            ([*COMPILE, "--shape", "ids=3", "--shape", "ids=4"], "twice"),
            ([*COMPILE, "--ram", "1,5M"], "64K"),
            ([*COMPILE, "--ram", "-1"], "no size"),
            ([*COMPILE, "--state", "scores"], "OUTPUT=INPUT"),
            ([*COMPILE, "--meta", "key"], "KEY=VALUE"),
            ([*COMPILE, "--vulkan-shared"], "--vulkan"),
            ([*COMPILE, "--vulkan", "--vulkan-tile", "4x"], "ROWSxCOLUMNS"),
            ([*COMPILE, "--test-data", ""], "empty"),
            ([*COMPILE, "--test-data", "data", "--atol", "nan"], "--atol"),
            (["run", "m.plan", "-i", "x", "--data", "data"], "--data"),
            (["run", "m.plan", "--isa", "mmx"], "portable"),
            (["selftest", "m.plan", "--board", "abacus"], "linux-aarch64"),
            (["selftest", "m.plan", "--cpu", "max"], "--board"),
            (["bench", "m.plan", "--runs", "0"], "--runs"),
        ):
            with self.subTest(arguments):
                self.refuses(arguments, cause, status=2)

    def test_help_and_version(self):
        self.assertIn("selftest", self.ingot(status=2).stderr)
        self.assertIn("--shape", self.ingot("compile", "--help").stdout)
        self.assertRegex(self.ingot("--version").stdout, r"^ingot \d+\.\d+\.\d+\n")
