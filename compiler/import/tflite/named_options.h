// Reads the options of a custom operator that stores them as a FlexBuffers map.
#pragma once

#include <flatbuffers/flexbuffers.h>

#include "compiler/import/tflite/operators.h"

namespace ingot::tflite {

class NamedOptions {
 public:
  explicit NamedOptions(const Call& call)
      : bytes_(list_of<std::uint8_t>(call.definition().custom_options())) {
    std::vector<std::uint8_t> seen;
    require(flexbuffers::VerifyBuffer(bytes_.data(), bytes_.size(), &seen) &&
                flexbuffers::GetRoot(bytes_).IsMap(),
            "its options are damaged, or are no FlexBuffers map");
  }

  flexbuffers::Map all() const { return flexbuffers::GetRoot(bytes_).AsMap(); }
  bool has(const char* name) const { return !find(name).IsNull(); }
  flexbuffers::Reference operator[](const char* name) const {
    require(has(name), "it lacks the option '{}'", name);
    return find(name);
  }
  std::int64_t extent(const char* name) const {
    const std::int64_t value = (*this)[name].AsInt64();
    require(value >= 1 && value <= 1 << 15, "its {} is {}", name, value);
    return value;
  }

 private:
  flexbuffers::Reference find(const char* name) const { return all()[name]; }

  std::vector<std::uint8_t> bytes_;
};

}  // namespace ingot::tflite
