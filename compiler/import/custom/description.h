// What the JSON files of --operators say about custom operators. docs/custom-operators.md explains
// each field.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "host/custom_kernels.h"
#include "host/tensor.h"

namespace ingot::custom {

// An attribute of an ONNX node, or an option of a TFLite operator. It is `std::monostate` if it is
// neither numbers nor a string.
using Setting = std::variant<std::monostate, std::vector<double>, std::string>;

struct Operand {
  std::string name;
  Type type = Type::kFloat32;
  // The name that stands for any number of leading axes, or empty.
  std::string leading;
  // An expression for each of the other axes.
  std::vector<std::string> extents;
};

// A member of the operator's C struct.
struct Parameter {
  std::string name;
  Type type = Type::kFloat32;
  std::size_t count = 1;
  // An expression, or a fact such as "x.scale". If it is empty, `attribute` gives the value.
  std::string value;
  std::string attribute;
  std::optional<Setting> otherwise;
  // For an attribute that is a string: those that it may be. The member holds the position.
  std::vector<std::string> choices;
};

struct Description {
  std::string name;
  // The operator's name in each format, or empty.
  std::string onnx;
  std::string tflite;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::vector<Operand> state;
  std::vector<Parameter> parameters;
  std::set<std::string> ignored;
  const ingot_operator* host_build = nullptr;
};

// Reads the JSON files among `files`, and finds each operator's code in the others. Throws an error
// that names the file and the field.
std::vector<Description> read_descriptions(const OperatorFiles& files);

// The descriptions of one operator of a model, which differ in the types of their inputs.
using Overloads = std::vector<const Description*>;
// `format` is `&Description::onnx` or `&Description::tflite`.
Overloads overloads_of(const std::vector<Description>& all, std::string Description::* format,
                       std::string_view name);

}  // namespace ingot::custom
