// The catalogue holds what the compiler, the tools and the tests know about each of Ingot's
// kernels. It is built from each family's `entries.def`, and no firmware links it.
//
// An `entries.def` defines INGOT_FAMILY, and then lists its kernels in groups:
//
//   INGOT_GROUP(TopK, kPortableOnly)
//   INGOT_KERNEL(topk_f32, top_k, (f32), i64, kCommon, TopK<float>)
//
// The arguments of INGOT_GROUP are the kernels' parameter table and their table of variants. Any
// other fields of `Group` may follow as designated initialisers.
//
// The arguments of INGOT_KERNEL are the kernel's name in plans, the function that it computes, the
// types of its first inputs (at most three), the type of its result, its `Sets`, and the struct
// that implements it. A type is f16, f32, i8, u8, i16, u16, i32, u32, i64, u64, b8 (bool) or any. A
// kernel that only moves elements is listed with the unsigned type of the same size.
#pragma once

#include <ingot/kernel.h>
#include <ingot/type.h>

#include <optional>

#include "kernels/entry/variant.h"

namespace ingot {

// A value that uniquely identifies the type of a parameter table, such as `fb::TopK`.
using ParamsId = const void*;
template <typename Params>
inline constexpr char kParamsTag = 0;
template <typename Params>
constexpr ParamsId params_id() {
  return &kParamsTag<Params>;
}

// Says which of the sets that `--kernels` names include a kernel. Kernels for the layers of an int8
// model are kInt8, and likewise kInt16 and kFloat32. Those that read int4 weights, or narrow
// weights in a float model, are kCoded. The front ends are kSound and kCamera. Any model may move
// data, compute on indices and masks, or do some float arithmetic on its inputs and outputs, so the
// kernels for those tasks are kCommon.
enum class Sets : std::uint8_t { kInt8, kInt16, kFloat32, kCoded, kSound, kCamera, kCommon };

// The properties shared by the kernels that follow one INGOT_GROUP line.
struct Group {
  ParamsId params = nullptr;
  // Returns whether these kernels have a tuned variant for a processor with `features`.
  bool (*has_variant)(Features features) = nullptr;
  // Returns why a step with the given parameter block and scratch size would run portable code on a
  // processor with `features`, or kNone if the step would run a tuned variant.
  Obstacle (*find_obstacle)(Features features, const std::byte* params,
                            std::size_t scratch_bytes) = nullptr;
  // True if `Footprint::work` counts multiply-accumulates, and false if it counts elements.
  bool work_is_products = false;
  // The minimum `Footprint::work` that is worth giving to a thread, which takes a few microseconds.
  // With less work, another thread costs more time than it saves.
  std::uint32_t least_work_per_thread = 8'000;
  bool has_weights_in_params = false;
  // The first format version whose firmware has these kernels. For a new group, use the version
  // that has not been released yet.
  std::uint32_t format = 1;
};

struct Entry {
  const Kernel* kernel = nullptr;
  std::string_view family;
  std::string_view function;
  // The types of the first three inputs. A type is absent if the kernel accepts any type there, or
  // has no such input.
  std::array<std::optional<Type>, 3> inputs;
  std::optional<Type> result;
  Sets sets = Sets::kCommon;
  Group group;
};

std::span<const Entry> all_entries();
// Returns the entry of the kernel called `name`, or null if Ingot has no such kernel.
const Entry* find_entry(std::string_view name);
// Returns the entry of `kernel`, which must be Ingot's or a custom operator's. Those share one.
const Entry& entry_of(const Kernel& kernel);

// Returns why a step of the kernel `entry` will run portable code on a processor with `features`.
// Returns kNone if the step runs a tuned variant, and also if no kernel of its family is tuned for
// that processor.
Obstacle find_obstacle(const Entry& entry, Features features, const std::byte* params,
                       std::size_t scratch_bytes);

}  // namespace ingot
