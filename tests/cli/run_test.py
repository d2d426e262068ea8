"""Tests how `ingot run`, `selftest` and `bench` read and write files, and refuse bad ones."""

import struct
import zlib
from pathlib import Path

from formats import Array, save
from user import IDS, ROWS, TABLE, UserTest, save_inputs, scores

RUN_SETS = ["run", "m.plan", "--data", "data", "-o", "out"]


class Run(UserTest):
    def setUp(self):
        super().setUp()
        self.compile()

    def test_prints_a_summary(self):
        values = " ".join(f"{value:g}" for value in scores(IDS).values)
        printed = self.ingot("run", "m.plan", "-i", *self.inputs).stdout
        self.assertEqual(printed, f"output 0 'scores': float32 [3, 1]\n  {values}\n")

    def test_sets_run_in_numeric_order(self):
        for number in (10, 2, 1):
            save_inputs(f"data/{number}", [number] * 3)
        Path("data/notes").mkdir()
        printed = self.ingot("run", "m.plan", "--data", "data").stdout
        self.assertRegex(printed, r"(?s)^set 0,.*set 1,.*set 2,.*set 10,")

    def test_a_failed_set_leaves_every_output_alone(self):
        self.ingot(*RUN_SETS)
        save_inputs("data/0", [1, 2, 3])
        save_inputs("data/1", [0, ROWS, 0])
        self.refuses(RUN_SETS, "data/1", "step 0 'lookup'", f"the index is {ROWS}")

    def test_an_unwritable_output_leaves_the_others_alone(self):
        self.ingot(*RUN_SETS)
        save_inputs("data/0", [1, 2, 3])
        save_inputs("data/1", [1, 2, 3])
        Path("out/1").write_text("in the way")
        self.refuses(RUN_SETS, "cannot write out/1/output_0.npy")

    def test_inputs_of_the_wrong_shape_type_or_count(self):
        arguments = ["run", "m.plan", "-o", "out", "-i", "bad.npy", self.inputs[1]]
        self.refuses(arguments, "bad.npy", "No such file")
        Path("bad.npy").write_text("1,2,3\n")
        self.refuses(arguments, "bad.npy", "not a .npy file")
        save("bad.npy", Array("i8", (1, 3), [0, 1, 2]))
        self.refuses(arguments, "bad.npy has the wrong shape", "'ids'", "[1, 3]", "needs int64 [3]")
        save("bad.npy", Array("f8", (3,), [0, 1, 2]))
        self.refuses(arguments, "bad.npy has the wrong type", "'ids'", "float64", "needs int64")
        self.refuses(
            arguments[:-1], "1 input file, but the plan has 2", "'weights': float32 [4, 1]"
        )

    def test_data_with_a_file_too_many_or_too_few(self):
        save("data/0/input_2.npy", TABLE)
        self.refuses(RUN_SETS, "data/0/input_2.npy is not needed")
        Path(self.inputs[1]).unlink()
        self.refuses(RUN_SETS, "data/0/input_1.npy is missing", "'weights'")
        self.refuses(["run", "m.plan", "--data", "data/0"], "no sets")
        self.refuses(["run", "m.plan", "--data", "absent"], "absent", "No such file")

    def test_bad_plans(self):
        plan = Path("m.plan").read_bytes()
        for contents, cause in (
            (b"", "empty"),
            (plan[:-1], "truncated"),
            (plan[:-1] + bytes([plan[-1] ^ 1]), "damaged"),
            (b"\0" + plan, "not an Ingot plan"),
            (Path("m.onnx").read_bytes(), "ingot compile"),
        ):
            Path("m.plan").write_bytes(contents)
            for command in ("inspect", "run", "selftest", "bench"):
                with self.subTest(command=command, cause=cause):
                    self.refuses([command, "m.plan"], "m.plan", cause)

    def test_a_plan_that_computes_something_else_fails_its_self_test(self):
        table = TABLE.data()
        plan = bytearray(Path("m.plan").read_bytes().replace(table, bytes(len(table))))
        plan[16:20] = struct.pack("<I", zlib.crc32(plan[:16] + plan[20:]))
        Path("m.plan").write_bytes(plan)
        done = self.refuses(["selftest", "m.plan"], "step 0 'lookup'")
        self.assertIn("not ok 2 - step 0 'lookup'", done.stdout)

    def test_a_plan_without_a_self_test(self):
        self.compile("--no-self-test")
        self.refuses(["selftest", "m.plan"], "no self-test")
        self.refuses(["bench", "m.plan"], "--data")
        self.assertEqual(self.report("bench", "--data", "data", "--seconds", "0")["runs"], 5)

    def test_bench_takes_every_set_in_turn(self):
        arguments = ["bench", "m.plan", "--data", "data", "--runs", "2"]
        self.assertIn("median", self.ingot(*arguments).stdout)
        save_inputs("data/1", [0, ROWS, 0])
        self.refuses(arguments, "out of range")
