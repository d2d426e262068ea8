"""Trains the example's ranking model, and writes ranking.onnx and its test data beside this file.

The model orders patients by how far their diabetes will have progressed in a year. It learns from
the data set that scikit-learn bundles (Efron, Hastie, Johnstone and Tibshirani, "Least Angle
Regression", 2004). It shows how to use Ingot, and is not fit for medical use.

    pip install torch onnx onnxscript scikit-learn
    python train.py
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from sklearn.datasets import load_diabetes

FEATURES = ["bmi", "bp", "s3", "s5"]  # Body mass index, blood pressure, HDL, log triglycerides.
BUCKETS = 8
WIDTH = 4
CANDIDATES = 8
HELD_OUT = 88


class Ranker(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """Bucketises each feature by quantile, embeds the buckets, and scores them with a small MLP."""

    def __init__(self, training: torch.Tensor) -> None:
        super().__init__()
        quantiles = torch.arange(1, BUCKETS) / BUCKETS
        self.boundaries = [torch.quantile(column, quantiles) for column in training.T]
        self.tables = torch.nn.ModuleList(torch.nn.Embedding(BUCKETS, WIDTH) for _ in FEATURES)
        self.head = torch.nn.Sequential(
            torch.nn.Linear(WIDTH * len(FEATURES), 16), torch.nn.ReLU(), torch.nn.Linear(16, 1)
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        rows = [
            table(torch.bucketize(features[:, i], self.boundaries[i]))
            for i, table in enumerate(self.tables)
        ]
        return self.head(torch.cat(rows, dim=1)).squeeze(1)


def margins(scores: torch.Tensor, outcomes: torch.Tensor) -> torch.Tensor:
    """Returns score[i] - score[j] for each pair in which patient i had a worse outcome than j."""
    return (scores[:, None] - scores[None, :])[outcomes[:, None] > outcomes[None, :]]


def train(model: torch.nn.Module, features: torch.Tensor, outcomes: torch.Tensor) -> None:
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02, weight_decay=0.02)
    for _ in range(300):
        optimizer.zero_grad()
        torch.nn.functional.softplus(-margins(model(features), outcomes)).mean().backward()
        optimizer.step()
    model.eval()


def export(model: torch.nn.Module, sample: torch.Tensor, folder: Path) -> None:
    program = torch.onnx.export(
        model, (sample,), input_names=["features"], output_names=["scores"], opset_version=20
    )
    proto = program.model_proto
    graph = proto.graph
    # Remove the exporter's metadata, because its stack traces would make up most of the file.
    for item in [graph, *graph.node, *graph.input, *graph.output, *graph.initializer]:
        item.ClearField("metadata_props")
    graph.ClearField("value_info")
    onnx.save(proto, folder / "ranking.onnx")

    data = folder / "data" / "0"
    data.mkdir(parents=True, exist_ok=True)
    np.save(data / "input_0.npy", sample.numpy())
    np.save(data / "output_0.npy", model(sample).detach().numpy())


def main() -> None:
    torch.manual_seed(0)
    diabetes = load_diabetes(scaled=False)
    columns = [diabetes.feature_names.index(name) for name in FEATURES]
    features = torch.tensor(diabetes.data[:, columns], dtype=torch.float32).contiguous()
    outcomes = torch.tensor(diabetes.target)

    model = Ranker(features[HELD_OUT:])
    train(model, features[HELD_OUT:], outcomes[HELD_OUT:])
    in_order = margins(model(features[:HELD_OUT]), outcomes[:HELD_OUT]) > 0
    print(f"{in_order.float().mean():.0%} of the held-out pairs are in the right order")
    export(model, features[:CANDIDATES], Path(__file__).parent)


if __name__ == "__main__":
    main()
