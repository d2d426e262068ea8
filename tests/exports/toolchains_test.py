"""Builds two exports into one firmware with each compiler, and runs it on each emulated core."""

import itertools
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
INGOT = ROOT / "build/release/bin/ingot"
CORES = {
    "cortex-m0": ("soft", "microbit"),
    "cortex-m4": ("hard", "mps2-an386"),
    "cortex-m55": ("hard", "mps3-an547"),
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, f"{command}: {done.returncode}\n{done.stdout}{done.stderr[:4000]}"
    return done.stdout


def export(name, core, folder, *options):
    """Exports the example model `name`."""
    model = ROOT / "examples" / {"digits": "digits/digits.tflite", "wine": "wine/wine.onnx"}[name]
    with tempfile.TemporaryDirectory() as scratch:
        run(INGOT, "compile", model, "-o", f"{scratch}/{name}.plan", "--target", core)
        return run(INGOT, "export", f"{scratch}/{name}.plan", "-o", folder, *options)


def run_on(board, firmware):
    console = ["-display", "none", "-monitor", "none", "-serial", "null", "-semihosting"]
    run("timeout", "60", "qemu-system-arm", "-M", board, *console, "-kernel", firmware)


def build_and_run(core, compiler, lto):
    float_abi, board = CORES[core]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file in "Makefile", "main.c", "link.ld":
            shutil.copy(HERE / file, folder)
        # Between them, the builds have two plans, two direct exports, and one of each.
        export("digits", core, folder / "digits", *(["--direct"] if lto else []))
        export("wine", core, folder / "wine", *(["--direct"] if compiler == "gcc" else []))
        settings = f"CORE={core}", f"FLOAT_ABI={float_abi}", f"COMPILER={compiler}", f"LTO={lto}"
        run("make", "-C", folder, *settings)
        run_on(board, folder / "firmware.elf")


class Toolchains(unittest.TestCase):
    def test_every_core_and_compiler_with_and_without_lto(self):
        ways = itertools.product(CORES, ("gcc", "clang"), ("", "-flto"))
        with ThreadPoolExecutor(2) as pool:
            for way, job in [(way, pool.submit(build_and_run, *way)) for way in ways]:
                with self.subTest(way):
                    job.result()
