// The catalogue: what the compiler, the tools and the tests know about each of Ingot's kernels. It
// is built from the families' `entries.def`, and no firmware links it.
//
// Such a file defines INGOT_FAMILY, and then has groups of kernels:
//
//   INGOT_GROUP(TopK, kPortableOnly)
//   INGOT_KERNEL(topk_f32, top_k, (f32), i64, kBoth, TopK<float>)
//
// A group names its kernels' parameter table and their table of variants. Any other fields of
// `Group` may follow as designated initialisers. A kernel has its name in plans, its function, the
// types of up to three leading inputs, the type of its result, its `Sets`, and its code. A type is
// one of f16, f32, i8, u8, i16, u16, i32, u32, i64, u64, b8 for bool, and any. A kernel that only
// moves elements has the unsigned type of their size.
#pragma once

#include <ingot/kernel.h>
#include <ingot/type.h>

#include <optional>

#include "kernels/entry/variant.h"

namespace ingot {

// Identifies a parameter table, such as `fb::TopK`.
using ParamsId = const void*;
template <typename Params>
inline constexpr char kParamsTag = 0;
template <typename Params>
constexpr ParamsId params_id() {
  return &kParamsTag<Params>;
}

// Which of `--kernels int8` and `--kernels float32` hold the kernel. The layers of a quantised
// model are kInt8, and those of a float model kFloat32. Any model may move data, compute on indices
// and masks, and have some float arithmetic at its ends, so those kernels are kBoth.
enum class Sets : std::uint8_t { kInt8, kFloat32, kBoth };

struct Group {
  ParamsId params = nullptr;
  // Whether a processor with these features has a variant of these kernels.
  bool (*has_variant)(Features features) = nullptr;
  // Why it would run portable code for a step with these parameters and so much scratch.
  Obstacle (*find_obstacle)(Features features, const std::byte* params,
                            std::size_t scratch_bytes) = nullptr;
  // Whether `Footprint::work` counts multiply-accumulates. Otherwise it counts elements.
  bool work_is_products = false;
  // The work that takes a few microseconds. With less, another thread costs more than it saves.
  std::uint32_t least_work_per_thread = 8'000;
  bool has_weights_in_params = false;
  // All firmware of this format version and later can have the kernels. A new group names the
  // version that has not been released yet.
  std::uint32_t format = 1;
};

struct Entry {
  const Kernel* kernel = nullptr;
  std::string_view family;
  std::string_view function;
  // A type is absent if any will do, or if there is no such input.
  std::array<std::optional<Type>, 3> inputs;
  std::optional<Type> result;
  Sets sets = Sets::kBoth;
  Group group;
};

std::span<const Entry> all_entries();
// Null unless one of Ingot's kernels has this name.
const Entry* find_entry(std::string_view name);
// Requires one of Ingot's kernels.
const Entry& entry_of(const Kernel& kernel);

// Why a step will run portable code on a processor with these features. The answer is kNone if it
// runs a tuned variant, and also if no kernel of its family has one for that processor.
Obstacle find_obstacle(const Entry& entry, Features features, const std::byte* params,
                       std::size_t scratch_bytes);

}  // namespace ingot
