"""Tests that `ingot` waits for a board's boot self-test, but gives up on a board that is stuck."""

import os
import pty
import shlex
import subprocess
import sys
import termios
import time
import tty

from emulated import BoardTest
from user import INGOT, MONITOR

SERVE = shlex.quote(str(MONITOR))
HEADER = "echo TAP version 13; echo 1..9"


class SlowBoot(BoardTest):
    def gives_up(self, command, *causes, timeout="1"):
        self.refuses(["selftest", "old.plan", "--timeout", timeout, "--via", command], *causes)

    def test_a_port_that_is_opened_during_a_long_silent_step(self):
        near, far = pty.openpty()
        self.addCleanup(os.close, near)
        self.addCleanup(os.close, far)
        tty.setraw(far)
        command = [INGOT, "selftest", "old.plan", "--port", os.ttyname(far)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as ingot:
            self.assertIn("boot self-test", ingot.stderr.readline())
            time.sleep(1)
            # Discard what `ingot` has sent so far, as a busy board's UART would.
            termios.tcflush(near, termios.TCIFLUSH)
            with subprocess.Popen([MONITOR], stdin=near, stdout=near) as monitor:
                printed = ingot.communicate()
                monitor.kill()
        self.assertEqual(ingot.returncode, 0, printed)

    def test_a_self_test_that_outlasts_the_timeout(self):
        lines = "for n in 3 4 5 6 7 8 9; do echo ok $n - step; sleep 0.2; done"
        for boot in (
            f"{HEADER}; {lines}",
            f"printf '\\300'; {HEADER}; echo ok 1 - plan checksum; sleep 2; {lines}",
            f"echo 'tep 0 of a line that was cut'; {lines}",
        ):
            self.ingot("selftest", "old.plan", "--timeout", "1", "--via", f"{boot}; {SERVE}")

    def test_a_self_test_that_stops(self):
        stuck = f"{HEADER}; echo ok 1 - plan checksum; while sleep 0.1; do echo noise; done"
        self.gives_up(stuck, "stopped after `ok 1 - plan checksum`", timeout="0.4")

    def test_a_self_test_with_no_monitor_behind_it(self):
        start = time.monotonic()
        self.gives_up(f"{HEADER}; echo ok 9 - output; sleep 600", "did not answer")
        self.assertLess(time.monotonic() - start, 15)

    def test_self_tests_that_never_end(self):
        self.gives_up(f"while :; do {HEADER}; echo ok 1; sleep 0.1; done", "keep resetting")
        self.gives_up("yes 'ok 1 - step'", "never ends")
        self.gives_up("seq -f 'ok %.0f' inf", "found no monitor", timeout="0.05")

    def test_a_self_test_that_is_asked_for_may_print_slowly(self):
        emulator, _ = self.start("microbit")
        name, stop = self.relay(emulator, lambda data: data, line_seconds=0.4)
        try:
            self.ingot("selftest", "old.plan", "--port", name, "--timeout", "1.5")
        finally:
            stop()

    def test_a_board_that_restarts_does_not_answer_for_its_boot_plan(self):
        # Simulates a restart. The first monitor gets the requests up to, but not including, the
        # request for the self-test (command 0x0a). A second, fresh monitor gets the later ones.
        relay = (
            "import os, re\n"
            "while data := os.read(0, 65536):\n"
            "    if re.match(rb'(?s)\\xc0Q.\\x0a', data): break\n"
            "    os.write(1, data)"
        )
        first = shlex.join([sys.executable, "-c", relay])
        command = f"{first} | {SERVE} old.plan; {SERVE} old.plan"
        self.refuses(["selftest", "new.plan", "--via", command], "lost the monitor", "restarted")
