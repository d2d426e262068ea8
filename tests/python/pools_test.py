"""Tests pools and prefetching through the command and the module, with loops and entry points."""

from pathlib import Path

import ingot
import numpy as np
from models import DIGITS, floats
from user import UserTest
from varying import check_on, model_from

BANKS = {"target": "cortex-m4", "pools": {"tcm": 1200, "sram": "64K"}, "prefetch": True}


class Pools(UserTest):
    def test_the_command_compiles_reports_and_tests_on_a_board(self):
        options = "--target=cortex-m4", "--pool=tcm=1K", "--pool=sram=64K", "--prefetch"
        printed = self.ingot("compile", DIGITS / "digits.tflite", "-o", "m.plan", *options).stdout
        self.assertRegex(printed, r"The pool 'tcm' uses [\d,]+ of 1,024 bytes")
        plan = self.report("inspect")
        tcm, sram = plan["pools"]
        self.assertEqual(tcm["bytes"] + sram["bytes"], plan["arena_bytes"])
        self.assertEqual((tcm["name"], sram["capacity_bytes"]), ("tcm", 65536))
        self.assertGreater(tcm["estimated_accesses"], 0)
        self.assertGreater(sram["prefetched_bytes"], 0)
        text = self.ingot("inspect", "m.plan", "--html", "page.html").stdout
        self.assertRegex(text, r"(?s)copy, prefetch.*\n +tcm +[\d,]+ +1,024 .*% +#")
        self.assertEqual(Path("page.html").read_text().count("accesses in each step"), 2)
        self.ingot("selftest", "m.plan", "--board", "mps2-an386")
        self.refuses(["compile", "m.onnx", "-o", "x.plan", "--pool=tcm=16"], "--pool tcm=")

    def test_weights_are_prefetched_before_a_loop_and_last_through_it(self):
        model = model_from(
            """(float[12] first, float[50, 12] x) => (float[12] y) {
                last = Scan(first, x) <num_scan_inputs = 1,
                    body = turn (float[12] old, float[12] item) => (float[12] new) {
                        mixed = MatMul(old, inner)
                        sum = Add(mixed, item)
                        new = Tanh(sum)
                    }>
                y = MatMul(last, outer)
            }""",
            inner=floats(12, 12) / 5,
            outer=floats(12, 12, seed=1),
        )
        facts = check_on(model, [[floats(12), floats(50, 12)]], [BANKS]).inspect()
        self.assertEqual([loop["most_turns"] for loop in facts["repeats"]], [50])
        self.assertGreater(sum(pool["prefetched_bytes"] for pool in facts["pools"]), 2 * 4 * 144)

    def test_entry_points_share_their_pools_and_state(self):
        def adder(rows):
            return model_from(
                f"""(float[{rows}, 16] x, float[1, 16] total)
                        => (float[1, 16] y, float[1, 16] sum) {{
                    all = MatMul(x, w)
                    top = ReduceMax(all, axis)
                    sum = Add(total, top)
                    y = Neg(sum)
                }}""",
                w=floats(16, 16),
                axis=[0],
            )

        def results(**options):
            plan = ingot.compile(
                {"few": adder(2), "many": adder(40)}, states={"sum": "total"}, **options
            )
            self.assertEqual(plan.pools, plan.entry("many").pools)
            self.assertEqual(list(plan.pools), list(options.get("pools", ())))
            with plan.runner() as runner:
                runner.self_test()
                runner.run(floats(2, 16))
                runner.select("many")
                return runner.run(floats(40, 16))[0]

        np.testing.assert_array_equal(results(**BANKS), results(target="cortex-m4"))
