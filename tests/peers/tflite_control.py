"""Builds random models for tflite_layers.py that use control flow and resource variables."""

import numpy as np
from tflite_model import SIGNED


def combine(m, name, a, b, shape, q):
    return m.add(name, [a, b], [m.tensor(shape, q)], name.title())


def handle(m, name):
    return m.add("VAR_HANDLE", [], [m.tensor([], None, "resource")], "VarHandle", sharedName=name)


def read(m, variable, shape, q):
    return m.add("READ_VARIABLE", [variable], [m.tensor(shape, q)])


def initialize(m, shapes, q):
    with m.subgraph() as number:
        for name, shape in shapes.items():
            m.add("ASSIGN_VARIABLE", [handle(m, name), m.constant(m.values(shape), q)], [])
    m.add("CALL_ONCE", [], [], "CallOnce", initSubgraphIndex=number)
    m.runs = 4


def streaming(m, _name):
    """Checks a model with four resource variables.

    One is a sliding window over recent inputs, two swap their values on each run, and one never
    changes.
    """
    rows, width, q = m.number(1, 5), m.number(1, 9), m.quantization()
    row = [1, width]
    initialize(m, {"window": [rows, width], "a": row, "b": row, "fixed": row}, q)
    window, a, b = (handle(m, name) for name in ("window", "a", "b"))
    x, fixed = m.input(row, q), read(m, handle(m, "fixed"), row, q)
    parts = [read(m, window, [rows, width], q), combine(m, "ADD", x, fixed, row, q)]
    joined = m.add("CONCATENATION", parts, [m.tensor([rows + 1, width], q)], "Concatenation")
    rest = [joined, m.constant([1, 0]), m.constant([rows, width])]
    m.add("ASSIGN_VARIABLE", [window, m.add("SLICE", rest, [m.tensor([rows, width], q)])], [])
    old_a, old_b = read(m, a, row, q), read(m, b, row, q)
    m.add("ASSIGN_VARIABLE", [a, old_b], [])
    m.add("ASSIGN_VARIABLE", [b, old_a if m.flip() else combine(m, "SUB", old_a, x, row, q)], [])
    m.compare([joined, old_a, read(m, a, row, q)])


def branch(m, name):
    """Checks an IF whose branches both read a resource variable, while only one assigns to it."""
    shape, q, numbers = m.shape(), m.quantization(), []
    initialize(m, {"total": shape}, q)
    for operator in "ADD", "MUL":
        with m.subgraph() as number:
            total = handle(m, "total")
            y = combine(m, operator, m.input(shape, q), read(m, total, shape, q), shape, q)
            if operator == "ADD":
                m.add("ASSIGN_VARIABLE", [total, y], [])
            m.graph.outputs = [y]
        numbers.append(number)
    inputs = [(m.pinned_input if m.flip() else m.constant)(np.bool_(m.flip())), m.input(shape, q)]
    options = {"thenSubgraphIndex": numbers[0], "elseSubgraphIndex": numbers[1]}
    m.check_all(name, inputs, [m.tensor(shape, q)], "If", **options)


def loop(m, name):
    """Checks a WHILE loop that computes running totals.

    Each iteration adds one row of the input to a variable, and writes the total to the same row of
    a sequence.
    """
    length, width, q = m.number(1, 9), m.number(1, 9), m.quantization()
    whole, row = [length, width], [1, width]
    carried = [([], None, np.int32)] * 2 + [(whole, q, None)] * 2 + [([], None, "resource")]
    initialize(m, {"total": row}, q)

    def integers(operator, inputs, shape, table=None):
        return m.add(operator, inputs, [m.tensor(shape, None, np.int32)], table)

    def pair(first, second):
        parts = [integers("RESHAPE", [first, m.constant([1])], [1]), m.constant([second])]
        return integers("CONCATENATION", parts, [2], "Concatenation")

    with m.subgraph() as condition:
        i, trips, *_ = (m.input(*port) for port in carried)
        m.graph.outputs = [m.add("LESS", [i, trips], [m.tensor([], None, np.bool_)])]
    with m.subgraph() as body:
        i, trips, x, sequence, variable = (m.input(*port) for port in carried)
        following = integers("ADD", [i, m.constant(1)], [], "Add")
        term = m.add("GATHER", [x, i], [m.tensor([width], q)], "Gather")
        total = combine(m, "ADD", read(m, variable, row, q), term, row, q)
        m.add("ASSIGN_VARIABLE", [variable, total], [])
        if m.flip():
            inputs = [sequence, total, pair(i, 0)]
            written = m.add("DYNAMIC_UPDATE_SLICE", inputs, [m.tensor(whole, q)])
        else:
            cuts = (m.constant([0, 0]), pair(i, -1)), (pair(following, 0), m.constant([-1, -1]))
            before, after = (m.add("SLICE", [sequence, *cut], [m.tensor(row, q)]) for cut in cuts)
            for part in before, after:
                m.graph.tensors[part].shapeSignature = [-1, width]
            parts = [before, total, after]
            written = m.add("CONCATENATION", parts, [m.tensor(whole, q)], "Concatenation")
        m.graph.outputs = [following, trips, x, written, variable]

    trips = (m.pinned_input if m.flip() else m.constant)(np.int32(m.number(0, length)))
    x = m.input(whole, q)
    sequence = m.input(whole, q) if m.flip() else m.constant(m.values(whole), q)
    outputs = [m.tensor(*port) for port in carried]
    inputs = [m.constant(0), trips, x, sequence, handle(m, "total")]
    m.add(name, inputs, outputs, "While", condSubgraphIndex=condition, bodySubgraphIndex=body)
    m.compare([outputs[0], outputs[3], read(m, handle(m, "total"), row, q)])


KINDS = [
    (streaming, SIGNED, "ASSIGN_VARIABLE CALL_ONCE READ_VARIABLE VAR_HANDLE"),
    (branch, SIGNED, "IF"),
    (loop, SIGNED, "WHILE"),
]
