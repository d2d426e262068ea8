"""Tests `ingot flash`, mostly on bare-metal boards under QEMU: images, updates and failures."""

import re
import shlex
from pathlib import Path

from emulated import BoardTest, Emulator, firmware, read_until
from formats import load
from user import MONITOR

BOARDS = ("mps2-an386", "mps3-an547", "netduinoplus2", "microbit", "virt-rv32")
DIGITS = Path(__file__).parents[2] / "examples/digits"


class Boards(BoardTest):
    def test_an_image_boots_and_prints_its_self_test(self):
        for board in BOARDS:
            text = self.start(board)[1]
            self.assertRegex(text, r"TAP version 13\r\n1..5\r\nok 1 - plan checksum\r\nok 2 - step")
            self.assertIn("ok 4 - guard bytes", text)
            self.assertNotIn("not ok", text)

    def test_a_binary_image_boots(self):
        for board, address in ("netduinoplus2", "0x08000000"), ("microbit", "0x00000000"):
            self.assertIn(
                address, self.ingot("flash", "old.plan", "--board", board, "-o", "a.bin").stdout
            )
            with Emulator(board, "-device", f"loader,file=a.bin,addr={address}") as emulator:
                self.assertIn("ok 3 - output 0", emulator.boot_text())
        self.refuses(["flash", "old.plan", "--board", "mps3-an547", "-o", "b.bin"], "write a .hex")

    def test_an_update_and_its_undoing(self):
        for board in "mps2-an386", "mps3-an547", "microbit", "virt-rv32":
            emulator, _ = self.start(board)
            self.refuses(["rollback", "--port", emulator.port], "no earlier plan")
            done = self.ingot("flash", "new.plan", "--board", board, "--port", emulator.port)
            self.assertIn("] 100% of", done.stderr)
            self.assertIn("ok 2 - step 0 'new'", done.stdout)
            self.check_boots(emulator, "new")
            self.ingot("rollback", "--port", emulator.port)
            self.check_boots(emulator, "old")

    def test_running_at_a_port_leaves_the_boot_plan(self):
        emulator, _ = self.start("mps2-an386")
        self.compile()
        self.ingot("run", "m.plan", "--data", "data", "-o", "out", "--port", emulator.port)
        self.assertEqual(load("out/0/output_0.npy"), load("data/0/output_0.npy"))
        self.assertGreater(self.report("bench", "--port", emulator.port)["cycles"], 0)
        self.check_boots(emulator, "old")

    def test_flash_that_takes_no_writes_keeps_the_old_plan(self):
        # QEMU does not emulate this board's flash controller, so every write to flash fails.
        emulator, _ = self.start("netduinoplus2")
        self.refuses(
            ["flash", "new.plan", "--port", emulator.port], "could not be erased or written"
        )
        self.check_boots(emulator, "old")

    def test_blank_flash_takes_a_first_plan(self):
        with Emulator("microbit", "-kernel", firmware("microbit")) as emulator:
            self.assertIn("1..0 # SKIP no plan is stored", emulator.boot_text())
            self.ingot("flash", "new.plan", "--port", emulator.port)
            self.check_boots(emulator, "new")

    def test_a_corrupt_plan_is_reported_at_boot(self):
        self.ingot("flash", "old.plan", "--board", "microbit", "-o", "a.bin")
        image = bytearray(Path("a.bin").read_bytes())
        image[image.rindex(b"INGT") + 100] ^= 1
        Path("a.bin").write_bytes(image)
        with Emulator("microbit", "-device", "loader,file=a.bin,addr=0") as emulator:
            self.assertIn("Bail out! the plan is damaged", emulator.boot_text())

    def test_what_does_not_fit_is_refused_with_the_amount(self):
        self.plan("big", 20_000, operator="Pow")
        own = ["--monitor", firmware("microbit", "int8_monitor")]
        with Emulator("microbit", "-kernel", own[1]) as emulator:
            for where in ["--port", emulator.port], [*own, "-o", "a.hex"]:
                flash = (
                    f"which is {Path('big.plan').stat().st_size - 57_280:,} more than the 57,280"
                )
                causes = flash, "80,000 bytes of RAM", "the kernel elementwise_pow_f32, which"
                self.refuses(["flash", "big.plan", *where], *causes)
        self.plan("bare", 4, "--no-self-test")
        self.refuses(["flash", "bare.plan", "--board", "microbit", "-o", "a.hex"], "no self-test")

    def test_wrong_calls(self):
        for arguments in (
            ["--board", "microbit"],
            ["-o", "a.hex"],
            ["--board", "microbit", "-o", "a.elf"],
            ["--board", "microbit", "-o", "a.hex", "--port", "p"],
        ):
            self.refuses(["flash", "old.plan", *arguments], status=2)
        self.refuses(["flash", "old.plan", "--board", "linux-armv7", "-o", "a.hex"], "has no image")
        self.refuses(["flash", "old.plan", "--monitor", "old.plan", "-o", "a.hex"], "not an ELF")
        example = firmware("microbit", "read_digit")
        self.refuses(["flash", "old.plan", "--monitor", example, "-o", "a.hex"], "no SlotStore")
        Path("old.plan").rename("a.bin")
        self.refuses(["flash", "a.bin", "--board", "microbit", "-o", "a.bin"], "would replace")

    def test_a_bad_line(self):
        emulator, _ = self.start("mps2-an386")
        for fault, cause in (
            (lambda data: None, "was unplugged"),
            (lambda data: b"", "did not answer within 1 s"),
            (lambda data: data[:40] + data[41:], "did not answer within 1 s"),
        ):
            name, stop = self.relay(
                emulator, lambda data, f=fault: f(data) if len(data) > 300 else data
            )
            try:
                self.refuses(
                    ["flash", "new.plan", "--port", name, "--timeout", "1"],
                    "lost the monitor",
                    cause,
                )
            finally:
                stop()
            self.check_boots(emulator, "old")

        turns = iter(range(1000))
        name, stop = self.relay(
            emulator, lambda data: data[:9] + b"\xc0?" + data[9:] if next(turns) % 3 == 0 else data
        )
        try:
            self.ingot("flash", "new.plan", "--port", name)
        finally:
            stop()
        self.check_boots(emulator, "new")

    def test_what_is_no_board(self):
        self.refuses(["selftest", "old.plan", "--port", "absent"], "is the board plugged in?")
        self.refuses(["selftest", "old.plan", "--port", "old.plan"], "is not a serial port")

    def test_bench_counts_instructions_and_stack(self):
        self.ingot("compile", DIGITS / "digits.tflite", "-o", "m.plan", "--target", "cortex-m4")
        work = self.report("inspect")["work"]
        reports = {board: self.report("bench", "--board", board) for board in BOARDS}
        for report in reports.values():
            self.assertTrue(work < report["instructions"] < 100 * work)
            self.assertTrue(100 < report["stack_bytes"] < 1024)
            steps = sum(step["instructions"] for step in report["steps"])
            self.assertAlmostEqual(steps / report["instructions"], 1, delta=0.02)
        # These two boards run the same code at different clock rates, so their instruction counts
        # must agree.
        ratio = reports["mps2-an386"]["instructions"] / reports["netduinoplus2"]["instructions"]
        self.assertAlmostEqual(ratio, 1, delta=0.002)

    def test_the_example_reads_its_digit(self):
        for board in BOARDS:
            with Emulator(board, "-kernel", firmware(board, "read_digit")) as emulator:
                text = read_until(emulator.terminal, rb"(slices|Bail out.*)\r\n")
                self.assertRegex(text, r"# the digit is 3, after \d+ slices")

    def test_the_forest_example_is_flashed_and_names_its_class(self):
        wine = DIGITS.with_name("wine")
        self.ingot(
            "compile",
            wine / "wine.onnx",
            "-o",
            "old.plan",
            "--target",
            "cortex-m0",
            "--test-data",
            wine / "data",
        )
        emulator, text = self.start("microbit")
        self.assertRegex(text, r"ok 2 - step 0 .* \(forest_f32\)")
        done = self.ingot(
            "run", "old.plan", "-i", wine / "data/0/input_0.npy", "--port", emulator.port
        )
        self.assertIn("  1\n  'Barolo'\n", done.stdout)

    def test_linux_replaces_its_file(self):
        via = ["--via", shlex.join([str(MONITOR), "boot.plan"])]
        self.ingot("flash", "old.plan", *via)
        self.refuses(["rollback", *via], "no earlier plan")
        with Path("boot.plan").open("rb") as still_open:
            self.ingot("flash", "new.plan", "--board", "linux-aarch64", *via)
            self.assertEqual(still_open.read(), Path("old.plan").read_bytes())
        self.assertEqual(Path("boot.plan").read_bytes(), Path("new.plan").read_bytes())
        self.ingot("rollback", *via)
        self.assertEqual(Path("boot.plan").read_bytes(), Path("old.plan").read_bytes())
        self.refuses(["flash", "new.plan", "--via", str(MONITOR)], "`ingot-monitor FILE`")
        self.refuses(["flash", "new.plan", "--via", f"{MONITOR} no/folder"], "No such file")

    def test_linux_keeps_links_and_modes_and_never_returns_to_a_damaged_plan(self):
        Path("real.plan").write_bytes(Path("old.plan").read_bytes()[:500])
        Path("real.plan").chmod(0o600)
        Path("link.plan").symlink_to("real.plan")
        via = ["--via", shlex.join([str(MONITOR), "link.plan"])]
        self.ingot("flash", "new.plan", *via)
        self.refuses(["rollback", *via], "no earlier plan")
        self.assertEqual(Path("real.plan").read_bytes(), Path("new.plan").read_bytes())
        self.assertEqual(Path("real.plan").stat().st_mode & 0o777, 0o600)

    def test_a_header_lists_only_what_is_asked_for(self):
        self.ingot("header", "old.plan", "-o", "a.h", "--kernels", "gather")
        text = Path("a.h").read_text()
        self.assertIn("#define OLD_ARENA_BYTES 800\n", text)
        self.assertIn("#define OLD_INPUT_0_SHAPE {200}\n", text)
        bags = [f"gather_bags_{table}_{ids}" for table in ("f16", "f32") for ids in ("i32", "i64")]
        self.assertEqual(
            re.findall(r"kernels::(\w+)", text),
            ["elementwise_add_f32", *bags, "gather_i32", "gather_i64"],
        )
        self.refuses(["header", "old.plan", "-o", "a.h", "--kernels", "int7"], "no kernels 'int7'")
