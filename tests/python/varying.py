"""Builds ONNX models from text, and compares plans of format 2 with ONNX Runtime."""

import warnings

import ingot
import numpy as np
import onnx
from onnx import numpy_helper
from onnx_cases import by_onnx_runtime, check_close

SMALL = {"target": "cortex-m4", "ram": "min"}


def model_from(text, **constants):
    """Parses a graph. A list among `constants` is int64, and a plain number is float32."""
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 18]> test {text}')
    for name, values in constants.items():
        array = np.asarray(values, np.float32 if isinstance(values, float) else None)
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return model


def check_on(model, feeds, variants=({}, SMALL), **options):
    """Runs all feeds on one runner for each variant of the options, and returns the last plan."""
    names = [port.name for port in model.graph.input]
    for variant in variants:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", ".*self-test")
            plan = ingot.compile(model, **options, **variant)
        with plan.runner(backend="vulkan" if variant.get("vulkan") else "cpu") as runner:
            runner.self_test()
            for feed in feeds:
                expected = by_onnx_runtime(model, dict(zip(names, feed, strict=True)))
                check_close(list(runner.run(*feed)), expected)
    return plan
