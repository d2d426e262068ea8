"""Times a random forest in Ingot and in TL2cgen (a tree-to-C compiler), in alternating rounds."""

import os
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tl2cgen
import treelite
from case import Case
from engines import Ingot
from rounds import alternate, check_agreement, figure, parser_for, print_head, print_row, ratio
from suite import forest


@dataclass
class Compiled:
    predictor: tl2cgen.Predictor
    case: Case

    def median_us(self, seconds: float) -> float:
        """Returns the time per input set, from one call on all sets to amortise call overhead."""
        matrix = tl2cgen.DMatrix(np.concatenate([rows for [rows] in self.case.feeds]))
        times: list[float] = []
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline or len(times) < 5:
            start = time.perf_counter()
            self.predictor.predict(matrix)
            times.append(time.perf_counter() - start)
        return statistics.median(times) * 1e6 / len(self.case.feeds)


def main() -> None:
    options = parser_for(__doc__, seconds=0.3).parse_args()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as many:
        cases = {1: forest(1, Path(one)), 1000: forest(1000, Path(many))}
        library = Path(one) / "forest.so"
        trees = treelite.sklearn.import_model(cases[1].estimator)
        tl2cgen.export_lib(trees, "gcc", library, params={"parallel_comp": 8})
        predictor = tl2cgen.Predictor(library, nthread=1)
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        print_head("rows", "Ingot, µs", f"TL2cgen {tl2cgen.__version__}, µs", "TL2cgen / Ingot")
        for rows, case in cases.items():
            ours = Ingot(case)
            check_agreement(ours.outputs(), [predictor.predict(tl2cgen.DMatrix(case.feeds[0][0]))])
            own, theirs = alternate([ours, Compiled(predictor, case)], options)
            medians = [figure(statistics.median(times)) for times in (own, theirs)]
            print_row([f"{rows:,}", *medians, ratio(own, theirs)[1]])


if __name__ == "__main__":
    main()
