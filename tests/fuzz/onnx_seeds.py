"""Writes small ONNX models into a folder, for the fuzzer to start from."""

import sys
from pathlib import Path

import numpy as np
import onnx
from skl2onnx import to_onnx
from sklearn import ensemble, linear_model, pipeline, preprocessing, svm

sys.path.append(str(Path(__file__).parents[1] / "python"))
from random_graphs import RandomGraph
from random_quantized_graphs import RandomQuantizedGraph


def conformance_cases():
    """Yields the models of ONNX's conformance tests.

    Each is yielded unchanged, and again with all inputs after the first turned into constants.
    Those inputs often determine a shape, which the compiler must know.
    """
    for path in sorted(Path("/usr/share/libonnx-testdata/data/node").glob("*/model.onnx")):
        model = onnx.load(path)
        yield model
        for i, port in list(enumerate(model.graph.input))[1:]:
            if port.type.HasField("tensor_type"):
                tensor = onnx.load_tensor(path.parent / f"test_data_set_0/input_{i}.pb")
                tensor.name = port.name
                model.graph.initializer.append(tensor)
        if model.graph.initializer:
            yield model


def classical_models():
    x = np.random.default_rng(0).normal(size=(12, 2)).astype(np.float32)
    small = {"n_estimators": 2, "random_state": 0}
    for learner in (
        ensemble.RandomForestClassifier(**small),
        ensemble.GradientBoostingRegressor(**small),
        ensemble.IsolationForest(**small),
        svm.SVC(),
        svm.SVR(),
        pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression()),
        pipeline.make_pipeline(preprocessing.Normalizer(), linear_model.Ridge()),
    ):
        yield to_onnx(learner.fit(x, np.arange(12) % 3), x, target_opset={"": 17, "ai.onnx.ml": 3})


def models():
    yield from classical_models()
    yield from conformance_cases()
    yield from (
        kind(seed).model() for kind in (RandomGraph, RandomQuantizedGraph) for seed in range(60)
    )
    yield from map(onnx.load, sorted(Path(__file__).parents[2].glob("examples/*/*.onnx")))


if __name__ == "__main__":
    for number, model in enumerate(models()):
        if model.ByteSize() <= 16_000:
            onnx.save(model, Path(sys.argv[1], f"{number}.onnx"))
