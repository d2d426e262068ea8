// The user's options for importing a model.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include <functional>
#include "compiler/ir/tensor_type.h"

namespace ingot {

// A pixel value p in channel c is converted to (p - mean[c]) * scale[c]. A list with a single
// number applies to every channel.
struct PixelScaling {
  std::vector<double> mean{0};
  std::vector<double> scale{1.0 / 255};
};

// Options that make the plan's inputs and outputs differ from the model's.
struct ImportOptions {
  // The signature to import from a TFLite file. An empty name selects `serving_default`, or the
  // file's only signature.
  std::string signature;
  // Shapes that fix the free dimensions of inputs, by input name.
  std::map<std::string, Shape> shapes;
  // For the inputs with bounded axes, their least shapes. `shapes` then has their largest.
  std::map<std::string, Shape> least_shapes;
  // The least and the most of symbolic dimensions, by name. The two are equal for a fixed one.
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> dimensions;
  // The bound on the turns of a loop whose count depends on the data.
  std::optional<std::int64_t> max_turns;
  // Inputs to replace with constants ("pin"), by name. Each value is either a tensor or text. The
  // text holds one number for all elements, or a comma-separated number for each element.
  std::map<std::string, std::variant<std::string, Tensor>> constants;
  // The names of tensors to make inputs. Whatever only they depend on is dropped.
  std::vector<std::string> inputs;
  // The names of tensors to use as the outputs in place of the model's own. Empty keeps the
  // model's.
  std::vector<std::string> outputs;
  // Maps the name of each input that becomes state to the name of the output that supplies its
  // value for the next run.
  std::map<std::string, std::string> states;
  // If set, the float64 tensors of an ONNX model, including its inputs and outputs, become float32.
  bool computes_in_float32 = false;
  // Float image inputs, by name, that the plan should take as channels-last uint8 pixels.
  std::map<std::string, PixelScaling> cameras;
  // If set, this is called with the name and type of each tensor that the main graph computes.
  std::function<void(const std::string&, const TensorType&)> on_tensor;
};

}  // namespace ingot
