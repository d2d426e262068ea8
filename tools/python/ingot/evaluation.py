"""Measures a plan's accuracy, or its agreement with another plan or a model."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .bin import _core
from .compiler import Model, compile
from .examples import Data, Examples, to_source
from .plan import Plan, device_options, to_tensor


class Evaluation:
    """The figures of `ingot evaluate`. Those that need labels or a rival are None without them."""

    def __init__(self, facts: dict[str, Any], text: str, html: str) -> None:
        self.examples: int = facts["examples"]
        self.accuracy: float | None = facts.get("accuracy")
        self.other_accuracy: float | None = facts.get("other_accuracy")
        self.agreement: float | None = facts.get("agreement")
        self.error: float | None = facts.get("error")
        # How often each expected class was taken for each class.
        self.confusion: dict[tuple[int, int], int] = {
            (cell["expected"], cell["given"]): cell["count"] for cell in facts.get("confusion", ())
        }
        self.layers: dict[str, float] = {
            row["tensor"]: row["error"] for row in facts.get("layers", ())
        }
        self.html = html
        self._text = text

    def __repr__(self) -> str:
        return self._text.rstrip()


def to_labels(labels: ArrayLike) -> list[str]:
    array = np.asarray(labels)
    return (
        [str(name) for name in array]
        if array.dtype.kind in "UO"
        else _core.labels_in(to_tensor(array))
    )


def evaluate(
    plan: Plan,
    examples: Data | Examples,
    labels: ArrayLike | None = None,
    *,
    against: Plan | Model | None = None,
    layers: bool = False,
    **where: Any,
) -> Evaluation:
    """Runs `plan` on the examples, and compares it with their labels or with `against`.

    Labels are class numbers, one-hot rows or names. `layers` asks for each layer's error too. The
    other keywords are those of `Plan.runner`.
    """
    other = (
        against
        if against is None or isinstance(against, Plan)
        else compile(against, self_test=False, operators=plan.operators)
    )
    facts, text, html = _core.evaluate(
        plan._plan,
        device_options(**where, operators=plan.operators),
        to_source(examples),
        [] if labels is None else to_labels(labels),
        None if other is None else other._plan,
        layers,
    )
    return Evaluation(json.loads(facts), text, html)
