"""Follows the guide from PyTorch and from Keras."""

import os
import sys
import tempfile

from compare import ROOT, parse_arguments

sys.path.append(str(ROOT / "tests/cli"))
from snippets import follow_guide

if __name__ == "__main__":
    path = f"{parse_arguments(__doc__).ingot.parent}:{os.environ['PATH']}"
    for section in "From PyTorch", "From Keras":
        with tempfile.TemporaryDirectory() as folder:
            assert "# passed on" in follow_guide(
                section, cwd=folder, env=os.environ | {"PATH": path}
            )
        print(f"ok: {section}")
