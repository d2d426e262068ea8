// The size and the name of each element type.
#include <ingot/type.h>

#include <array>

namespace ingot {

std::size_t element_bytes(Type type) {
  static constexpr std::array<std::uint8_t, kTypeCount> kBytes{4, 1, 1, 2, 2, 4, 4, 8, 8, 1, 2, 8};
  return kBytes[static_cast<std::size_t>(type)];
}

std::string_view to_string(Type type) {
  static constexpr std::array<std::string_view, kTypeCount> kNames{
      "float32", "int8",  "uint8",  "int16", "uint16",  "int32",
      "uint32",  "int64", "uint64", "bool",  "float16", "float64"};
  return kNames[static_cast<std::size_t>(type)];
}

}  // namespace ingot
