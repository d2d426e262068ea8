"""Times a forest in Ingot, ONNX Runtime and TL2cgen on one thread, in alternating rounds.

The forest is scikit-learn's regressor with 100 trees of depth 10 on 32 features. Each run takes
other rows than the last, so no branch predictor can learn them.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import tl2cgen
import treelite
from bench import ROOT, Array, Ingot, Peer, processor
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType
from sklearn.datasets import make_regression
from sklearn.ensemble import RandomForestRegressor


def compiled_us(predictor: tl2cgen.Predictor, rows: Array, seconds: float) -> float:
    """For each row of a large batch, which leaves out the cost of a call from Python."""
    matrix = tl2cgen.DMatrix(rows)
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or len(times) < 5:
        start = time.perf_counter()
        predictor.predict(matrix)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6 / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ingot", type=Path, default=ROOT / "build/release/bin/ingot")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each side in each round")
    options = parser.parse_args()

    features, y = make_regression(6000, 32, n_informative=16, noise=10, random_state=0)
    x, fresh = np.split(features.astype(np.float32), [2000])
    forest = RandomForestRegressor(100, max_depth=10, random_state=0).fit(x, y[:2000])
    model = to_onnx(forest, x[:1], final_types=[("y", FloatTensorType([None, 1]))])
    with tempfile.TemporaryDirectory() as name:
        library = Path(name) / "forest.so"
        trees = treelite.sklearn.import_model(forest)
        tl2cgen.export_lib(trees, "gcc", library, params={"parallel_comp": 8})
        predictor = tl2cgen.Predictor(library, nthread=1)
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        nodes = sum(tree.tree_.node_count for tree in forest.estimators_)
        print(f"\n{processor()}, one thread, {nodes:,} nodes, TL2cgen {tl2cgen.__version__}\n")
        print("| rows | Ingot, us | peer | its us | times as fast | over the rounds |")
        print("| ---: | ---: | --- | ---: | ---: | ---: |")
        for count in 1, 1000:
            path = Path(name) / str(count) / "model.onnx"
            path.parent.mkdir()
            model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = count
            path.write_bytes(model.SerializeToString())
            feeds = [{"X": rows} for rows in np.split(fresh, len(fresh) // count)[:1000]]
            ours, peer = Ingot(options.ingot, path, feeds), Peer(path, feeds)
            for result in peer.first_output, predictor.predict(tl2cgen.DMatrix(fresh[:count])):
                np.testing.assert_allclose(ours.first_output.ravel(), result.ravel(), atol=1e-3)
            seconds = options.seconds
            rounds = [
                (
                    ours.median_us(seconds),
                    peer.median_us(seconds),
                    count * compiled_us(predictor, fresh, seconds),
                )
                for _ in range(options.rounds)
            ]
            medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
            for column, title in (1, "ONNX Runtime"), (2, "TL2cgen"):
                ratios = [times[column] / times[0] for times in rounds]
                print(
                    f"| {count:,} | {medians[0]:,.1f} | {title} | {medians[column]:,.1f} "
                    f"| {statistics.median(ratios):.2f} | {min(ratios):.2f} to {max(ratios):.2f} |"
                )


if __name__ == "__main__":
    main()
