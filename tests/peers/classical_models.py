"""Compares Ingot with the predictions of freshly trained scikit-learn, LightGBM and XGBoost models.

Trees also get inputs that equal their thresholds or lie next to them, and NaN if they take it.
"""

import sys
import warnings
from functools import partial

import lightgbm
import numpy as np
import onnxmltools
import xgboost
from compare import check_same, parse_arguments, run_cases, run_ingot
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn import ensemble, impute, linear_model, neural_network, preprocessing, svm, tree
from sklearn.pipeline import make_pipeline

OPTIONS = parse_arguments(__doc__)
FEATURES = 6


def draw(random, task, has_nan=False):
    # The features are multiples of 1/64, so a threshold halfway between two of them is exact in
    # float32, whichever converter writes it.
    x = (np.round(random.normal(0, 1, (500, FEATURES)) * 64) / 64).astype(np.float32)
    signal = x[:, 0] + x[:, 1] * x[:, 2] + random.normal(0, 0.3, len(x))
    y = {"binary": (signal > 0) * 3, "multi-class": np.digitize(signal, [-1, 0, 1])}.get(
        task, signal
    )
    if has_nan:
        x[random.random(x.shape) < 0.1] = np.nan
    return x[:300], y[:300], x[300:]


def put_on_thresholds(random, model, x):
    (node,) = (node for node in model.graph.node if "Tree" in node.op_type)
    lists = {field.name: field for field in node.attribute}
    splits = [i for i, mode in enumerate(lists["nodes_modes"].strings) if mode != b"LEAF"]
    for row in x[::2]:
        for i in random.choice(splits, 4):
            value = np.float32(lists["nodes_values"].floats[i])
            near = np.nextafter(value, value + np.float32(random.choice([-1, 0, 1])))
            # Skip tiny thresholds, because LightGBM treats tiny values as zero.
            if np.isfinite(near) and abs(value) > 1e-30:
                row[lists["nodes_featureids"].ints[i]] = near


def restore_missing_value_rule(model, estimator):
    """Sets each split's direction for NaN to the one that `estimator` learnt.

    skl2onnx 1.20 loses that direction, and sends every NaN to the right.
    """
    (node,) = (node for node in model.graph.node if "Tree" in node.op_type)
    lists = {field.name: field.ints for field in node.attribute}
    trees = getattr(estimator, "estimators_", [estimator])
    places = zip(lists["nodes_treeids"], lists["nodes_nodeids"], strict=True)
    flags = [int(trees[i].tree_.missing_go_to_left[j]) for i, j in places]
    lists["nodes_missing_value_tracks_true"][:] = flags


def check(estimator, model, x, flags=()):
    flags = [*flags, "--shape", f"{model.graph.input[0].name}={len(x)}x{x.shape[1]}"]
    given = x.astype(np.float32) if x.dtype == np.float64 else x
    outputs, _ = run_ingot(OPTIONS.ingot, model.SerializeToString(), [given], flags)
    if not hasattr(estimator, "predict"):
        return check_same(outputs[0], estimator.transform(x).astype(np.float32))
    expected = estimator.predict(x)
    if not hasattr(estimator, "classes_"):
        return check_same(outputs[0].ravel(), expected.astype(outputs[0].dtype).ravel())
    if expected.dtype.kind == "U":
        expected = np.searchsorted(estimator.classes_, expected)
    is_clear = np.ones(len(x), bool)
    if hasattr(estimator, "predict_proba"):
        chances = estimator.predict_proba(x)
        check_same(outputs[1], chances.astype(np.float32))
        gaps = np.diff(np.sort(chances)[:, -2:]).ravel()
        # Labels are not compared for near ties, which rounding may decide. Exact ties must be
        # broken as the library breaks them.
        is_clear = (gaps == 0) | (gaps > 1e-6)
    return check_same(outputs[0].ravel()[is_clear], expected.astype(np.int64)[is_clear])


