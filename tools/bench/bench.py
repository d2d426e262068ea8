"""Times Ingot beside ONNX Runtime on one thread, in alternating rounds, and prints the ratios.

Run it with `./dev bench`, on an otherwise idle machine. Before timing a case it checks that the two
agree on its result.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]
Feed = dict[str, Array]
ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Case:
    """One operator. Runs take the feeds in turn."""

    op: str
    operands: list[str]
    constants: Feed
    feeds: list[Feed]

    def model(self) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in self.feeds[0].items()
        ]
        graph = helper.make_graph(
            [helper.make_node(self.op, self.operands, ["y"])],
            "case",
            inputs,
            [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
            [numpy_helper.from_array(x, name) for name, x in self.constants.items()],
        )
        return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)])


def matmul(m: int, n: int, k: int, *, constant_b: bool) -> Case:
    random = np.random.default_rng(0)
    a = {"a": random.standard_normal((m, k), np.float32)}
    b = {"b": random.standard_normal((k, n), np.float32)}
    return Case("MatMul", ["a", "b"], b if constant_b else {}, [a if constant_b else a | b])


def gather(rows: int, width: int, count: int) -> Case:
    """Every run takes fresh indices, and the runs together cover the table many times."""
    random = np.random.default_rng(0)
    table = {"table": random.standard_normal((rows, width), np.float32)}
    feeds = [{"indices": random.integers(0, rows, count)} for _ in range(256)]
    return Case("Gather", ["table", "indices"], table, feeds)


CASES: dict[str, Callable[[], Case]] = {
    "matmul 256^3, constant B": partial(matmul, 256, 256, 256, constant_b=True),
    "matmul 256^3, B an input": partial(matmul, 256, 256, 256, constant_b=False),
    "matmul 1024^3, constant B": partial(matmul, 1024, 1024, 1024, constant_b=True),
    "matmul 1024^3, B an input": partial(matmul, 1024, 1024, 1024, constant_b=False),
    "matmul 1 x 1024 x 1024, constant B": partial(matmul, 1, 1024, 1024, constant_b=True),
    "gather 4,096 rows of 100,000 x 64": partial(gather, 100_000, 64, 4096),
}


class Peer:
    """ONNX Runtime with its inputs and output bound beforehand, so that a run copies nothing."""

    def __init__(self, model: Path, feeds: list[Feed]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.first_output = self.session.run(None, feeds[0])[0]
        # Allocated by ONNX Runtime, which aligns it.
        output = onnxruntime.OrtValue.ortvalue_from_shape_and_type(
            self.first_output.shape, np.float32
        )
        self.bindings = [self.session.io_binding() for _ in feeds]
        for binding, feed in zip(self.bindings, feeds, strict=True):
            binding.bind_ortvalue_output("y", output)
            for name, x in feed.items():
                value = onnxruntime.OrtValue.ortvalue_from_shape_and_type(x.shape, x.dtype.type)
                value.update_inplace(x)
                binding.bind_ortvalue_input(name, value)

    def median_us(self, seconds: float) -> float:
        times: list[float] = []
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline or len(times) < 5:
            binding = self.bindings[len(times) % len(self.bindings)]
            start = time.perf_counter()
            self.session.run_with_iobinding(binding)
            times.append(time.perf_counter() - start)
        return statistics.median(times) * 1e6


class Ingot:
    def __init__(self, command: Path, model: Path, feeds: list[Feed]) -> None:
        self.command = command
        self.plan, self.data = model.with_suffix(".plan"), model.parent / "data"
        for number, feed in enumerate(feeds):
            (self.data / str(number)).mkdir(parents=True)
            for position, x in enumerate(feed.values()):
                np.save(self.data / str(number) / f"input_{position}.npy", x)
        self.call("compile", model, "-o", self.plan, "--no-self-test")
        self.call("run", self.plan, "-i", *sorted(self.data.glob("0/*")), "-o", model.parent)
        self.first_output = np.load(model.parent / "output_0.npy")

    def call(self, *arguments: str | Path) -> str:
        return subprocess.check_output([self.command, *arguments], text=True)

    def median_us(self, seconds: float) -> float:
        report = self.call(
            "bench", self.plan, "--json", "--data", self.data, f"--seconds={seconds}"
        )
        return float(json.loads(report)["median_us"])


def compare(case: Case, command: Path, rounds: int, seconds: float) -> str:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.onnx"
        onnx.save(case.model(), model)
        ours, peer = Ingot(command, model, case.feeds), Peer(model, case.feeds)
        np.testing.assert_allclose(ours.first_output, peer.first_output, rtol=1e-4, atol=1e-3)
        times = [(ours.median_us(seconds), peer.median_us(seconds)) for _ in range(rounds)]
    ratios = [theirs / mine for mine, theirs in times]
    mine, theirs = (statistics.median(column) for column in zip(*times, strict=True))
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    return f"{mine:,.0f} | {theirs:,.0f} | {statistics.median(ratios):.2f} | {spread}"


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="only the cases with this text")
    parser.add_argument("--ingot", type=Path, default=ROOT / "build/release/bin/ingot")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each side in each round")
    options = parser.parse_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"{processor()}, one thread, ONNX Runtime {onnxruntime.__version__}\n")
    print("| case | Ingot, us | ONNX Runtime, us | times as fast | over the rounds |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, make_case in CASES.items():
        if options.filter in name:
            row = compare(make_case(), options.ingot, options.rounds, options.seconds)
            print(f"| {name} | {row} |", flush=True)


if __name__ == "__main__":
    main()
