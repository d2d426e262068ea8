"""Builds random recurrent layers for tflite_layers.py.

A layer with state runs at least three times, so that the state it carries over is checked too.
"""

import numpy as np
from tflite_model import FLOAT, SIGNED

RELU, TANH = 1, 4
ABSENT = -1


def floats(m, *shape):
    return m.constant(m.random.normal(0, 0.8 / np.sqrt(shape[-1]), shape).astype(np.float32))


def weights(m, shape, scale, dtype=np.int8):
    """Adds random weights, in float32 or symmetrically quantised with roughly this `scale`."""
    if m.dtype == np.float32:
        return floats(m, *shape)
    return m.constant(m.values(shape, dtype), (m.quantization(scale)[0], 0))


def bias(m, count):
    return (
        floats(m, count) if m.dtype == np.float32 else m.constant(m.values([count], np.int32) // 8)
    )


class Sequence:
    """Adds a recurrent layer's inputs to the model `m`, and draws the layer's common options.

    The operator's `name` tells whether it takes a whole sequence or one time step, and whether it
    is bidirectional.
    """

    def __init__(self, m, name):
        self.batch, self.depth, merges = m.number(1, 3), m.number(1, 12), m.flip()
        self.is_two_way = name.startswith("BI")
        # `second` chooses the auxiliary input: 0 for none, 1 for one that feeds the backward
        # direction, and 2 for one that has weights of its own.
        second = m.number(0, 2) if self.is_two_way else 0
        # Two batch-major cases are faulty in TensorFlow Lite, so they are made time-major. Its RNN
        # ignores a backward input, and its LSTM with merged outputs overruns the state if batch >
        # 1.
        is_faulty = second == 1 if "RNN" in name else self.is_two_way and merges and self.batch > 1
        time_major = m.flip() or is_faulty
        self.steps = [self.batch, m.number(1, 7)][:: -1 if time_major else 1]
        self.steps = self.steps if "SEQUENCE" in name else [self.batch]
        self.x = m.input([*self.steps, self.depth], m.quantization(0.02))
        self.options = {"timeMajor": time_major, "mergeOutputs": merges}
        self.options["fusedActivationFunction"] = TANH if m.flip() else m.number(0, 3)
        self.second = m.input([*self.steps, self.depth]) if second else ABSENT
        self.weighs_second = second == 2

    def outputs(self, m, quantization=None):
        count = 2 if self.is_two_way and not self.options["mergeOutputs"] else 1
        return [m.tensor([], quantization) for _ in range(count)]


def rnn(m, name):
    s = Sequence(m, name)
    inputs, extra = [s.x], []
    for _ in range(2 if s.is_two_way else 1):
        width = m.number(1, 20)
        inputs += [floats(m, width, s.depth), floats(m, width, width), floats(m, width)]
        inputs.append(m.variable([s.batch, width]))
        extra.append(floats(m, width, s.depth) if s.weighs_second else ABSENT)
    table = (
        "BidirectionalSequenceRNN" if s.is_two_way else "RNN" if name == "RNN" else "SequenceRNN"
    )
    inputs += [s.second, *extra] if s.is_two_way else []
    m.check_all(name, inputs, s.outputs(m), table, **s.options)


def lstm_form(m):
    width, has_peepholes, projects = m.number(2, 20), m.flip(), m.flip()
    # TFLite's integer kernel misplaces its peephole weights if the projection changes the width, so
    # that combination is avoided.
    may_narrow = projects and (m.dtype == np.float32 or not has_peepholes)
    hidden = m.number(1, width) if may_narrow else width
    return width, hidden, m.number(0, 2) == 0, has_peepholes, projects


class Cell:
    """The operands for one direction of an LSTM, grouped in the order that TFLite lists them."""

    def __init__(self, m, s, form, has_norm):
        width, hidden, is_coupled, has_peepholes, projects = form

        def gates(make, are_there=True, count=4):
            return [make() if are_there and (i or not is_coupled) else ABSENT for i in range(count)]

        self.weights = [
            *gates(lambda: weights(m, [width, s.depth], 0.002)),
            *gates(lambda: weights(m, [width, hidden], 0.004)),
            *gates(lambda: weights(m, [width], 2e-5, np.int16), has_peepholes, 3),
            *gates(lambda: bias(m, width)),
            weights(m, [hidden, width], 0.004) if projects else ABSENT,
            bias(m, hidden) if projects and m.flip() else ABSENT,
        ]
        self.norms = gates(lambda: weights(m, [width], 5e-5, np.int16), has_norm)
        self.second_weights = gates(lambda: floats(m, width, s.depth), s.weighs_second)
        self.hidden = m.quantization(1 / 128)[0], m.number(-40, 40)
        cell = [2.0 ** m.number(-15, -9)], 0
        self.states = [
            m.variable([s.batch, hidden], self.hidden),
            m.variable([s.batch, width], cell, np.int16 if m.dtype == np.int8 else None),
        ]
        inner = [(m.quantization(2**-12)[0], 0) for _ in range(4)]
        passed = (m.quantization(1 / 128)[0], m.number(-40, 40)) if projects else self.hidden
        self.intermediates = None
        if m.dtype == np.int8:
            self.intermediates = [m.tensor([0], q, np.int16) for q in inner] + [
                m.tensor([0], passed)
            ]


def lstm(m, name):
    s, form = Sequence(m, name), lstm_form(m)
    options = s.options | {
        clip: m.random.uniform(0, 2) * m.flip() for clip in ("cellClip", "projClip")
    }
    table = name.title().replace("_", "").replace("Lstm", "LSTM")
    # With no activation, TensorFlow Lite's output gate multiplies stale scratch memory and not the
    # cell state. So that case uses tanh instead, as every int8 LSTM does.
    if m.dtype == np.int8 or options["fusedActivationFunction"] == 0:
        options["fusedActivationFunction"] = TANH
    if s.is_two_way:
        a, b = (Cell(m, s, form, has_norm=False) for _ in range(2))
        inputs = [s.x, *a.weights, *b.weights, *a.states, *b.states]
        inputs += [s.second, *a.second_weights, *b.second_weights]
        m.check_all(name, inputs, s.outputs(m), table, **options)
    else:
        a = Cell(m, s, form, has_norm=m.flip())
        inputs, outputs = [s.x, *a.weights, *a.states, *a.norms], s.outputs(m, a.hidden)
        m.check_all(name, inputs, outputs, table, intermediates=a.intermediates, **options)


def basic_lstm(m, name):
    batch, depth, width = m.number(1, 3), m.number(1, 12), m.number(1, 20)
    inputs = [m.input([batch, depth]), m.input([batch, width]), floats(m, 4 * width, depth + width)]
    inputs += [floats(m, 4 * width), m.input([batch, width])]
    outputs = [m.tensor([]) for _ in range(4)]
    m.check_all(name, inputs, outputs, "LSTM", kernelType=1, fusedActivationFunction=TANH)


def svdf(m, name):
    batch, depth, rank, units, memory = (m.number(1, high) for high in (3, 30, 3, 9, 6))
    is_float, filters = m.dtype == np.float32, rank * units
    over_time = m.values([filters, memory], np.int16) // 16, (m.quantization(2e-4)[0], 0)
    kept = m.quantization(2e-4)[0], 0
    inputs = [
        m.input([batch, depth], m.quantization(0.02)),
        weights(m, [filters, depth], 0.002),
        floats(m, filters, memory) if is_float else m.constant(*over_time),
        bias(m, units) if m.flip() else ABSENT,
        m.variable([batch, filters * memory], kept, None if is_float else np.int16),
    ]
    m.runs, activation = 8, m.number(0, 4) if is_float else RELU
    m.check(
        name, inputs, m.quantization(0.02), "SVDF", rank=rank, fusedActivationFunction=activation
    )


KINDS = [
    (rnn, FLOAT, "RNN UNIDIRECTIONAL_SEQUENCE_RNN BIDIRECTIONAL_SEQUENCE_RNN"),
    (lstm, SIGNED, "LSTM UNIDIRECTIONAL_SEQUENCE_LSTM"),
    (lstm, FLOAT, "BIDIRECTIONAL_SEQUENCE_LSTM"),
    (basic_lstm, FLOAT, "LSTM"),
    (svdf, SIGNED, "SVDF"),
]
