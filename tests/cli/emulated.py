"""Helpers for tests that drive a bare-metal board, emulated by QEMU, through a serial port."""

import os
import pty
import re
import select
import struct
import subprocess
import threading
import time
import tty
import zlib
from pathlib import Path

from formats import Array, model, node, port, weight
from user import INGOT, UserTest


def firmware(board, name="ingot-monitor"):
    return INGOT.parents[2] / board / "bin" / name


def read_until(descriptor, pattern):
    text, deadline = b"", time.monotonic() + 60
    while not re.search(pattern, text):
        assert select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0], text
        text += os.read(descriptor, 4096)
        assert time.monotonic() < deadline, text
    return text.decode(errors="replace")


def frame(contents):
    contents += struct.pack("<I", zlib.crc32(contents))
    escaped = re.sub(rb"[\xc0\xc1\xf5]", lambda m: bytes([0xF5, m[0][0] ^ 0x80]), contents)
    return b"\xc0" + escaped + b"\xc1"


def request(command, data, sequence=0):
    return frame(struct.pack("<cBBBIII", b"Q", sequence, command, 0, 0, 0, 0) + data)


def adder(name, count, operator="Add"):
    """Returns an ONNX model with a single node, called `name`.

    The node applies `operator` to an input and a constant, each of `count` floats.
    """
    addend = weight("w", Array("f4", (count,), list(range(count))))
    ports = [port("x", "f4", (count,))], [port("y", "f4", (count,))]
    return model([node(operator, name, ["x", "w"], "y")], [addend], *ports)


class Emulator:
    """Runs a board in QEMU. `self.port` is the path of a pseudo-terminal connected to its UART."""

    def __init__(self, board, *loading):
        near, self.terminal = pty.openpty()
        tty.setraw(self.terminal)
        self.port = os.ttyname(self.terminal)
        machine = ["qemu-system-arm", "-M", board]
        if board == "virt-rv32":
            machine = ["qemu-system-riscv32", "-M", "virt", "-bios", "none"]
        command = [*machine, "-display", "none", "-serial", "stdio"]
        command += ["-monitor", "none", *loading]
        self.process = subprocess.Popen(command, stdin=near, stdout=near)
        os.close(near)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)

    def boot_text(self):
        text = read_until(self.terminal, rb"(stack: .*|SKIP no plan.*|Bail out.*)\r\n")
        tty.setraw(self.terminal)  # QEMU has turned on newline translation, so restore raw mode.
        return text


class BoardTest(UserTest):
    def setUp(self):
        super().setUp()
        self.plan("old")
        self.plan("new")

    def plan(self, name, count=200, *options, operator="Add"):
        """Compiles an `adder` model to `name`.plan, whose arena holds `count` floats."""
        Path(f"{name}.onnx").write_bytes(adder(name, count, operator))
        self.ingot("compile", f"{name}.onnx", "-o", f"{name}.plan", "--ram", "min", *options)

    def start(self, board, *options):
        self.ingot("flash", "old.plan", "--board", board, "--output", "image.hex", *options)
        emulator = self.enterContext(Emulator(board, "-device", "loader,file=image.hex"))
        return emulator, emulator.boot_text()

    def check_boots(self, emulator, step):
        """Checks that the board's boot plan is the one whose first step is called `step`.

        It asks the monitor to load the boot plan and run its self-test, which prints the step's
        name.
        """
        for command, data in (3, b"\xff" + bytes(7)), (10, b""):
            os.write(emulator.terminal, request(command, data))
            text = read_until(emulator.terminal, rb"\xc0R\x00\x00[^\xc1]*\xc1")
        self.assertIn(f"ok 2 - step 0 '{step}'", text)

    def relay(self, emulator, pass_on, line_seconds=0):
        """Opens a second serial port that forwards to the board, to simulate a faulty line.

        Bytes for the board go through `pass_on`, which may change them, or return None to unplug
        the port. Each line from the board is delayed by `line_seconds`. Returns the port's path and
        a function that stops the relay.
        """
        near, far = pty.openpty()
        tty.setraw(far)
        self.addCleanup(os.close, far)
        done = threading.Event()

        def work():
            while not done.is_set():
                ready = select.select([near, emulator.terminal], [], [], 0.05)[0]
                if emulator.terminal in ready:
                    for line in os.read(emulator.terminal, 4096).splitlines(keepends=True):
                        time.sleep(line_seconds * line.endswith(b"\r\n"))
                        os.write(near, line)
                if near in ready:
                    if (data := pass_on(os.read(near, 4096))) is None:
                        break
                    os.write(emulator.terminal, data)
            os.close(near)

        thread = threading.Thread(target=work)
        thread.start()
        return os.ttyname(far), lambda: (done.set(), thread.join())
