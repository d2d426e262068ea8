"""Generates random quantised ONNX graphs in the QDQ form that exporters write.

Each operator sits between DequantizeLinear and QuantizeLinear. Every scale is a power of two, and
only operators that are then exact in float32 are used. So there is one correct result, bit for bit,
whichever operators the compiler turns into integer steps.
"""

import numpy as np
from random_graphs import RandomGraph, Value


class RandomQuantizedGraph(RandomGraph):
    LEFT_OUT = "add_choice", "add_normalization", "add_product", "add_reduction", "add_softmax"

    def quantization(self, exponent, dtype):
        zero_point = self.number(-20, 20) + (128 if dtype == np.uint8 else 0)
        return [super().constant(2.0**exponent, np.float32), super().constant(zero_point, dtype)]

    def input(self):
        x = super().input()
        dtype = self.choose(np.int8, np.int8, np.uint8)
        self.feed[x.name] = self.random.integers(0, 256, x.shape).astype(dtype)
        return super().op("DequantizeLinear", [x, *self.quantization(-5, dtype)])

    def constant(self, array, dtype=None):
        array = np.asarray(array, dtype)
        if array.dtype != np.float32 or array.ndim == 0:
            return super().constant(array)
        # Convolution weights get one scale for each filter, and other constants get a single scale.
        # The scales are coarse enough that a bias is a whole multiple of its accumulator's scale.
        exponents = self.random.integers(-7, -5, len(array) if array.ndim > 2 else ())
        scales = (2.0**exponents).astype(np.float32)
        steps = np.rint((array.T / scales).T).clip(-127, 127)
        parts = steps.astype(np.int8), scales, np.zeros(scales.shape, np.int8)
        inputs = [RandomGraph.constant(self, part) for part in parts]
        return super().op("DequantizeLinear", inputs, axis=0)

    def op(self, kind, inputs, shape=None, rounds=False, **attributes):
        y = super().op(kind, inputs, shape, **attributes)
        if kind in ("Identity", "Conv", "Add") and self.number(0, 2) == 0:
            y = super().op("Relu", [y])
        # About half of the operators reuse the previous operator's scale and zero point.
        if not hasattr(self, "last") or self.number(0, 1):
            self.last = self.quantization(
                self.number(-5, -3), self.choose(np.int8, np.int8, np.uint8)
            )
        steps = super().op("QuantizeLinear", [y, *self.last])
        return super().op("DequantizeLinear", [steps, *self.last])

    def add_unary(self, x):
        return self.op(self.choose("Relu", "Neg", "Abs"), [x])

    def add_binary(self, x):
        kind = self.choose("Add", "Add", "Sub", "Mul", "Min", "Max")
        return self.op(kind, [x, self.partner(x)])

    def add_pooling(self, x):
        return super().add_pooling(x, ("MaxPool",))

    def add_upsampling(self, x):
        if x.rank == 4:
            inputs = [x, Value("", (), True), super().constant((1, 1, 2, 2), np.float32)]
            return self.op("Resize", inputs, np.multiply(x.shape, (1, 1, 2, 2)).tolist())
        return None
