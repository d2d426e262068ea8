// Writes small TFLite files.
#pragma once

#include "compiler/import/tflite/tflite_generated.h"
#include "tests/compiler/support.h"

namespace ingot::testing {

class TfliteModel {
 public:
  TfliteModel() {
    model.version = 3;
    model.buffers.push_back(std::make_unique<tflite::BufferDefinitionT>());
    model.subgraphs.push_back(std::make_unique<tflite::SubgraphT>());
  }

  tflite::SubgraphT& main() { return *model.subgraphs[0]; }

  // Tensor i is named "ti".
  int tensor(tflite::ElementType type, std::vector<int> shape, Floats scales = {},
             std::int64_t zero_point = 0, int axis = 0) {
    auto& made = *main().tensors.emplace_back(std::make_unique<tflite::TensorDefinitionT>());
    made.name = fmt::format("t{}", main().tensors.size() - 1);
    made.type = type;
    made.shape = std::move(shape);
    made.quantization = std::make_unique<tflite::QuantizationDefinitionT>();
    made.quantization->zero_point.assign(scales.size(), zero_point);
    made.quantization->scale = std::move(scales);
    made.quantization->quantized_dimension = axis;
    return static_cast<int>(main().tensors.size()) - 1;
  }

  int input(int tensor) { return main().inputs.emplace_back(tensor); }

  template <typename T>
  int constant(int tensor, const std::vector<T>& values) {
    main().tensors[tensor]->buffer = static_cast<std::uint32_t>(model.buffers.size());
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(values.data());
    model.buffers.emplace_back(std::make_unique<tflite::BufferDefinitionT>())
        ->data.assign(bytes, bytes + values.size() * sizeof(T));
    return tensor;
  }

  // Its output becomes the model's.
  template <typename Options = std::nullptr_t>
  int op(tflite::Builtin builtin, std::vector<int> inputs, int output, Options options = {}) {
    auto& made = *main().operators.emplace_back(std::make_unique<tflite::OperatorDefinitionT>());
    made.code = static_cast<std::uint32_t>(model.codes.size());
    made.inputs = std::move(inputs);
    made.outputs = main().outputs = {output};
    if constexpr (!std::is_null_pointer_v<Options>) made.options.Set(std::move(options));
    model.codes.emplace_back(std::make_unique<tflite::OperatorCodeT>())->builtin = builtin;
    return output;
  }

  Bytes bytes() const {
    flatbuffers::FlatBufferBuilder builder;
    tflite::FinishModelBuffer(builder, tflite::Model::Pack(builder, &model));
    return to_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
  }

  tflite::ModelT model;
};

}  // namespace ingot::testing
