"""Tests that a command may overwrite its own earlier results, but never the user's other files."""

import os
import shutil
import subprocess
from pathlib import Path

from formats import load, save
from user import IDS, INGOT, WEIGHTS, UserTest, save_inputs, scores

RUN_SETS = ["run", "m.plan", "--data", "data", "-o"]
NOBODY = 65534


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*"))


class Overwriting(UserTest):
    def setUp(self):
        super().setUp()
        self.compile()
        self.run_one = ["run", "m.plan", "-i", *self.inputs]

    def test_references_stay(self):
        save("data/0/output_0.npy", scores([1, 2, 3]))
        Path("link").symlink_to("data")
        shutil.copytree("data", "other")
        for folder in "data", "./data/", "link", "other":
            self.refuses([*RUN_SETS, folder], "would replace the reference", "0/output_0.npy")
        self.refuses([*self.run_one, "-o", "data/0"], "would replace the reference")

    def test_a_run_may_make_references_but_not_change_them(self):
        Path("data/0/output_0.npy").unlink()
        for _ in range(2):
            self.ingot(*RUN_SETS, "data")
            self.assertEqual(load("data/0/output_0.npy"), scores(IDS))
        save_inputs("data/0", [1, 2, 3])
        self.refuses([*RUN_SETS, "data"], "would replace the reference")

    def test_inputs_stay(self):
        save("out/output_0.npy", WEIGHTS)
        arguments = ["run", "m.plan", "-i", self.inputs[0], "out/output_0.npy", "-o", "out"]
        self.refuses(arguments, "would replace the input")

    def test_the_outputs_of_another_model_go(self):
        self.compile("--output", "rows", "--output", "scores")
        save_inputs("data/1", IDS)
        self.ingot(*RUN_SETS, "sets")
        self.ingot(*self.run_one, "-o", "one")
        Path("one/notes.txt").write_text("mine")
        shutil.rmtree("data/1")
        self.compile()
        self.assertIn("3 files of an earlier run", self.ingot(*RUN_SETS, "sets").stderr)
        self.assertEqual(files_in("sets"), ["0", "0/output_0.npy"])
        self.ingot(*self.run_one, "-o", "one")
        self.assertEqual(files_in("one"), ["notes.txt", "output_0.npy"])

    def test_an_output_that_may_be_the_users_is_neither_removed_nor_mixed_in(self):
        self.compile("--output", "rows", "--output", "scores")
        self.ingot(*self.run_one, "-o", "out")
        save("out/output_1.npy", WEIGHTS)
        save("sets/7/output_0.npy", WEIGHTS)
        self.compile()
        self.refuses([*self.run_one, "-o", "out"], "out/output_1.npy", "may be yours")
        self.refuses([*RUN_SETS, "sets"], "sets/7/output_0.npy", "may be yours")

    def test_a_dump_replaces_only_an_earlier_dump(self):
        self.ingot(*self.run_one, "--dump", "dump")
        self.compile("--output", "rows")
        self.ingot(*self.run_one, "--dump", "dump")
        self.assertEqual(files_in("dump"), ["index.json", "rows.npy"])
        for file, text in ("rows.npy", "mine"), ("index.json", '{"mine": 1}'):
            Path(f"{file}.d").mkdir()
            Path(f"{file}.d", file).write_text(text)
            self.refuses([*self.run_one, "--dump", f"{file}.d"], file, "no dump wrote")

    def test_a_slip_of_the_hand_costs_no_model_and_no_data(self):
        Path("m.onnx.data").write_text("weights")
        Path("link.plan").symlink_to("m.onnx.data")
        self.ingot("compile", "m.onnx", "-o", "shaders.plan", "--vulkan")
        for writer in (
            ["compile", "m.onnx", "--test-data", "data", "-o"],
            ["header", "m.plan", "-o"],
            ["inspect", "m.plan", "--html"],
            ["tiles", "shaders.plan", "--step", "0", "--html"],
        ):
            for file in "m.onnx", "m.onnx.data", "link.plan", "data/0/output_0.npy":
                self.refuses([*writer, file], file)
            # The second pass overwrites the result of the first. A command recognises its own
            # result by the file's contents, whatever the file's name.
            for _ in range(2):
                self.ingot(*writer, writer[0])

    def test_a_file_of_the_right_kind_stays_if_it_is_the_users_own(self):
        save("refs/0/output_0.npy", WEIGHTS)
        self.refuses([*RUN_SETS, "refs"], "refs/0/output_0.npy")
        self.ingot("compile", "m.onnx", "-o", "m0.plan", "--target", "cortex-m0")
        Path("rows.csv").write_text("3,1,2,0.5,2,1,4\n")
        for writer, file, text in (
            (["header", "m.plan", "-o"], "mine.h", "int mine;\n"),
            (["inspect", "m.plan", "--html"], "index.html", "<!DOCTYPE html>\n<p>mine\n"),
            (["flash", "m0.plan", "--board", "microbit", "-o"], "weights.bin", "mine"),
            (["flash", "m0.plan", "--board", "microbit", "-o"], "boot.hex", ":00000001FF\n"),
            (["run", "m.plan", "-i", "rows.csv", "-o"], "train.csv", "a,b\n1,2\n"),
        ):
            Path(file).write_text(text)
            self.refuses([*writer, file], file)
            Path(file).unlink()
            self.ingot(*writer, file)
            # The command must accept a copy of its result too, which it can recognise only by its
            # contents.
            shutil.copyfile(file, f"copy-{file}")
            self.ingot(*writer, f"copy-{file}")

    def test_a_table_and_arrays_do_not_mix_in_one_folder(self):
        Path("rows.csv").write_text("3,1,2,0.5,2,1,4\n")
        self.ingot(*self.run_one, "-o", "out")
        self.ingot("run", "m.plan", "-i", "rows.csv", "-o", "out")
        self.assertEqual(files_in("out"), ["outputs.csv"])
        self.ingot(*self.run_one, "-o", "out")
        self.assertEqual(files_in("out"), ["output_0.npy"])

    def test_a_replaced_file_keeps_its_mode_and_its_links(self):
        Path("link.plan").symlink_to("later.plan")
        self.ingot("compile", "m.onnx", "-o", "link.plan")
        for mode in 0o600, 0o775:
            Path("later.plan").chmod(mode)
            self.ingot("compile", "m.onnx", "-o", "link.plan", "--meta", f"mode={mode}")
            self.assertIn(f"{mode}", self.ingot("inspect", "later.plan").stdout)
            self.assertEqual(Path("later.plan").stat().st_mode & 0o777, mode)
            self.assertTrue(Path("link.plan").is_symlink())

    def test_a_read_only_file_is_refused(self):
        # Root may write any file, so a test that runs as root acts as another user.
        user = NOBODY if os.getuid() == 0 else None
        Path().chmod(0o777)
        Path("m.plan").chmod(0o444)
        before = Path("m.plan").read_bytes()
        command = [shutil.copy(INGOT, "./ingot"), "compile", "m.onnx", "-o", "m.plan", "--strip"]
        done = subprocess.run(command, user=user, capture_output=True, text=True)
        self.assertIn("cannot write m.plan: Permission denied", done.stderr)
        self.assertEqual(Path("m.plan").read_bytes(), before)
