"""What the tests of the packages share. Each works in a temporary folder outside the checkout."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/cli"))
from snippets import blocks  # noqa: E402

PACKAGES, DIGITS = ROOT / "build/packages", ROOT / "examples/digits"
NATIVE = ROOT / "build/release/bin/ingot"
(_, PROJECT), (_, FETCH) = blocks("docs/install.md", "In a CMake project")
(FOUR_COMMANDS,) = (text for _, text in blocks("README.md") if text.startswith("ingot compile"))


def needs(system):
    """Skips the tests of a system only where `./dev package` was told to leave it out."""
    chosen = os.environ.get("INGOT_SYSTEMS", "").split()
    return unittest.skipIf(chosen and system not in chosen, f"{system} WAS NOT ASKED FOR")


def run(*command, **environment):
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def unpack(system, folder):
    """Unpacks a system's tarball or zip file, and returns the folder that it holds."""
    (archive,) = PACKAGES.glob(f"ingot-*-{system}.*")
    shutil.unpack_archive(archive, folder)
    (prefix,) = Path(folder).resolve().glob(f"ingot-*-{system}")
    return prefix


class Trial(unittest.TestCase):
    def setUp(self):
        self.here = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a b")))
        self.enterContext(contextlib.chdir(self.here))
        shutil.copy(DIGITS / "digits.tflite", ".")
        shutil.copytree(DIGITS / "data", "data")
        shutil.copytree(DIGITS, "examples/digits")
        Path("main.c").write_text(blocks("docs/c-api.md")[0][1])

    def check_command(self, ingot, *boards):
        """`ingot` holds the words that start the command."""
        options = "-o", "digits.plan", "--target", "cortex-m4", "--test-data", "data"
        run(*ingot, "compile", "digits.tflite", *options)
        run(*ingot, "export", "digits.plan", "-o", "exported")
        for where in [[], *(["--board", board] for board in boards)]:
            printed = run(*ingot, "run", "digits.plan", "--data", "data", *where)
            self.assertIn("int8 [1, 10]", printed)
            self.assertIn("# passed", run(*ingot, "selftest", "digits.plan", *where))

    def check_instruction_set(self, ingot):
        """Checks that a command for x86-64 finds the same instruction set as GCC's build does."""
        run(ingot, "compile", "digits.tflite", "-o", "host.plan")
        ours, native = (run(command, "selftest", "host.plan") for command in (ingot, NATIVE))
        self.assertEqual(ours, native)

    def check_readme(self, folder):
        """Runs the README's four commands, with the command in `folder`."""
        printed = run("bash", "-euc", FOUR_COMMANDS, PATH=f"{folder}:{os.environ['PATH']}")
        self.assertIn("# passed", printed)
        self.assertTrue(Path("firmware/digits.cpp").exists())

    def check_project(self, text, *options, emulator=(), **environment):
        Path("CMakeLists.txt").write_text(text)
        run("cmake", "-B", "out", "-G", "Ninja", *options, **environment)
        run("cmake", "--build", "out", **environment)
        self.assertIn("a bar is a one", run(*emulator, "out/app"))

    def check_prefix(self, prefix):
        self.check_command([prefix / "bin/ingot"], "microbit", "virt-rv32", "linux-aarch64")
        self.check_readme(prefix / "bin")
        self.check_project(PROJECT.replace("C CXX", "C"), f"-DCMAKE_PREFIX_PATH={prefix}")
        flags = "$(pkg-config --cflags --libs ingot-platform ingot-vulkan)"
        run(
            "sh",
            "-c",
            f'eval "cc -std=c99 -Iout/app_models main.c {flags}" && ./a.out',
            PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig",
        )
