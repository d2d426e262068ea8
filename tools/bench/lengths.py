"""Times one plan of all-MiniLM-L6-v2 for 1 to 256 tokens, at several lengths.

It is compared with a plan for exactly each length, and with ONNX Runtime.
"""

import copy
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

from engines import Ingot, OnnxRuntime
from rounds import alternate, check_agreement, figure, parser_for, print_head, print_row, ratio
from suite import mini_lm

BOUNDS = ("--dim=batch_size=1", "--dim=sequence_length=1..256")


def main() -> None:
    options = parser_for(__doc__, seconds=1).parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        longest = mini_lm(Path(first), tokens=256)
        for_all = Ingot(replace(longest, shapes={}), compile_flags=BOUNDS)
        print_head("tokens", "Ingot, µs", "a plan for that length / Ingot", "ONNX Runtime / Ingot")
        for tokens in 8, 64, 65, 256:
            case = mini_lm(Path(second), tokens)
            exact, peer, ours = Ingot(case), OnnxRuntime(case), copy.copy(for_all)
            ours.data = exact.data
            peer.load()
            check_agreement(ours.outputs(), peer.outputs())
            own, *others = alternate([ours, exact, peer], options)
            ratios = [ratio(own, other)[1] for other in others]
            print_row([str(tokens), figure(statistics.median(own)), *ratios])
        share = for_all.plan.stat().st_size / longest.model.stat().st_size
        print(f"\nThe plan is {share:.3f} times the size of the model's file.")


if __name__ == "__main__":
    main()
