"""Tests loops, branches, entry points and state that is updated in place."""

import unittest
import warnings

import ingot
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from onnx_cases import Fixed, real
from tflite_models import Network, with_signatures
from varying import SMALL, check_on, model_from

EVERYWHERE = {"vulkan": True}, {"threads": 2}, {"external": True}, SMALL
HALVING = """(float[3] x, int64 count) => (float[3] y, float[n, 3] all) {
    largest = ReduceMax<keepdims = 0>(x)
    starts = Greater(largest, one)
    y, all = Loop(count, starts, x) <body = turn (int64 i, bool flag, float[3] old)
            => (bool more, float[3] new, float[3] row) {
        new = Mul(old, half)
        number = Cast<to = 1>(i)
        row = Add(old, number)
        top = ReduceMax<keepdims = 0>(new)
        more = Greater(top, one)
    }>
}"""


def counter(step):
    return model_from(
        f"(float[2] x, float[2] total) => (float[2] y, float[2] sum) "
        f"{{ sum = {step}(total, x) y = Neg(sum) }}"
    )


class Repeats(unittest.TestCase):
    def test_a_loop_ends_by_its_count_or_its_flag(self):
        model = model_from(HALVING, one=1.0, half=0.5)
        feeds = [
            [np.float32([top, 1, -3]), np.array(count)]
            for top, count in ((9, 99), (64, 6), (64, 2), (2, 1))
        ]
        plan = check_on(model, feeds, EVERYWHERE, max_turns=6)
        self.assertEqual(plan.run([0, 1, 0], 5)["all"].shape, (0, 3))
        with self.assertRaisesRegex(ingot.Error, "--max-turns is 6"):
            plan.run([65, 0, 0], 99)
        with self.assertRaisesRegex(ingot.Error, "bound that with --max-turns"):
            ingot.compile(model)
        with self.assertRaisesRegex(ingot.Error, "leave out --format"):
            ingot.compile(model, format=1)

    def test_a_long_scan_is_a_repeat_and_format_1_unrolls_it(self):
        model = model_from(
            """(float[4] first, float[4, 50] x) => (float[4] last, float[4, 50] all) {
                last, all = Scan(first, x) <num_scan_inputs = 1,
                    scan_input_axes = [1], scan_output_axes = [1],
                    scan_input_directions = [1], scan_output_directions = [1],
                    body = turn (float[4] old, float[4] item) => (float[4] new, float[4] row) {
                        mixed = MatMul(old, weights)
                        sum = Add(mixed, item)
                        new = Tanh(sum)
                        row = Neg(new)
                    }>
            }""",
            weights=real(4, 4, scale=0.3),
        )
        feeds = [[real(4), real(4, 50)]]
        rolled = check_on(model, feeds).inspect()
        unrolled = check_on(model, feeds, [SMALL], format=1).inspect()
        self.assertEqual([loop["most_turns"] for loop in rolled["repeats"]], [50])
        self.assertEqual((rolled["format"], unrolled["format"]), (2, 1))
        self.assertLess(4 * rolled["plan_bytes"], unrolled["plan_bytes"])

    def test_a_branch_that_is_not_taken_cannot_fail(self):
        model = model_from(
            """(float[4] x, int64 i) => (float[n] y) {
                is_inside = Less(i, four)
                y = If(is_inside) <
                    then_branch = one () => (float[1] a) {
                        item = Gather(x, i)
                        a = Unsqueeze(item, axes)
                    },
                    else_branch = all () => (float[4] b) { b = Exp(x) }>
            }""",
            four=np.int64(4),
            axes=[0],
        )
        plan = check_on(model, [[real(4), np.array(i)] for i in (2, 7, 0)], EVERYWHERE)
        self.assertNotIn("SKIP", plan.self_test())

    def test_a_list_that_is_rebuilt_around_one_element_is_written_in_place(self):
        model = model_from(
            """(float[300, 2] x) => (float[300, 2] y) {
                y = Loop(turns, on, x) <body = b (int64 i, bool c, float[300, 2] list)
                        => (bool d, float[300, 2] next) {
                    d = Identity(c)
                    at = Unsqueeze(i, zero)
                    after = Add(at, one)
                    head = Slice(list, zero, at)
                    tail = Slice(list, after, end)
                    old = Gather(x, at)
                    element = Exp(old)
                    next = Concat<axis = 0>(head, element, tail)
                }>
            }""",
            turns=np.int64(300),
            on=np.bool_(True),
            zero=[0],
            one=[1],
            end=[300],
        )
        kernels = [step["kernel"] for step in check_on(model, [[real(300, 2)]]).inspect()["steps"]]
        self.assertEqual((kernels.count("scatter"), kernels.count("detect")), (1, 0))

    def test_a_branch_assigns_a_variable(self):
        net = Network()
        x, flag = net.tensor(real(2)), net.tensor(np.array(True))
        name = schema.VarHandleOptionsT("", "kept")
        branches = []
        for assigns in True, False:
            with net.subgraph() as number:
                given = net.tensor(real(2))
                if assigns:
                    net.add(
                        "ASSIGN_VARIABLE",
                        net.add("VAR_HANDLE", options=name, dtype="i4"),
                        given,
                        outputs=1,
                    )
                    net.graph.operators[-1].outputs = []
                net.add("NEG", given, shape=[2])
                branches.append(number)
        negated = net.add("IF", flag, x, options=schema.IfOptionsT(*branches), shape=[2])
        kept = net.add("READ_VARIABLE", net.add("VAR_HANDLE", options=name, dtype="i4"), shape=[2])
        net.add("ADD", kept, net.add("MUL", negated, Fixed([0, 0], "f4"), shape=[2]), shape=[2])
        runner = ingot.compile(net.packed()).runner()
        runs = ([1, 2], False), ([3, 4], True), ([5, 6], False)
        self.assertEqual([runner.run(*run)[0].tolist() for run in runs], [[0, 0], [3, 4], [3, 4]])


