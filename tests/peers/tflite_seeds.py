"""Writes a small model of every TFLite operator into a folder, for the fuzzer to start from."""

import sys
from pathlib import Path

import numpy as np
import tflite_arithmetic
import tflite_control
import tflite_images
import tflite_movement
import tflite_recurrent
from tflite_model import Model
from tflite_reference import packed

SUBJECTS = tflite_arithmetic, tflite_control, tflite_images, tflite_movement, tflite_recurrent


class Seed(Model):
    def compare(self, outputs):
        self.graph.outputs = outputs


if __name__ == "__main__":
    for build, dtypes, names in (kind for subject in SUBJECTS for kind in subject.KINDS):
        for name in names.split():
            for dtype in dtypes:
                model = Seed(None, np.random.default_rng(0), dtype)
                build(model, name)
                Path(sys.argv[1], f"{name}-{dtype}-{build.__name__}").write_bytes(
                    packed(model.file)
                )
