// What a family needs to define its entries: access to its parameters, and INGOT_KERNEL.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <ingot/kernel.h>
#include <ingot/kernels.h>

#include "base/linkage.h"
#include "format/structure.h"
#include "kernels/layout/tiling.h"

// A family's `entries.def` lists its kernels as data, and its main source includes it to define
// them. kernels/catalog/catalog.h explains the arguments. Only two of them matter on a device: the
// name, and last a type in the family's namespace with the three functions of a `Kernel` as static
// members. The name gets an array of its own, so that the linker drops it along with the kernel.
#define INGOT_GROUP(...)
#define INGOT_KERNEL(name, function, inputs, result, sets, ...)              \
  namespace ingot::kernels {                                                 \
  static constexpr char name##_name[] = #name;                               \
  INGOT_SYMBOL extern constinit const Kernel name = [] {                     \
    using namespace INGOT_FAMILY;                                            \
    using Code = __VA_ARGS__;                                                \
    return Kernel{name##_name, Code::measure, Code::count_tiles, Code::run}; \
  }();                                                                       \
  }

namespace ingot {

template <typename Table>
const Table& params_of(const Call& call) {
  return *flatbuffers::GetRoot<Table>(call.params);
}

// A vector of structs or scalars, empty if absent.
template <typename T>
auto span_of(const flatbuffers::Vector<T>* vector) {
  using Span = std::span<const std::remove_pointer_t<T>>;
  if (vector == nullptr) return Span{};
  return Span{reinterpret_cast<typename Span::pointer>(vector->Data()), vector->size()};
}

constexpr bool is_element_size(std::uint32_t bytes) {
  return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
}

}  // namespace ingot
