"""The cases of the CPU benchmark. Each function writes its model into a given empty folder."""

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from case import ROOT, Array, Case
from engines import UnsupportedError
from networks import matmul, mobilenet_v2, resnet_18, save_onnx
from onnx import helper

CORPUS = ROOT.parent / "shared/corpus"


def gather(rows: int, width: int, count: int, folder: Path) -> Case:
    """Makes a Gather case. Runs take different indices, which together cover the whole table."""
    random = np.random.default_rng(0)
    table = random.standard_normal((rows, width), np.float32)
    feeds: list[list[Array]] = [[random.integers(0, rows, count)] for _ in range(256)]
    case = Case(folder / "model.onnx", feeds, in_numpy=partial(np.take, table, axis=0))
    node = helper.make_node("Gather", ["table", "indices"], ["y"])
    save_onnx(case.model, [node], {"indices": feeds[0][0]}, {"table": table})
    return case


def bucketize(boundaries: int, folder: Path) -> Case:
    """Makes a case that assigns 4,096 values to buckets.

    ONNX has no Bucketize operator, so the model counts the boundaries below each value, as
    exporters do.
    """
    random = np.random.default_rng(0)
    edges = np.sort(random.standard_normal(boundaries, np.float32))
    feeds: list[list[Array]] = [[random.standard_normal((4096, 1), np.float32)] for _ in range(64)]
    case = Case(folder / "model.onnx", feeds, in_numpy=partial(np.searchsorted, edges))
    nodes = [
        helper.make_node("Greater", ["x", "edges"], ["above"]),
        helper.make_node("Cast", ["above"], ["ones"], to=onnx.TensorProto.INT64),
        helper.make_node("ReduceSum", ["ones", "axes"], ["y"], keepdims=0),
    ]
    save_onnx(case.model, nodes, {"x": feeds[0][0]}, {"edges": edges, "axes": np.array([1])})
    return case


def int4_row(size: int, folder: Path) -> Case:
    """Makes a case of one row times a square matrix of int4, with a scale for every 32 weights."""
    random = np.random.default_rng(0)
    case = Case(folder / "model.onnx", [[random.standard_normal((1, size), np.float32)]])
    constants: dict[str, Array] = {
        "codes": random.integers(0, 256, (size, size // 32, 16), np.uint8),
        "scales": random.uniform(0.002, 0.004, size * size // 32).astype(np.float32),
    }
    sizes: dict[str, Any] = {"K": size, "N": size, "bits": 4, "block_size": 32, "accuracy_level": 1}
    node = helper.make_node(
        "MatMulNBits", ["x", *constants], ["y"], domain="com.microsoft", **sizes
    )
    save_onnx(case.model, [node], {"x": case.feeds[0][0]}, constants)
    return case


def from_corpus(name: str, folder: Path) -> Case:
    source = CORPUS / name
    if not source.exists():
        raise UnsupportedError(f"{source} is missing")
    meta = json.loads((source / "case.json").read_text())
    model = Path(shutil.copy(next(source.glob("model.*")), folder))
    sets = sorted(path for path in source.iterdir() if path.is_dir())
    feeds = [[np.load(path) for path in sorted(one.glob("input_*"))] for one in sets]
    return Case(model, feeds, shapes=meta.get("shapes", {}), constants=meta.get("constants", {}))


def dynamically_quantized(make: Callable[[Path], Case], folder: Path) -> Case:
    """Makes a case of what ONNX Runtime's `quantize_dynamic` makes of a float network."""
    from onnxruntime.quantization import quantize_dynamic

    case = make(folder)
    quantize_dynamic(case.model, case.model)
    return Case(case.model, case.feeds)


def mini_lm(folder: Path, tokens: int = 128) -> Case:
    from huggingface_hub import hf_hub_download

    source = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    ids = np.random.default_rng(0).integers(1000, 30_000, (1, tokens))
    names = "input_ids", "attention_mask", "token_type_ids"
    feed = [ids, np.ones_like(ids), np.zeros_like(ids)]
    model = Path(shutil.copyfile(source, folder / "model.onnx"))
    return Case(model, [feed], shapes={name: [1, tokens] for name in names})


def forest(rows: int, folder: Path) -> Case:
    """Makes a random forest of 100 trees of depth 10.

    Successive runs take different rows, so that the CPU's branch predictor cannot learn the paths.
    """
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import FloatTensorType
    from sklearn.datasets import make_regression
    from sklearn.ensemble import RandomForestRegressor

    features, y = make_regression(6000, 32, n_informative=16, noise=10, random_state=0)
    x, fresh = np.split(features.astype(np.float32), [2000])
    trees = RandomForestRegressor(100, max_depth=10, random_state=0).fit(x, y[:2000])
    model = to_onnx(trees, x[:1], final_types=[("y", FloatTensorType([None, 1]))])
    onnx.save(model, folder / "model.onnx")
    feeds = [[part] for part in np.split(fresh, len(fresh) // rows)[:1000]]
    return Case(folder / "model.onnx", feeds, shapes={"X": [rows, 32]}, estimator=trees)


Maker = Callable[[Path], Case]

OPERATORS: dict[str, Maker] = {
    "matmul 64³": partial(matmul, 64, 64, 64),
    "matmul 256³": partial(matmul, 256, 256, 256),
    "matmul 1024³": partial(matmul, 1024, 1024, 1024),
    "matmul 1 x 1024 x 1024": partial(matmul, 1, 1024, 1024),
    "matmul 1 x 2048 x 2048, int4": partial(int4_row, 2048),
    "matmul 67 x 45 x 131": partial(matmul, 67, 45, 131),
    "gather, rows of 64": partial(gather, 100_000, 64, 4096),
    "gather, single elements": partial(gather, 100_000, 1, 4096),
    "bucketize, 16 boundaries": partial(bucketize, 16),
    "bucketize, 1,000 boundaries": partial(bucketize, 1000),
}
MODELS: dict[str, Maker] = {
    "ranking": partial(from_corpus, "core-dlrm-ranker"),
    "keyword spotting, int8": partial(from_corpus, "tiny-kws-int8"),
    "visual wake words, int8": partial(from_corpus, "tiny-vww-int8"),
    "ResNet-8, int8": partial(from_corpus, "tiny-resnet8-int8"),
    "anomaly detection, int8": partial(from_corpus, "tiny-anomaly-int8"),
    "UltraFace": partial(from_corpus, "vision-ultraface"),
    "BlazeFace": partial(from_corpus, "vision-blazeface-fp16"),
    "MobileNetV2": mobilenet_v2,
    "MobileNetV2, dynamic int8": partial(dynamically_quantized, mobilenet_v2),
    "ResNet-18": resnet_18,
    "small transformer": partial(from_corpus, "sequence-transformer-dynamo"),
    "Silero VAD": partial(from_corpus, "sequence-silero-vad"),
    "all-MiniLM-L6-v2": mini_lm,
    "forest, 1,000 rows": partial(forest, 1000),
}
WITH_TWO_THREADS = "MobileNetV2", "ResNet-18"
