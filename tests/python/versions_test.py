"""Checks the importers' operator versions against the installed onnx and LiteRT packages."""

import re
import sys
from collections import defaultdict

import ingot
import onnx
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from models import ROOT
from onnx import helper
from tflite_models import packed
from user import UserTest

FUTURE = 1000
# Ingot accepts these operators from opset 1, as ONNX Runtime does, although the ONNX standard added
# them later.
EARLY = {"LayerNormalization", "ThresholdedRelu"}


def listed_operators(title):
    section = (ROOT / "docs/operators.md").read_text().split(f"## {title} operators\n")[1]
    return re.findall(r"^\| (\S+) \|", section.split("\n## ")[0], re.MULTILINE)[2:]


def tflite_with(names, version):
    """Returns a TFLite model with one operator for each of `names`, all in the given `version`.

    Every operator's result is an output of the model.
    """
    count = len(names)
    codes = [getattr(schema.BuiltinOperator, name) for name in names]
    graph = schema.SubGraphT(
        [schema.TensorT([1]) for _ in range(count + 1)],
        [count],
        list(range(count)),
        [schema.OperatorT(i, [count], [i]) for i in range(count)],
    )
    entries = [schema.OperatorCodeT(min(code, 127), None, version, code) for code in codes]
    return schema.ModelT(3, entries, [graph], buffers=[schema.BufferT()])


class Versions(UserTest):
    def refusal(self, model):
        with self.assertRaises(ingot.Error) as caught:
            ingot.compile(model)
        return str(caught.exception)

    def test_onnx(self):
        names = listed_operators("ONNX")
        parts = [name.rpartition(".") for name in names]
        graph = helper.make_graph(
            [helper.make_node(op, [], [f"{at}{dot}{op}"], domain=at) for at, dot, op in parts],
            "all",
            [],
            [helper.make_empty_tensor_value_info(name) for name in names],
        )
        opsets = [helper.make_opsetid(domain, FUTURE) for domain in {part[0] for part in parts}]
        found = re.findall(
            r"(\S+) '\S+': .* versions (\d+) to (\d+), in opsets up to (\d+)",
            self.refusal(helper.make_model(graph, opset_imports=opsets)),
        )
        self.assertEqual([row[0] for row in found], names)

        history = defaultdict(list)
        for entry in onnx.defs.get_all_schemas_with_history():
            history[f"{entry.domain}.{entry.name}".lstrip(".")].append(entry.since_version)
        for name, *numbers in found:
            first, latest, last_opset = map(int, numbers)
            versions = history[name] or [1]  # ONNX lacks ONNX Runtime's own operators.
            known = [version for version in versions if version <= last_opset]
            with self.subTest(name):
                self.assertEqual((first, latest), (1 if name in EARLY else min(known), max(known)))
            if known != versions:
                print(f"NOTE: onnx has {name} {max(versions)}, which is refused", file=sys.stderr)

    def test_tflite(self):
        names = listed_operators("TFLite")
        found = re.findall(
            r"(\w+) '\S+': its version 1000 is unknown: .* up to (\d+)",
            self.refusal(packed(tflite_with(names, FUTURE))),
        )
        self.assertEqual([row[0] for row in found], names)
        for name, latest in found:
            # LiteRT looks up every operator code as it loads a model, even an unused one, and fails
            # on an unknown version. So loading an empty model shows that it knows this version.
            file = tflite_with([name], int(latest))
            file.subgraphs = [schema.SubGraphT([], [], [], [])]
            with self.subTest(name):
                Interpreter(model_content=packed(file))
