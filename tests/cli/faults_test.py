"""Tests that a command leaves no stray file or process behind when it is cut short.

The causes are a full disk, an unwritable folder, a signal and a closed pipe.
"""

import os
import resource
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

from user import INGOT, UserTest, snapshot

WRITERS = [
    ["compile", "m.onnx", "-o"],
    ["run", "m.plan", "--data", "data", "-o"],
    ["inspect", "m.plan", "--html"],
    ["header", "m.plan", "-o"],
    ["export", "m.plan", "-o"],
    ["flash", "m.plan", "--board", "mps2-an386", "-o"],
]


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def end(pid):
    if is_running(pid):
        os.kill(int(pid), signal.SIGKILL)


class Faults(UserTest):
    def setUp(self):
        super().setUp()
        self.compile("--target", "cortex-m4")

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        return result

    def test_a_disk_that_fills_in_mid_file(self):
        names = {"compile": "old.plan", "inspect": "old.html", "header": "old.h"}
        for writer in WRITERS:
            old = names.get(writer[0], "old.hex")
            Path(old).write_text("as it was")
            before = snapshot()
            for path in "new/folder/out.hex", old:
                with self.subTest(writer[0], path=path):
                    command = [INGOT, *writer, path]
                    done = subprocess.run(command, capture_output=True, preexec_fn=fill_disk)
                    self.assertEqual((done.returncode, snapshot()), (1, before), done.stderr)
                    self.assertIn(b"cannot write", done.stderr)

    def test_a_folder_that_not_even_root_can_write(self):
        for writer in WRITERS:
            with self.subTest(writer[0]):
                self.refuses([*writer, "/proc/self/out.hex"], "cannot write")

    def test_a_full_standard_output(self):
        with Path("/dev/full").open("w") as full:
            done = subprocess.run([INGOT, "inspect", "m.plan"], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"standard output", done.stderr)

    def test_no_ending_leaves_an_emulator(self):
        command = [INGOT, "bench", "m.plan", "--board", "mps2-an386", "--runs", "100000"]
        for ending in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE:
            heed = partial(signal.signal, ending, signal.SIG_DFL)
            ingot = subprocess.Popen(command, preexec_fn=heed)
            self.addCleanup(ingot.kill)
            (emulator,) = self.wait_for(partial(children_of, ingot.pid))
            self.addCleanup(end, emulator)
            ingot.send_signal(ending)
            self.assertEqual(ingot.wait(60), -ending)
            self.wait_for(lambda pid=emulator: not is_running(pid))

    def test_an_interrupted_build_leaves_no_file(self):
        Path("scratch").mkdir()
        before = snapshot()
        ingot = subprocess.Popen(
            [INGOT, "export", "m.plan", "-o", "out", "--library"],
            env=os.environ | {"TMPDIR": str(Path("scratch").resolve())},
            preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(ingot.kill)
        self.wait_for(partial(children_of, ingot.pid))
        self.assertTrue(list(Path("scratch").glob("*/m.cpp")))
        ingot.send_signal(signal.SIGINT)
        self.assertEqual((ingot.wait(60), snapshot()), (-signal.SIGINT, before))

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        command = [INGOT, "selftest", "m.plan", "--board", "mps2-an386"]
        before = snapshot()
        # The emulator inherits `ingot`'s standard error, so `subprocess.run` returns only once the
        # emulator has exited too.
        done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=60)
        os.close(writer)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(snapshot(), before)
