// Builds small TFLite files for tests.
#pragma once

#include "compiler/import/tflite/tflite_generated.h"
#include "tests/compiler/support.h"

namespace ingot::testing {

using tflite::Builtin;
using enum tflite::ElementType;

class TfliteModel {
 public:
  TfliteModel() {
    model.version = 3;
    model.buffers.push_back(std::make_unique<tflite::BufferDefinitionT>());
    model.subgraphs.push_back(std::make_unique<tflite::SubgraphT>());
  }

  tflite::SubgraphT& main() { return *model.subgraphs[0]; }

  // Adds a subgraph and returns its index. The tensors and operators that `fill` adds go into that
  // subgraph.
  int subgraph(const std::function<void()>& fill) {
    const int number = static_cast<int>(model.subgraphs.size());
    model.subgraphs.push_back(std::make_unique<tflite::SubgraphT>());
    const int outer = std::exchange(current_, number);
    fill();
    current_ = outer;
    return number;
  }

  // Adds a tensor to the current subgraph and returns its index. Its name is "t" followed by that
  // index, such as "t3".
  int tensor(tflite::ElementType type, std::vector<int> shape, Floats scales = {},
             std::int64_t zero_point = 0, int axis = 0) {
    auto& made = *current().tensors.emplace_back(std::make_unique<tflite::TensorDefinitionT>());
    made.name = fmt::format("t{}", current().tensors.size() - 1);
    made.type = type;
    made.shape = std::move(shape);
    made.quantization = std::make_unique<tflite::QuantizationDefinitionT>();
    made.quantization->zero_point.assign(scales.size(), zero_point);
    made.quantization->scale = std::move(scales);
    made.quantization->quantized_dimension = axis;
    return static_cast<int>(current().tensors.size()) - 1;
  }

  int input(int tensor) { return current().inputs.emplace_back(tensor); }

  void outputs(std::vector<int> tensors) { current().outputs = std::move(tensors); }

  int variable(int tensor) {
    current().tensors[tensor]->is_variable = true;
    return tensor;
  }

  template <typename T>
  int constant(int tensor, const std::vector<T>& values) {
    current().tensors[tensor]->buffer = static_cast<std::uint32_t>(model.buffers.size());
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
    model.buffers.emplace_back(std::make_unique<tflite::BufferDefinitionT>())
        ->data.assign(bytes, bytes + values.size() * sizeof(T));
    return tensor;
  }

  template <typename Options = std::nullptr_t>
  void add(tflite::Builtin builtin, std::vector<int> inputs, std::vector<int> results,
           Options options = {}) {
    auto& made = *current().operators.emplace_back(std::make_unique<tflite::OperatorDefinitionT>());
    made.code = static_cast<std::uint32_t>(model.codes.size());
    made.inputs = std::move(inputs);
    made.outputs = std::move(results);
    if constexpr (!std::is_null_pointer_v<Options>) made.options.Set(std::move(options));
    model.codes.emplace_back(std::make_unique<tflite::OperatorCodeT>())->builtin = builtin;
  }

  // Adds an operator with the single result `output`, makes that the current subgraph's only
  // output, and returns it.
  template <typename Options = std::nullptr_t>
  int op(tflite::Builtin builtin, std::vector<int> inputs, int output, Options options = {}) {
    add(builtin, std::move(inputs), {output}, std::move(options));
    outputs({output});
    return output;
  }

  Bytes bytes() const {
    flatbuffers::FlatBufferBuilder builder;
    tflite::FinishModelBuffer(builder, tflite::Model::Pack(builder, &model));
    return to_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
  }

  tflite::ModelT model;

 private:
  tflite::SubgraphT& current() { return *model.subgraphs[current_]; }

  int current_ = 0;
};

// Compiles `file` once for each of its bits, with that bit flipped, and returns how many of the
// copies were refused. Any outcome other than a plan or an `Error` fails the test.
inline std::size_t count_refused_flips(const Bytes& file) {
  std::size_t refused = 0;
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    Bytes damaged = file;
    damaged[bit / 8] ^= std::byte{1} << bit % 8;
    try {
      compile_file(damaged, {.self_test = false});
    } catch (const Error&) {
      ++refused;
    }
  }
  return refused;
}

}  // namespace ingot::testing
