"""Tests that a board keeps its rollback plan, the one that `ingot rollback` returns to.

Only an update may discard that plan, unless the user gives `--erase-rollback`.
"""

import re
import shlex
import struct
import zlib
from pathlib import Path

from emulated import BoardTest, request
from formats import Array, load, save
from user import MONITOR

# A number of floats whose arena fits in the micro:bit's RAM, but not together with the plan itself.
LARGE = 2200


def spoil(plan):
    """Changes a constant in `plan` and fixes the checksum, so it opens but fails its self-test."""
    data = bytearray(Path(plan).read_bytes())
    data[data.index(struct.pack("<2f", 198, 199)) + 7] += 4
    struct.pack_into("<I", data, 16, zlib.crc32(data[:16] + data[20:]))
    Path(plan).write_bytes(data)


def hide_new_commands(data):
    """A relay filter that makes the monitor behave like an old one with only commands 0 to 16.

    It replaces requests for kListPlans and kBeginPlanInRam with requests for an unknown command.
    """
    return re.sub(
        rb"(?s)\xc0Q(.)[\x11\x12]\x00[^\xc1]*\xc1", lambda m: request(200, b"", m[1][0]), data
    )


class BareMetal(BoardTest):
    def start_updated(self, count=200):
        """Starts a micro:bit that boots the plan 'new' and can roll back to the plan 'old'."""
        self.plan("old", count)
        self.plan("new", count)
        self.plan("third", count)
        save("x.npy", Array("f4", (count,), [1] * count))
        self.board, _ = self.start("microbit")
        self.port = ["--port", self.board.port]
        self.ingot("flash", "new.plan", *self.port)

    def check_tries(self, name, *options):
        """Self-tests, runs and benchmarks plan `name` on the board. Returns `bench`'s stderr."""
        where = [f"{name}.plan", *self.port, *options]
        self.assertIn(f"step 0 '{name}'", self.ingot("selftest", *where).stdout)
        self.ingot("run", *where, "-i", "x.npy", "-o", "out")
        self.assertEqual(load("out/output_0.npy").values[:3], [1, 2, 3])
        return self.ingot("bench", *where).stderr

    def check_rolls_back(self, first="new", second="old"):
        self.check_boots(self.board, first)
        self.ingot("rollback", *self.port)
        self.check_boots(self.board, second)

    def check_has_no_rollback(self, boots="new"):
        self.refuses(["rollback", *self.port], "no earlier plan")
        self.check_boots(self.board, boots)

    def test_the_plans_in_the_slots_are_tried_where_they_lie(self):
        self.start_updated(LARGE)
        self.assertEqual(self.check_tries("new") + self.check_tries("old"), "")
        self.check_rolls_back()

    def test_a_small_plan_is_tried_in_ram(self):
        self.start_updated()
        self.assertIn("lies in RAM", self.check_tries("third"))
        self.check_rolls_back()

    def test_a_large_plan_takes_the_slot_only_if_that_is_allowed_or_it_is_empty(self):
        self.start_updated(LARGE)
        for command in ["selftest"], ["bench"], ["run", "-i", "x.npy"]:
            self.refuses([command[0], "third.plan", *command[1:], *self.port], "--erase-rollback")
        self.check_tries("old")
        self.check_tries("third", "--erase-rollback")
        self.check_has_no_rollback()
        self.assertEqual(self.check_tries("old"), "")
        self.check_has_no_rollback()

    def test_flashing_the_installed_plan_keeps_the_rollback(self):
        self.start_updated(LARGE)
        self.assertIn("as it did before", self.ingot("flash", "new.plan", *self.port).stdout)
        self.check_rolls_back()
        self.ingot("flash", "old.plan", *self.port)
        self.check_has_no_rollback("old")

    def test_an_update_that_fits_in_ram_costs_the_rollback_only_by_passing(self):
        self.start_updated()
        name, stop = self.relay(self.board, lambda data: None if b"third" in data else data)
        try:
            self.refuses(["flash", "third.plan", "--port", name], "was unplugged")
        finally:
            stop()
        spoil("third.plan")
        self.assertIn("not ok 2", self.refuses(["flash", "third.plan", *self.port]).stdout)
        self.check_rolls_back()

        self.plan("third")
        self.ingot("flash", "new.plan", *self.port)
        self.assertEqual(self.ingot("flash", "third.plan", *self.port).stdout.count("TAP"), 1)
        self.check_rolls_back("third", "new")

    def test_a_large_update_that_fails_on_the_host_is_not_sent(self):
        self.start_updated(LARGE)
        spoil("third.plan")
        self.refuses(["flash", "third.plan", *self.port], "not sent", "step 0 'third'")
        self.check_rolls_back()

    def test_a_large_update_that_is_cut_off_never_becomes_the_rollback(self):
        self.start_updated(LARGE)
        middle = struct.pack("<2f", 1001, 1002)
        name, stop = self.relay(self.board, lambda data: None if middle in data else data)
        try:
            self.refuses(["flash", "third.plan", "--port", name], "may have lost its rollback")
        finally:
            stop()
        self.check_has_no_rollback()

    def test_a_monitor_that_cannot_list_its_plans(self):
        self.start_updated()
        name, stop = self.relay(self.board, hide_new_commands)
        try:
            self.port = ["--port", name]
            self.refuses(["selftest", "third.plan", *self.port], "too old", "--erase-rollback")
            self.ingot("rollback", *self.port)
            self.assertIn("too old", self.ingot("flash", "new.plan", *self.port).stderr)
            self.ingot("selftest", "third.plan", *self.port, "--erase-rollback")
            # The spare slot now holds a plan that was only tried and never installed, so
            # overwriting it needs no `--erase-rollback`.
            self.check_tries("old")
        finally:
            stop()
        self.check_boots(self.board, "new")


class Linux(BoardTest):
    via = ("--via", shlex.join([str(MONITOR), "boot.plan"]))

    def setUp(self):
        super().setUp()
        self.plan("third")
        self.ingot("flash", "old.plan", *self.via)
        self.ingot("flash", "new.plan", *self.via)

    def check_rolls_back(self, name):
        self.ingot("rollback", *self.via)
        self.assertEqual(Path("boot.plan").read_bytes(), Path(f"{name}.plan").read_bytes())
        self.refuses(["rollback", *self.via], "no earlier plan")
        self.assertEqual(list(Path().glob("boot.plan.*")), [])

    def test_trials_repeats_and_failed_updates_keep_the_rollback(self):
        for name in "old", "new", "third":
            self.assertIn(f"'{name}'", self.ingot("selftest", f"{name}.plan", *self.via).stdout)
        self.ingot("flash", "new.plan", *self.via)
        Path("boot.plan.new").mkdir()
        self.refuses(["flash", "third.plan", *self.via], "Is a directory")
        Path("boot.plan.new").rmdir()
        spoil("third.plan")
        self.refuses(["flash", "third.plan", *self.via], "differs")
        self.check_rolls_back("old")

    def test_a_copy_of_the_installed_plan_is_no_rollback(self):
        Path("boot.plan.old").write_bytes(Path("new.plan").read_bytes())
        self.refuses(["rollback", *self.via], "no earlier plan")

    def test_a_commit_that_was_cut_off_before_it_replaced_the_file(self):
        Path("boot.plan.old.new").hardlink_to("boot.plan")
        self.check_rolls_back("old")

    def test_a_commit_that_was_cut_off_after_it_replaced_the_file(self):
        Path("boot.plan").rename("boot.plan.old.new")
        Path("boot.plan").write_bytes(Path("third.plan").read_bytes())
        self.check_rolls_back("new")
