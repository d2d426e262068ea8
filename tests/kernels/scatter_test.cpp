// Tests the scatter kernels on random shapes, and on indices that are repeated or out of range.
#include "kernels/scatter/scatter_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

using Numbers = std::vector<std::int32_t>;
using Combine = std::int32_t (*)(std::int32_t, std::int32_t);

// The reference implementation: follows the definition in scatter.fbs, one element at a time.
Numbers scatter_plainly(const fb::ScatterT& p, Numbers table,
                        const std::vector<std::int64_t>& indices, const Numbers& updates,
                        Combine combine) {
  for (std::size_t i = 0; i < updates.size(); ++i) {
    std::size_t at = (p.per_element ? i : i / p.inner % p.count) * p.extents.size();
    auto row = static_cast<std::int64_t>(i / p.inner / p.count);
    for (const std::int64_t extent : p.extents)
      row = row * extent + (indices[at++] + extent) % extent;
    std::int32_t& element = table[row * p.inner + i % p.inner];
    element = combine(element, updates[i]);
  }
  return table;
}

TEST_CASE("scatter follows its definition on random shapes, with repeated indices") {
  const std::pair<const Kernel*, Combine> variants[] = {
      {&kernels::scatter_32, [](std::int32_t, std::int32_t b) { return b; }},
      {&kernels::scatter_add_i32, [](std::int32_t a, std::int32_t b) { return a + b; }},
      {&kernels::scatter_max_i32, [](std::int32_t a, std::int32_t b) { return std::max(a, b); }}};
  Dice dice(1);
  for (int round = 0; round < 60; ++round) {
    const auto& [kernel, combine] = variants[round % 3];
    const fb::ScatterT p{.outer = dice.size(1, 4),
                         .extents = dice.integers<std::uint32_t>(dice.size(1, 3), 1, 5),
                         .count = dice.size(1, 40),
                         .inner = dice.size(1, 11),
                         .per_element = dice.flip(),
                         .wraps = dice.flip()};
    const Bytes params = serialize_params(p);
    const Footprint footprint = measure(*kernel, params);
    const auto table = dice.integers<std::int32_t>(footprint.inputs[0].elements.value(), -99, 99);
    const auto updates = dice.integers<std::int32_t>(footprint.inputs[2].elements.value(), -99, 99);
    std::vector<std::int64_t> indices(footprint.inputs[1].elements.value());
    for (std::size_t i = 0; i < indices.size(); ++i) {
      const std::int64_t extent = p.extents[i % p.extents.size()];
      indices[i] = dice.between(p.wraps ? -extent : 0, extent - 1);
    }
    CHECK(run_everywhere({*kernel, params, {to_bytes(table), to_bytes(indices), to_bytes(updates)}})
              .output == to_bytes(scatter_plainly(p, table, indices, updates, combine)));
  }
}

TEST_CASE("scatter reports an index out of range") {
  for (const std::int64_t index : {std::int64_t{5}, std::int64_t{-6}, INT64_MIN}) {
    const Status status = run_everywhere({kernels::scatter_8,
                                          serialize_params(fb::ScatterT{.extents = {5}}),
                                          {Bytes(5), to_bytes(std::vector{index}), Bytes(1)}})
                              .status;
    CHECK(status.code == Code::kIndexOutOfRange);
    CHECK(status.value == index);
  }
}

}  // namespace
}  // namespace ingot::testing
