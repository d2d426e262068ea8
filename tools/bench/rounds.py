"""Helpers that check that engines agree, time them in alternating rounds, and print tables."""

import argparse
import platform
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from case import Array


class Timed(Protocol):
    def median_us(self, seconds: float) -> float: ...


def parser_for(description: str | None, seconds: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("filter", nargs="?", default="", help="only the cases that this matches")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=seconds, help="a side, in each round")
    return parser


def check_agreement(ours: list[Array], theirs: list[Array], share: float = 1e-3) -> None:
    """Asserts that two engines' outputs agree.

    Floats may differ by `share` times the largest magnitude. int8 values may differ by 8, since no
    peer rounds exactly as TFLite's reference kernels do. Other types must be equal.
    """
    for x, y in zip(ours, theirs, strict=True):
        scale = float(np.abs(x.astype(float)).max())
        bound = 8 if x.dtype == np.int8 else share * scale if x.dtype.kind == "f" else 0
        np.testing.assert_allclose(y.ravel().astype(float), x.ravel(), rtol=0, atol=bound)


def alternate(engines: Sequence[Timed], options: argparse.Namespace) -> list[list[float]]:
    """Times the engines in turn in each round, and returns each engine's median for every round."""
    rounds = [[one.median_us(options.seconds) for one in engines] for _ in range(options.rounds)]
    return [list(times) for times in zip(*rounds, strict=True)]


def ratio(ours: list[float], theirs: list[float]) -> tuple[float, str]:
    """Returns the median over rounds of `theirs` / `ours`, and text with it and the range."""
    ratios = [other / own for own, other in zip(ours, theirs, strict=True)]
    middle = statistics.median(ratios)
    return middle, f"{middle:.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(titles)
    print_row(["---"] + ["---:"] * (len(titles) - 1))


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.machine()
