"""Builds exports for RISC-V in many ways, and runs the self-test of each on an emulator."""

import tempfile
import unittest
from pathlib import Path

from toolchains_test import INGOT, ROOT, run

DIGITS, WINE = ROOT / "examples/digits/digits.tflite", ROOT / "examples/wine/wine.onnx"
CASES = ROOT.parent / "shared/cases"


def headers_of_libstdcxx():
    """Returns the flags for a real C++ library's headers, as a vendor's compiler has them."""
    folder = max(Path("/usr/include/newlib/c++").iterdir())
    return [f"-I{folder}", f"-I{folder}/arm-none-eabi/thumb/v6-m/nofp"]


class Riscv(unittest.TestCase):
    def check(self, model, *options, flags=()):
        """Builds the example with the printed command and these further flags, and runs it."""
        with (
            self.subTest(model=model, options=options, flags=flags),
            tempfile.TemporaryDirectory() as folder,
        ):
            run(INGOT, "compile", model, "-o", f"{folder}/m.plan", "--target=riscv32")
            printed = run(INGOT, "export", f"{folder}/m.plan", "-o", folder, *options)
            run(*printed.splitlines()[-1].split(), *flags, cwd=folder)
            machine = ["timeout", "60", "qemu-system-riscv32", "-M", "virt", "-bios", "none"]
            run(
                *machine, "-nographic", "-monitor", "none", "-semihosting", "-kernel", f"{folder}/m"
            )

    def test_every_kind_of_export(self):
        self.check(DIGITS, flags=["-Wall", "-Wextra", "-Wpedantic", "-Werror"])
        self.check(WINE, "--direct")
        self.check(DIGITS, "--library")
        self.check(DIGITS, "--library", "--direct")

    def test_other_flags_and_cores(self):
        self.check(DIGITS, flags=["-O0"])
        self.check(DIGITS, "--direct", flags=["-Os", "-flto", "-march=rv32imac"])
        self.check(DIGITS, "--direct", flags=["-march=rv32imafc", "-mabi=ilp32f"])

    def test_a_compiler_that_has_a_cxx_library(self):
        self.check(DIGITS, flags=headers_of_libstdcxx())

    def test_the_kernels_that_use_most_of_the_cxx_library(self):
        self.assertTrue(CASES.exists(), f"{CASES} is missing, so THESE KERNELS WERE NOT TESTED")
        for case in "detect-ssd-int8-regular", "detect-onnx-nms", "sound-keras-mfcc":
            self.check(next((CASES / case).glob("model.*")))
