"""Builds random layers for tflite_layers.py: convolution, pooling, resizing and padding."""

from tflite_model import ANY, FLOAT


def window(m):
    strides = {"strideH": m.number(1, 3), "strideW": m.number(1, 3)}
    return strides | {"padding": m.number(0, 1)} | m.activation()


def convolution(m, name):
    shape, q = m.image(), m.quantization()
    taps, options = [m.number(1, 3), m.number(1, 3)], window(m)
    options |= {"dilationHFactor": m.number(1, 2), "dilationWFactor": m.number(1, 2)}
    if name == "CONV_2D":
        groups = m.number(1, 2)
        filters, axis, table = [groups * m.number(1, 11), *taps, shape[3]], 0, "Conv2D"
        shape[3] *= groups
    else:
        options["depthMultiplier"] = m.number(1, 3)
        filters = [1, *taps, shape[3] * options["depthMultiplier"]]
        axis, table = 3, "DepthwiseConv2D"
    inputs = [m.input(shape, q), *m.weights_and_bias(filters, axis, q)]
    m.check(name, inputs, m.quantization(0.2), table, **options)


def transposed_convolution(m, name):
    shape, q, options = m.image(), m.quantization(), window(m)
    filters = [m.number(1, 9), m.number(1, 5), m.number(1, 5), shape[3]]
    size = [shape[0], 0, 0, filters[0]]
    for axis, stride in (1, options["strideH"]), (2, options["strideW"]):
        size[axis] = shape[axis] * stride + options["padding"] * max(filters[axis] - stride, 0)
    weights, bias = m.weights_and_bias(filters, 0, q)
    inputs = [m.constant(size), weights, m.input(shape, q), bias]
    m.check(name, inputs, m.quantization(0.2), "TransposeConv", **options)


def pooling(m, name):
    q, size = m.quantization(), {"filterHeight": m.number(1, 5), "filterWidth": m.number(1, 5)}
    m.check(name, [m.input(m.image(), q)], q, "Pool2D", **size, **window(m))


def resize(m, name):
    q, mode = m.quantization(), m.number(0, 2)
    inputs = [m.input(m.image(), q), m.constant([m.number(1, 30), m.number(1, 30)])]
    table = name.title().replace("_", "")
    m.check(name, inputs, q, table, alignCorners=mode == 1, halfPixelCenters=mode == 2)


def padding(m, name):
    shape, q = m.image(), m.quantization()
    amounts = [[m.number(0, min(n - 1, 3)) for _ in range(2)] for n in shape]
    inputs = [m.input(shape, q), m.constant(amounts)]
    if name == "PADV2":
        inputs.append(m.constant(m.values([1]), q))
    m.check(name, inputs, q, "MirrorPad" if name == "MIRROR_PAD" else None, mode=m.number(0, 1))


def blocks(m, name):
    q, size, axes = m.quantization(), m.number(1, 3), m.number(1, 2)
    if "DEPTH" in name:
        inputs = [m.input([2, 6, 12, 36], q)]
        m.check(name, inputs, q, name.title().replace("_", ""), blockSize=size)
    else:
        x = m.input([36, *[9] * axes, 3], q)
        m.check(name, [x, m.constant([size] * axes), m.constant([[1, 2]] * axes)], q)


def local_response(m, name):
    q, (bias, alpha, beta) = m.quantization(), m.random.uniform(0.1, 1.5, 3)
    options = {"radius": m.number(0, 7), "bias": bias, "alpha": alpha, "beta": beta}
    m.check(name, [m.input(m.image(), q)], q, "LocalResponseNormalization", **options)


KINDS = [
    (convolution, ANY, "CONV_2D DEPTHWISE_CONV_2D"),
    (transposed_convolution, ANY, "TRANSPOSE_CONV"),
    (pooling, ANY, "AVERAGE_POOL_2D MAX_POOL_2D"),
    (pooling, FLOAT, "L2_POOL_2D"),
    (local_response, FLOAT, "LOCAL_RESPONSE_NORMALIZATION"),
    (resize, ANY, "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR"),
    (padding, ANY, "PAD PADV2 MIRROR_PAD"),
    (blocks, ANY, "DEPTH_TO_SPACE SPACE_TO_DEPTH SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND"),
]
