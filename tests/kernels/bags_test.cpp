// Tests the embedding-bag kernels, which gather rows of a table and reduce each bag of rows.
#include <algorithm>
#include <numeric>

#include "kernels/gather/bags_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

using Indices = std::vector<std::int64_t>;

// The reference implementation: follows the definition in bags.fbs, one element at a time.
std::vector<float> reduce_plainly(const fb::BagsT& p, const std::vector<float>& table,
                                  const Indices& indices, Indices offsets,
                                  const std::vector<float>& weights) {
  offsets.push_back(p.count);
  std::vector<float> result(std::size_t{p.bags} * p.width, p.empty);
  for (std::size_t at = 0; at < result.size(); ++at) {
    std::vector<float> terms;
    for (std::int64_t i = offsets[at / p.width]; i < offsets[at / p.width + 1]; ++i) {
      if (p.has_padding && indices[i] == p.padding_index) continue;
      terms.push_back(table[indices[i] * p.width + at % p.width] *
                      (p.has_weights ? weights[i] : 1));
    }
    if (terms.empty()) continue;
    const float sum = std::reduce(terms.begin(), terms.end());
    result[at] = p.mode == fb::BagMode::Max   ? std::ranges::max(terms)
                 : p.mode == fb::BagMode::Sum ? sum
                                              : sum / static_cast<float>(terms.size());
  }
  return result;
}

TEST_CASE("bags follow their definition, from float32 and float16 tables") {
  Dice dice(1);
  for (int round = 0; round < 80; ++round) {
    const fb::BagsT p{.rows = dice.size(1, 9),
                      .width = dice.one_of<std::uint32_t>({1, 3, 4, 7, 8, 9, 17, 600}),
                      .count = dice.size(1, 30),
                      .bags = dice.size(1, 12),
                      .mode = dice.one_of({fb::BagMode::Sum, fb::BagMode::Mean, fb::BagMode::Max}),
                      .has_end = dice.flip(),
                      .has_weights = dice.flip(),
                      .has_padding = dice.flip(),
                      .empty = -7};
    // The table's values have either sign and magnitudes in [1, 2), which are the float16 bit
    // patterns 0x3C00 to 0x3FFF. So `table` and `halves` hold exactly the same numbers.
    std::vector<float> table;
    std::vector<std::uint16_t> halves;
    for (const int bits : dice.integers<int>(std::size_t{p.rows} * p.width, 0, 2047)) {
      table.push_back((1 + static_cast<float>(bits % 1024) / 1024) * (bits < 1024 ? 1.0F : -1.0F));
      halves.push_back(static_cast<std::uint16_t>(0x3C00 | bits % 1024 | bits / 1024 << 15));
    }
    const auto indices = dice.integers<std::int64_t>(p.count, 0, p.rows - 1);
    auto offsets = dice.integers<std::int64_t>(p.bags + (p.has_end ? 1 : 0), 0, p.count);
    std::ranges::sort(offsets);
    const auto weights = dice.floats(p.has_weights ? p.count : 0);
    const bool is_half = dice.flip();
    const bool is_narrow = round % 3 == 0;
    const auto integers = [&](const std::vector<std::int64_t>& values) {
      return is_narrow ? to_bytes(std::vector<std::int32_t>(values.begin(), values.end()))
                       : to_bytes(values);
    };
    const Kernel& narrow = is_half ? kernels::gather_bags_f16_i32 : kernels::gather_bags_f32_i32;
    const Kernel& wide = is_half ? kernels::gather_bags_f16_i64 : kernels::gather_bags_f32_i64;
    const KernelCase test{is_narrow ? narrow : wide,
                          serialize_params(p),
                          {is_half ? to_bytes(halves) : to_bytes(table), integers(indices),
                           integers(offsets), to_bytes(weights)},
                          1e-5F};
    check_same(test, run_everywhere(test),
               {{}, to_bytes(reduce_plainly(p, table, indices, offsets, weights))},
               "the definition");
  }
}

TEST_CASE("bags report offsets out of order or range, and bad indices") {
  const auto run = [](const Indices& offsets, const Indices& indices = {0, 1, 2, -1},
                      bool has_padding = false) {
    const fb::BagsT p{
        .rows = 3, .count = 4, .bags = 2, .has_end = true, .has_padding = has_padding};
    return run_everywhere({kernels::gather_bags_f32_i64,
                           serialize_params(p),
                           {Bytes(12), to_bytes(indices), to_bytes(offsets)}})
        .status.code;
  };
  CHECK(run({0, 2, 4}) == Code::kOk);
  CHECK(run({0, 3, 2}) == Code::kBadOffset);
  CHECK(run({-1, 2, 4}) == Code::kBadOffset);
  CHECK(run({0, 2, 5}) == Code::kBadOffset);
  CHECK(run({0, (std::int64_t{1} << 32) + 2, 4}) == Code::kBadOffset);
  CHECK(run({0, 2, 4}, {0, 1, 2, 3}) == Code::kIndexOutOfRange);
  CHECK(run({0, 2, 4}, {0, 1, 2, -1}, true) == Code::kIndexOutOfRange);
}

}  // namespace
}  // namespace ingot::testing
