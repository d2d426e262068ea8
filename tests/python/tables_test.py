"""Tests `ingot run` on CSV tables whose columns or rows could be misread.

The cases cover column names, index columns, models with state, and models whose rows interact.
"""

import struct
import zlib
from pathlib import Path

import numpy as np
from models import build, floats
from numpy.testing import assert_allclose
from user import UserTest

WEIGHT = floats(2, 2)
STATE = ("--state", "total=before")


def on_rows(*nodes, shape=("N", 2), **weights):
    return build({"x": ("float32", shape)}, nodes, weights)


def integers(*values):
    return np.array(values, np.int64)


def softmax(x):
    return np.exp(x) / np.exp(x).sum(0)


def difference(*names):
    """Returns a model with two inputs called `names`, which subtracts the second from the first."""
    return build(dict.fromkeys(names, ("float32", ("N", 1))), [("Sub", names, "y")])


def running_sum(rows):
    """Returns a model with state that keeps a separate running sum for each of its `rows` rows."""
    model = build(
        {"x": ("float32", (rows, 1)), "before": ("float32", (rows, 1))},
        [("Add", ["x", "before"], "total"), ("Identity", ["total"], "y")],
    )
    model.graph.output.add(name="total")
    return model


def running_sum_in_time():
    """Returns a model with state that keeps one running sum. Its rows are successive time steps."""
    model = build(
        {"x": ("float32", ("T", 1)), "before": ("float32", (1, 1))},
        [
            ("CumSum", ["x", "zero"], "sums"),
            ("ReduceSum", ["x"], "all"),
            ("Add", ["all", "before"], "total"),
            ("Add", ["sums", "before"], "y"),
        ],
        {"zero": np.int64(0)},
    )
    model.graph.output.add(name="total")
    return model


def forget_outline():
    """Removes the outline from m.plan, and fixes the checksum.

    The plan then does not record whether its rows are independent, like a plan of the first
    release.
    """
    plan = bytearray(Path("m.plan").read_bytes())
    (root,) = struct.unpack_from("<I", plan)
    fields = root - struct.unpack_from("<i", plan, root)[0]
    struct.pack_into("<H", plan, fields + 4 + 2 * 14, 0)
    struct.pack_into("<I", plan, 16, zlib.crc32(plan[:16] + plan[20:]))
    Path("m.plan").write_bytes(plan)


class TableTest(UserTest):
    def use(self, model, *options):
        Path("m.onnx").write_bytes(model.SerializeToString())
        self.compile(*options)

    def command(self, table, options):
        if isinstance(table, str):
            Path("t.csv").write_text(table)
        else:
            np.savetxt("t.csv", table, delimiter=",")
        return ["run", "m.plan", "-i", "t.csv", *options]

    def gives(self, table, expected, *options):
        lines = self.ingot(*self.command(table, options)).stdout.splitlines()
        got = np.loadtxt(lines[1:], delimiter=",", ndmin=2)
        assert_allclose(got, np.reshape(expected, (len(expected), -1)), atol=1e-5)

    def stops(self, table, *causes, options=()):
        self.refuses(self.command(table, options), *causes)


