// Builds the catalogue from the families' `entries.def`.
#include "kernels/catalog/catalog.h"

#include <ingot/kernels.h>
#include <ingot/operator_kernel.h>

#include <algorithm>

#include "base/expect.h"
#include "kernels/all_families.h"

namespace ingot {
namespace {

template <const auto& kTable>
bool has_variant(Features features) {
  return find_variant(kTable, features) != kTable.size();
}

template <typename Params, typename Problem, std::size_t kRows>
Obstacle obstacle_in(const Variants<Problem, kRows>& table, Features features, const Params& p,
                     std::size_t scratch_bytes) {
  const std::size_t row = find_variant(table, features);
  return row == kRows ? Obstacle::kNoVariant : table[row].obstacle(Problem::of(p, scratch_bytes));
}

template <typename Params, const auto& kTable>
Obstacle obstacle_for(Features features, const std::byte* params, std::size_t scratch_bytes) {
  return obstacle_in(kTable, features, *flatbuffers::GetRoot<Params>(params), scratch_bytes);
}

consteval std::array<Entry, kKernelCount> list_entries() {
  using namespace kernels;
  using enum Sets;
  constexpr std::optional<Type> any;
  constexpr Type f16 = Type::kFloat16, f32 = Type::kFloat32, b8 = Type::kBool;
  constexpr Type i8 = Type::kInt8, i16 = Type::kInt16, i32 = Type::kInt32, i64 = Type::kInt64;
  constexpr Type u8 = Type::kUint8, u16 = Type::kUint16, u32 = Type::kUint32, u64 = Type::kUint64;
  std::array<Entry, kKernelCount> entries;
  auto* next = entries.begin();
  Group group;

#undef INGOT_GROUP
#undef INGOT_KERNEL
#define INGOT_LIST(...) __VA_ARGS__
#define INGOT_TEXT(word) INGOT_QUOTE(word)
#define INGOT_QUOTE(word) #word
#define INGOT_GROUP(Params, table, ...)                      \
  group = {.params = params_id<fb::Params>(),                \
           .has_variant = has_variant<table>,                \
           .find_obstacle = obstacle_for<fb::Params, table>, \
           __VA_ARGS__};
#define INGOT_KERNEL(name, function, inputs, result, sets, ...)                               \
  *next++ = {                                                                                 \
      &kernels::name, INGOT_TEXT(INGOT_FAMILY), #function, {INGOT_LIST inputs}, result, sets, \
      group};
#include "kernels/all_entries.def"
  return entries;
}

constexpr std::array<Entry, kKernelCount> kEntries = list_entries();

// A custom operator has one tile, so no amount of work is worth a second thread.
constexpr Entry kCustomEntry{.kernel = &custom::kStandIn,
                             .family = "custom",
                             .function = "custom",
                             .group = {.least_work_per_thread = UINT32_MAX}};

}  // namespace

std::span<const Entry> all_entries() { return kEntries; }

const Entry* find_entry(std::string_view name) {
  const auto* found =
      std::ranges::find(kEntries, name, [](const Entry& entry) { return entry.kernel->name; });
  return found != kEntries.end() ? found : nullptr;
}

const Entry& entry_of(const Kernel& kernel) {
  if (kernel.name.starts_with(custom::kPrefix)) return kCustomEntry;
  const auto* found = std::ranges::find(kEntries, &kernel, &Entry::kernel);
  expect(found != kEntries.end());
  return *found;
}

Obstacle find_obstacle(const Entry& entry, Features features, const std::byte* params,
                       std::size_t scratch_bytes) {
  const bool family_is_tuned = std::ranges::any_of(kEntries, [&](const Entry& other) {
    return other.family == entry.family && other.group.has_variant(features);
  });
  return family_is_tuned ? entry.group.find_obstacle(features, params, scratch_bytes)
                         : Obstacle::kNone;
}

}  // namespace ingot
