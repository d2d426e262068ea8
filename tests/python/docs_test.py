"""Runs the manual's code snippets, and checks its links and its coverage of the options.

tests/peers runs the guide's PyTorch and Keras snippets, and tests/packages runs the C and CMake
ones.
"""

import itertools
import os
import re
from pathlib import Path

from snippets import ROOT, blocks, follow_guide, run_blocks
from user import INGOT, UserTest

WITH_INGOT = os.environ | {"PATH": f"{INGOT.parent}:{os.environ['PATH']}"}


class Docs(UserTest):
    def setUp(self):
        super().setUp()
        Path("examples").symlink_to(ROOT / "examples")

    def test_readme(self):
        commands = [block for block in blocks("README.md") if block[1].startswith("ingot ")]
        self.assertIn("# passed on", run_blocks(commands, env=WITH_INGOT))

    def test_guide_from_scikit_learn(self):
        self.assertRegex(
            follow_guide("From scikit-learn", env=WITH_INGOT), "(?s)setosa,1.*It fits.*# passed on"
        )

    def test_detector(self):
        commands = [block for block in blocks("docs/varying.md") if block[0] == "sh"]
        printed = run_blocks(commands, env=WITH_INGOT)
        for colour in "red", "green", "blue":
            self.assertIn(colour, printed)
        self.assertTrue(Path("boxes.png").read_bytes().startswith(b"\x89PNG"))

    def test_spoken_words(self):
        commands = [block for block in blocks("docs/sensors.md") if block[0] == "sh"]
        heard = re.findall(r"(?m)^[0-9.]+,(yes|no|stop|go),", run_blocks(commands, env=WITH_INGOT))
        self.assertEqual([word for word, _ in itertools.groupby(heard)], ["yes", "stop", "go"])

    def test_signing(self):
        commands = [block for block in blocks("docs/signing.md") if block[0] == "sh"]
        self.assertIn("Signature Verified Successfully", run_blocks(commands, env=WITH_INGOT))

    def test_quantizing_in_python(self):
        script = [block for block in blocks("docs/quantize.md") if block[0] == "python"]
        self.assertRegex(run_blocks(script), r"(?s)quantised to int8.*\n1\.0 0\.0")

    def test_python(self):
        script = "".join(
            text for language, text in blocks("docs/python.md") if language == "python"
        )
        self.assertIn("ok 2 - step 0", run_blocks([("python", script)]))

    def test_architecture_shows_what_the_compiler_prints(self):
        walk = blocks("docs/architecture.md", "One model through the compiler")
        printed = run_blocks([block for block in walk if block[0] == "python"])
        shown = [text for _, text in walk if text.startswith("# after")]
        self.assertGreater(len(shown), 3)
        for text in shown:
            self.assertIn(text, printed)

    def test_every_option_is_in_the_manual(self):
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        for command in re.findall(r"(?m)^  ([a-z]+)  ", self.ingot("--help").stdout):
            options = set(re.findall(r"--[a-z][a-z0-9-]+", self.ingot(command, "--help").stdout))
            self.assertEqual([option for option in options if option not in manual], [])

    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page}: {file}")
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
                anchors = [
                    re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
                ]
                self.assertIn(anchor, anchors, page)
