"""Defines `Case`, one row of a benchmark: a model, and the input sets that runs cycle through."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Case:
    model: Path
    feeds: list[list[Array]]
    # A TFLite file of the same network as `model`. Its images are channels-last.
    twin: Path | None = None
    shapes: dict[str, list[int]] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    in_numpy: Callable[..., Array] | None = None
    # The scikit-learn estimator that the model was converted from, if any.
    estimator: Any = None
    # The number of floating-point operations in a matmul case, and zero in any other case.
    flops: int = 0

    @property
    def folder(self) -> Path:
        return self.model.parent
