"""Tests `ingot-monitor` run on its own, and `--via` with commands that misbehave."""

import shlex
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

from formats import load
from user import IDS, INGOT, MONITOR, UserTest, scores

SERVE = shlex.quote(str(MONITOR))


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


class Links(UserTest):
    def setUp(self):
        super().setUp()
        self.compile()

    def check_ends(self, pid):
        deadline = time.monotonic() + 10
        while is_running(pid):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def check_run(self, command):
        self.ingot("run", "m.plan", "-i", *self.inputs, "-o", "out", "--via", command)
        self.assertEqual(load("out/output_0.npy"), scores(IDS))

    def refuses_via(self, command, *causes):
        arguments = ["run", "m.plan", "-o", "out", "-i", *self.inputs, "--timeout", "2"]
        return self.refuses([*arguments, "--via", command], *causes)

    def test_the_monitor_boots_its_plan_with_no_host(self):
        for plan, status, text in (
            ("m.plan", 0, "ok 4 - output 0 'scores'"),
            ("m.onnx", 1, "Bail out! not an Ingot plan"),
            ("absent", 1, "No such file"),
            ("--help", 2, "usage"),
        ):
            done = subprocess.run([MONITOR, plan], input="", capture_output=True, text=True)
            self.assertEqual(done.returncode, status)
            self.assertIn(text, done.stdout + done.stderr)

    def test_a_banner_and_a_booted_plan_do_not_disturb(self):
        plan = Path("m.plan").read_bytes()
        Path("boot.plan").write_bytes(plan)
        self.compile("--meta", "version=2")
        self.check_run(f"echo Welcome; {SERVE} boot.plan")
        self.assertEqual(Path("boot.plan").read_bytes(), plan)

    def test_lost_damaged_and_doubled_frames_are_overcome(self):
        noisy_line = Path(__file__).with_name("noisy_line.py")
        self.check_run(shlex.join([sys.executable, str(noisy_line), str(MONITOR)]))

    def test_closed_standard_streams_do_not_disturb(self):
        words = [INGOT, "run", "m.plan", "-i", *self.inputs, "-o", "out"]
        line = shlex.join(map(str, [*words, "--via", SERVE]))
        subprocess.run(f"{line} <&- 2>&-", shell=True, stdout=subprocess.DEVNULL, check=True)
        self.assertEqual(load("out/output_0.npy"), scores(IDS))

    def test_a_command_that_dies(self):
        self.refuses_via("exit 7", "found no monitor: `exit 7` exited with status 7")
        self.refuses_via("no-such-command", "status 127")
        self.refuses_via("kill -9 $$", "signal 9")
        self.refuses_via(f"dd bs=1 count=2000 status=none | {SERVE}", "lost the monitor")

    def test_a_command_that_is_no_monitor(self):
        self.refuses_via("cat", "did not answer within 2 s")
        self.refuses_via("yes hello", "did not answer", "it printed: hello")

    def test_a_monitor_of_another_version(self):
        reply = struct.pack("<cBBBIqI", b"R", 1, 0, 0, 2**32 - 1, 0, 99)
        reply += struct.pack("<I", zlib.crc32(reply))
        Path("reply").write_bytes(b"\xc0" + reply + b"\xc1")
        self.refuses_via("cat reply -", "version 99", "update the ingot command")

    def test_a_silent_command_is_ended_with_all_that_it_started(self):
        done = self.refuses_via("sleep 60 & echo $! >&2; wait", "did not answer")
        self.check_ends(int(done.stderr.split()[0]))

    def test_a_signal_to_ingot_ends_the_command(self):
        command = "sleep 60 & head -c1 >/dev/null; echo $! >&2; wait"
        arguments = [INGOT, "selftest", "m.plan", "--via", command]
        with subprocess.Popen(arguments, stderr=subprocess.PIPE) as ingot:
            pid = int(ingot.stderr.readline())
            ingot.terminate()
        self.check_ends(pid)
