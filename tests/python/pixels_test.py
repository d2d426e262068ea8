"""Tests how an image's pixels become input values: scaling, bit depth and transparency."""

import re
import struct
import zlib
from pathlib import Path

import ingot
import numpy as np
from models import DIGITS, identity
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from user import UserTest

COLOURS = np.random.default_rng(0).integers(0, 256, (6, 8, 4), np.uint8)
DEEP = np.random.default_rng(1).integers(0, 65536, (6, 8, 3), np.uint16)
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
NORMALISED = (COLOURS[..., :3] / 255 - MEAN) / DEVIATION
TORCHVISION = ["--mean", "0.485,0.456,0.406", "--scale", "1/0.229,1/0.224,1/0.225"]
RUN = ["run", "m.plan", "-i", "a.png"]


def save_deep_colours(path, pixels):
    """Writes `pixels` as a 16-bit RGB PNG, since Pillow can write 16 bits only in greyscale."""
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 16, 2, 0, 0, 0)
    file = b"\x89PNG\r\n\x1a\n"
    for chunk in b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND":
        file += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    Path(path).write_bytes(file)


def advice_in(done):
    return re.search(r"--mean \S+ --scale \S*\d", done.stderr)[0].split()


class Pixels(UserTest):
    def use(self, dtype, *shape):
        Path("m.onnx").write_bytes(identity(dtype, *shape).SerializeToString())
        self.compile()

    def echo(self, *options):
        self.ingot(*RUN, "-o", "out", *options)
        return np.load("out/output_0.npy")

    def test_numbers_for_pixels_up_to_one_are_refused_with_the_right_ones(self):
        Image.fromarray(COLOURS[..., :3]).save("a.png")
        self.use("float32", 6, 8, 3)
        advice = advice_in(self.refuses([*RUN, *TORCHVISION], "from 0 to 1", "123.675"))
        for options in advice, [*TORCHVISION, "--pixel-range", "1"]:
            assert_allclose(self.echo(*options), NORMALISED, atol=1e-5)
        for mean, scale in ("0.5", "2"), ("0.5", "1/127.5"), ("127.5", "2"):
            done = self.refuses([*RUN, "--mean", mean, "--scale", scale])
            self.assertEqual(advice_in(done), ["--mean", "127.5", "--scale", "1/127.5"])
        for mean, deviation in ("0.485", "0.229"), ("123.675", "58.4"):
            self.refuses([*RUN, "--mean", mean, "--scale", deviation], "deviation s as 1/s")
        meant = self.echo("--mean", "0.5", "--scale", "2", "--pixel-range", "255")
        assert_array_equal(meant, COLOURS[..., :3] * 2.0 - 1)

    def test_a_camera_refuses_them_too(self):
        Image.fromarray(COLOURS[..., :3]).save("a.png")
        self.use("float32", 6, 8, 3)
        camera = ["compile", "m.onnx", "-o", "m.plan", "--camera", "x"]
        self.refuses([*camera, "--mean", "0.5"], "--mean 127.5 --scale 1/255")
        advice = advice_in(self.refuses([*camera, *TORCHVISION], "from 0 to 1"))
        for options in advice, [*TORCHVISION, "--pixel-range", "1"]:
            self.ingot(*camera, *options)
            assert_allclose(self.echo(), NORMALISED, atol=1e-5)

    def test_so_does_a_camera_in_python(self):
        def echo(*numbers, **more):
            cameras = {"x": ingot.Camera(*numbers, **more)}
            plan = ingot.compile(identity("float32", 6, 8, 3), cameras=cameras)
            return plan.runner().run(COLOURS[..., :3].copy())[0]

        self.assertRaisesRegex(ingot.Error, "123.675.*1/58.395", echo, MEAN, 1 / DEVIATION)
        assert_allclose(echo(MEAN, 1 / DEVIATION, pixel_range=1), NORMALISED, atol=1e-5)
        assert_allclose(echo(0.5, pixel_range=1), COLOURS[..., :3] / 255 - 0.5, atol=1e-6)
        assert_array_equal(echo(0.5, 2, pixel_range=255), COLOURS[..., :3] * 2.0 - 1)

    def test_a_scale_that_a_quantised_input_would_clamp_is_refused(self):
        Image.fromarray(COLOURS[..., 0]).resize((8, 8)).save("a.png")
        self.ingot("compile", DIGITS / "digits.tflite", "-o", "m.plan")
        advice = advice_in(self.refuses([*RUN, "--scale", "1"], "holds only 0 to 1"))
        assert_array_equal(self.echo(*advice), self.echo("--scale", "1/255"))
        self.assertIn("clamped", self.ingot(*RUN, "--scale", "1", "--pixel-range", "255").stderr)

    def test_sixteen_bits_reach_an_input_that_holds_them(self):
        save_deep_colours("a.png", DEEP)
        self.use("float32", 3, 6, 8)
        planes = DEEP.transpose(2, 0, 1)
        for scale in "1/255", "1/65535":
            assert_allclose(self.echo("--scale", scale), planes / 65535, atol=1e-6)
        self.refuses([*RUN, "--scale", "1/1000"], "16 bits", "--pixel-range 65535")
        assert_array_equal(self.echo("--scale", "1", "--pixel-range", "65535"), planes)
        for dtype in "uint16", "int32":
            self.use(dtype, 6, 8, 3)
            assert_array_equal(self.echo("--bgr"), DEEP[..., ::-1])
        self.use("uint8", 6, 8, 3)
        assert_array_equal(self.echo(), DEEP >> 8)

    def test_resizing_keeps_sixteen_bits(self):
        Image.fromarray(np.full((12, 16), 1000, np.uint16)).save("a.png")
        self.use("uint16", 8, 8)
        assert_array_equal(self.echo("--resize", "pad"), np.pad([[1000] * 8] * 6, [(1, 1), (0, 0)]))

    def test_every_kind_of_transparency_is_laid_on_white(self):
        self.use("uint8", 6, 8, 3)
        whole = Image.fromarray(COLOURS)
        rgb, grey = whole.convert("RGB"), whole.convert("L")
        for picture, options in (
            (whole, {}),
            (whole.convert("LA"), {}),
            (rgb.quantize(4), {"transparency": bytes([0, 100, 255, 255])}),
            (rgb, {"transparency": rgb.getpixel((0, 0))}),
            (grey, {"transparency": grey.getpixel((0, 0))}),
        ):
            picture.save("a.png", **options)
            for colour, flags in ("white", []), ("black", ["--background", "black"]):
                behind = Image.new("RGBA", whole.size, colour)
                seen = Image.alpha_composite(behind, Image.open("a.png").convert("RGBA"))
                assert_allclose(self.echo(*flags), np.asarray(seen, int)[..., :3], atol=1)

    def test_ink_never_vanishes_in_its_background(self):
        self.use("uint8", 6, 8)
        ink = np.eye(6, 8, dtype=np.uint8) * 255
        Image.fromarray(np.dstack([0 * ink, ink])).save("a.png")
        assert_array_equal(self.echo(), 255 - ink)
        Image.fromarray(np.dstack([0 * ink + 255, ink])).save("a.png")
        self.refuses(RUN, "transparent", "--background black")
        assert_array_equal(self.echo("--background", "black"), ink)

    def test_an_input_with_alpha_gets_it_and_hidden_colours_stay_hidden(self):
        Image.fromarray(COLOURS).save("a.png")
        self.use("uint8", 6, 8, 4)
        assert_array_equal(self.echo(), COLOURS)
        red_beside_hidden_green = np.uint8([[[255, 0, 0, 255], [0, 255, 0, 0]] * 8] * 12)
        Image.fromarray(red_beside_hidden_green).save("a.png")
        small = self.echo("--resize", "stretch")
        assert_array_equal(small[..., :3], np.broadcast_to([255, 0, 0], (6, 8, 3)))
        assert_allclose(small[:, 1:-1, 3], 127.5, atol=1)
