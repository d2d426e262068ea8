"""Random graphs give one result on every target, RAM budget, thread count and backend.

That result is ONNX Runtime's. With INGOT_SEEDS=N, the test takes N graphs of each kind, and also
runs them on the emulated boards.
"""

import os
import platform
import unittest
import warnings

import ingot
import numpy as np
import onnxruntime
from random_graphs import RandomGraph
from random_quantized_graphs import RandomQuantizedGraph

SEEDS = int(os.environ.get("INGOT_SEEDS", 0))
# Each target, and where its plans also run when INGOT_SEEDS is set.
PLACES = {
    "x86-64": {"isa": "sse" if platform.machine() == "x86_64" else "neon"},
    "aarch64": {"board": "linux-aarch64"},
    "armv7": {"board": "linux-armv7"},
    "cortex-m4": {"board": "mps2-an386"},
    "cortex-m55": {"board": "mps3-an547"},
    "cortex-m0": {"board": "mps2-an386", "isa": "portable"},
}
TARGETS = list(PLACES)


def run_peer(model, feed):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed)


def run(model, feed, where=(), **options):
    plan = ingot.compile(model, **options)
    assert options.get("ram") or not plan.inspect()["consumes_inputs"]
    with plan.runner(**dict(where)) as runner:
        runner.self_test()
        return list(runner.run(*feed.values()))


class Differential(unittest.TestCase):
    def check_graph(self, graph, seed, tolerance):
        def check(got, expected):
            self.assertEqual([x.shape for x in got], [x.shape for x in expected])
            for x, y in zip(got, expected, strict=True):
                np.testing.assert_allclose(x, y, rtol=0, atol=tolerance * max(1, np.abs(y).max()))

        model, feed, target = graph.model(), graph.feed, TARGETS[seed % len(TARGETS)]
        plain = run(model, feed, {"isa": "portable"}, target="cortex-m0")
        check(plain, run_peer(model, feed))
        if SEEDS:
            check(run(model, feed, PLACES[target], target=target), plain)
        check(run(model, feed, threads=3), plain)
        whole = run(model, feed, target=target, winograd=False)
        check(whole, plain)
        least = run(model, feed, target=target, ram="min", external=seed % 5 == 0)
        self.assertEqual([x.tobytes() for x in least], [x.tobytes() for x in whole])
        if seed % 16 == 0:
            where, ram = {"backend": "vulkan"}, "min" if seed % 64 == 16 else None
            check(run(model, feed, where, vulkan=True, ram=ram), plain)

    def check_graphs(self, kind, tolerance):
        warnings.simplefilter("ignore", ingot.Note)
        for seed in range(SEEDS or 100):
            with self.subTest(seed=seed):
                self.check_graph(kind(seed), seed, tolerance)

    def test_float_graphs(self):
        self.check_graphs(RandomGraph, 1e-4)

    def test_quantized_graphs(self):
        self.check_graphs(RandomQuantizedGraph, 0)
