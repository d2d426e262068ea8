"""From a model to a plan."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from .bin import _core
from .plan import Note, Plan, to_tensor


@runtime_checkable
class Message(Protocol):
    """Such as an `onnx.ModelProto`."""

    def SerializeToString(self) -> bytes: ...


Model = str | PathLike[str] | bytes | bytearray | memoryview | Message


@dataclass(frozen=True)
class Camera:
    """A pixel p stands for (p - mean) * scale. Each is one number, or one for each channel."""

    mean: float | Sequence[float] = 0
    scale: float | Sequence[float] = 1 / 255


def path_or_bytes(model: Model) -> str | PathLike[str] | bytes:
    if isinstance(model, str | PathLike):
        return model
    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)
    if isinstance(model, Message):
        return model.SerializeToString()
    raise TypeError(f"a {type(model).__name__} is no ONNX or TFLite model; export it first")


def to_constant(values: ArrayLike) -> str | _core.Tensor:
    """Numbers that are no array take the input's type, as on the command line."""
    if isinstance(values, np.ndarray):
        return to_tensor(values)
    return ",".join(str(number).lower() for number in np.ravel(values).tolist())


def compile(
    model: Model,
    *,
    target: str = "host",
    vulkan: bool = False,
    signature: str = "",
    shapes: Mapping[str, Sequence[int]] | None = None,
    constants: Mapping[str, ArrayLike] | None = None,
    outputs: Sequence[str] = (),
    states: Mapping[str, str] | None = None,
    cameras: Mapping[str, Camera] | None = None,
    ram: int | str | None = None,
    external: bool | Collection[str] = False,
    threads: int = 1,
    metadata: Mapping[str, str] | None = None,
    float32: bool = False,
    winograd: bool = True,
    winograd_tile: int = 2,
    format: int | None = None,
    strip: bool = False,
    self_test: bool = True,
    test_inputs: Sequence[ArrayLike] = (),
) -> Plan:
    """Compiles a file, its bytes, or an ONNX message. The rest are the options of `ingot compile`.

    `states` maps each output to the input that it feeds. `test_inputs` become the self-test's.
    """
    options = _core.CompileOptions()
    options.target, options.threads, options.winograd = target, threads, winograd
    options.winograd_tile, options.format = winograd_tile, format
    options.outline, options.self_test = not strip, self_test
    options.metadata = dict(metadata or {})
    options.test_inputs = [to_tensor(values) for values in test_inputs]
    options.model.signature = signature
    options.model.shapes = {name: [int(n) for n in shape] for name, shape in (shapes or {}).items()}
    options.model.constants = {name: to_constant(x) for name, x in (constants or {}).items()}
    options.model.outputs = [outputs] if isinstance(outputs, str) else list(outputs)
    options.model.states = {fed: output for output, fed in (states or {}).items()}
    options.model.float32 = float32
    for name, camera in (cameras or {}).items():
        mean, scale = ([float(x) for x in np.ravel(each)] for each in (camera.mean, camera.scale))
        options.model.add_camera(name, mean, scale)
    if isinstance(external, bool):
        options.memory.are_all_external = external
    else:
        options.memory.external = {external} if isinstance(external, str) else set(external)
    if ram is not None:
        options.set_ram(str(ram))
    if vulkan:
        options.add_shaders()
    data, notes = _core.compile(path_or_bytes(model), options)
    for text in notes:
        warnings.warn(text, Note, stacklevel=2)
    return Plan(data)
