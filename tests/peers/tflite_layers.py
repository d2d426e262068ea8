"""Compares Ingot with TensorFlow Lite's reference kernels, layer by layer.

With no arguments it draws small models with random shapes, options and scales, for every operator
in the importer's tables and in each of its types. Given models, it compares every tensor that
their layers write. Integers must be equal.
"""

import re
import sys
from collections import defaultdict
from functools import partial

import numpy as np
import tflite_arithmetic
import tflite_control
import tflite_images
import tflite_int16
import tflite_movement
import tflite_recurrent
from compare import ROOT, parse_arguments, run_cases
from tflite_model import Model
from tflite_reference import compare_every_tensor

OPTIONS = parse_arguments(__doc__)
SUBJECTS = (
    tflite_arithmetic,
    tflite_control,
    tflite_images,
    tflite_int16,
    tflite_movement,
    tflite_recurrent,
)


def draw(build, name, dtype, agreed, random):
    model = Model(OPTIONS.ingot, random, dtype)
    build(model, name)
    assert name in model.names, "the model lacks its operator"
    agreed[dtype].add(name)


def imported_operators():
    sources = (path.read_text() for path in (ROOT / "compiler/import/tflite").glob("*.cpp"))
    return {name for text in sources for name in re.findall(r'\{"([A-Z][A-Z0-9_]+)",', text)}


def check_coverage(agreed):
    """Checks that exactly the importer's operators were compared, and returns the exit status.

    `agreed` maps each element type to the operators that matched TensorFlow Lite in that type.
    """
    listed = imported_operators()
    checked = set().union(*agreed.values())
    # The operators that need a newer peer are compared with LiteRT there.
    newer = (ROOT / "tests/python/tflite_operators_test.py").read_text()
    checked |= listed & set(re.findall(r'"([A-Z][A-Z0-9_]+)"', newer))
    for name in sorted(listed ^ checked):
        print(f"FAIL {name}: " + ("it was not checked" if name in listed else "no table has it"))
    counts = ", ".join(f"{len(agreed[dtype])} in {dtype}" for dtype in sorted(agreed))
    print(f"{len(listed & checked)} of {len(listed)} operators checked: {counts}")
    return 0 if listed == checked else 1


def check_operators():
    agreed = defaultdict(set)
    cases = {
        f"{name} {dtype} ({build.__name__})": partial(draw, build, name, dtype, agreed)
        for subject in SUBJECTS
        for build, dtypes, names in subject.KINDS
        for name in names.split()
        for dtype in dtypes
    }
    status = run_cases(cases, OPTIONS)
    return status if OPTIONS.only else check_coverage(agreed) or status


if __name__ == "__main__":
    for path in OPTIONS.models:
        count = compare_every_tensor(OPTIONS.ingot, path.read_bytes(), np.random.default_rng(0))
        print(f"{path}: {count} tensors agree")
    sys.exit(0 if OPTIONS.models else check_operators())
