"""Finds the first layer at which a plan differs from ONNX Runtime or LiteRT."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from .bin._core import Error
from .compiler import Model, compile, path_or_bytes
from .plan import Array, Plan, Runner

ROUNDING = " (one step, which may be only the peer's other rule for rounding)"


@dataclass(frozen=True)
class Mismatch:
    """The first tensor in which a plan differs from the reference runtime.

    `last_match` names the last tensor that agreed, and is None if `tensor` was the first compared.
    """

    tensor: str
    got: Array
    expected: Array
    last_match: str | None
    """The tensor that was compared before it."""
    summary: str

    def __str__(self) -> str:
        before = f"'{self.last_match}' still agrees" if self.last_match else "it is the first"
        return f"'{self.tensor}' differs: {self.summary}; {before}"


def from_onnx_runtime(
    model: Model, inputs: Mapping[str, Array], names: Collection[str]
) -> dict[str, Array]:
    import onnx
    import onnxruntime

    source = path_or_bytes(model)
    proto = onnx.load_from_string(source) if isinstance(source, bytes) else onnx.load(source)
    known = [name for node in proto.graph.node for name in node.output if name in names]
    del proto.graph.output[:]
    proto.graph.output.extend(onnx.ValueInfoProto(name=name) for name in known)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(
        proto.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    return dict(zip(known, session.run(known, dict(inputs)), strict=True)) if known else {}


def free_shapes(model: bytes, arrays: Sequence[ArrayLike]) -> dict[str, tuple[int, ...]]:
    """Returns the array's shape for each input of an ONNX model that has a dynamic dimension."""
    import onnx

    graph = onnx.load_from_string(model).graph
    weights = {tensor.name for tensor in graph.initializer}
    ports = [port for port in graph.input if port.name not in weights]
    return {
        port.name: np.shape(array)
        for port, array in zip(ports, arrays, strict=False)
        if any(extent.dim_value <= 0 for extent in port.type.tensor_type.shape.dim)
    }


def signatures_of(model: bytes) -> dict[str, tuple[int, set[str]]]:
    """Maps each signature of a TFLite model to its subgraph's index and tensor names."""
    from ai_edge_litert.schema_py_generated import Model as File

    file = File.GetRootAs(model)
    found = {}
    for signature in map(file.SignatureDefs, range(file.SignatureDefsLength())):
        graph = file.Subgraphs(signature.SubgraphIndex())
        names = {(graph.Tensors(i).Name() or b"").decode() for i in range(graph.TensorsLength())}
        found[(signature.SignatureKey() or b"").decode()] = signature.SubgraphIndex(), names
    return found


def choose_signature(signatures: Mapping[str, tuple[int, set[str]]], plan: Plan) -> str:
    """Guesses which TFLite signature `plan` was compiled from.

    A plan does not record its signature, but the names of its inputs and outputs usually identify
    it.
    """
    ports = {port.name for port in (*plan.inputs, *plan.outputs)}
    fitting = [key for key, (_, names) in signatures.items() if ports <= names] or list(signatures)
    if len(fitting) == 1:
        return fitting[0]
    if "serving_default" in fitting:
        return "serving_default"
    raise Error(f"give signature= the one that the plan was compiled from, out of {fitting}")


def from_litert(
    model: bytes, inputs: Mapping[str, Array], names: Collection[str], plan: Plan, signature: str
) -> dict[str, Array]:
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    signatures = signatures_of(model)
    if signature and signature not in signatures:
        raise Error(f"the model has no signature '{signature}'; it has {list(signatures)}")
    peer = Interpreter(
        model_content=model,
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
        experimental_preserve_all_tensors=True,
    )
    signature = signature or (choose_signature(signatures, plan) if signatures else "")
    subgraph = signatures[signature][0] if signatures else 0
    if subgraph:
        runner = peer.get_signature_runner(signature)
        runner(**{key: inputs[port["name"]] for key, port in runner.get_input_details().items()})
    else:
        ports = [(port["index"], inputs[port["name"]]) for port in peer.get_input_details()]
        for index, array in ports:
            peer.resize_tensor_input(index, array.shape)
        peer.allocate_tensors()
        for index, array in ports:
            peer.set_tensor(index, array)
        peer.invoke()
    known = [tensor for tensor in peer.get_tensor_details(subgraph) if tensor["name"] in names]
    return {tensor["name"]: peer.get_tensor(tensor["index"], subgraph) for tensor in known}


