"""Tests the packages for other systems: Windows under Wine, and AArch64 Linux under QEMU."""

import json
import os
import pty
import shlex
import shutil
import struct
import subprocess
import tty
from pathlib import Path

from trial import NATIVE, PACKAGES, ROOT, Trial, needs, run, unpack

SHARED = ROOT.parent / "shared"
WINE_PREFIX = ROOT / "build/portable/wine"
WINE = {
    "WINEPREFIX": str(WINE_PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree=;mshtml=",
    "LC_ALL": "C.UTF-8",
}


def arguments_of(case):
    facts = json.loads((case / "case.json").read_text())
    words = [*case.glob("model.onnx"), *case.glob("model.tflite"), *facts.get("compile", [])]
    for name, extents in facts.get("shapes", {}).items():
        words += ["--shape", f"{name}={'x'.join(map(str, extents))}"]
    for name, value in facts.get("constants", {}).items():
        words += ["--constant", f"{name}={value}"]
    return words


class Foreign(Trial):
    def write_script(self, *words):
        """Makes `self.ingot` a script that starts the foreign command."""
        self.ingot = self.here / "foreign"
        self.ingot.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        self.ingot.chmod(0o755)

    def check_same_plan(self, *arguments):
        run(NATIVE, "compile", *arguments, "-o", "native.plan")
        run(self.ingot, "compile", *arguments, "-o", "foreign.plan")
        self.assertTrue(Path("native.plan").read_bytes() == Path("foreign.plan").read_bytes())

    def check_corpus(self, folder, pattern):
        cases = sorted(path.parent for path in SHARED.glob(f"{folder}/{pattern}/case.json"))
        self.assertTrue(cases, f"THERE IS NO CORPUS in {SHARED}")
        for case in cases:
            with self.subTest(case.name):
                self.check_same_plan(*arguments_of(case), "--target", "x86-64")
        run(SHARED / "check-corpus", "--ingot", self.ingot, "--corpus", SHARED / folder, pattern)

    def check_options_and_exports(self):
        self.check_command([self.ingot])
        self.check_same_plan("digits.tflite", "--target", "aarch64", "--vulkan")
        self.check_same_plan("digits.tflite", "--target", "cortex-m4", "--ram", "min")
        for options in [], ["--direct"], ["--for", "arduino"]:
            exports = []
            for number, ingot in enumerate((NATIVE, self.ingot)):
                folder = Path(f"export{number}{len(options)}")
                run(ingot, "export", "foreign.plan", "-o", folder, *options)
                files = (path for path in folder.rglob("*") if path.is_file())
                exports.append({path.relative_to(folder): path.read_bytes() for path in files})
            self.assertTrue(exports[0] and exports[0] == exports[1], options)


@needs("windows-x86_64")
class Windows(Foreign):
    @classmethod
    def setUpClass(cls):
        # With a server and its services already running, each command starts at once.
        quiet = {"env": os.environ | WINE, "stdout": subprocess.DEVNULL, "check": True}
        WINE_PREFIX.mkdir(parents=True, exist_ok=True)
        subprocess.run(["wineserver", "--persistent"], stderr=subprocess.DEVNULL, **quiet)
        cls.addClassCleanup(run, "wineserver", "--kill", **WINE)
        subprocess.run(["wineboot"], stderr=subprocess.DEVNULL, **quiet)

    def setUp(self):
        super().setUp()
        self.program = unpack("windows-x86_64", ".") / "bin/ingot.exe"
        settings = (f"{name}={value}" for name, value in WINE.items())
        self.write_script("env", *settings, "wine", self.program)

    def test_the_corpus(self):
        self.check_corpus("corpus", "*")

    def test_options_and_exports(self):
        self.check_options_and_exports()

    def test_unicode_paths(self):
        shutil.copy("digits.tflite", "модель 数字.tflite")
        run(self.ingot, "compile", "модель 数字.tflite", "-o", "é 😀\\计划.plan")
        shutil.copy("data/0/input_0.npy", "вход.npy")
        for _ in "first", "replacing":
            run(
                self.ingot,
                "run",
                "é 😀/计划.plan",
                "-i",
                "вход.npy",
                "-o",
                "выход",
                "--threads",
                "2",
            )
        self.assertTrue(Path("выход/output_0.npy").exists())
        done = subprocess.run([self.ingot, "inspect", "нет.plan"], capture_output=True)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr.decode(), r"^error: cannot read нет.plan: [^\r]*\n$")

    def test_the_null_device(self):
        run(self.ingot, "compile", "digits.tflite", "-o", "NUL")
        self.assertFalse(Path("NUL").exists())

    def test_threads_and_vectors(self):
        self.check_instruction_set(self.ingot)
        (case,) = SHARED.glob("corpus/tiny-resnet8-int8")
        run(self.ingot, "compile", *arguments_of(case), "-o", "m.plan", "--threads", "2")
        self.assertIn("2 threads", run(self.ingot, "bench", "m.plan", "--threads", "2"))
        self.assertIn("# passed", run(self.ingot, "selftest", "m.plan", "--threads", "2"))

    def test_keys_and_images(self):
        run(self.ingot, "compile", "digits.tflite", "-o", "m.plan", "--target", "cortex-m4")
        for ingot, image in (NATIVE, "a.hex"), (self.ingot, "b.hex"):
            run(ingot, "flash", "m.plan", "--board", "netduinoplus2", "-o", image)
        self.assertEqual(Path("a.hex").read_bytes(), Path("b.hex").read_bytes())
        run(self.ingot, "keygen", "-o", "ключ.pem")
        shutil.copy("m.plan", "n.plan")
        sign = self.ingot, "sign", "m.plan", "--key", "ключ.pem", "--counter", "1"
        self.assertNotIn(b"other users", subprocess.run(sign, capture_output=True).stderr)
        run(NATIVE, "sign", "n.plan", "--key", "ключ.pem", "--counter", "1")
        self.assertEqual(Path("m.plan").read_bytes(), Path("n.plan").read_bytes())

    def test_a_serial_port(self):
        board, port = pty.openpty()
        tty.setraw(port)
        link = WINE_PREFIX / "dosdevices/com77"
        link.unlink(missing_ok=True)
        link.symlink_to(os.ttyname(port))
        self.addCleanup(link.unlink)
        monitor = [NATIVE.with_name("ingot-monitor"), "stored.plan"]
        self.addCleanup(os.close, port)
        self.addCleanup(os.close, board)
        run(self.ingot, "compile", "digits.tflite", "-o", "m.plan")
        with subprocess.Popen(monitor, stdin=board, stdout=board) as serving:
            try:
                self.assertIn(
                    "ok 1 - plan checksum", run(self.ingot, "flash", "m.plan", "--port", "COM77")
                )
            finally:
                serving.kill()
        self.assertEqual(Path("stored.plan").read_bytes(), Path("m.plan").read_bytes())

    def test_starting_a_program_with_no_shell(self):
        run(self.ingot, "compile", "digits.tflite", "-o", "m.plan")
        command = self.ingot, "selftest", "m.plan", "--via", f'"Z:{self.program}" --version'
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertRegex(done.stderr, r"exited with status 0\n  it printed: ingot \d")


