"""Tests what needs no package: the installed files, and the messages about missing parts."""

import os
import shutil
import subprocess
from pathlib import Path

from trial import ROOT, Trial, run

BUILD = ROOT / "build/release"


def configure(*options):
    command = ["cmake", "-GNinja", "-S", ROOT, "-B", "out", *options]
    return subprocess.run(command, capture_output=True, text=True)


class Installed(Trial):
    def test_the_installed_files_work_from_any_folder(self):
        run("cmake", "--install", BUILD, "--prefix", "installed")
        self.check_prefix(Path("installed").rename("moved").resolve())

    def test_one_message_names_every_missing_package(self):
        done = configure(*(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "ONNX")))
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("apt-get install libfmt-dev libonnx-dev\n", done.stderr)

    def test_a_board_with_no_compiler_or_emulator_names_its_packages(self):
        Path("path").mkdir()
        for program in Path("/usr/bin").iterdir():
            if not program.name.startswith(("arm-none-eabi-", "qemu-")):
                Path("path", program.name).symlink_to(program)
        options = "-DINGOT_BUILD_MONITORS=ON", f"-DINGOT_MONITORS={self.here}"
        only_there = f"-DCMAKE_PROGRAM_PATH={self.here}/path", "-DCMAKE_IGNORE_PATH=/usr/bin;/bin"
        done = configure(*options, *only_there)
        self.assertEqual(done.returncode, 0, done.stderr)

        shutil.copy(BUILD / "bin/ingot", ".")
        run("./ingot", "compile", "digits.tflite", "-o", "m.plan", "--target", "cortex-m4")
        for monitors, packages in (
            ("out/monitors", "install gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-"),
            (ROOT / "build", "install qemu-system-arm"),
        ):
            done = subprocess.run(
                ["./ingot", "selftest", "m.plan", "--board", "netduinoplus2"],
                env=os.environ | {"INGOT_MONITORS": str(monitors), "PATH": "path"},
                capture_output=True,
                text=True,
            )
            self.assertEqual(done.returncode, 1)
            self.assertIn(packages, done.stderr)
