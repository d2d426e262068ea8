"""Tests firmware start-up behind a boot loader, on half-written ECC flash, and with CPU caches."""

import re
import struct
import zlib
from pathlib import Path

from emulated import BoardTest, Emulator, firmware

# The addresses of the code and the two plan slots, and the ways to report an ECC error. They must
# match the firmware in tests/firmware/ecc.
CODE, SLOTS = 0x2000, (0x20000, 0x24000)
FAULT, ONE_NMI, ENDLESS_NMI, FLAG = range(4)
RECORD, PLAN = 0, 64 + 512

CONTROL, INSTRUCTION_CACHE, DATA_CACHE = 0xD14, 1 << 17, 1 << 16
INVALIDATE_INSTRUCTIONS, INVALIDATE_DATA, FLUSH_LINE = 0xF50, 0xF60, 0xF70


class TornFlash(BoardTest):
    def start_torn(self, torn, report):
        """Boots a board with the plan 'old' in its first slot and the newer 'new' in its second.

        The flash block at address `torn` is unreadable, and `report` chooses how reading it fails.
        The boot loader's vector table has only a stack pointer and a reset vector, so the firmware
        survives a fault only if it installs its own table.
        """
        monitor = firmware("mps2-an386", "ecc_flag_monitor" if report == FLAG else "ecc_monitor")
        for name in "old", "new":
            self.ingot("flash", f"{name}.plan", "--monitor", monitor, "-o", f"{name}.bin")
        first = Path("old.bin").read_bytes()[: SLOTS[1] - CODE]
        second = bytearray(Path("new.bin").read_bytes()[SLOTS[0] - CODE : SLOTS[1] - CODE])
        struct.pack_into("<I", second, 4, 2)
        struct.pack_into("<I", second, 28, zlib.crc32(second[:28]))
        loader = first[:8].ljust(0x1000, b"\0") + struct.pack("<II", torn, report)
        Path("all.bin").write_bytes(loader.ljust(CODE, b"\0") + first + second)
        return Emulator("mps2-an386", "-device", "loader,file=all.bin,addr=0,force-raw=on")

    def test_the_other_slot_boots_and_updates_go_on(self):
        self.plan("third")
        for report, slot, offset in (
            (FAULT, 1, RECORD),
            (FAULT, 1, PLAN),
            (FAULT, 0, RECORD),
            (ONE_NMI, 1, RECORD),
            (ENDLESS_NMI, 1, PLAN),
            (ENDLESS_NMI, 0, RECORD),
            (FLAG, 1, PLAN),
        ):
            survivor = "old" if slot == 1 else "new"
            with (
                self.subTest(report=report, slot=slot, offset=offset),
                self.start_torn(SLOTS[slot] + offset, report) as board,
            ):
                self.assertRegex(board.boot_text(), rf"(?s)^TAP .*\nok 2 - step 0 '{survivor}'")
                # With ONE_NMI only the first read of the block fails, so the plan in that slot is
                # still there to roll back to.
                if report != ONE_NMI:
                    self.refuses(["rollback", "--port", board.port], "no earlier plan")
                self.ingot("flash", "third.plan", "--port", board.port)
                self.check_boots(board, "third")
                self.ingot("rollback", "--port", board.port)
                self.check_boots(board, survivor)

    def test_any_other_fault_is_still_reported(self):
        stack = 0x2000_0000 + 4096 - 1024
        with self.start_torn(stack, FAULT) as board:
            self.assertIn("Bail out! The processor faulted", board.boot_text())


class Caches(BoardTest):
    """Checks cache set-up from QEMU's log of register writes, since QEMU emulates no caches."""

    def writes(self, board, machine):
        self.ingot("flash", "old.plan", "--board", board, "--output", "image.hex")
        log = "-d", "trace:nvic_sysreg_write", "-D", "log"
        with Emulator(machine, "-device", "loader,file=image.hex", *log) as emulator:
            emulator.boot_text()
            self.ingot("flash", "new.plan", "--port", emulator.port)
        found = re.findall(r"addr (0x\w+) data (0x\w+)", Path("log").read_text())
        return [(int(address, 16), int(value, 16)) for address, value in found]

    def enabled(self, writes):
        """Returns the caches that `writes` enable, and checks that each was invalidated first."""
        caches = set()
        for cache, invalidate in (
            (INSTRUCTION_CACHE, INVALIDATE_INSTRUCTIONS),
            (DATA_CACHE, INVALIDATE_DATA),
        ):
            for position, (address, value) in enumerate(writes):
                if address == CONTROL and value & cache:
                    self.assertIn(invalidate, dict(writes[:position]))
                    caches.add(cache)
        return caches

    def test_the_m55_enables_both_and_flushes_what_it_programs(self):
        writes = self.writes("mps3-an547", "mps3-an547")
        self.assertEqual(self.enabled(writes), {INSTRUCTION_CACHE, DATA_CACHE})
        slot, size = 0x2120_0000, Path("new.plan").stat().st_size
        flushed = [value for address, value in writes if address == FLUSH_LINE]
        for line in slot, *range(slot + 64, slot + 64 + size, 32):
            # Each cache line is flushed twice: after it is erased, and after it is programmed.
            self.assertEqual(flushed.count(line), 2)

    def test_an_m7_enables_its_instruction_cache_unasked(self):
        self.assertEqual(self.enabled(self.writes("mps2-an386", "mps2-an500")), {INSTRUCTION_CACHE})

    def test_an_m4_touches_no_register_that_it_lacks(self):
        registers = dict(self.writes("mps2-an386", "mps2-an386"))
        self.assertIn(0xD08, registers)
        self.assertFalse({CONTROL, INVALIDATE_INSTRUCTIONS, FLUSH_LINE} & registers.keys())
