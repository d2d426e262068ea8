"""`Camera`, which says how pixels become a model's image."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .bin import _core

# In the order of `Fit`.
FITS = "stretch", "crop", "pad"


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