class EntryPoints(unittest.TestCase):
    def test_models_share_their_state_by_name(self):
        plan = ingot.compile(
            {"add": counter("Add"), "take": counter("Sub")}, states={"sum": "total"}, vulkan=True
        )
        self.assertEqual((plan.entry_points, plan.inspect()["state_bytes"]), (("add", "take"), 16))
        for backend in "cpu", "vulkan":
            runner = plan.runner(backend=backend)
            self.assertIn("the other entry points", runner.self_test())
            runner.run([5, 7])
            runner.select("take")
            self.assertEqual(runner.run([1, 1])[0].tolist(), [-4, -6])
            runner.select("add")
            self.assertEqual(runner.run([1, 0])[0].tolist(), [-5, -6])
        with self.assertRaisesRegex(ingot.Error, "no entry point 'mul', only 'add', 'take'"):
            plan.entry("mul")

    def test_equal_weights_are_stored_once(self):
        weights = real(64, 64)
        models = {
            name: model_from(
                f"(float[{rows}, 64] x) => (float[{rows}, 64] y) {{ y = MatMul(x, w) }}", w=weights
            )
            for name, rows in (("few", 8), ("many", 30))
        }
        plan, x = ingot.compile(models), real(30, 64)
        self.assertLess(plan.plan_bytes, 1.2 * weights.nbytes)
        np.testing.assert_allclose(plan.entry("many").run(x)[0], x @ weights, atol=1e-4)

    def test_signatures_become_entry_points_with_the_default_first(self):
        model = with_signatures(size="ABS", serving_default="NEG", train="UNIQUE")
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            plan = ingot.compile(model)
        self.assertIn("'train' is left out", str(notes[0].message))
        self.assertEqual(plan.entry_points, ("serving_default", "size"))
        self.assertEqual(plan.entry("size").run([1, -2, 3])[0].tolist(), [1, 2, 3])
        self.assertEqual(ingot.compile(model, format=1).entry_points, ())


class StateInPlace(unittest.TestCase):
    def test_caches_are_updated_in_place_and_survive_a_bad_index(self):
        model = model_from(
            """
            (float[1, 256] row, int64[1, 1] i, int64[1, 1] j,
             float[1024, 256] a, float[1024, 256] b)
                    => (float[1, 256] y, float[1024, 256] new_a, float[1024, 256] new_b) {
                new_a = ScatterND(a, i, row)
                sum = ReduceSum(new_a, axes)
                new_b = ScatterND(b, j, sum)
                y = ReduceSum(new_b, axes)
            }""",
            axes=[0],
        )
        plan = ingot.compile(model, states={"new_a": "a", "new_b": "b"})
        self.assertLess(plan.inspect()["arena_bytes"], 8192)
        runner, ones = plan.runner(), np.ones((1, 256), np.float32)
        runner.self_test()
        self.assertEqual(runner.run(ones, [[3]], [[0]])[0][0, 0], 1)
        with self.assertRaisesRegex(ingot.Error, "out of range"):
            runner.run(ones, [[4]], [[1024]])
        self.assertEqual(runner.run(ones, [[5]], [[1]])[0][0, 0], 3)
