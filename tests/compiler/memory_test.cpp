#include "compiler/graph/activations.h"
#include "compiler/memory/pack.h"
#include "runtime/random.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

TEST_CASE("blocks that are live together never overlap") {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<Block> blocks(1 + random.up_to(30));
    for (Block& block : blocks) {
      const std::size_t first = random.up_to(20);
      block = {std::size_t{16} * random.up_to(40), random.up_to(1) != 0 ? 16U : 64U, first,
               first + random.up_to(6)};
    }
    const Packed packed = pack_blocks(blocks);
    CHECK(packed.bytes >= peak_live_bytes(blocks));
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      REQUIRE(packed.offsets[i] % blocks[i].alignment == 0);
      REQUIRE(packed.offsets[i] + blocks[i].bytes <= packed.bytes);
      for (std::size_t j = 0; j < i; ++j) {
        const bool meet = blocks[i].first <= blocks[j].last && blocks[j].first <= blocks[i].last;
        const std::size_t end =
            std::min(packed.offsets[i] + blocks[i].bytes, packed.offsets[j] + blocks[j].bytes);
        REQUIRE_FALSE((meet && std::max(packed.offsets[i], packed.offsets[j]) < end));
      }
    }
  }
}

TEST_CASE("a chain of layers packs to the bytes live at its worst layer") {
  Random random(2);
  for (int round = 0; round < 50; ++round) {
    std::vector<Block> chain(20);
    for (std::size_t i = 0; i < chain.size(); ++i)
      chain[i] = {std::size_t{16} * (1 + random.up_to(500)), 16, i, i + 1};
    CHECK(pack_blocks(chain).bytes == peak_live_bytes(chain));
  }
}

TEST_CASE("elementwise steps run in place") {
  Loaded loaded(compile_body({random_floats({64})},
                             [](const Values& x) { return negate(relu(multiply(x[0], x[0]))); }));
  CHECK(loaded.plan().arena_bytes() == 64 * sizeof(float));
}

TEST_CASE("random graphs with branches and views never reuse a live byte") {
  for (std::uint32_t seed = 1; seed <= 100; ++seed) {
    check_against_folding(
        {random_floats({6, 6}), random_floats({6, 6}, 2)}, [&](const Values& inputs) {
          Random random(seed);
          Values made = inputs;
          const auto pick = [&] {
            return made[random.up_to(static_cast<std::uint32_t>(made.size() - 1))];
          };
          for (int i = 0; i < 15; ++i) {
            const Value a = pick();
            const Value b = pick();
            switch (random.up_to(5)) {
              case 0: made.push_back(subtract(a, b)); break;
              case 1: made.push_back(elementwise(fn::kTanh, {matmul(a, b)})); break;
              case 2: made.push_back(reshape(relu(reshape(a, {36})), {6, 6})); break;
              case 3: made.push_back(add(a, reduce(fn::kMean, b, {1}, true))); break;
              case 4: made.push_back(slice(concat({a, b}, 1), 1, 3, 6)); break;
              default: made.push_back(softmax(swap_last_axes(a), 0)); break;
            }
          }
          return concat({made.back(), pick(), pick()}, 0);
        });
  }
}

}  // namespace
}  // namespace ingot::testing
