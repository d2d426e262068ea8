"""One row of a benchmark: a model, and the inputs that runs take in turn."""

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
    # The same network as TFLite, whose images are channels-last.
    twin: Path | None = None
    shapes: dict[str, list[int]] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    in_numpy: Callable[..., Array] | None = None
    # What scikit-learn trained.
    estimator: Any = None
    # The floating-point operations of a product.
    flops: int = 0

    @property
    def folder(self) -> Path:
        return self.model.parent