@needs("linux-aarch64")
class Aarch64(Foreign):
    def setUp(self):
        super().setUp()
        program = unpack("linux-aarch64", ".") / "bin/ingot"
        cpu = "-cpu", "cortex-a76"
        self.write_script("qemu-aarch64", *cpu, "-L", "/usr/aarch64-linux-gnu", program)

    def test_the_tiny_cases(self):
        self.check_corpus("corpus", "tiny-*")

    def test_options_and_exports(self):
        self.check_options_and_exports()

    def test_deb(self):
        run("dpkg", "-x", *PACKAGES.glob("*_arm64.deb"), "root")
        self.write_script("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "root/usr/bin/ingot")
        self.check_command([self.ingot], "microbit")


@needs("macos-aarch64")
class MacOs(Trial):
    def test_it_is_a_signed_program_that_needs_only_the_system(self):
        """Nothing here can run it."""
        program = (unpack("macos-aarch64", ".") / "bin/ingot").read_bytes()
        magic, cpu, _, kind, count = struct.unpack_from("<5I", program)
        self.assertEqual((magic, cpu, kind), (0xFEEDFACF, 0x100000C, 2))
        load_library, code_signature = 0xC, 0x1D
        commands, at = [], 32
        for _ in range(count):
            command, size = struct.unpack_from("<2I", program, at)
            commands.append((command, program[at + 24 : at + size].rstrip(b"\0")))
            at += size
        libraries = [name for command, name in commands if command == load_library]
        self.assertEqual(libraries, [b"/usr/lib/libSystem.B.dylib"])
        self.assertIn(code_signature, dict(commands))
