"""Tests what the command says about itself: its version, its completion and its manual page."""

import os
import re
import subprocess
from pathlib import Path

from formats import field
from user import INGOT, UserTest, lookup_model

# What is typed before a Tab, and the last argument after it.
COMPLETIONS = {
    "ingot self": "selftest",
    "ingot --ver": "--version",
    "ingot compile m.onnx --tar": "--target",
    "ingot compile m.onnx --target aar": "aarch64",
    "ingot compile m.onnx --target=aar": "--target=aarch64",
    "  ingot  compile --winograd-tile=4 --quantize=int1": "--quantize=int16",
    "ingot compile --shape x=1x3 --input a:int64 --weights float1": "float16",
    "ingot compile --vulkan m.o": "m.onnx",
    "ingot compile m.onnx m.o": "m.onnx",
    "ingot compile --signature m.o": "m.o",
    "ingot compile --test-data d": "data/",
    "ingot compile --test-data=d": "--test-data=data/",
    "ingot inspect my": "my plan",
    "ingot inspect --max-t": "--max-turns",
    "ingot inspect m.onnx m.o": "m.o",
    "ingot run p --board netd": "netduinoplus2",
    "ingot run p --via 'ssh pi -i' --isa heli": "helium",
    "ingot run p --baud 1152": "115200",
    "ingot run p -i a b dr": "draft.npy",
    "ingot flash p --output=my": "--output=my plan",
    "ingot export p --for zep": "zephyr",
    "ingot export p --library --compiler ingot-moni": "ingot-monitor",
    "ingot completion z": "zsh",
    "ingot nonsense m.o": "m.o",
}


class SelfDescription(UserTest):
    def subcommands(self):
        names = re.findall(r"(?m)^  ([a-z]+)  ", self.ingot("--help").stdout)
        self.assertIn("compile", names)
        return names

    def options_in_help(self, command):
        starts = re.findall(r"(?m)^ {2,4}(-\S+)", self.ingot(command, "--help").stdout)
        return {name for start in starts for name in start.split(",")}

    def offers(self, *words):
        kind, *lines = self.ingot("__complete", *words).stdout.splitlines()
        self.assertEqual(kind, "words")
        return [line.split(" ")[0] for line in lines]

    def test_the_version_names_the_newest_format_that_compiles(self):
        newest = int(re.search(r"formats 1 to (\d+)", self.ingot("--version").stdout)[1])
        self.compile("--format", str(newest))
        self.refuses(["compile", "m.onnx", "-o", "p", "--format", str(newest + 1)], "no format")

    def test_the_version_names_the_newest_opset_that_compiles(self):
        version = self.ingot("--version").stdout
        self.assertRegex(version, r"ai\.onnx\.ml \d+, com\.microsoft \d+\nTFLite: .* version 3\n$")
        newest = int(re.search(r"ai\.onnx (\d+)", version)[1])
        without_opset = lookup_model().removesuffix(field(8, field(2, 17)))
        Path("m.onnx").write_bytes(without_opset + field(8, field(2, newest)))
        self.compile()
        Path("m.onnx").write_bytes(without_opset + field(8, field(2, newest + 1)))
        self.refuses(["compile", "m.onnx", "-o", "p"], f"opset {newest + 1} is unknown")

    def test_completion_offers_what_the_help_lists(self):
        self.assertEqual(self.offers(""), self.subcommands())
        for command in self.subcommands():
            self.assertCountEqual(self.offers(command, "-"), self.options_in_help(command))

    def test_a_comma_can_be_a_choice(self):
        self.assertEqual(self.offers("run", "--delimiter", ""), [",", ";", "|", "tab", "space"])
        self.assertEqual(self.offers("run", "--decimal", ""), [".", ","])

    def test_tab_in_bash(self):
        Path("my plan").touch()
        Path("draft.npy").touch()
        # Control-A goes to the start of the line, so that `last` runs in place of `ingot`.
        keys = 'eval "$(ingot completion bash)"; last() { echo "${@: -1}"; }\n'
        keys += "".join(f"{typed}\t\x01last \n" for typed in COMPLETIONS)
        done = subprocess.run(
            ["bash", "--norc", "-i"],
            input=keys,
            env=os.environ
            | {"PATH": f"{INGOT.parent}:{os.environ['PATH']}", "HOME": str(Path.cwd())}
            | {"INPUTRC": os.devnull, "HISTFILE": os.devnull, "TERM": "dumb"},
            capture_output=True,
            text=True,
            start_new_session=True,  # It must not take over the terminal that runs the tests.
            timeout=120,
        )
        completed = dict(zip(COMPLETIONS, done.stdout.splitlines(), strict=True))
        self.assertEqual(completed, COMPLETIONS)

    def test_an_unknown_shell_is_refused(self):
        self.refuses(["completion", "csh"], "bash,zsh,fish", status=2)

    def test_the_manual_page_has_every_option(self):
        page = self.ingot("manual").stdout
        sections = dict(re.findall(r"(?ms)^\.SS ingot (\w+)$(.*?)(?=^\.S[SH])", page))
        self.assertEqual(list(sections), self.subcommands())
        for command, section in sections.items():
            tags = " ".join(re.findall(r"(?m)^\.TP\n(.*)", section)).replace("\\-", "-")
            options = re.findall(r"\\fB(-[a-z0-9-]+)", tags)
            self.assertCountEqual([*options, "-h", "--help"], self.options_in_help(command))

    def test_the_manual_page_keeps_text_as_text(self):
        page = self.ingot("manual").stdout
        self.assertIn(r"\-\-via \(aqssh pi ingot\-monitor\(aq", page)
        self.assertNotRegex(page, r"(?m)^[.'](?!(TH|S[HS]|[TP]P|R[SE]|E[XE]|B|br|nr|nh|ds|ad)\b)")
