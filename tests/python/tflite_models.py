"""Builds small TFLite models for the Python tests."""

import flatbuffers
from ai_edge_litert import schema_py_generated as schema


def packed(file):
    builder = flatbuffers.Builder()
    builder.Finish(file.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def with_signatures(**operators):
    """Returns a TFLite file with one signature for each keyword, such as `negate="NEG"`.

    Each signature applies the named operator to a vector of three floats.
    """
    file = schema.ModelT(3, [], [], buffers=[schema.BufferT()], signatureDefs=[])
    for index, (key, name) in enumerate(operators.items()):
        code = getattr(schema.BuiltinOperator, name)
        file.operatorCodes.append(schema.OperatorCodeT(code, builtinCode=code))
        tensors = [schema.TensorT([3], name=f"{key}_{port}") for port in "xy"]
        file.subgraphs.append(
            schema.SubGraphT(tensors, [0], [1], [schema.OperatorT(index, [0], [1])])
        )
        ports = [schema.TensorMapT("x", 0)], [schema.TensorMapT("y", 1)]
        file.signatureDefs.append(schema.SignatureDefT(*ports, key, index))
    return packed(file)
