// The element types of tensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace ingot {

// The element type of a tensor. Plans store these numbers, so add new types only at the end.
enum class Type : std::uint8_t {
  kFloat32,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kBool,  // One byte, 0 or 1.
  kFloat16,
  kFloat64,
};
inline constexpr std::size_t kTypeCount = 12;

std::size_t element_bytes(Type type);

// Returns NumPy's name for `type`, such as "float32".
std::string_view to_string(Type type);

template <typename T>
consteval Type type_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  constexpr bool kSigned = std::is_signed_v<T>;
  if (std::is_same_v<T, bool>) return Type::kBool;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::kFloat32 : Type::kFloat64;
  if (sizeof(T) == 1) return kSigned ? Type::kInt8 : Type::kUint8;
  if (sizeof(T) == 2) return kSigned ? Type::kInt16 : Type::kUint16;
  if (sizeof(T) == 4) return kSigned ? Type::kInt32 : Type::kUint32;
  return kSigned ? Type::kInt64 : Type::kUint64;
}

}  // namespace ingot
