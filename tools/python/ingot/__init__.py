"""Compiles ONNX and TFLite models into plans, and runs the plans on this machine or on a board.

plan = ingot.compile("model.onnx", target="cortex-m4")
scores = plan.run(features)[0]
print(plan.runner(board="mps2-an386").self_test())
"""

from .bin._core import Error
from .bin._core import version as __version__
from .camera import Camera
from .compiler import compile
from .evaluation import Evaluation, evaluate
from .examples import Examples
from .mismatch import Mismatch, find_mismatch
from .plan import Note, Outputs, Plan, Port, Runner, load

__all__ = [
    "Camera",
    "Error",
    "Evaluation",
    "Examples",
    "Mismatch",
    "Note",
    "Outputs",
    "Plan",
    "Port",
    "Runner",
    "__version__",
    "compile",
    "evaluate",
    "find_mismatch",
    "load",
]
