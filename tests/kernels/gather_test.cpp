// Tests the gather kernels on random shapes, and on indices that are out of range.
#include <numeric>

#include "kernels/gather/gather_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

template <typename Index>
const Kernel& kernel_for() {
  return sizeof(Index) == 4 ? kernels::gather_i32 : kernels::gather_i64;
}

// The reference implementation: follows the definition in gather.fbs, one element at a time.
template <typename Index>
Bytes gather_plainly(const fb::GatherT& p, const Bytes& table, const std::vector<Index>& indices) {
  Bytes output;
  for (std::size_t b = 0; b < p.batch; ++b) {
    for (std::size_t o = 0; o < p.outer; ++o) {
      for (std::size_t c = 0; c < p.count; ++c) {
        for (std::size_t i = 0; i < p.inner; ++i) {
          std::size_t at = (p.per_element ? (b * p.count + c) * p.inner + i : b * p.count + c) *
                           p.extents.size();
          auto row = static_cast<std::int64_t>(b * p.outer + o);
          for (const std::int64_t extent : p.extents)
            row = row * extent + (indices[at++] + extent) % extent;
          const auto* element = table.data() + (row * p.inner + i) * p.element_bytes;
          output.insert(output.end(), element, element + p.element_bytes);
        }
      }
    }
  }
  return output;
}

template <typename Index>
void check_gather(const fb::GatherT& p, Dice& dice) {
  const Bytes params = serialize_params(p);
  const Footprint footprint = measure(kernel_for<Index>(), params);
  const Bytes table = to_bytes(dice.integers<std::uint8_t>(footprint.inputs[0].bytes(), 0, 255));
  std::vector<Index> indices(footprint.inputs[1].elements.value());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::int64_t extent = p.extents[i % p.extents.size()];
    indices[i] = static_cast<Index>(dice.between(p.wraps ? -extent : 0, extent - 1));
  }
  const std::string label =
      "rows of " + std::to_string(p.inner) + " x " + std::to_string(p.element_bytes);
  const Outcome outcome = run_everywhere({.kernel = kernel_for<Index>(),
                                          .params = params,
                                          .inputs = {table, to_bytes(indices)},
                                          .label = label});
  REQUIRE(outcome.status);
  CHECK(outcome.output == gather_plainly(p, table, indices));
}

TEST_CASE("gather copies rows of every length around the vector widths") {
  Dice dice(1);
  for (const std::uint32_t inner :
       {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 600}) {
    check_gather<std::int32_t>({.extents = {13}, .count = 21, .inner = inner, .element_bytes = 1},
                               dice);
  }
  for (const std::uint32_t count : {1, 31, 32, 33, 255, 256, 257, 1025, 5000}) {
    check_gather<std::int64_t>({.extents = {100}, .count = count}, dice);
  }
}

TEST_CASE_TEMPLATE("gather follows its definition on random shapes", Index, std::int32_t,
                   std::int64_t) {
  Dice dice(sizeof(Index));
  for (int round = 0; round < 30; ++round) {
    check_gather<Index>({.batch = dice.size(1, 3),
                         .outer = dice.size(1, 4),
                         .extents = dice.integers<std::uint32_t>(dice.size(1, 3), 1, 5),
                         .count = dice.size(1, 40),
                         .inner = dice.size(1, 11),
                         .element_bytes = dice.one_of<std::uint8_t>({1, 2, 4, 8}),
                         .per_element = dice.flip(),
                         .wraps = dice.flip()},
                        dice);
  }
}

TEST_CASE_TEMPLATE("gather reports an index out of range", Index, std::int32_t, std::int64_t) {
  using Limits = std::numeric_limits<Index>;
  std::vector<Index> bad{5, -6, Limits::max(), Limits::min()};
  if (sizeof(Index) == 8)
    // This index would look valid to a kernel that read only its low 32 bits.
    bad.push_back(static_cast<Index>((std::int64_t{1} << 32) + 1));
  const auto run = [](Index index, bool wraps) {
    const fb::GatherT p{.extents = {5}, .count = 3, .inner = 16, .wraps = wraps};
    return run_everywhere({kernel_for<Index>(),
                           serialize_params(p),
                           {Bytes(320), to_bytes(std::vector<Index>{4, index, 0})}})
        .status;
  };
  for (const Index index : bad) {
    const Status status = run(index, true);
    CHECK(status.code == Code::kIndexOutOfRange);
    CHECK(status.value == index);
  }
  CHECK(run(-5, true));
  CHECK(run(-1, false).code == Code::kIndexOutOfRange);
}

}  // namespace
}  // namespace ingot::testing
