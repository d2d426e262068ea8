// The user's options for importing a model.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "compiler/ir/tensor_type.h"

namespace ingot {

// A pixel value p in channel c is converted to (p - mean[c]) * scale[c]. A list with a single
// number applies to every channel.
struct PixelScaling {
  std::vector<double> mean{0};
  std::vector<double> scale{1.0 / 255};
};

// How a picture is made to fit an input of another size.
enum class Fit : std::uint8_t {
  kStretch,
  kCrop,  // Keeps the largest central part that has the input's aspect ratio.
  kPad,   // Keeps the whole picture and its aspect ratio, and adds black bars.
};

struct CameraOptions {
  // If this is unset, a float input gets 0 to 1, and a quantised one the usual range nearest its
  // own.
  std::optional<PixelScaling> scaling;
  // One of `kPixelFormats`. If it is empty, the pixels have the model's channels.
  std::string pixels;
  // The frame's rows and columns, if they are not the model's.
  std::optional<std::array<std::int64_t, 2>> frame;
  // The part of the frame to use: its top, its left, its rows and its columns.
  std::optional<std::array<std::int64_t, 4>> crop;
  Fit fit = Fit::kCrop;
  bool is_bgr = false;  // Whether the model takes blue first.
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
  // Image inputs, by name, that the plan should take as a camera's pixels.
  std::map<std::string, CameraOptions> cameras;
  // The input of features that the plan should compute from 16-bit samples, by name, with the text
  // of --features.
  std::map<std::string, std::string> microphones;
  // Whether the float inputs and outputs of a quantised model become its integers.
  bool has_integer_ends = false;
  // The JSON files that describe custom operators, and any shared libraries with their code.
  std::vector<std::filesystem::path> operator_files;
  // If set, this is called with the name and type of each tensor that the main graph computes.
  std::function<void(const std::string&, const TensorType&)> on_tensor;
};

}  // namespace ingot
