"""Writes meter.onnx, which low-passes two channels and finds their peaks, and its test data."""

from pathlib import Path

import numpy as np
import onnx
from scipy import signal

HERE = Path(__file__).parent
CHANNELS, SAMPLES, BLOCKS = 2, 32, 3

b, a = signal.butter(2, 1000, fs=16000)
model = onnx.parser.parse_model(f"""
    <ir_version: 9, opset_import: ["": 17, "com.example": 1]>
    meter (float[{CHANNELS}, {SAMPLES}] sound)
        => (float[{CHANNELS}, {SAMPLES}] bass, float[{CHANNELS}] peak) {{
        bass = com.example.Biquad<b = {b.tolist()}, a = {a[1:].tolist()}>(sound)
        level = Abs(bass)
        peak = ReduceMax<axes = [1], keepdims = 0>(level)
    }}""")
onnx.save(model, HERE / "meter.onnx")

# SciPy filters the whole signal at once, so the blocks agree only if the state carries over.
sound = np.random.default_rng(0).uniform(-1, 1, (CHANNELS, BLOCKS * SAMPLES)).astype(np.float32)
bass = signal.lfilter(b, a, sound).astype(np.float32)
for block in range(BLOCKS):
    folder, part = HERE / f"data/{block}", np.s_[:, block * SAMPLES : (block + 1) * SAMPLES]
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "input_0.npy", sound[part])
    np.save(folder / "output_0.npy", bass[part])
    np.save(folder / "output_1.npy", np.abs(bass[part]).max(axis=1))
