"""Runs a TFLite model in TensorFlow Lite and in Ingot, and compares their outputs."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from compare import PeerRefuses, check_same, run_sets

# A model with any of these operators runs on TensorFlow Lite's default kernels and not its
# reference kernels. The first four are missing from the reference resolver, since each has only one
# kernel. The reference kernel for LOCAL_RESPONSE_NORMALIZATION ends its window one channel early,
# unlike the default kernel.
ONLY_DEFAULT_KERNELS = [
    getattr(schema.BuiltinOperator, name)
    for name in ("CEIL", "CUMSUM", "ELU", "ROUND", "LOCAL_RESPONSE_NORMALIZATION")
]


def packed(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def random_values(random, dtype, shape):
    if dtype == np.float32:
        return random.normal(0, 2, shape).astype(dtype)
    low, high = (0, 1) if dtype == np.bool_ else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return random.integers(max(low, -30_000), min(high, 30_000) + 1, shape).astype(dtype)


def interpreter_for(file, keeps_tensors=False):
    import tensorflow as tf  # The fuzzer's seeds are made without it.

    kinds, codes = (
        tf.lite.experimental.OpResolverType,
        schema.ModelT.InitFromPackedBuf(file).operatorCodes,
    )
    has_reference = {code.builtinCode for code in codes}.isdisjoint(ONLY_DEFAULT_KERNELS)
    kernels = kinds.BUILTIN_REF if has_reference else kinds.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = tf.lite.Interpreter(
        model_content=file,
        experimental_op_resolver_type=kernels,
        experimental_preserve_all_tensors=keeps_tensors,
    )
    interpreter.allocate_tensors()
    return interpreter


def invoke(interpreter, inputs, tensors):
    for port, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(port["index"], values)
    interpreter.invoke()
    return [interpreter.get_tensor(index) for index in tensors]


# Each `by_*` function returns TensorFlow Lite's outputs for each set of inputs in `sets`. The
# `by_*_twin` functions avoid a faulty or missing kernel by rewriting `model`, in place, to an
# equivalent one.


def by_reference_kernels(model, sets):
    try:
        interpreter = interpreter_for(packed(model))
        return [invoke(interpreter, inputs, model.subgraphs[0].outputs) for inputs in sets]
    except (RuntimeError, ValueError) as error:
        raise PeerRefuses(str(error)) from error


def by_unsigned_twin(model, sets):
    """Computes an int8 layer's outputs with the reference kernel for the same layer in uint8."""
    graph = model.subgraphs[0]
    for index in *graph.inputs, *graph.outputs:
        graph.tensors[index].type = schema.TensorType.UINT8
        graph.tensors[index].quantization.zeroPoint[0] += 128
    shifted = [[x.view(np.uint8) ^ 0x80 for x in inputs] for inputs in sets]
    return [[(y ^ 0x80).view(np.int8) for y in ys] for ys in by_reference_kernels(model, shifted)]


def by_float_twin(model, sets):
    """Computes an int8 layer's outputs by running the layer in float32 and quantising the result.

    This is exact for sums if all the scales are powers of two.
    """
    graph, scales = model.subgraphs[0], {}
    for index in *graph.inputs, *graph.outputs:
        tensor = graph.tensors[index]
        scales[index] = tensor.quantization.scale[0], tensor.quantization.zeroPoint[0]
        tensor.type, tensor.quantization = schema.TensorType.FLOAT32, None

    def real(index, q):
        return (q.astype(np.float32) - scales[index][1]) * np.float32(scales[index][0])

    def quantized(index, x):
        steps = np.trunc(x / scales[index][0] + np.copysign(0.5, x))
        return np.clip(steps + scales[index][1], -128, 127).astype(np.int8)

    results = by_reference_kernels(model, [list(map(real, graph.inputs, xs)) for xs in sets])
    return [list(map(quantized, graph.outputs, ys)) for ys in results]


def by_repeating_twin(model, sets):
    """Computes a batched matmul's outputs after explicitly broadcasting its second operand."""
    first, second = (model.subgraphs[0].tensors[index] for index in model.subgraphs[0].inputs)
    second.shape = [*first.shape[:-2], *second.shape[-2:]]
    repeated = [[a, np.broadcast_to(b, second.shape).copy()] for a, b in sets]
    return by_reference_kernels(model, repeated)


def check_sets(got, expected):
    for got_set, expected_set in zip(got, expected, strict=True):
        for a, b in zip(got_set, expected_set, strict=True):
            check_same(a, b)


def compare_every_tensor(ingot, file, random):
    """Compares every tensor that the main subgraph computes and uses, over three runs.

    Returns the number of tensors that were compared.
    """
    interpreter = interpreter_for(file, keeps_tensors=True)
    ports = interpreter.get_input_details()
    graph = schema.ModelT.InitFromPackedBuf(file).subgraphs[0]
    # Unused results are skipped, because TensorFlow Lite allocates no memory for a result of WHILE
    # that nothing reads.
    read = set(graph.outputs).union(
        *(layer.inputs for layer in graph.operators if layer.inputs is not None)
    )
    written = [
        index
        for layer in graph.operators
        for index in layer.outputs
        if index in read and graph.tensors[index].type != schema.TensorType.RESOURCE
    ]
    flags = [f"--shape={port['name']}={'x'.join(map(str, port['shape']))}" for port in ports]
    flags += [f"--output={graph.tensors[index].name.decode()}" for index in written]
    sets = [[random_values(random, p["dtype"], p["shape"]) for p in ports] for _ in range(3)]
    expected = [invoke(interpreter, inputs, written) for inputs in sets]
    check_sets(run_sets(ingot, file, sets, flags)[0], expected)
    return len(written)
