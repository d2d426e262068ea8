"""Extracts the code blocks from the manual's Markdown pages, and runs them."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, *sections):
    """Returns (language, text) for each fenced code block in `page`.

    If `sections` are given, it reads only the sections with those titles, in that order.
    """
    text = (ROOT / page).read_text()
    parts = [text.split(f"\n## {title}\n")[1].split("\n## ")[0] for title in sections] or [text]
    return [block for part in parts for block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", part)]


def run_blocks(chosen, **options):
    """Runs each (language, text) block in `chosen`, and returns their combined standard output."""
    printed = ""
    for language, text in chosen:
        program = {"python": [sys.executable, "-c"], "sh": ["bash", "-euc"]}[language]
        done = subprocess.run([*program, text], capture_output=True, text=True, **options)
        assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"
        printed += done.stdout
    return printed


def follow_guide(section, **options):
    return run_blocks(blocks("docs/guide.md", section, "On a board", "In your firmware"), **options)
