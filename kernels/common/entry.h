// What a family needs to define its entries: access to its parameters, and INGOT_KERNEL.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <ingot/kernel.h>
#include <ingot/kernels.h>

#include "kernels/common/linkage.h"
#include "kernels/common/structure.h"
#include "kernels/common/tiling.h"

// One line of a family's `entries.def`: the entry's name, then a type with the three functions of
// a `Kernel` as static members.
#define INGOT_KERNEL(name, ...)                                             \
  INGOT_SYMBOL extern constinit const ::ingot::Kernel ingot::kernels::name{ \
      #name, __VA_ARGS__::measure, __VA_ARGS__::count_tiles, __VA_ARGS__::run};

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
