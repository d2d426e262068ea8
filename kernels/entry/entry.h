// What a kernel family needs to define its kernels: the INGOT_KERNEL macro, and helpers that read a
// parameter block.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <ingot/kernel.h>
#include <ingot/kernels.h>

#include "base/linkage.h"
#include "format/structure.h"
#include "kernels/layout/tiling.h"
#include "kernels/mcu/paths.h"

// A family's main source file includes the family's `entries.def`, and these macros then define one
// `Kernel` for each INGOT_KERNEL line. kernels/catalog/catalog.h explains the arguments. Only two
// of them matter on a device: `name`, and the last, which is a type in the family's namespace with
// the static functions `measure`, `count_tiles` and `run`. The name is stored in its own array, so
// that the linker can drop it along with an unused kernel.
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

// Returns a FlatBuffers vector of structs or scalars as a span, which is empty if `vector` is null.
template <typename T>
auto span_of(const flatbuffers::Vector<T>* vector) {
  using Elements = std::span<const std::remove_pointer_t<T>>;
  if (vector == nullptr) return Elements{};
  return Elements{reinterpret_cast<typename Elements::pointer>(vector->Data()), vector->size()};
}

// Returns the items of the `tiles` that a kernel's `run` was given.
[[gnu::always_inline]] inline Range items_to_run(const Tiling& tiling, Range tiles) {
  return mcu::has_path(mcu::Path::kPartOfStep) ? tiling.items_of(tiles) : Range{0, tiling.items};
}

constexpr bool is_element_size(std::uint32_t bytes) {
  return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
}

}  // namespace ingot
