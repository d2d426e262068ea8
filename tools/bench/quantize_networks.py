"""Quantises pretrained classifiers with Ingot and with ONNX Runtime, and compares their errors.

The pictures are random crops of the photographs in scikit-image and scikit-learn. Both quantisers
calibrate on 200 crops, and are tested on 200 others. The error is the root mean square of the
logits' differences from the float model's, over their standard deviation from picture to picture.
"""

import argparse
import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnxruntime
import skimage.data
import timm
import torch
from cortex_m import ingot
from numpy.typing import NDArray
from onnxruntime import quantization
from PIL import Image
from sklearn.datasets import load_sample_images

Floats = NDArray[np.float32]
MODELS = "resnet18.a1_in1k", "mobilenetv2_100.ra_in1k", "mobilenetv3_small_100.lamb_in1k"
PHOTOGRAPHS = "astronaut", "chelsea", "coffee", "rocket", "camera", "coins", "hubble_deep_field"
METHODS: dict[str, dict[str, float]] = {
    "MinMax": {},
    "Percentile 99.999": {"CalibPercentile": 99.999},
    "Percentile 99.99": {"CalibPercentile": 99.99},
    "Entropy": {},
}


def crops(seed: int) -> Floats:
    photographs = [getattr(skimage.data, name)() for name in PHOTOGRAPHS]
    photographs += [*load_sample_images().images, skimage.data.stereo_motorcycle()[0]]
    dice, pictures = np.random.default_rng(seed), []
    for choice in dice.integers(len(photographs), size=200):
        photograph = Image.fromarray(photographs[choice]).convert("RGB")
        side = int(min(photograph.size) * dice.uniform(0.35, 1))
        left, top = (dice.integers(extent - side + 1) for extent in photograph.size)
        pictures.append(photograph.resize((224, 224), box=(left, top, left + side, top + side)))
    scaled = (np.array(pictures) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return np.ascontiguousarray(scaled.transpose(0, 3, 1, 2), np.float32)


def by_onnx_runtime(model: Path, pictures: Floats) -> Floats:
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(model, options)
    return np.concatenate([session.run(None, {"x": x[None]})[0] for x in pictures])


def quantize_with_peer(model: Path, pictures: Floats, method: str) -> Path:
    feed: Iterator[dict[str, Floats]] = ({"x": x[None]} for x in pictures)
    kind = getattr(quantization.CalibrationMethod, method.split()[0])
    reader = SimpleNamespace(get_next=lambda: next(feed, None))
    result = model.with_name("peer.onnx")
    quantization.quantize_static(
        model,
        result,
        reader,
        per_channel=True,
        calibrate_method=kind,
        extra_options=METHODS[method],
    )
    return result


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(name: str, folder: Path, calibration: Floats, test: Floats) -> None:
    model, plan = folder / "model.onnx", folder / "model.plan"
    network = timm.create_model(name, pretrained=True).eval()
    torch.onnx.export(
        network, (torch.zeros(1, 3, 224, 224),), model, input_names=["x"], dynamo=False
    )
    expected = by_onnx_runtime(model, test)

    def report(quantizer: str, got: Floats, remark: str = "") -> None:
        error = np.sqrt(np.mean((got - expected) ** 2) / expected.var(axis=0).mean())
        same = np.mean(got.argmax(1) == expected.argmax(1))
        print(f"| {name} | {quantizer} | {error:.1%} | {same:.1%} | {remark} |", flush=True)

    start = cpu_seconds()
    options = "--quantize=int8", f"--calibrate={folder}/calibration.npy", "--float-io"
    summary = ingot("compile", model, "-o", plan, *options)
    types = next(line for line in summary.splitlines() if "quantised" in line)
    remark = f"{cpu_seconds() - start:.0f} s. {types}"
    ingot("run", plan, "-i", folder / "test.npy", "-o", folder / "out")
    report("Ingot", np.load(folder / "out/output_0.npy"), remark)
    for method in METHODS:
        report(method, by_onnx_runtime(quantize_with_peer(model, calibration, method), test))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, help="names in timm")
    calibration, test = crops(0), crops(1)
    print("\n| model | quantiser | error | same class | |\n| --- | --- | ---: | ---: | --- |")
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "calibration.npy"), calibration)
        np.save(Path(folder, "test.npy"), test)
        for name in parser.parse_args().models:
            compare(name, Path(folder), calibration, test)


if __name__ == "__main__":
    main()
