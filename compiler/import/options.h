#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "host/tensor.h"

namespace ingot {

// A pixel p of channel c stands for (p - mean[c]) * scale[c]. One number serves every channel.
struct PixelScaling {
  std::vector<double> mean{0};
  std::vector<double> scale{1.0 / 255};
};

// How the plan's inputs and outputs differ from the model's.
struct ImportOptions {
  // The signature to take from a TFLite file. If empty, it is `serving_default` or the only one.
  std::string signature;
  // The shapes of inputs, by name.
  std::map<std::string, Shape> shapes;
  // Inputs to pin, by name: a tensor, or text with one value for all the elements or a
  // comma-separated value for each.
  std::map<std::string, std::variant<std::string, Tensor>> constants;
  // Tensors that replace the model's outputs.
  std::vector<std::string> outputs;
  // For each input that becomes state, the output that gives its value for the next run.
  std::map<std::string, std::string> states;
  // Whatever an ONNX model has in float64, its inputs and outputs too, becomes float32.
  bool computes_in_float32 = false;
  // Float images, by name, that the plan takes as uint8 pixels with the channels last.
  std::map<std::string, PixelScaling> cameras;
};

}  // namespace ingot
