"""Tests the reports that `ingot inspect` writes, as a text table and as an HTML page."""

import re
from html.parser import HTMLParser
from pathlib import Path

from models import DIGITS, HOSTILE, network
from user import UserTest


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes = [], set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}


class Report(UserTest):
    def setUp(self):
        super().setUp()
        Path("m.onnx").write_bytes(network(HOSTILE).SerializeToString())

    def test_a_step_has_its_shapes_work_weights_and_live_bytes(self):
        self.compile("--target", "cortex-m0")
        # During the second convolution, 15 channels are live: its 8 input channels, its 4 output
        # channels, and the 3 of the model's input, which the plan preserves.
        work, weights, live = 24 * 20 * 4 * 72, 4 * 72 * 4, 24 * 20 * 15 * 4
        self.assertRegex(
            self.ingot("inspect", "m.plan").stdout,
            rf"conv_f32, untuned +\[1, 8, 24, 20\] -> float32 \[1, 4, 24, 20\] +"
            rf"{work:,} +{weights:,} +{live:,} +make second",
        )

    def test_the_peak_is_the_one_that_the_compiler_planned_for(self):
        for model in "m.onnx", DIGITS / "digits.tflite":
            for options in [], ["--ram", "min"], ["--strip", "--target", "cortex-m55"]:
                printed = self.ingot("compile", model, "-o", "m.plan", *options).stdout
                planned = int(re.search(r"with ([\d,]+) bytes live", printed)[1].replace(",", ""))
                plan = self.report("inspect")
                peak = max(step["live_bytes"] for step in plan["steps"])
                self.assertLessEqual(peak, plan["arena_bytes"])
                self.assertAlmostEqual(peak / planned, 1, delta=0.1)

    def test_whether_it_fits_a_board(self):
        self.compile("--target", "cortex-m0")
        self.assertTrue(self.report("inspect", "--board", "netduinoplus2")["fits"])
        done = self.refuses(["inspect", "m.plan", "--board", "microbit"], "does not fit microbit")
        self.assertRegex(done.stdout, "needs [0-9,]+ bytes of RAM")

    def test_the_page_stands_alone_and_names_stay_text(self):
        self.compile("--vulkan", "--meta", f"{HOSTILE[1:]}={HOSTILE}")
        printed = self.ingot("inspect", "m.plan", "--html", "page.html").stdout
        text = Path("page.html").read_text()
        page = Page(text)
        self.assertEqual(page.tags.count("details"), len(self.report("inspect")["steps"]))
        self.assertEqual((page.tags.count("svg"), page.tags.count("script")), (2, 1))
        self.assertNotIn("b", page.tags)
        self.assertFalse(page.attributes & {"src", "href"})
        self.assertNotIn("\x1b", text + printed)
        self.refuses(["inspect", "m.plan", "--html", "m.plan"], "would replace")

    def test_each_command_has_an_example(self):
        commands = re.findall(r"(?m)^  ([a-z]+)  ", self.ingot("--help").stdout)
        self.assertIn("export", commands)
        for command in commands:
            self.assertIn(f"For example:\n  ingot {command} ", self.ingot(command, "--help").stdout)
