"""Tests plans whose self-test leaves some steps unchecked.

Such a self-test does not pass, and `ingot flash` installs the plan only with `--allow-unchecked`.
"""

import shlex
from pathlib import Path

from emulated import BoardTest
from formats import model, node, port
from rollback_test import hide_new_commands
from user import MONITOR

# `doubtful_model()` as the first release compiled it. Its self-test has no probes (tests of single
# steps on fixed inputs), so the step whose result depends on rounding is unchecked.
RELEASED = Path(__file__).parents[1] / "frozen/v1/unchecked.released"
CAUSE = "leaves 1 of 3 steps unchecked"


def doubtful_model():
    nodes = [node("Exp", "exp", ["x"], "e"), node("Log", "log", ["e"], "l")]
    nodes.append(node("Less", "less", ["x", "l"], "y"))
    return model(nodes, [], [port("x", "f4", (50,))], [port("y", "b1", (50,))])


class Unchecked(BoardTest):
    def test_the_released_plan_is_no_pass_and_a_new_one_is(self):
        tap = self.refuses(["selftest", RELEASED], "compile the plan again").stdout
        self.assertRegex(tap, r"# SKIP unchecked\n(.*\n)*Bail out!.*\n# checked 2 of 3 steps\n$")
        Path("doubtful.onnx").write_bytes(doubtful_model())
        self.ingot("compile", "doubtful.onnx", "-o", "doubtful.plan")
        self.assertRegex(self.ingot("selftest", "doubtful.plan").stdout, "checked 3 of 3 steps\n$")

    def test_a_linux_board_keeps_it_only_if_told(self):
        flash = ["flash", RELEASED, "--via", shlex.join([str(MONITOR), "boot.plan"])]
        self.refuses(flash, CAUSE, "--allow-unchecked")
        self.assertFalse(Path("boot.plan").exists())
        self.ingot(*flash, "--allow-unchecked")
        self.assertEqual(Path("boot.plan").read_bytes(), RELEASED.read_bytes())

    def test_an_image_holds_it_only_if_told(self):
        flash = ["flash", RELEASED, "--board", "microbit", "--output", "image.hex"]
        self.refuses(flash, CAUSE, "--allow-unchecked")
        self.ingot(*flash, "--allow-unchecked")

    def test_it_reaches_a_slot_through_ram_if_told(self):
        board, _ = self.start("microbit")
        self.ingot("flash", "new.plan", "--port", board.port)
        self.ingot("flash", RELEASED, "--port", board.port, "--allow-unchecked")
        self.ingot("rollback", "--port", board.port)
        self.check_boots(board, "new")

    def test_an_old_monitor_gets_no_plan_that_it_cannot_check(self):
        Path("doubtful.onnx").write_bytes(doubtful_model())
        compiled = self.ingot("compile", "doubtful.onnx", "-o", "doubtful.plan", "--format", "1")
        self.assertIn("first release leaves 1 of 3 steps unchecked", compiled.stderr)
        board, _ = self.start("microbit")
        name, stop = self.relay(board, hide_new_commands)
        try:
            self.refuses(["flash", "doubtful.plan", "--port", name], "too old to check 1 of")
        finally:
            stop()
        self.check_boots(board, "old")