def summarize_difference(got: Array, expected: Array, atol: float, rtol: float, steps: int) -> str:
    if got.shape != expected.shape:
        return f"its shape is {got.shape}, not {expected.shape}"
    ours, theirs = got.astype(np.float64), expected.astype(np.float64)
    if got.dtype.kind == "f":
        # The tolerance is relative to the tensor's largest value, because a sum that cancels to
        # nearly zero still carries the rounding error of its large terms.
        largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
        agrees = np.isclose(ours, theirs, rtol=0, atol=atol + rtol * largest, equal_nan=True)
    else:
        agrees = (
            np.abs(ours - theirs) <= steps if got.dtype.name.endswith("int8") else got == expected
        )
    if agrees.all():
        return ""
    with np.errstate(invalid="ignore"):
        errors = np.where(agrees, -1, np.nan_to_num(np.abs(ours - theirs), nan=np.inf))
    at = tuple(map(int, np.unravel_index(errors.argmax(), got.shape)))
    return (
        f"in {(~agrees).sum():,} of {got.size:,} elements, "
        f"most at {list(at)}, with {got[at]} for {expected[at]}"
    ) + (ROUNDING if got.dtype.name.endswith("int8") and errors[at] == 1 else "")


def find_mismatch(
    model: Model,
    inputs: Sequence[ArrayLike],
    plan: Plan | Runner | None = None,
    *,
    signature: str = "",
    model_inputs: Mapping[str, Array] | None = None,
    atol: float = 1e-5,
    rtol: float = 1e-4,
    steps: int = 0,
) -> Mismatch | None:
    """Returns the first tensor in which a plan differs from ONNX Runtime or LiteRT, or None.

    Both run on `inputs`, which has one array for each input of the plan, and every tensor that both
    compute is compared.

    `plan` defaults to the model compiled for this machine, and may be a runner on a board.
    `signature` selects the signature of a TFLite model, and is needed only if neither the default
    nor the plan's input and output names identify it. `model_inputs` adds to or replaces the inputs
    of the reference runtime, which is needed if the plan has state, pinned constants or a camera
    input.

    A float may differ by `atol` plus `rtol` times the largest magnitude in its tensor, and an 8-bit
    integer by `steps`.
    """
    if isinstance(inputs, np.ndarray):
        inputs = [inputs]
    source = path_or_bytes(model)
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    is_tflite = data[4:8] == b"TFL3"
    if plan is None:
        shapes = {} if is_tflite else free_shapes(data, inputs)
        plan = compile(model, signature=signature, shapes=shapes)
    if not isinstance(plan, Runner):
        plan = plan.runner()
    ours = plan.dump(*inputs)
    facts = plan.plan.inspect()
    outputs = {}
    if facts["format"] > 1 and not facts["state_bytes"]:
        # A dump lacks what a loop or a branch leaves, and a second run changes nothing.
        outputs = {p.name: y for p, y in zip(plan.plan.outputs, plan.run(*inputs), strict=True)}
        ours |= outputs
    feeds = {}
    for port, values in zip(plan.plan.inputs, inputs, strict=True):
        array = np.asarray(values)
        if port.scale and array.dtype.kind == "f":
            limits, steps_from_zero = (
                np.iinfo(port.dtype),
                np.rint(array.astype(np.float32) / np.float32(port.scale)),
            )
            array = np.clip(steps_from_zero + port.zero_point, limits.min, limits.max)
        feeds[port.name] = array.astype(port.dtype)
        if not port.bounded_axes:
            feeds[port.name] = feeds[port.name].reshape(port.shape)
    feeds |= model_inputs or {}

    try:
        theirs = (
            from_litert(data, feeds, ours, plan.plan, signature)
            if is_tflite
            else from_onnx_runtime(model, feeds, ours)
        )
    except (ImportError, Error):
        raise
    # ONNX Runtime's and LiteRT's exceptions share no narrower base class.
    except Exception as error:
        advice = "if the plan has state, constants or a camera, give model_inputs"
        raise Error(f"the peer cannot run the model; {advice}. It says: {error}") from error
    # Compare only numeric arrays. Where the model gives strings or maps, a plan gives numbers or
    # arrays instead.
    shared = [
        name
        for name in ours
        if isinstance(theirs.get(name), np.ndarray) and theirs[name].dtype.kind in "biuf"
    ]
    if not shared:
        raise Error("the plan and the model have no tensor in common to compare")
    for before, name in zip([None, *shared], shared, strict=False):
        if facts["format"] > 1 and ours[name].ndim == theirs[name].ndim and name not in outputs:
            # A tensor with bounded axes is dumped at its capacity.
            ours[name] = np.asarray(ours[name][tuple(map(slice, theirs[name].shape))])
        if summary := summarize_difference(ours[name], theirs[name], atol, rtol, steps):
            return Mismatch(name, ours[name], theirs[name], before, summary)
    return None
