"""Tests that the compiler refuses small models that demand terabytes or endless work.

It must do so within 2 GB of address space and 60 seconds of CPU time.
"""

import resource
import subprocess
from pathlib import Path

import numpy as np
import onnx
from formats import field
from models import build
from user import INGOT, UserTest


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def integers(**lists):
    return {name: np.array(values) for name, values in lists.items()}


def parse(text):
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 19, "f": 1]> {text}')


ONE = {"x": ("float32", (1,))}


class Limits(UserTest):
    def check(self, model, cause, *options):
        Path("m.onnx").write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        self.assertLess(Path("m.onnx").stat().st_size, 100_000)
        command = [INGOT, "compile", "m.onnx", "-o", "m.plan", *options]
        done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn(cause, done.stderr)
        self.assertLess(len(done.stderr), 100_000)
        self.assertFalse(Path("m.plan").exists())

    def test_a_tensor_of_terabytes(self):
        self.check(build({"x": ("float32", (10**6,) * 2)}, [("Relu", ["x"], "y")]), "too large")
        shape = integers(shape=[10**6] * 2)
        self.check(build(ONE, [("Expand", ["x", "shape"], "y")], shape), "too large")

    def test_an_arena_of_more_than_two_gibibytes(self):
        nodes = [("Softmax", ["x"], "a"), ("Sub", ["a", "x"], "y")]
        self.check(build({"x": ("float32", (400, 10**6))}, nodes), "2 GiB")

    def test_too_many_axes(self):
        nodes = [("Reshape", ["x", "shape"], "y")]
        self.check(build(ONE, nodes, integers(shape=[1] * 33)), "33 axes")
        self.check(build(ONE, nodes, integers(shape=[1] * 9)), "9 axes")

    def test_subgraphs_that_are_too_deep(self):
        graph = b""
        for _ in range(65):
            attribute = field(1, "then_branch") + field(6, graph) + field(20, 5)
            graph = field(1, field(4, "If") + field(5, attribute))
        self.check(field(1, 8) + field(7, graph) + field(8, field(2, 17)), "64 deep")

    def test_a_long_table(self):
        nodes = [("Range", ["first", "end", "step"], "y")]
        self.check(build(ONE, nodes, integers(first=0, end=10**8, step=1)), "too long")

    def test_constants_that_double(self):
        nodes = [("Concat", [f"c{i}"] * 2, f"c{i + 1}", {"axis": 0}) for i in range(28)]
        self.check(build(ONE, nodes, {"c0": np.ones(1, np.float32)}), "may make only")

    def test_endless_folding(self):
        nodes = [("Concat", [f"c{i}"] * 2, f"c{i + 1}", {"axis": i % 2}) for i in range(22)]
        nodes.append(("MatMul", ["c22", "c22"], "y"))
        self.check(build(ONE, nodes, {"c0": np.ones((1, 1), np.float32)}), "has only")

    def test_an_endless_self_test(self):
        square = {"x": ("float32", (8000, 8000))}
        self.check(build(square, [("MatMul", ["x", "x"], "y")]), "--no-self-test")
        self.check(build({"x": ("float32", (2 * 10**8,))}, [("Tan", ["x"], "y")]), "--no-self-test")

    def test_endless_loops(self):
        def loops(depth, turns, body="y0 = Sigmoid(x0)"):
            for i in range(depth):
                body = f"""y{i + 1} = Loop(turns, on, x{i + 1}) <body = b (int64 i{i}, bool c{i},
                    float[1] x{i}) => (bool d{i}, float[1] y{i})
                    {{ d{i} = Identity(c{i}) {body} }}>"""
            constants = f"<int64 turns = {{{turns}}}, bool on = {{1}}>"
            return parse(f"g (float[1] x{depth}) => (float[1] y{depth}) {constants} {{ {body} }}")

        self.check(loops(1, 10**15), "more than 10000 times")
        self.check(loops(4, 9000), "its self-test takes")
        self.check(loops(4, 9000), "nodes", "--format=1")
        self.check(
            loops(2, 9000, f"y0 = Sum({', '.join(['x2'] * 9000)})"), "operands", "--format=1"
        )

    def test_functions_that_multiply(self):
        def functions(count):
            head = '<domain: "f", opset_import: ["": 19, "f": 1]>'
            text = f"g (float[1] x) => (float[1] y) {{ y = f.F{count}(x) }}"
            text += f"{head} F0 (x) => (y) {{ y = Sigmoid(x) }}"
            for i in range(count):
                text += f"{head} F{i + 1} (x) => (y) {{ t = f.F{i}(x) y = f.F{i}(t) }}"
            return parse(text)

        self.check(functions(40), "nodes")
        self.check(functions(70), "calls deep")