def check_trees(make, task, has_nan, random):
    x, y, rows = draw(random, task, has_nan)
    estimator = make()
    library = type(estimator).__module__.partition(".")[0]
    estimator.fit(
        x,
        np.unique(y, return_inverse=True)[1] if isinstance(estimator, xgboost.XGBClassifier) else y,
    )
    convert = getattr(onnxmltools, f"convert_{library}")
    ports = [("x", FloatTensorType([None, FEATURES]))]
    model = (
        to_onnx(estimator, x[:1])
        if library == "sklearn"
        else convert(estimator, initial_types=ports)
    )
    if library == "sklearn" and has_nan:
        restore_missing_value_rule(model, estimator)
    put_on_thresholds(random, model, rows)
    check(estimator, model, rows)


def check_other(make, task, random, dtype=np.float32):
    x, y, rows = draw(random, task.removesuffix(" names"), task == "missing")
    # Noise moves the rows away from exact thresholds, where a scaler's rounding could go either
    # way.
    rows += random.normal(0, 0.01, rows.shape)
    if task.endswith("names"):
        y = np.array(["north", "east", "south", "west"])[y]
    x, rows = (
        np.clip(part * 2, -2, 2).astype(dtype) if dtype == np.int64 else part.astype(dtype)
        for part in (x, rows)
    )
    estimator = make().fit(x, y)
    model = to_onnx(estimator, x[:1], target_opset={"": 18, "ai.onnx.ml": 3})
    check(estimator, model, rows, ["--float32"] if dtype == np.float64 else [])


TREES = [
    (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor, True),
    (
        partial(ensemble.RandomForestClassifier, 20),
        partial(ensemble.RandomForestRegressor, 20),
        True,
    ),
    (partial(ensemble.ExtraTreesClassifier, 20), partial(ensemble.ExtraTreesRegressor, 20), False),
    (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor, False),
    (
        partial(lightgbm.LGBMClassifier, verbose=-1),
        partial(lightgbm.LGBMRegressor, verbose=-1),
        True,
    ),
    (xgboost.XGBClassifier, xgboost.XGBRegressor, True),
]
CLASSIFIERS = [
    linear_model.LogisticRegression,
    linear_model.RidgeClassifier,
    svm.LinearSVC,
    *(partial(svm.SVC, kernel=kernel) for kernel in ("linear", "poly", "rbf", "sigmoid")),
    partial(svm.SVC, gamma=5),
    partial(svm.SVC, probability=True),
    partial(neural_network.MLPClassifier, 8, max_iter=20),
    lambda: make_pipeline(preprocessing.StandardScaler(), ensemble.RandomForestClassifier(10)),
]
OTHERS = [
    linear_model.LinearRegression,
    svm.SVR,
    svm.LinearSVR,
    svm.OneClassSVM,
    partial(ensemble.IsolationForest, n_estimators=20),
    preprocessing.Binarizer,
    preprocessing.MinMaxScaler,
    *(partial(preprocessing.Normalizer, norm) for norm in ("l1", "l2", "max")),
    *(partial(preprocessing.KBinsDiscretizer, encode=form) for form in ("ordinal", "onehot-dense")),
]


def name_of(make):
    return " ".join(str(make()).split())[:60]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    cases = {}
    for classifier, regressor, has_nan in TREES:
        for make, task in (classifier, "binary"), (classifier, "multi-class"), (regressor, "real"):
            cases[f"{name_of(make)} {task}"] = partial(check_trees, make, task, has_nan)
    for make in CLASSIFIERS:
        for task in "binary", "multi-class names":
            cases[f"{name_of(make)} {task}"] = partial(check_other, make, task)
    cases |= {name_of(make): partial(check_other, make, "real") for make in OTHERS}
    cases["imputer"] = partial(check_other, impute.SimpleImputer, "missing")
    for make in (
        partial(preprocessing.OneHotEncoder, sparse_output=False),
        preprocessing.OrdinalEncoder,
    ):
        cases[name_of(make)] = partial(check_other, make, "real", dtype=np.int64)
    for make, task in (TREES[1][1], "real"), (CLASSIFIERS[0], "multi-class"):
        cases[f"{name_of(make)} in float64"] = partial(check_other, make, task, dtype=np.float64)
    sys.exit(run_cases(cases, OPTIONS))
