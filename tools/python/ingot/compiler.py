"""Compiles an ONNX or TFLite model into a `Plan`."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from .bin import _core
from .camera import Camera, to_options
from .examples import Data, Examples, to_source
from .plan import Files, Note, Plan, to_paths, to_tensor

# In the order of `WeightType` in the compiler.
WEIGHT_TYPES = None, "float32", "float16", "int8", "int4"


@runtime_checkable
class Message(Protocol):
    """A protobuf message that can serialise itself, such as an `onnx.ModelProto`."""

    def SerializeToString(self) -> bytes: ...


Model = str | PathLike[str] | bytes | bytearray | memoryview | Message
# A fixed extent, or the least and the most of a bounded one.
Extent = int | tuple[int, int]


def path_or_bytes(model: Model) -> str | PathLike[str] | bytes:
    if isinstance(model, str | PathLike):
        return model
    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)
    if isinstance(model, Message):
        return model.SerializeToString()
    raise TypeError(f"a {type(model).__name__} is no ONNX or TFLite model; export it first")


def to_constant(values: ArrayLike) -> str | _core.Tensor:
    """Converts the value of an input that is pinned to a constant.

    A NumPy array keeps its own type. Plain numbers are passed as text, so they take the type of the
    model's input, as they do on the command line.
    """
    if isinstance(values, np.ndarray):
        return to_tensor(values)
    return ",".join(str(number).lower() for number in np.ravel(values).tolist())


def to_range(extent: Extent) -> tuple[int, int]:
    least, most = extent if isinstance(extent, tuple) else (extent, extent)
    if least > most:
        raise ValueError(f"the range {extent} is empty")
    return int(least), int(most)


def compile(
    model: Model | Mapping[str, Model],
    *,
    target: str = "host",
    vulkan: bool = False,
    signature: str = "",
    shapes: Mapping[str, Sequence[Extent]] | None = None,
    dims: Mapping[str, Extent] | None = None,
    max_turns: int | None = None,
    constants: Mapping[str, ArrayLike] | None = None,
    inputs: Sequence[str] = (),
    outputs: Sequence[str] = (),
    states: Mapping[str, str] | None = None,
    cameras: Mapping[str, Camera] | None = None,
    audio: Mapping[str, str] | None = None,
    integer_io: bool = False,
    quantize: Literal["int8", "int16"] | None = None,
    calibrate: Data | Examples | None = None,
    float_io: bool = False,
    max_error: float = 30,
    ram: int | str | None = None,
    flash: int | str | None = None,
    pools: Mapping[str, int | str] | None = None,
    prefetch: bool = False,
    operators: Files = (),
    external: bool | Collection[str] = False,
    threads: int = 1,
    metadata: Mapping[str, str] | None = None,
    float32: bool = False,
    weights: str | None = None,
    winograd: bool = True,
    winograd_tile: int = 2,
    format: int | None = None,
    strip: bool = False,
    self_test: bool = True,
    test_inputs: Sequence[ArrayLike] = (),
    print_after: str | Sequence[str] = (),
) -> Plan:
    """Compiles a model, given as a path, as bytes or as an ONNX message.

    A mapping of names to models gives a plan with an entry point for each.

    The keyword arguments are the options of `ingot compile`. `states` maps the name of each state
    output to the input that it feeds in the next run. `audio` maps an input to its features, such
    as "micro,hop=20". `test_inputs` become the inputs of the plan's self-test.
    """
    options = _core.CompileOptions()
    options.target, options.threads, options.winograd = target, threads, winograd
    options.winograd_tile, options.format = winograd_tile, format
    if weights not in WEIGHT_TYPES:
        raise ValueError(f"weights must be one of {WEIGHT_TYPES}, not {weights!r}")
    options.set_weights(WEIGHT_TYPES.index(weights))
    options.outline, options.self_test = not strip, self_test
    options.print_after = [print_after] if isinstance(print_after, str) else list(print_after)
    options.metadata = dict(metadata or {})
    options.test_inputs = [to_tensor(values) for values in test_inputs]
    options.model.signature = signature
    ranges = {
        name: [to_range(extent) for extent in shape] for name, shape in (shapes or {}).items()
    }
    options.model.shapes = {name: [most for _, most in axes] for name, axes in ranges.items()}
    options.model.least_shapes = {
        name: [least for least, _ in axes]
        for name, axes in ranges.items()
        if any(least != most for least, most in axes)
    }
    options.model.dimensions = {name: to_range(extent) for name, extent in (dims or {}).items()}
    options.model.max_turns = max_turns
    options.model.constants = {name: to_constant(x) for name, x in (constants or {}).items()}
    options.model.inputs = [inputs] if isinstance(inputs, str) else list(inputs)
    options.model.outputs = [outputs] if isinstance(outputs, str) else list(outputs)
    options.model.states = {fed: output for output, fed in (states or {}).items()}
    options.model.float32 = float32
    options.model.operator_files = to_paths(operators)
    for name, camera in (cameras or {}).items():
        options.model.add_camera(name, to_options(camera))
    options.model.microphones, options.model.integer_io = dict(audio or {}), integer_io
    if isinstance(external, bool):
        options.memory.are_all_external = external
    else:
        options.memory.external = {external} if isinstance(external, str) else set(external)
    if ram is not None:
        options.set_ram(str(ram))
    for name, size in (pools or {}).items():
        options.add_pool(f"{name}={size}")
    options.memory.prefetches = prefetch
    if flash is not None:
        options.set_flash(str(flash))
    if quantize not in (None, "int8", "int16") or (quantize is None) != (calibrate is None):
        raise ValueError("quantize must be 'int8' or 'int16', and go with calibrate")
    if quantize is not None:
        options.set_quantize(quantize, float_io, max_error / 100)
    if vulkan:
        options.add_shaders()
    models = model if isinstance(model, Mapping) else {"model": model}
    data, notes, quantization = _core.compile(
        [(name, path_or_bytes(each)) for name, each in models.items()],
        options,
        _core.Examples() if calibrate is None else to_source(calibrate),
    )
    for text in notes:
        warnings.warn(text, Note, stacklevel=2)
    plan = Plan(data, operators=operators)
    plan.quantization = quantization
    return plan
