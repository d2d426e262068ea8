// Turns a TFLite operator's FlexBuffers options into the settings of a custom operator.
#include "compiler/import/tflite/custom.h"

#include "compiler/import/custom/apply.h"
#include "compiler/import/tflite/interpreter.h"
#include "compiler/import/tflite/named_options.h"

namespace ingot::tflite {
namespace {

bool is_number(const flexbuffers::Reference& value) { return value.IsNumeric() || value.IsBool(); }

template <typename Vector>
custom::Setting setting_of_list(const Vector& list) {
  std::vector<double> numbers;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (!is_number(list[i])) return {};
    numbers.push_back(list[i].AsDouble());
  }
  return numbers;
}

custom::Setting setting_of(const flexbuffers::Reference& value) {
  if (is_number(value)) return std::vector{value.AsDouble()};
  if (value.IsString()) return value.AsString().str();
  if (value.IsUntypedVector()) return setting_of_list(value.AsVector());
  if (value.IsTypedVector()) return setting_of_list(value.AsTypedVector());
  if (value.IsFixedTypedVector()) return setting_of_list(value.AsFixedTypedVector());
  return {};
}

}  // namespace

Values import_custom(const custom::Overloads& overloads, const Call& call) {
  require(call.output_count() != 0, "it has no outputs");
  custom::Use use{.name = call.file().name(call.definition().outputs()->Get(0)),
                  .inputs = call.declared_inputs(0),
                  .declared_outputs = call.declared_outputs(),
                  .runs_once = call.interpreter().is_at_top()};
  for (std::size_t i = 0; i < call.input_count(); ++i) {
    require(
        !call.is_variable(i),
        "its input {} is a variable tensor, which a custom operator cannot update; drop it from "
        "the model, and describe it as state",
        i);
  }
  if (flatbuffers::VectorLength(call.definition().custom_options()) != 0) {
    const NamedOptions options(call);
    const flexbuffers::Map map = options.all();
    for (std::size_t i = 0; i < std::min(map.Keys().size(), map.size()); ++i)
      use.settings[map.Keys()[i].AsKey()] = setting_of(map.Values()[i]);
  }
  return custom::import_use(overloads, use);
}

}  // namespace ingot::tflite
