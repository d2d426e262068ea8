"""Measures how the compiler's time and memory grow with a model's nodes, weights and arena."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

INGOT = Path(__file__).resolve().parents[2] / "build/release/bin/ingot"
MIB = 1 << 20
# A small, fresh process launches and measures the compiler, because a child process inherits its
# parent's peak memory figure.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
"""


def residual_blocks(
    count: int, op: str, shape: list[int], weights: list[int], **attributes: list[int]
) -> onnx.ModelProto:
    """Returns a model of `count` residual blocks, each of four nodes: x + tanh(op(x)) * c."""
    random = np.random.default_rng(0)
    nodes, constants = [], [numpy_helper.from_array(np.array(0.1, np.float32), "c")]
    for i in range(count):
        values = random.standard_normal(weights, np.float32) / np.float32(weights[0] ** 0.5)
        constants.append(numpy_helper.from_array(values, f"w{i}"))
        nodes += [
            helper.make_node(
                op, [f"x{i}", f"w{i}"], [f"a{i}"], None, None, None, None, **attributes
            ),
            helper.make_node("Tanh", [f"a{i}"], [f"b{i}"]),
            helper.make_node("Mul", [f"b{i}", "c"], [f"d{i}"]),
            helper.make_node("Add", [f"d{i}", f"x{i}"], [f"x{i + 1}"]),
        ]
    x, y = (
        helper.make_tensor_value_info(f"x{i}", onnx.TensorProto.FLOAT, shape) for i in (0, count)
    )
    graph = helper.make_graph(nodes, "blocks", [x], [y], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])


def dense_nodes(scale: int) -> onnx.ModelProto:
    return residual_blocks(700 * scale, "MatMul", [1, 16], [16, 16])


def image_nodes(scale: int) -> onnx.ModelProto:
    return residual_blocks(700 * scale, "Conv", [1, 4, 16, 16], [4, 4, 3, 3], pads=[1] * 4)


def weights(scale: int) -> onnx.ModelProto:
    return residual_blocks(3 * scale, "MatMul", [1, 512], [512, 512])


def arena(scale: int) -> onnx.ModelProto:
    return residual_blocks(2, "MatMul", [scale << 15, 8], [8, 8])


CASES: list[tuple[str, Callable[[int], onnx.ModelProto], list[str]]] = [
    ("dense nodes", dense_nodes, []),
    ("image nodes", image_nodes, []),
    ("image nodes, `--ram min`", image_nodes, ["--ram", "min"]),
    ("weights", weights, []),
    ("arena", arena, []),
]


def measure(model: onnx.ModelProto, flags: list[str], folder: Path) -> str:
    file, plan = folder / "model.onnx", folder / "model.plan"
    onnx.save(model, file)
    plan.unlink(missing_ok=True)  # The compiler reads a file before it replaces it.
    command = [str(word) for word in (INGOT, "compile", file, "-o", plan, *flags)]
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, *command])
    seconds, peak = map(float, printed.split())
    size = max(file.stat().st_size, plan.stat().st_size)
    arena = json.loads(subprocess.check_output([INGOT, "inspect", plan, "--json"]))["arena_bytes"]
    sizes = " | ".join(f"{x / MIB:,.1f}" for x in (size, arena, peak, peak - 3 * size - arena))
    return f"{len(model.graph.node):,} | {seconds:.2f} | {sizes}"


def main() -> None:
    scales = [int(word) for word in sys.argv[1:]] or [1, 10]
    print("| grows in | nodes | CPU seconds | model or plan, MiB | arena | peak | over the bound |")
    print("| --- |" + " ---: |" * 6)
    with tempfile.TemporaryDirectory() as folder:
        for name, make, flags in CASES:
            for scale in scales:
                print(f"| {name} | {measure(make(scale), flags, Path(folder))} |", flush=True)


if __name__ == "__main__":
    main()