class Columns(TableTest):
    def test_a_header_finds_inputs_that_the_exporter_renamed(self):
        for names, header in (
            (("length__cm_", "width__cm_"), "width (cm),length (cm)"),
            (("_1st", "temp___C_"), "temp (\u00b0C),1st"),
            (("serving_default_age:0", "pay:0"), "Pay,Age"),
            (("a", "A"), "A,a"),
            (("length (cm)", "width (cm)"), "width..cm.,length..cm."),
        ):
            with self.subTest(header):
                self.use(difference(*names))
                self.gives(f"{header}\n1,5\n2,9\n", [4, 7])
                self.gives(f",{header},kind\n0,1,5,x\n1,2,9,y\n", [4, 7])
                self.gives(f"id,{header}\n7,1,5\n8,2,9\n", [4, 7], "--columns", "2-3")

    def test_names_that_do_not_tell_are_not_taken_by_position(self):
        self.use(difference("age", "pay"))
        for header, cause in ("u,v", "'age'"), ("age,target", "'pay'"), ("Age,AGE", "either"):
            self.stops(f"{header}\n1,5\n", cause, "--columns")
            self.gives(f"{header}\n1,5\n", [-4], "--columns", "1-2")
        self.stops("pay,years\n1,5\n", "'pay' in column 1", options=("--columns", "1-2"))
        self.gives("pay,years\n1,5\n", [4], "--columns", "years,pay")

    def test_two_names_that_the_exporter_made_one(self):
        self.use(difference("a_b", "a_b1"))
        self.stops("a b,a_b\n1,5\n", "'a b' and 'a_b'")
        self.gives("a b,a_b\n1,5\n", [-4], "--columns", "1,2")

    def test_numbered_columns_of_wide_inputs(self):
        self.use(on_rows(("Identity", ["x"], "y"), shape=("N", 3)))
        self.gives("y,x,z\n4,5,6\n", [[4, 5, 6]])
        self.stops("f1,f10,f2\n4,5,6\n", "'f10' before 'f2'")
        self.gives("f1,f10,f2\n4,5,6\n", [[4, 6, 5]], "--columns", "f1,f2,f10")
        self.use(build(dict.fromkeys("ab", ("float32", (1, 2))), [("Sub", ["a", "b"], "y")]))
        self.gives("b_0,b_1,a_0,a_1\n1,2,5,9\n", [[4, 7]])

    def test_an_index_is_no_feature(self):
        self.use(on_rows(("Identity", ["x"], "y")))
        for name in "", "Unnamed: 0", "index", "level_0", "...1", '""', "row.names":
            with self.subTest(name):
                self.stops(f"{name},a\n0,1.5\n50,2.5\n", "index", "--columns")
                self.gives(f"{name},a,b\n0,1.5,3\n50,2.5,4\n", [[1.5, 3], [2.5, 4]])
        self.gives(",Unnamed: 0,a,b\n0,7,1.5,3\n", [[1.5, 3]])
        self.stops("id,a\n17,1.5\n", "index")
        self.stops("X,a\n1,1.5\n2,1.5\n3,1.5\n", "index")
        self.stops(",0\n0,1.5\n1,2.5\n", "--header")
        counted = [[0, 1.5], [1, 2.5], [2, 3.5]]
        self.stops("0,1.5\n1,2.5\n2,3.5\n", "index")
        self.gives("0,1.5\n1,2.5\n2,3.5\n", counted, "--columns", "1-2")
        self.use(difference("index", "a"))
        self.gives("a,index\n1,5\n", [4])

    def test_a_header_of_numbers_is_no_row(self):
        self.use(on_rows(("Identity", ["x"], "y")))
        rows = [[1.5, 3.25], [2.5, 0.5]]
        for header in "2019,2020", "1,2", "400.5,401.5":
            with self.subTest(header):
                text = f"{header}\n1.5,3.25\n2.5,0.5\n"
                self.stops(text, "line 1", "--header")
                self.gives(text, rows, "--header", "yes")
        self.stops("1,0\n1.5,3.25\n2.5,0.5\n", "--header")
        self.stops("id,5,3\n1,6,2\n2,7,1\n", "--header", options=("--columns", "2-3"))
        self.gives("1990,2020\n1985,2001\n", [[1990, 2020], [1985, 2001]])

    def test_a_line_of_totals_is_no_row(self):
        self.use(difference("a", "b"))
        self.stops("name,a,b\nx,5,1\ny,9,2\nTotal,14,3\n", "line 4", "'Total'")


class State(TableTest):
    def test_the_user_says_whether_rows_are_a_stream(self):
        self.use(running_sum(1), *STATE)
        self.stops("4\n2\n3\n", "--reset", "--stream")
        self.gives("4\n2\n3\n", [4, 2, 3], "--reset")
        self.gives("4\n2\n3\n", [4, 6, 9], "--stream")

    def test_a_batch_of_separate_states_is_no_stream(self):
        self.use(running_sum(2), *STATE)
        self.gives("4\n2\n3\n", [4, 2, 3], "--reset")
        self.stops("4\n2\n3\n1\n", "separate state", options=["--stream"])

    def test_a_batch_of_time_steps_is_a_stream(self):
        self.use(running_sum_in_time(), *STATE, "--shape", "x=2x1")
        self.gives("4\n2\n3\n1\n", [4, 6, 9, 10], "--stream")
        self.gives("4\n2\n3\n1\n", [4, 6, 3, 4], "--reset")
        self.stops("4\n2\n3\n", "filled up", options=["--stream"])


