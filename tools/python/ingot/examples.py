"""`Examples`, on which a model is calibrated and a plan is evaluated."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from .bin import _core
from .camera import FITS, Camera, for_bytes
from .plan import Note, to_tensor

# A file or a folder, a stack of examples along the first axis, or a tuple with one for each input.
Data = str | PathLike[str] | ArrayLike | tuple[ArrayLike, ...]


@dataclass(frozen=True)
class Examples:
    """Data with the options that say how to read it, which are those of `ingot evaluate`.

    Of `pictures`, only the scaling, `resize` and `bgr` count.
    """

    data: Data
    pictures: Camera | None = None
    columns: Sequence[str] = ()
    rate: int | None = None
    stream: bool = False
    reset: bool = False


def add_stack(source: _core.Examples, name: str, values: ArrayLike) -> None:
    """An array is read a few rows at a time, so one that is mapped from a file stays there."""
    stack = np.asanyarray(values)
    source.add_stack(
        name,
        stack.dtype.name,
        stack.shape,
        lambda first, count: to_tensor(stack[first : first + count]),
    )


def to_source(examples: Data | Examples) -> _core.Examples:
    given = examples if isinstance(examples, Examples) else Examples(examples)
    source = _core.Examples()
    source.rate, source.stream, source.reset = given.rate, given.stream, given.reset
    source.on_note(lambda text: warnings.warn(text, Note, stacklevel=3))
    source.set_columns(list(given.columns))
    if (camera := given.pictures) is not None:
        mean, scale = for_bytes(camera) if camera.has_scaling else ([], [])
        source.set_pictures(FITS.index(camera.resize), camera.bgr, mean, scale)
    if isinstance(given.data, str | PathLike):
        source.paths = [given.data]
    else:
        for number, stack in enumerate(
            given.data if isinstance(given.data, tuple) else (given.data,)
        ):
            add_stack(source, f"array {number}", stack)
    return source
