"""Times Ingot against its peers (ONNX Runtime, LiteRT, ncnn and NumPy), in alternating rounds.

Run it with `./dev bench`, on an otherwise idle machine.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from case import Case
from engines import INGOT, PEERS, Ingot, Peer, UnsupportedError
from networks import matmul
from rounds import (
    Timed,
    alternate,
    check_agreement,
    figure,
    parser_for,
    print_head,
    print_row,
    processor,
    ratio,
)
from startup import Startup, measure_startup
from suite import MODELS, OPERATORS, WITH_TWO_THREADS

CORES = sorted(os.sched_getaffinity(0))


def probe(*arguments: str | Path) -> Any:
    return json.loads(subprocess.check_output([INGOT.with_name("ingot-probe"), *arguments]))


@dataclass
class Peak:
    """A pseudo-engine that gives the time of `flops` operations at the core's peak rate.

    The peak is measured again in each round, because it varies with the clock rate.
    """

    flops: int

    def median_us(self, seconds: float) -> float:
        return self.flops / float(probe("--peak")["gflops"]) / 1000


def measure_calls() -> dict[type[Peer], float]:
    """Measures each peer's call overhead on a trivial model, to subtract it from its times."""
    with tempfile.TemporaryDirectory() as folder:
        case = replace(matmul(1, 1, 1, Path(folder)), in_numpy=np.asarray)
        peers = [kind(case) for kind in PEERS]
        for peer in peers:
            peer.load()
        return {type(peer): peer.median_us(0.2) for peer in peers}


@dataclass
class Bench:
    options: argparse.Namespace
    calls: dict[type[Peer], float] = field(default_factory=measure_calls)
    # Rows collected for the tables that are printed after the main table of times.
    shares: list[list[str]] = field(default_factory=list)
    scaling: list[list[str]] = field(default_factory=list)
    startups: list[list[str]] = field(default_factory=list)

    def ingot(self, case: Case, threads: int) -> Ingot:
        flags = () if self.options.startup else ("--no-self-test",)
        isa = ("--isa", self.options.isa) if self.options.isa else ()
        return Ingot(case, threads, flags, isa)

    def peers_for(self, ours: Ingot) -> list[Peer]:
        peers, expected = [], ours.outputs()
        for kind in PEERS:
            try:
                peer = kind(ours.case, ours.threads)
                peer.load()
            except UnsupportedError:
                continue
            check_agreement(expected, peer.outputs())
            peer.call_us = self.calls[kind]
            peers.append(peer)
        return peers

    def compare(self, name: str, case: Case) -> float:
        """Times a case and prints its row. Returns the fastest peer's time divided by Ingot's."""
        ours = self.ingot(case, 1)
        peers = self.peers_for(ours)
        engines: list[Timed] = [ours, *peers, *([Peak(case.flops)] if case.flops else [])]
        os.sched_setaffinity(0, CORES[-1:])
        own, *others = alternate(engines, self.options)
        times = {type(peer): rounds for peer, rounds in zip(peers, others, strict=False)}
        best = min(times.values(), key=statistics.median)
        cells = [figure(statistics.median(times[kind])) if kind in times else "" for kind in PEERS]
        print_row([name, figure(statistics.median(own)), *cells, ratio(own, best)[1]])
        if case.flops:
            self.shares.append([name, *(f"{ratio(t, others[-1])[0]:.0%}" for t in (own, best))])
        if self.options.startup and name in MODELS:
            self.compare_startup(name, ours, peers)
        os.sched_setaffinity(0, CORES)
        if name in WITH_TWO_THREADS and len(CORES) > 1 and self.options.threads:
            self.compare_threads(name, [ours, *peers], self.ingot(case, 2))
        return float(ratio(own, best)[0])

    def compare_threads(self, name: str, single: list[Ingot | Peer], ours: Ingot) -> None:
        double: list[Timed] = [ours, *self.peers_for(ours)]
        pairs = [engine for pair in zip(single, double, strict=True) for engine in pair]
        times = alternate(pairs, self.options)
        for engine, one, two in zip(single, times[::2], times[1::2], strict=True):
            self.scaling.append(
                [name, engine.name, figure(statistics.median(two)), ratio(two, one)[1]]
            )

    def compare_startup(self, name: str, ours: Ingot, peers: list[Peer]) -> None:
        own = [Startup(**probe(ours.plan)) for _ in range(3)]
        others = [measure_startup(type(peer), ours.case) for peer in peers for _ in range(3)]
        load, peer_load = (min(start.load_us for start in side) for side in (own, others))
        memory = [
            figure(min(start.resident_kib for start in side) / 1024) for side in (own, others)
        ]
        self.startups.append(
            [name, figure(load), figure(peer_load), f"{load / peer_load:.2f}", *memory]
        )


def print_table(rows: list[list[str]], *titles: str) -> None:
    if rows:
        print_head(*titles)
    for row in rows:
        print_row(row)


def main() -> None:
    parser = parser_for(__doc__, seconds=0.2)
    parser.add_argument("--isa", help="the highest instruction set for Ingot; the peers use theirs")
    parser.add_argument("--no-startup", dest="startup", action="store_false")
    parser.add_argument("--no-threads", dest="threads", action="store_false")
    bench, core = Bench(parser.parse_args()), probe()
    print(f"{processor()}: a peak of {core['gflops']} GFLOP/s, {core['gb_per_s']} GB/s from memory")
    print(
        ", ".join(
            f"{name} {version(name)}" for name in ("onnxruntime", "ai-edge-litert", "ncnn", "numpy")
        )
    )
    print_head("µs", "Ingot", *(kind.name for kind in PEERS), "fastest peer / Ingot")
    ratios = {}
    for name, make in (OPERATORS | MODELS).items():
        if not re.search(bench.options.filter, name):
            continue
        with tempfile.TemporaryDirectory() as folder:
            try:
                ratios[name] = bench.compare(name, make(Path(folder)))
            except UnsupportedError as error:
                print(f"*** {name} WAS NOT MEASURED: {error}", file=sys.stderr)
    if models := [value for name, value in ratios.items() if name in MODELS]:
        median, mean = statistics.median(models), statistics.geometric_mean(models)
        print(f"\n{len(models)} models: median {median:.2f}, geometric mean {mean:.2f}")
    print_table(bench.shares, "share of the peak", "Ingot", "fastest peer")
    print_table(bench.scaling, "two threads", "engine", "µs", "one thread / two")
    titles = "load, µs", "fastest peer's", "ratio", "resident, MiB", "smallest peer's"
    print_table(bench.startups, "start", *titles)


if __name__ == "__main__":
    main()
