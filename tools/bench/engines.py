"""Wraps Ingot and its peers (the runtimes that it is compared with) in one interface.

Each peer imports its library only when it is used.
"""

import json
import statistics
import subprocess
import sysconfig
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from case import ROOT, Array, Case

INGOT = ROOT / "build/release/bin/ingot"


class UnsupportedError(Exception):
    """Raised when an engine cannot run a model, or when the model is not available."""


@dataclass
class Ingot:
    case: Case
    threads: int = 1
    compile_flags: tuple[str, ...] = ()
    run_flags: tuple[str, ...] = ()
    name = "Ingot"

    def __post_init__(self) -> None:
        case = self.case
        self.plan, self.data = case.folder / f"{self.threads}.plan", case.folder / "data"
        for number, feed in enumerate(case.feeds):
            (self.data / str(number)).mkdir(parents=True, exist_ok=True)
            for position, x in enumerate(feed):
                np.save(self.data / str(number) / f"input_{position}.npy", x)
        flags = [f"--shape={name}={'x'.join(map(str, s))}" for name, s in case.shapes.items()]
        flags += [f"--constant={name}={value}" for name, value in case.constants.items()]
        flags += [f"--threads={self.threads}"] if self.threads > 1 else []
        self.call("compile", case.model, "-o", self.plan, *flags, *self.compile_flags)

    @staticmethod
    def call(*arguments: str | Path) -> str:
        return subprocess.check_output([INGOT, *arguments], text=True)

    def outputs(self) -> list[Array]:
        out, inputs = self.case.folder / "out", sorted(self.data.glob("0/*"))
        self.call("run", self.plan, "-i", *inputs, "-o", out, *self.run_flags)
        return [np.load(path) for path in sorted(out.glob("*.npy"))]

    def report(self, *flags: str) -> Any:
        arguments = ["--json", "--no-steps", "--data", str(self.data), *flags, *self.run_flags]
        return json.loads(self.call("bench", self.plan, *arguments))

    def median_us(self, seconds: float) -> float:
        return float(self.report(f"--seconds={seconds}")["median_us"])


class Peer(ABC):
    """Another runtime that Ingot is compared with.

    `prepare` finds or converts the model file, and `load` makes that file ready to run.
    """

    name: str

    def __init__(self, case: Case, threads: int = 1) -> None:
        self.case, self.threads, self.call_us = case, threads, 0.0
        self.prepare()

    @abstractmethod
    def prepare(self) -> None: ...

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def feed(self, inputs: list[Array]) -> None:
        """Sets the inputs for the next `run`. This is not included in the measured time."""

    @abstractmethod
    def run(self) -> None: ...

    @abstractmethod
    def read(self) -> list[Array]: ...

    def outputs(self) -> list[Array]:
        self.feed(self.case.feeds[0])
        self.run()
        return self.read()

    def median_us(self, seconds: float) -> float:
        """Returns the median time of a run, minus `call_us`, the overhead of a Python call."""
        times: list[float] = []
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline or len(times) < 5:
            self.feed(self.case.feeds[len(times) % len(self.case.feeds)])
            start = time.perf_counter()
            self.run()
            times.append(time.perf_counter() - start)
        return statistics.median(times) * 1e6 - self.call_us


class OnnxRuntime(Peer):
    name = "ONNX Runtime"

    def prepare(self) -> None:
        import onnxruntime

        self.library = onnxruntime
        if self.case.model.suffix != ".onnx":
            raise UnsupportedError

    def load(self) -> None:
        options = self.library.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = self.threads, 1
        options.log_severity_level = 3
        # Without this, ONNX Runtime's threads would keep spinning while another engine is timed.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = self.library.InferenceSession(self.case.model, options)
        self.values: list[Any] = []

    def bind(self, inputs: list[Array]) -> None:
        """Binds inputs and outputs to ONNX Runtime's own aligned buffers, to avoid copies."""
        pinned = {name: np.array(value) for name, value in self.case.constants.items()}
        names = [port.name for port in self.session.get_inputs() if port.name not in pinned]
        feed = dict(zip(names, inputs, strict=True)) | pinned
        allocate = self.library.OrtValue.ortvalue_from_shape_and_type
        self.binding = self.session.io_binding()
        for name, x in feed.items():
            self.values.append(allocate(x.shape, x.dtype.type))
            self.values[-1].update_inplace(x)
            self.binding.bind_ortvalue_input(name, self.values[-1])
        for port, y in zip(self.session.get_outputs(), self.session.run(None, feed), strict=True):
            self.binding.bind_ortvalue_output(port.name, allocate(y.shape, y.dtype.type))

    def feed(self, inputs: list[Array]) -> None:
        if not self.values:
            self.bind(inputs)
        for value, x in zip(self.values, inputs, strict=False):
            value.update_inplace(x)

    def run(self) -> None:
        self.session.run_with_iobinding(self.binding)

    def read(self) -> list[Array]:
        return list(self.binding.copy_outputs_to_cpu())


