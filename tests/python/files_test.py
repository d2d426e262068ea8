"""Tests the input files that `ingot run` accepts: arrays, ONNX tensors, images and CSV tables."""

import csv
import io
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
from models import DIGITS, HOSTILE, WINE, build, floats, identity
from numpy.testing import assert_allclose, assert_array_equal
from onnx import numpy_helper
from PIL import Image, ImageOps
from user import INGOT, UserTest

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)


class Files(UserTest):
    def use(self, model, *options):
        Path("m.onnx").write_bytes(
            model.read_bytes() if isinstance(model, Path) else model.SerializeToString()
        )
        self.compile(*options)

    def echo(self, file, *options):
        self.notes = self.ingot("run", "m.plan", "-i", file, "-o", "out", *options).stderr
        return np.load("out/output_0.npy")

    def table(self, text, *options):
        Path("t.csv").write_text(text)
        done = self.ingot("run", "m.plan", "-i", "t.csv", *options)
        self.notes = done.stderr
        return list(csv.reader(io.StringIO(done.stdout)))

    def test_arrays(self):
        x = floats(1, 2, 3)
        self.use(identity("float32", 1, 2, 3))
        np.save("\u0444 a.npy", np.asfortranarray(x[0]).astype(">f4"))
        Path("a.pb").write_bytes(numpy_helper.from_array(x).SerializeToString())
        x.tofile("a.BIN")
        for file in "\u0444 a.npy", "a.pb", "a.BIN":
            assert_array_equal(self.echo(file), x)
            self.assertEqual(self.notes, "")
        np.save("a.npy", x.astype(np.float64))
        assert_array_equal(self.echo("a.npy"), x)
        self.assertIn("a.npy is float64", self.notes)
        np.save("a.npy", np.full((2, 3), 1e40))
        self.refuses(["run", "m.plan", "-i", "a.npy"], "beyond float32")
        x[0, 0].tofile("a.BIN")
        self.refuses(["run", "m.plan", "-i", "a.BIN"], "12 bytes", "takes 24")
        Path("a.pb").write_bytes(b"\xff\xff")
        self.refuses(["run", "m.plan", "-i", "a.pb"], "not an ONNX tensor")

    def test_integers_change_their_width_if_they_fit(self):
        self.use(identity("int8", 2))
        np.save("a.npy", [1, -128])
        assert_array_equal(self.echo("a.npy"), [1, -128])
        np.save("a.npy", [1, 128])
        self.refuses(["run", "m.plan", "-i", "a.npy"], "int8 cannot hold the value 128")

    def test_floats_are_quantised_with_a_note(self):
        self.use(DIGITS / "digits.tflite")
        port = self.report("inspect")["inputs"][0]
        real = (
            np.load(DIGITS / "data/0/input_0.npy") - np.float32(port["zero_point"])
        ) * np.float32(port["scale"])
        np.save("a.npy", real)
        assert_array_equal(self.echo("a.npy"), np.load(DIGITS / "data/0/output_0.npy"))
        self.assertRegex(self.notes, "quantised to int8 [^;]*$")
        real[0, 0, :2] = 7
        np.save("a.npy", real)
        self.echo("a.npy")
        self.assertIn("2 of 64 values lay outside", self.notes)
        np.save("a.npy", real * np.nan)
        self.refuses(["run", "m.plan", "-i", "a.npy"], "NaN")

    def test_onnx_test_data(self):
        self.use(identity("float32", 2))
        Path("sets/test_data_set_0").mkdir(parents=True)
        for side in "input", "output":
            Path(f"sets/test_data_set_0/{side}_0.pb").write_bytes(
                numpy_helper.from_array(floats(2)).SerializeToString()
            )
        self.assertIn("agrees with 1 set", self.compile("--test-data", "sets").stdout)

    def test_an_image_takes_the_layout_of_the_input(self):
        Image.fromarray(PIXELS).save("a.png")
        self.use(identity("uint8", 1, 6, 8, 3))
        assert_array_equal(self.echo("a.png")[0], PIXELS)
        self.use(identity("float32", 1, 3, 6, 8))
        self.refuses(["run", "m.plan", "-i", "a.png"], "--scale")
        got = self.echo("a.png", "--bgr", "--mean", "1,2,3", "--scale", "1/4")
        assert_array_equal(got[0].transpose(1, 2, 0), (PIXELS[..., ::-1] - [1.0, 2, 3]) / 4)
        self.use(identity("uint8", 1, 6, 8))
        assert_allclose(
            self.echo("a.png")[0], np.asarray(Image.fromarray(PIXELS).convert("L"), int), atol=2
        )
        self.assertIn("turned to grey", self.notes)
        Path("a.png").write_bytes(Path("a.png").read_bytes()[:60])
        self.refuses(["run", "m.plan", "-i", "a.png"], "a.png", "damaged")

    def test_resizing_is_explicit(self):
        picture = Image.fromarray(PIXELS).resize((80, 40), Image.BICUBIC)
        picture.save("a.png")
        self.use(identity("uint8", 20, 20, 3))
        self.refuses(["run", "m.plan", "-i", "a.png"], "80 wide and 40 high", "--resize")
        for how, expected in (
            ("stretch", picture.resize((20, 20), Image.BILINEAR)),
            ("crop", picture.crop((20, 0, 60, 40)).resize((20, 20), Image.BILINEAR)),
            ("pad", ImageOps.pad(picture, (20, 20), Image.BILINEAR)),
        ):
            self.assertLess(
                np.abs(self.echo("a.png", "--resize", how) - np.asarray(expected, int)).mean(), 1
            )

    def test_a_photograph_is_turned_upright(self):
        self.use(identity("uint8", 8, 8, 3))
        for orientation in range(1, 9):
            exif = Image.Exif()
            exif[0x112] = orientation
            for file in "a.jpg", "a.png":
                Image.fromarray(PIXELS).resize((8, 8)).save(file, exif=exif, subsampling=0)
                upright = np.asarray(ImageOps.exif_transpose(Image.open(file)), int)
                assert_allclose(self.echo(file), upright, atol=3)

    def test_options_for_images_are_never_ignored_in_silence(self):
        self.use(identity("uint8", 6, 8, 3))
        np.save("a.npy", PIXELS)
        assert_array_equal(self.echo("a.npy", "--bgr"), PIXELS)
        self.assertIn("is no image", self.notes)
        Image.fromarray(PIXELS).save("a.png")
        self.refuses(["run", "m.plan", "-i", "a.png", "--scale", "2"], "leave out --scale")

    def test_rows_run_batch_by_batch(self):
        rows = np.concatenate([np.load(WINE / f"data/{k % 3}/input_0.npy") for k in range(5)])
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        self.use(WINE / "wine.onnx")
        one_by_one = self.table(text)
        self.assertEqual(len(one_by_one), 6)
        self.assertEqual(one_by_one[0][:2], ["output_label", "output_probability_0"])
        label = self.report("inspect")["outputs"][0]["labels"][
            np.load(WINE / "data/1/output_0.npy")[0]
        ]
        self.assertEqual(one_by_one[2][0], label)
        self.compile("--shape", "X=2x13")
        self.assertEqual(self.table(text), one_by_one)
        self.table(text, "-o", "r.csv")
        self.assertEqual(list(csv.reader(io.StringIO(Path("r.csv").read_text()))), one_by_one)
        self.refuses(["run", "m.plan", "-i", "t.csv", "-o", "t.csv"], "would replace")

    def test_columns_go_to_inputs_by_name_and_names_stay_text(self):
        column = ("float32", (1, 1))
        self.use(build({"a": column, "b": column}, [("Sub", ["a", "b"], HOSTILE)]))
        (name,), *rows = self.table("b,note,a\n1,x,5\n,y,3\n")
        self.assertEqual(rows, [["4"], ["nan"]])
        self.assertIn("1 missing value", self.notes)
        self.assertTrue(name.startswith('\'=<b>"a", ') and name.isprintable())

    def test_a_failed_row_is_named(self):
        self.compile()
        Path("t.csv").write_text("\n0,1,1,1,1,1,1\n0,1,9999,1,1,1,1\n")
        self.refuses(["run", "m.plan", "-i", "t.csv", "-o", "r.csv"], "line 3", "9999")

    def test_a_terminal_sees_progress(self):
        ours, theirs = pty.openpty()
        subprocess.run(
            [INGOT, "compile", "m.onnx", "-o", "m.plan"],
            stdout=subprocess.DEVNULL,
            stderr=theirs,
            check=True,
        )
        self.assertRegex(os.read(ours, 999), rb"\rimporting.*\r\x1b\[K$")
        os.close(ours)
        os.close(theirs)
