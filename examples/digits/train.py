"""Trains the int8 classifier, and writes digits.tflite and its test data beside this file.

The model reads a handwritten digit from an 8 x 8 image. It learns from the data set that
scikit-learn bundles (Alpaydin and Kaynak, "Optical Recognition of Handwritten Digits", UCI Machine
Learning Repository, 1998, CC BY 4.0).

    pip install tensorflow-cpu==2.19.1 scikit-learn
    python train.py
"""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from sklearn.datasets import load_digits

Array = NDArray[Any]
HELD_OUT = 360
TEST_SETS = 3


def train(images: Array, labels: Array) -> keras.Model:
    layers = keras.layers
    image = keras.Input((8, 8, 1), name="image")
    x = layers.Conv2D(12, 3, padding="same", activation="relu")(image)
    y = layers.DepthwiseConv2D(3, padding="same", activation="relu")(x)
    x = layers.MaxPooling2D()(x + layers.Conv2D(12, 1)(y))
    x = layers.Conv2D(16, 3, activation="relu")(x)
    model = keras.Model(image, layers.Dense(10, activation="softmax")(layers.Flatten()(x)))
    model.compile(keras.optimizers.Adam(3e-3), "sparse_categorical_crossentropy")
    model.fit(images, labels, epochs=40, verbose=0)
    return model


def quantize(model: keras.Model, images: Array) -> bytes:
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([image[np.newaxis]] for image in images[:300])
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def run_reference(model: bytes, images: Array) -> list[tuple[Array, Array]]:
    """Returns the quantised input and the output for each image.

    It uses TensorFlow Lite's reference kernels, because the optimised ones round differently.
    """
    reference = tf.lite.experimental.OpResolverType.BUILTIN_REF
    interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=reference)
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    scale, zero_point = source["quantization"]
    pairs = []
    for image in images:
        x = np.round(image[np.newaxis] / scale + zero_point).astype(np.int8)
        interpreter.set_tensor(source["index"], x)
        interpreter.invoke()
        pairs.append((x, interpreter.get_tensor(result["index"])))
    return pairs


def main() -> None:
    keras.utils.set_random_seed(0)
    digits = load_digits()
    images, labels = (digits.images[..., np.newaxis] / 16).astype(np.float32), digits.target
    model = quantize(train(images[:-HELD_OUT], labels[:-HELD_OUT]), images)
    pairs = run_reference(model, images[-HELD_OUT:])
    right = sum(
        y.argmax() == label for (_, y), label in zip(pairs, labels[-HELD_OUT:], strict=True)
    )
    print(f"{right} of {HELD_OUT} held-out digits are read correctly")

    here = Path(__file__).parent
    (here / "digits.tflite").write_bytes(model)
    for number, (x, y) in enumerate(pairs[:TEST_SETS]):
        folder = here / "data" / str(number)
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "input_0.npy", x)
        np.save(folder / "output_0.npy", y)


if __name__ == "__main__":
    main()
