"""Tests that each command works alike on the host, through `--via`, on Vulkan and under QEMU."""

import platform
import shlex
from pathlib import Path

from formats import load
from user import MONITOR, ROWS, UserTest, lookup_model, save_inputs, scores

NO_DRIVER = {"VK_ICD_FILENAMES": "no-such-driver.json"}
LAVAPIPE = {"VK_ICD_FILENAMES": f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"}


class Anywhere:
    """A mixin with the tests that every kind of device must pass.

    A subclass sets `target` to the options that compile for its device, and `where` to the options
    that run on it.
    """

    target = ()
    where = ()
    foreign_isa = "sse" if platform.machine() == "aarch64" else "neon"

    def setUp(self):
        super().setUp()
        self.compile(*self.target)

    def test_runs_sets_that_take_many_frames(self):
        sets = [[(i * stride) % ROWS for i in range(20_000)] for stride in (1, 13)]
        for number, ids in enumerate(sets):
            save_inputs(f"data/{number}", ids)
        Path("m.onnx").write_bytes(lookup_model((20_000,)))
        self.compile(*self.target)
        self.ingot("run", "m.plan", "--data", "data", "-o", "out", "--reset", *self.where)
        for number, ids in enumerate(sets):
            self.assertTrue(load(f"out/{number}/output_0.npy") == scores(ids))

    def test_an_index_out_of_range_names_the_step(self):
        save_inputs("data/0", [0, 2**32 + 1, 0])
        self.refuses(
            ["run", "m.plan", "-o", "out", "-i", *self.inputs, *self.where],
            "step 0 'lookup' (gather_i64): index out of range (the index is 4294967297)",
        )

    def test_the_self_test_prints_one_tap_stream(self):
        tap = self.ingot("selftest", "m.plan", *self.where).stdout
        count = 6 if "vulkan" in self.where else 5
        lines = rf"1\.\.{count}\n(ok \d - .*\n){{{count}}}"
        self.assertRegex(tap, rf"^TAP version 13\n{lines}# passed on .*\n# checked 2 of 2 steps\n$")

    def test_bench(self):
        report = self.report("bench", "--runs", "3", "--isa", "portable", *self.where)
        self.assertEqual(report["backend"], "vulkan" if "vulkan" in self.where else "cpu")
        self.assertEqual((report["isa"], report["runs"]), ("portable", 3))
        self.assertEqual(report["emulated"], "--board" in self.where)
        self.assertTrue(0 < report["min_us"] <= report["median_us"])
        self.assertGreater(report["load_us"], 0)
        self.assertEqual([step["kernel"] for step in report["steps"]], ["gather", "matmul"])

    def test_an_instruction_set_that_the_cpu_lacks(self):
        arguments = ["selftest", "m.plan", "--isa", self.foreign_isa, *self.where]
        self.refuses(arguments, self.foreign_isa, "lacks")

    def test_without_a_gpu_a_plan_with_shaders_runs_on_the_cpu_unless_told_not_to(self):
        where = [word for word in self.where if word not in ("--backend", "vulkan")]
        insist = ["selftest", "m.plan", *where, "--backend", "vulkan"]
        self.compile("--vulkan")
        self.assertIn("on the CPU", self.ingot("selftest", "m.plan", *where, **NO_DRIVER).stdout)
        self.refuses(insist, "cannot run on Vulkan: ", **NO_DRIVER)
        self.compile()
        self.refuses(insist, "no shaders", "--vulkan")


class Here(Anywhere, UserTest):
    pass


class BehindACommand(Anywhere, UserTest):
    where = ("--via", shlex.quote(str(MONITOR)))


class OnVulkan(Anywhere, UserTest):
    target = ("--vulkan",)
    where = ("--backend", "vulkan")

    def test_auto_passes_over_a_software_driver(self):
        self.assertEqual(self.report("bench", "--runs", "1", **LAVAPIPE)["backend"], "cpu")

    def test_a_device_by_name_or_position(self):
        for device in ("llvm", "0"):
            tap = self.ingot("selftest", "m.plan", "--device", device, **LAVAPIPE).stdout
            self.assertRegex(tap, "more runs on Vulkan device 'llvmpipe.*', driver '.*Mesa")
        self.refuses(["bench", "m.plan", "--device", "mali"], "'mali'", "0 'llvmpipe", **LAVAPIPE)
        self.refuses(["bench", "m.plan", "--device", "0", "--backend", "cpu"], "excludes", status=2)


class OnVulkanBehindACommand(Anywhere, UserTest):
    target = ("--vulkan", "--vulkan-shared", "--vulkan-tile", "2x4", "--vulkan-group", "16")
    where = (*BehindACommand.where, *OnVulkan.where)


class OnAArch64(Anywhere, UserTest):
    target = ("--target", "aarch64")
    where = ("--board", "linux-aarch64")
    foreign_isa = "neondot"

    def test_the_cpu_decides_the_instruction_set(self):
        done = self.ingot("bench", "m.plan", "--runs", "1", *self.where, "--cpu", "cortex-a76")
        self.assertIn("(neondot)", done.stdout)
        self.assertIn("mean nothing", done.stderr)
        self.refuses(["selftest", "m.plan", *self.where, "--cpu", "z80"], "z80", "exited")

    def test_a_missing_monitor_or_emulator(self):
        self.refuses(["selftest", "m.plan", *self.where], "./dev build", INGOT_MONITORS="data")
        self.refuses(["selftest", "m.plan", *self.where], "cannot start qemu-aarch64", PATH="data")


class OnArmv7(Anywhere, UserTest):
    target = ("--target", "armv7")
    where = ("--board", "linux-armv7")
    foreign_isa = "avx2"
