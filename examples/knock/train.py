"""Trains a streaming GRU, and writes knock.onnx and its test data beside this file.

The model takes the loudness of one frame at a time, and predicts whether that frame completes a
double knock: two knocks 3 to 6 frames apart. A single frame is not enough to decide that, so the
model must remember earlier frames. The recordings are synthetic.

    pip install torch onnx
    python train.py
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

WIDTH = 12
GAPS = range(3, 7)
TEST_FRAMES = [0.1, 0.9, 0.1, 0.0, 0.1, 0.8]


class Listener(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(1, WIDTH)
        self.head = nn.Linear(WIDTH, 1)

    def forward(self, loudness: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        features, memory = self.gru(loudness, memory)
        return self.head(features).sigmoid(), memory


def record(count: int, frames: int = 40) -> tuple[Tensor, Tensor]:
    """Returns `count` synthetic recordings and their labels, both shaped [frames, count, 1]."""
    knocks = torch.rand(frames, count, 1) < 0.15
    loudness = 0.2 * torch.rand(knocks.shape) + knocks * (0.5 + 0.3 * torch.rand(knocks.shape))
    earlier = torch.zeros_like(knocks)
    for gap in GAPS:
        earlier[gap:] |= knocks[:-gap]
    return loudness, (knocks & earlier).float()


def main() -> None:
    torch.manual_seed(0)
    model = Listener()
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(800):
        loudness, answers = record(64)
        chances, _ = model(loudness, torch.zeros(1, 64, WIDTH))
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy(chances, answers).backward()
        optimizer.step()

    here = Path(__file__).parent
    memory = torch.zeros(1, 1, WIDTH)
    torch.onnx.export(
        model,
        (torch.zeros(1, 1, 1), memory),
        here / "knock.onnx",
        input_names=["loudness", "memory"],
        output_names=["chance", "next_memory"],
        dynamo=False,
    )
    # The test sets are consecutive frames of one stream, so the GRU's state carries between them.
    for number, value in enumerate(TEST_FRAMES):
        frame = torch.full((1, 1, 1), value)
        chance, memory = model(frame, memory)
        folder = here / "data" / str(number)
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "input_0.npy", frame.numpy())
        np.save(folder / "output_0.npy", chance.detach().numpy())


if __name__ == "__main__":
    main()