class Batches(TableTest):
    def test_a_free_axis_that_is_no_batch_needs_a_shape(self):
        length = [("Shape", ["x"], "n", {"end": 1}), ("Cast", ["n"], "count", {"to": 1})]
        zero = integers(0)
        for kind, model in {
            "softmax": on_rows(("Softmax", ["x"], "mixed", {"axis": 0})),
            "mean": on_rows(
                ("ReduceMean", ["x", "zero"], "mixed"), ("Sub", ["x", "mixed"], "y"), zero=zero
            ),
            "similarity": on_rows(("Transpose", ["x"], "t"), ("MatMul", ["x", "t"], "mixed")),
            "time": on_rows(
                ("RNN", ["x", "w", "w"], "mixed", {"hidden_size": 2}),
                shape=("T", 1, 2),
                w=WEIGHT[None],
            ),
            "length": on_rows(*length, ("Div", ["x", "count"], "mixed")),
            "position": on_rows(
                length[0],
                ("Slice", ["table", "zero", "n"], "encoding"),
                ("Add", ["x", "encoding"], "mixed"),
                table=floats(4, 2),
                zero=zero,
            ),
            "delay": on_rows(
                length[0],
                ("Concat", ["start", "x"], "mixed", {"axis": 0}),
                ("Slice", ["mixed", "zero", "n"], "late"),
                ("Sub", ["x", "late"], "y"),
                start=np.zeros((3, 2), np.float32),
                zero=zero,
            ),
            "long delay": on_rows(
                length[0],
                ("Concat", ["start", "x"], "mixed", {"axis": 0}),
                ("Slice", ["mixed", "zero", "n"], "late"),
                ("Sub", ["x", "late"], "y"),
                start=np.zeros((365, 2), np.float32),
                zero=zero,
            ),
            "flattened": on_rows(
                ("Flatten", ["x"], "flat", {"axis": 0}), ("Softmax", ["flat"], "mixed")
            ),
        }.items():
            with self.subTest(kind):
                Path("m.onnx").write_bytes(model.SerializeToString())
                self.refuses(["compile", "m.onnx", "-o", "m.plan"], "'make mixed'", "--shape x=Nx")

    def test_a_model_that_only_works_for_one_row_needs_none(self):
        nodes = ("Reshape", ["x", "one"], "row"), ("MatMul", ["row", "w"], "y")
        self.use(on_rows(*nodes, one=integers(1, 2), w=WEIGHT))
        self.gives(floats(3, 2), floats(3, 2) @ WEIGHT)

    def test_an_input_that_is_broadcast_against_the_rows_needs_none(self):
        inputs = {"x": ("float32", ("N", 1)), "z": ("float32", ("B", 1))}
        self.use(build(inputs, [("Sub", ["x", "z"], "y")]), "--shape", "x=2x1")
        self.gives("5,9,2\n", [[3, 7]])

    def test_independent_rows_fill_up_the_last_batch(self):
        for options in (), ("--shape", "x=2x2"), ("--shape", "x=4x2", "--strip"):
            self.use(on_rows(("MatMul", ["x", "w"], "y"), w=WEIGHT), *options)
            self.gives(floats(5, 2), floats(5, 2) @ WEIGHT)
            self.report("inspect")

    def test_rows_that_interact_are_neither_filled_up_nor_cut(self):
        x = floats(6, 2)
        in_threes = np.concatenate([softmax(x[:3]), softmax(x[3:])])
        over_rows = ("Softmax", ["x"], "y", {"axis": 0})
        for options in (), ("--strip",):
            self.use(on_rows(over_rows), "--shape", "x=3x2", *options)
            self.gives(x[:3], softmax(x[:3]))
            self.stops(x[:2], "'make y'", "filled up", "first axis is 2")
            self.stops(x, "'make y'", "first axis is 6", "--reset")
            self.stops(x, "'make y'", options=["--stream"])
            self.gives(x, in_threes, "--reset")
        self.use(on_rows(over_rows), "--shape", "x=1x2")
        self.stops(x, "'make y'", "first axis is 6")
        self.use(on_rows(over_rows, shape=(3, 2)))
        self.gives(x, in_threes)
        self.stops(x[:5], "a multiple of 3 rows")

    def test_an_output_whose_first_axis_is_not_the_rows(self):
        self.use(on_rows(("Transpose", ["x"], "y"), shape=(2, 2)))
        self.stops(floats(3, 2), "'make y'", "filled up")

    def test_a_plan_that_records_nothing_about_its_rows(self):
        x = floats(5, 2)
        self.use(on_rows(("MatMul", ["x", "w"], "y"), w=WEIGHT), "--shape", "x=3x2")
        forget_outline()
        self.gives(x, x @ WEIGHT)
        self.use(on_rows(("Softmax", ["x"], "y", {"axis": 0})), "--shape", "x=3x2")
        forget_outline()
        self.gives(x[:3], softmax(x[:3]))
        self.stops(x, "Its rows interact")
