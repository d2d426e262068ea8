"""Updates a monitor on Renode's STM32F4, which models the flash controller that QEMU lacks.

`./dev renode` runs this. RENODE names the conda environment that holds Renode.
"""

import os
import re
import signal
import subprocess
import time
import tty
from pathlib import Path

from emulated import BoardTest, firmware, read_until

RENODE = Path(os.environ["RENODE"])
# After a reset, Renode halts a processor that has not been told where its vectors are.
SCRIPT = """
mach create
machine LoadPlatformDescription @{folder}/stm32f4.repl
emulation CreateUartPtyTerminal "terminal" "{folder}/uart" true
connector Connect sysbus.usart1 terminal
sysbus LoadHEX @{folder}/image.hex
macro reset "cpu VectorTableOffset 0x08000000"
runMacro $reset
logLevel 3
emulation SetGlobalAdvanceImmediately true
"""


class Stm32f4(BoardTest):
    def setUp(self) -> None:
        super().setUp()
        # The emulated line is slow, so the plans are small.
        for name in "old", "new", "next":
            self.plan(name, 4, "--target", "cortex-m4")
        self.port = "--port", "uart", "--timeout", "60"

    def switch_on(self, monitor: Path) -> str:
        """Starts Renode on an image of `monitor` and old.plan. Returns the step that boots."""
        self.ingot("flash", "old.plan", "--monitor", monitor, "--output", "image.hex")
        chip = (RENODE / "share/renode-cli/platforms/cpus/stm32f4.repl").read_text()
        # That line would download the registers' names.
        Path("stm32f4.repl").write_text(re.sub(r".*ApplySVD.*\n", "", chip))
        Path("board.resc").write_text(SCRIPT.format(folder=Path.cwd()))
        home = str(Path.cwd())
        self.renode = self.enterContext(
            subprocess.Popen(
                [RENODE / "bin/renode", "--disable-gui", "--console", "--plain", "board.resc"],
                env=os.environ
                | {
                    "CONDA_PREFIX": str(RENODE),
                    "DOTNET_ROOT": str(RENODE / "lib/dotnet"),
                    "XDG_CONFIG_HOME": home,
                    "TMPDIR": home,
                },
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
        )
        self.addCleanup(os.killpg, self.renode.pid, signal.SIGKILL)
        deadline = time.monotonic() + 300
        while not Path("uart").exists():
            self.assertIsNone(self.renode.poll(), "Renode has ended")
            self.assertLess(time.monotonic(), deadline, "Renode has opened no serial port")
            time.sleep(0.2)
        self.terminal = os.open("uart", os.O_RDWR | os.O_NOCTTY)
        self.addCleanup(os.close, self.terminal)
        return self.boot("start")

    def boot(self, command: str = "machine Reset") -> str:
        """Gives Renode `command`, and returns the first step's name in the boot's self-test."""
        tty.setraw(self.terminal)
        self.renode.stdin.write(f"{command}\n".encode())
        text = read_until(self.terminal, rb"(# checked|SKIP|Bail out).*\r\n")
        self.assertNotIn("not ok", text)
        step = re.search(r"ok 2 - step 0 '(\w+)'", text)
        return step[1] if step else text

    def check_updates(self, monitor: Path) -> None:
        """Installs new.plan, rolls it back and installs next.plan, with a reset after each."""
        self.assertEqual(self.switch_on(monitor), "old")
        self.ingot("flash", "new.plan", *self.port)
        self.assertEqual(self.boot(), "new")
        # A rollback is one erase of a sector, so this shows that the controller has erased it.
        self.ingot("rollback", *self.port)
        self.assertEqual(self.boot(), "old")
        self.ingot("flash", "next.plan", *self.port)
        self.assertEqual(self.boot(), "next")

    def test_an_update_a_reset_and_a_rollback(self) -> None:
        self.check_updates(firmware("netduinoplus2"))

    def test_the_security_counter_survives_a_reset(self) -> None:
        monitor = firmware("netduinoplus2", "signed-monitor")
        for name, counter in ("old", "1"), ("new", "1"), ("next", "2"):
            self.ingot("sign", f"{name}.plan", "--key", f"{monitor}.pem", "--counter", counter)
        self.check_updates(monitor)
        for command in ["rollback"], ["flash", "new.plan"]:
            self.assertIn("too old", self.ingot(*command, *self.port, status=1).stderr)
        self.assertEqual(self.boot(), "next")
