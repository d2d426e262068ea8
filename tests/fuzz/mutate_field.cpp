// A structure-aware mutator for the fuzzer, which changes one field of an ONNX model through
// protobuf reflection.
#include <google/protobuf/stubs/logging.h>
#include <onnx/onnx_pb.h>

#include <cmath>
#include <cstring>

#include "compiler/import/operator_info.h"
#include "tests/fuzz/mutators.h"

namespace ingot::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

struct Place {
  Message* message;
  const FieldDescriptor* field;
  int index;  // The element of a repeated field, or -1 if the field is not repeated.
};

void list_places(Message& message, std::vector<Place>& places) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool repeats = field->is_repeated();
    for (int i = 0; i < (repeats ? reflection.FieldSize(message, field) : 1); ++i) {
      places.push_back({&message, field, repeats ? i : -1});
      if (field->message_type() == nullptr) continue;
      list_places(repeats ? *reflection.MutableRepeatedMessage(&message, field, i)
                          : *reflection.MutableMessage(&message, field),
                  places);
    }
  }
}

std::string text_at(const Place& at) {
  const google::protobuf::Reflection& reflection = *at.message->GetReflection();
  return at.index < 0 ? reflection.GetString(*at.message, at.field)
                      : reflection.GetRepeatedString(*at.message, at.field, at.index);
}

std::string other_text(const Place& at, const Place& other, std::minstd_rand& random) {
  static const std::vector<OperatorInfo> kOperators = onnx_operators();
  if (at.field->name() == "op_type")
    return std::string(kOperators[random() % kOperators.size()].name);
  if (std::string data = text_at(at); at.field->name() == "raw_data" && data.size() >= 8) {
    const std::int64_t number = awkward_number(random);
    std::memcpy(&data[random() % (data.size() / 8) * 8], &number, sizeof number);
    return data;
  }
  return other.field->cpp_type() == FieldDescriptor::CPPTYPE_STRING ? text_at(other) : "";
}

void change(const Place& at, const Place& other, std::minstd_rand& random) {
  const google::protobuf::Reflection& reflection = *at.message->GetReflection();
  // Stores `value` in the field `at`. If the field is repeated, one time in four it appends `value`
  // as a new element instead.
  const auto put = [&](const auto& value, auto set, auto set_repeated, auto add) {
    if (at.index < 0) return (reflection.*set)(at.message, at.field, value);
    if (random() % 4 == 0) return (reflection.*add)(at.message, at.field, value);
    (reflection.*set_repeated)(at.message, at.field, at.index, value);
  };
  using R = google::protobuf::Reflection;
  const std::int64_t number = awkward_number(random);
  const float reals[] = {static_cast<float>(number), 0.5F, 1e-30F, INFINITY, NAN};
  if (random() % 8 == 0) {
    if (at.index < 0) return reflection.ClearField(at.message, at.field);
    reflection.SwapElements(at.message, at.field, at.index,
                            reflection.FieldSize(*at.message, at.field) - 1);
    return reflection.RemoveLast(at.message, at.field);
  }
  switch (at.field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT64:
      return put(number, &R::SetInt64, &R::SetRepeatedInt64, &R::AddInt64);
    case FieldDescriptor::CPPTYPE_INT32:
      return put(static_cast<int>(random() % 14), &R::SetInt32, &R::SetRepeatedInt32, &R::AddInt32);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return put(reals[random() % std::size(reals)], &R::SetFloat, &R::SetRepeatedFloat,
                 &R::AddFloat);
    case FieldDescriptor::CPPTYPE_STRING:
      return put(other_text(at, other, random), &R::SetString, &R::SetRepeatedString,
                 &R::AddString);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      if (at.index >= 0)
        reflection.AddMessage(at.message, at.field)
            ->CopyFrom(reflection.GetRepeatedMessage(*at.message, at.field, at.index));
      return;
    default: return;
  }
}

}  // namespace

std::size_t mutate_field(std::span<std::uint8_t> room, std::size_t size, std::minstd_rand& random) {
  const google::protobuf::LogSilencer silence;
  ::onnx::ModelProto model;
  std::vector<Place> places;
  if (model.ParseFromArray(room.data(), static_cast<int>(size))) list_places(model, places);
  if (places.empty()) return 0;
  const Place& at = places[random() % places.size()];
  change(at, places[random() % places.size()], random);
  return model.SerializeToArray(room.data(), static_cast<int>(room.size())) ? model.ByteSizeLong()
                                                                            : 0;
}

}  // namespace ingot::fuzz
