// Tests memory planning: packing buffers into the arena, views, in-place steps, the order of steps,
// and the checker that finds overwritten live bytes.
#include "base/random.h"
#include "compiler/emit/plan/assemble.h"
#include "compiler/import/activations.h"
#include "compiler/memory/check.h"
#include "compiler/memory/pack.h"
#include "compiler/memory/sweep.h"
#include "compiler/program/lower.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

Block random_block(Random& random) {
  Block block{{}, random.up_to(1) != 0 ? 16U : 64U};
  for (std::size_t first = random.up_to(20), left = 1 + random.up_to(3); left > 0; --left) {
    const std::size_t begin = random.up_to(200);
    block.phases.push_back({first, first + random.up_to(3), begin, begin + 1 + random.up_to(300)});
    first = block.phases.back().last + 1 + random.up_to(1);
  }
  return block;
}

TEST_CASE("bytes that are needed together never overlap") {
  Random random(1);
  for (int round = 0; round < 120; ++round) {
    std::vector<Block> blocks(1 + random.up_to(30));
    for (Block& block : blocks) block = random_block(random);
    std::vector<std::size_t> sizes(blocks.size());
    std::ranges::transform(blocks, sizes.begin(), [](const Block& block) {
      return std::ranges::max(block.phases, {}, &Phase::end).end;
    });
    const Packed packed =
        round < 60 ? pack_blocks(blocks, random.up_to(3000)) : pack_in_one_sweep(blocks, sizes);
    std::vector<std::vector<bool>> is_taken(50, std::vector<bool>(packed.bytes));
    std::size_t clashes = 0;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      REQUIRE(packed.offsets[i] % blocks[i].alignment == 0);
      for (const Phase& phase : blocks[i].phases) {
        for (std::size_t moment = phase.first; moment <= phase.last; ++moment) {
          for (std::size_t at = phase.begin; at < phase.end; ++at) {
            auto byte = is_taken[moment].at(packed.offsets[i] + at);
            clashes += byte ? 1 : 0;
            byte = true;
          }
        }
      }
    }
    CHECK(clashes == 0);
  }
}

TEST_CASE("thousands of blocks that are live at once still reuse each other's room") {
  std::vector<Block> blocks(9000);
  for (std::size_t i = 0; i < blocks.size(); ++i) blocks[i] = {{{i, i + 2999, 0, 32}}, 16};
  CHECK(pack_blocks(blocks, 0).bytes == 3000 * 32);
}

TEST_CASE("a chain of layers packs to the bytes live at its worst layer") {
  Random random(2);
  for (int round = 0; round < 50; ++round) {
    std::vector<Block> chain;
    std::size_t worst = 0;
    for (std::size_t i = 0, before = 0; i < 20; ++i) {
      const std::size_t bytes = std::size_t{16} * (1 + random.up_to(500));
      chain.push_back({{{i, i + 1, 0, bytes}}, 16});
      worst = std::max(worst, std::exchange(before, bytes) + bytes);
    }
    CHECK(pack_blocks(chain, worst).bytes == worst);
  }
}

TEST_CASE("slices and concatenations of whole rows take no step and no room") {
  const Body body = [](const Values& x) {
    return concat({relu(slice(x[0], 0, 0, 2)), negate(slice(x[0], 0, 2, 2))}, 0);
  };
  CHECK(check_against_folding({random_floats({4, 8})}, body).size() == 2);
  const auto arena_of = [&](const CompileOptions& options) {
    return Loaded(compile_body({random_floats({4, 8})}, body, options)).plan().arena_bytes();
  };
  CHECK(arena_of({}) == 2 * 32 * sizeof(float));  // The arena holds only the input and the output.
  CHECK(arena_of({.memory = {MemoryOptions::kLeastRam}}) <= 48 * sizeof(float));
}

TEST_CASE("steps are ordered so that one wide branch ends before the next begins") {
  const Body body = [](const Values& x) {
    Values branches;
    for (std::uint32_t i = 0; i < 8; ++i)
      branches.push_back(matmul(x[0], constant(x[0], random_floats({4, 256}, i + 1))));
    for (Value& branch : branches) branch = reduce(fn::kMax, branch, {1}, true);
    return concat(branches, 0);
  };
  check_against_folding({random_floats({1, 4})}, body);
  CHECK(Loaded(compile_body({random_floats({1, 4})}, body)).plan().arena_bytes() <
        300 * sizeof(float));
}

TEST_CASE("the checker finds a byte that is overwritten too early") {
  Graph graph(evaluate);
  build(graph, {random_floats({4, 4})},
        [](const Values& x) { return add(softmax(softmax(x[0], 0), 1), x[0]); });
  const Target& target = find_target("cortex-m4");
  const Program program = lower(graph, target);
  const auto check = [&](std::vector<std::size_t> offsets) {
    check_overwrites(program, assemble_alone(program, {std::move(offsets), 256}, target));
  };
  CHECK_NOTHROW(check({0, 64, 128, 0}));
  // Offset 60 makes the second softmax's result overlap the last element of the input, which is
  // still live.
  CHECK_THROWS_WITH(check({0, 128, 60, 192}),
                    doctest::Contains("overwrites bytes that 'body' needs"));
}

TEST_CASE("elementwise steps run in place") {
  const auto arena_of = [](const CompileOptions& options) {
    const Body body = [](const Values& x) { return negate(relu(multiply(x[0], x[0]))); };
    return Loaded(compile_body({random_floats({64})}, body, options)).plan().arena_bytes();
  };
  CHECK(arena_of({}) == 2 * 64 * sizeof(float));  // The arena holds only the input and the output.
  CHECK(arena_of({.memory = {MemoryOptions::kLeastRam}}) == 64 * sizeof(float));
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
