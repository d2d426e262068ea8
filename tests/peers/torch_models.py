"""Compares Ingot with PyTorch on embedding bags and sequence layers, through both exporters."""

import contextlib
import io
import logging
import sys
import warnings
from functools import partial

import numpy as np
import torch
from compare import PeerRefuses, check_same, parse_arguments, run_cases, run_sets
from torch import nn

OPTIONS = parse_arguments(__doc__)


def export(module, inputs, dynamo, **options):
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            if dynamo:
                program = torch.onnx.export(module, inputs, dynamo=True, **options)
                return program.model_proto.SerializeToString()
            file = io.BytesIO()
            torch.onnx.export(module, inputs, file, dynamo=False)
            return file.getvalue()
    except Exception as error:
        raise PeerRefuses from error


def check(module, sets, dynamo, tolerance=None, **options):
    """Exports `module`, and compares Ingot's first output with PyTorch's for each of `sets`.

    Returns the names of the plan's kernels.
    """
    model = export(module.eval(), tuple(sets[0]), dynamo, **options)
    outputs, kernels = run_sets(OPTIONS.ingot, model, [[x.numpy() for x in s] for s in sets])
    for inputs, got in zip(sets, outputs, strict=True):
        expected = module(*inputs)
        expected = (expected[0] if isinstance(expected, tuple) else expected).detach().numpy()
        if tolerance:
            np.testing.assert_allclose(got[0], expected, rtol=tolerance, atol=tolerance)
        else:
            check_same(got[0], expected)
    return kernels


def bags(mode, dynamo, random):
    def flip():
        return bool(random.integers(2))

    rows, count, width = 20, 12, int(random.integers(1, 9))
    padding = int(random.integers(rows)) if dynamo and flip() else None
    has_end, has_weights, is_half = flip(), mode == "sum" and flip(), flip() and flip()
    is_matrix = not has_end and flip() and flip()
    bag = nn.EmbeddingBag(rows, width, mode=mode, padding_idx=padding, include_last_offset=has_end)
    bag = bag.half() if is_half else bag

    def draw():
        ids = torch.tensor(random.integers(rows, size=count))
        if is_matrix:
            return [ids.reshape(3, -1)]
        # Repeated offsets make empty bags. They are avoided for "max" with the TorchScript
        # exporter, whose graph gives minus infinity for the maximum of an empty bag.
        cuts = random.choice(np.arange(1, count), 3, replace=dynamo or mode != "max")
        offsets = torch.tensor([0, *np.sort(cuts), *[count] * has_end])
        return [ids, offsets, *[torch.rand(count, dtype=bag.weight.dtype)] * has_weights]

    sets = [draw() for _ in range(6)]
    kernels = check(bag, sets, dynamo, 5e-3 if is_half else None, optimize=flip() or flip())
    assert sum(name.startswith("gather") for name in kernels) == 1, kernels
    assert not is_half or any("bags_f16" in name for name in kernels), kernels


def recurrent(layer, dynamo, random):
    options = {name: bool(random.integers(2)) for name in ("bias", "batch_first", "bidirectional")}
    module = layer(5, int(random.integers(1, 20)), int(random.integers(1, 3)), **options)
    check(module, [[torch.randn(4, 3, 5)]], dynamo)


def transformer(dynamo, random):
    class Decoder(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed, self.norm = (
                nn.Embedding(30, 16),
                nn.RMSNorm(16) if dynamo else nn.Identity(),
            )
            first = bool(random.integers(2))
            self.layer = nn.TransformerEncoderLayer(16, 4, 24, 0, "gelu", norm_first=first)

        def forward(self, ids):
            mask = torch.full((6, 6), -torch.inf).triu(1)
            return self.norm(self.layer(self.embed(ids), mask)).cumsum(0).topk(3).values

    # From opset 23 on, the exporter writes Attention and RMSNormalization.
    opset = int(random.choice([18, 23]))
    check(Decoder(), [[torch.randint(30, (6, 2))]], dynamo, opset_version=opset)


if __name__ == "__main__":
    logging.disable()
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    cases = {}
    for exporter, dynamo in (("TorchScript", False), ("dynamo", True)):
        for mode in ("sum", "mean", "max"):
            cases[f"bags, {mode}, {exporter}"] = partial(bags, mode, dynamo)
        for layer in (nn.LSTM, nn.GRU, nn.RNN):
            cases[f"{layer.__name__}, {exporter}"] = partial(recurrent, layer, dynamo)
        cases[f"transformer, {exporter}"] = partial(transformer, dynamo)
    sys.exit(run_cases(cases, OPTIONS))
