"""Measures what the audio and camera front ends cost on the emulated Cortex-M4.

With --check, the script fails if a figure is over its limit.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from cortex_m import BOARDS, CORPUS, code_bytes, ingot

WAKE_WORD = CORPUS / "sequence-micro-wake-word-int8/model.tflite"
CLASSIFIER = CORPUS.parent / "faults/float-before-quantize/model.onnx"


class Figure(NamedTuple):
    name: str
    value: int
    limit: int | None = None


class Built:
    def __init__(self, plan: Path, model: Path, *options: str) -> None:
        ingot("compile", model, "-o", plan, "--target=cortex-m4", *options)
        self.flash: int = plan.stat().st_size + code_bytes(plan)
        self.ram: int = json.loads(ingot("inspect", plan, "--json"))["ram_bytes"]
        self.report: Any = json.loads(ingot("bench", plan, "--json", "--board", BOARDS["M4"]))

    def instructions_of(self, *kernels: str) -> int:
        steps = self.report["steps"]
        return sum(step["instructions"] for step in steps if step["entry"].startswith(kernels))


def measure(plan: Path) -> list[Figure]:
    bare = Built(plan, WAKE_WORD)
    whole = Built(plan, WAKE_WORD, "--audio=input_audio", "--features=micro")
    more_instructions = whole.report["instructions"] - bare.report["instructions"]
    figures = [
        Figure("`micro`: bytes of flash, with its code", whole.flash - bare.flash, 12 * 1024),
        Figure("`micro`: bytes of RAM", whole.ram - bare.ram, 4 * 1024),
        Figure("`micro`: instructions a frame", more_instructions // 3),
    ]
    # This model keeps 16 frames of 40 bands, of which each run computes one.
    features = "--features=fbank,window=32,bands=40"
    fbank = Built(plan, CORPUS / "tiny-anomaly-int8/model.tflite", "--audio=input_1", features)
    frame = fbank.instructions_of("spectrum", "fft", "elementwise_log")
    figures.append(Figure("`fbank`: instructions for 512 samples and 40 bands", frame, 30_000))
    frames = "--camera=x", "--pixels=rgb565", "--frame=320x240"
    camera = Built(plan, CLASSIFIER, *frames, "--ram=min")
    conversion = camera.instructions_of("camera")
    return [
        *figures,
        Figure("camera: bytes of RAM for the whole plan", camera.ram, 16 * 1024),
        Figure("camera: instructions from RGB565 to 96 x 96 int8", conversion, 1_200_000),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if not CORPUS.exists():
        sys.exit(f"error: {CORPUS} is missing, so THE FRONT ENDS WERE NOT MEASURED")
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(Path(folder) / "model.plan")
    print("\n| front end | on the M4 |\n| --- | ---: |")
    for figure in figures:
        print(f"| {figure.name} | {figure.value:,} |")
    over = [
        f"{name}: {value:,} > {most:,}" for name, value, most in figures if most and value > most
    ]
    if options.check and over:
        sys.exit("error: these are over their limits:\n  " + "\n  ".join(over))


if __name__ == "__main__":
    main()
