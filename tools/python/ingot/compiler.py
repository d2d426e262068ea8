"""Compiles an ONNX or TFLite model into a `Plan`."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from .bin import _core
from .plan import Note, Plan, to_tensor

# In the order of `WeightType` in the compiler.
WEIGHT_TYPES = None, "float32", "float16", "int8", "int4"
# In the order of `Fit`.
FITS = "stretch", "crop", "pad"


@runtime_checkable
class Message(Protocol):
    """A protobuf message that can serialise itself, such as an `onnx.ModelProto`."""

    def SerializeToString(self) -> bytes: ...


Model = str | PathLike[str] | bytes | bytearray | memoryview | Message
# A fixed extent, or the least and the most of a bounded one.
Extent = int | tuple[int, int]


@dataclass(frozen=True)
class Camera:
    """How an image input is compiled to take a camera's pixels.

    A pixel p becomes (p - mean) * scale. `mean` and `scale` are each one number, or one number for
    each channel. They are stated for p from 0 to `pixel_range`, which is 255 by default and should
    be 1 for torchvision's numbers. The default scale maps pixels to the range 0 to 1, or for a
    quantised input to the usual range that fills it.

    The other fields are the options of `ingot compile` with the same names. `frame` is (width,
    height), and `crop` is (x, y, width, height).
    """

    mean: float | Sequence[float] = 0
    scale: float | Sequence[float] | None = None
    pixel_range: float | None = None
    pixels: str = ""
    frame: tuple[int, int] | None = None
    resize: str = "crop"
    crop: tuple[int, int, int, int] | None = None
    bgr: bool = False
    has_scaling: bool = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        is_stated = self.scale is not None or self.pixel_range is not None or np.any(self.mean)
        object.__setattr__(self, "has_scaling", bool(is_stated))
        if self.scale is None:
            object.__setattr__(self, "scale", 1 / (self.pixel_range or 255))


def for_bytes(camera: Camera) -> tuple[list[float], list[float]]:
    """Returns the camera's mean and scale, converted for pixels from 0 to 255.

    Raises `Error` for the same implausible numbers as `ingot compile --camera` does.
    """
    mean, scale = (np.array(each, np.float64).ravel() for each in (camera.mean, camera.scale))
    if camera.pixel_range is not None:
        if not 1 <= camera.pixel_range <= 65535:
            raise _core.Error(f"the pixel range {camera.pixel_range} is not from 1 to 65535")
        ratio = 255 / camera.pixel_range
        return (mean * ratio).tolist(), (scale / ratio).tolist()
    is_mean_small = 0 < np.abs(mean).max(initial=0) <= 1
    is_scale_large = np.abs(scale).max(initial=0) > (0.1 if is_mean_small else 1)
    largest = np.abs(scale).max(initial=0)
    if largest >= 16 or (is_mean_small and is_scale_large and largest < 1):
        raise _core.Error(
            "the camera's scale looks like a standard deviation, and pixels are multiplied by it; "
            "write a deviation s as 1/s, and give pixel_range=1 if the numbers are for pixels "
            "from 0 to 1"
        )
    if is_mean_small or is_scale_large:
        means = ", ".join(f"{x:g}" for x in mean * (255 if is_mean_small else 1))
        scales = ", ".join(f"1/{(255 if is_scale_large else 1) / x:g}" if x else "0" for x in scale)
        raise _core.Error(
            "the camera's mean or scale looks meant for pixels from 0 to 1, and pixels go to 255; "
            f"give mean=[{means}], scale=[{scales}], or say what the numbers are for with "
            "pixel_range=1 or pixel_range=255"
        )
    return mean.tolist(), scale.tolist()


def to_options(camera: Camera) -> _core.CameraOptions:
    if camera.resize not in FITS:
        raise ValueError(f"resize must be one of {FITS}, not {camera.resize!r}")
    options = _core.CameraOptions()
    options.pixels, options.bgr = camera.pixels, camera.bgr
    options.set_fit(FITS.index(camera.resize))
    if camera.has_scaling:
        options.set_scaling(*for_bytes(camera))
    if camera.frame is not None:
        width, height = camera.frame
        options.frame = height, width
    if camera.crop is not None:
        x, y, width, height = camera.crop
        options.crop = y, x, height, width
    return options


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
    ram: int | str | None = None,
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
    for name, camera in (cameras or {}).items():
        options.model.add_camera(name, to_options(camera))
    options.model.microphones, options.model.integer_io = dict(audio or {}), integer_io
    if isinstance(external, bool):
        options.memory.are_all_external = external
    else:
        options.memory.external = {external} if isinstance(external, str) else set(external)
    if ram is not None:
        options.set_ram(str(ram))
    if vulkan:
        options.add_shaders()
    models = model if isinstance(model, Mapping) else {"model": model}
    data, notes = _core.compile(
        [(name, path_or_bytes(each)) for name, each in models.items()], options
    )
    for text in notes:
        warnings.warn(text, Note, stacklevel=2)
    return Plan(data)
