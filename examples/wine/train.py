"""Trains a random forest, and writes wine.onnx and its test data beside this file.

The forest tells three cultivars apart by a wine's chemistry. It learns from the data set that
scikit-learn bundles (Aeberhard and Forina, "Wine", UCI Machine Learning Repository, CC BY 4.0).

    pip install scikit-learn skl2onnx
    python train.py
"""

from pathlib import Path

import numpy as np
from skl2onnx import to_onnx
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

CULTIVARS = np.array(["Barolo", "Grignolino", "Barbera"])
TEST_SETS = 3


def main() -> None:
    features, classes = load_wine(return_X_y=True)
    x, held_out, y, answers = train_test_split(
        features.astype(np.float32), CULTIVARS[classes], random_state=0
    )
    forest = RandomForestClassifier(24, random_state=0).fit(x, y)
    print(
        f"{(forest.predict(held_out) == answers).sum()} of {len(answers)} held-out wines are right"
    )

    here = Path(__file__).parent
    (here / "wine.onnx").write_bytes(to_onnx(forest, x[:1]).SerializeToString())
    for number in range(TEST_SETS):
        folder, row = here / "data" / str(number), held_out[number : number + 1]
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "input_0.npy", row)
        # A plan outputs a string label as its index in the sorted list of classes.
        np.save(folder / "output_0.npy", np.searchsorted(forest.classes_, forest.predict(row)))
        np.save(folder / "output_1.npy", forest.predict_proba(row).astype(np.float32))


if __name__ == "__main__":
    main()
