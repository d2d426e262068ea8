// Limits on the size of a model and on the work that compiling it may take. Each is well above what
// real models need, and docs/guarantees.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "host/error.h"

namespace ingot::limits {

inline constexpr std::size_t kRank = 32;
// The maximum nesting depth of subgraphs, and of functions that call other functions.
inline constexpr std::size_t kDepth = 64;
// The maximum number of nodes in a model file, counted after its functions are inlined.
inline constexpr std::size_t kModelNodes = 1'000'000;
// The most turns of a loop that is unrolled, and of one that becomes a repeat.
inline constexpr std::int64_t kLoopTurns = 10'000;
inline constexpr std::int64_t kRepeatTurns = 1'000'000;
// The largest extent of a bounded axis.
inline constexpr std::int64_t kLength = 1 << 24;
// The maximum number of model nodes that unrolling all loops and calls may visit in total,
// including nodes that fold to constants.
inline constexpr std::size_t kUnrolledNodes = 1'000'000;
// The maximum number of elements in a table that an importer generates, such as a Range's result.
inline constexpr std::int64_t kTableElements = 1 << 24;
// The maximum length of a node's name. A longer name is truncated.
inline constexpr std::size_t kNameBytes = 1024;

// The budget for building one graph, which stops a malicious or broken model from exhausting the
// compiler's time or memory.
struct Allowance {
  std::size_t nodes = 500'000;
  // The maximum total size of all calls of `Graph::add`. Each call counts one, plus its inputs and
  // its table entries, even if the graph already has an equal node.
  std::uint64_t operands = 1 << 22;
  // The bytes left for constants, whether they are read from the model, generated or folded.
  std::uint64_t constant_bytes = 1 << 28;
  std::uint64_t folding_work = 1 << 30;
  // The maximum number of operations in one run of the plan. It is limited because the compiler
  // must run the plan to make its self-test.
  std::uint64_t self_test_work = std::uint64_t{1} << 34;

  // Raises the budget in proportion to the size of the model's weights. A large model may then do
  // more work, while a small file still cannot demand much.
  void grant_for(std::uint64_t weight_bytes) {
    nodes += weight_bytes / 8;
    operands += weight_bytes;
    self_test_work += weight_bytes << 21;
    constant_bytes += 32 * weight_bytes;
    folding_work += 256 * weight_bytes;
  }
  void spend_bytes(std::uint64_t bytes) {
    require(bytes <= constant_bytes,
            "it makes a constant of {} bytes, and a model of this size may make only {} more",
            bytes, constant_bytes);
    constant_bytes -= bytes;
  }
  void spend_work(std::uint64_t work) {
    require(work <= folding_work,
            "computing its constant takes {} operations, and a model of this size has only {} left",
            work, folding_work);
    folding_work -= work;
  }
};

}  // namespace ingot::limits