class LiteRt(Peer):
    """Runs a TFLite model in LiteRT with XNNPACK, its default delegate."""

    name = "LiteRT"

    def prepare(self) -> None:
        from ai_edge_litert import interpreter

        self.library, self.file = interpreter, self.case.twin or self.case.model
        if self.file.suffix != ".tflite":
            raise UnsupportedError

    def load(self) -> None:
        self.interpreter = self.library.Interpreter(str(self.file), num_threads=self.threads)
        self.interpreter.allocate_tensors()
        self.ports = [port["index"] for port in self.interpreter.get_input_details()]

    def feed(self, inputs: list[Array]) -> None:
        for port, x in zip(self.ports, inputs, strict=True):
            is_image = self.case.twin is not None and x.ndim == 4
            self.interpreter.set_tensor(port, np.moveaxis(x, 1, 3) if is_image else x)

    def run(self) -> None:
        self.interpreter.invoke()

    def read(self) -> list[Array]:
        ports = self.interpreter.get_output_details()
        return [self.interpreter.get_tensor(port["index"]) for port in ports]


class Ncnn(Peer):
    """Runs an ONNX model in ncnn in float32, after ncnn's converter pnnx has optimised it."""

    name = "ncnn"
    uses_vulkan = False
    uses_float16 = False

    def prepare(self) -> None:
        import ncnn

        self.library, case = ncnn, self.case
        self.file = case.folder / "model.ncnn.param"
        is_plain = len(case.feeds[0]) == 1 and case.feeds[0][0].dtype == np.float32
        if case.model.suffix != ".onnx" or not is_plain:
            raise UnsupportedError
        if not self.file.exists():
            pnnx = Path(sysconfig.get_path("purelib")) / "pnnx/pnnx"
            subprocess.run([pnnx, case.model.name, "fp16=0"], cwd=case.folder, capture_output=True)
        if not self.file.exists():
            raise UnsupportedError

    def load(self) -> None:
        self.net = self.library.Net()
        options = self.net.opt
        options.num_threads, options.use_vulkan_compute = self.threads, self.uses_vulkan
        options.use_fp16_packed = options.use_fp16_storage = self.uses_float16
        options.use_fp16_arithmetic = self.uses_float16
        weights = self.file.with_suffix(".bin")
        if self.net.load_param(str(self.file)) or self.net.load_model(str(weights)):
            raise UnsupportedError
        self.names = sorted(self.net.output_names())

    def feed(self, inputs: list[Array]) -> None:
        [x] = inputs
        self.input = self.library.Mat(x[0] if len(x) == 1 else x).clone()

    def run(self) -> None:
        with self.net.create_extractor() as extractor:
            extractor.input("in0", self.input)
            self.results = [extractor.extract(name)[1] for name in self.names]

    def read(self) -> list[Array]:
        return [np.array(result) for result in self.results]


class NcnnOnVulkan(Ncnn):
    uses_vulkan = True

    def load(self) -> None:
        if self.library.get_gpu_count() == 0:
            raise UnsupportedError
        super().load()


class NcnnOnVulkanInFloat16(NcnnOnVulkan):
    """Runs ncnn on Vulkan with float16 storage and arithmetic, which is ncnn's default."""

    name = "ncnn, float16"
    uses_float16 = True


class NumPy(Peer):
    name = "NumPy"

    def prepare(self) -> None:
        if self.case.in_numpy is None:
            raise UnsupportedError
        self.function = self.case.in_numpy

    def load(self) -> None:
        self.inputs: list[Array] = []

    def feed(self, inputs: list[Array]) -> None:
        self.inputs = inputs

    def run(self) -> None:
        self.result = self.function(*self.inputs)

    def read(self) -> list[Array]:
        return [self.result]


PEERS: list[type[Peer]] = [OnnxRuntime, LiteRt, Ncnn, NumPy]
