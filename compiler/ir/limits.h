// How far a model may go. Each is well above real use, and docs/guarantees.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "host/error.h"

namespace ingot::limits {

inline constexpr std::size_t kRank = 32;
// Of subgraphs, and of functions that call functions.
inline constexpr std::size_t kDepth = 64;
// In the file, with its functions written out.
inline constexpr std::size_t kModelNodes = 1'000'000;
inline constexpr std::int64_t kLoopTurns = 10'000;
// The model's nodes that all loops and calls together may run, even if they fold away.
inline constexpr std::size_t kUnrolledNodes = 1'000'000;
// Of a table that an importer makes, such as a Range.
inline constexpr std::int64_t kTableElements = 1 << 24;
// A longer name of a node is cut.
inline constexpr std::size_t kNameBytes = 1024;

// What is left for building one graph.
struct Allowance {
  std::size_t nodes = 500'000;
  // Each node that is asked for counts, and its inputs and tables, even if the graph has it
  // already.
  std::uint64_t operands = 1 << 22;
  // Of all that is read, made or folded.
  std::uint64_t constant_bytes = 1 << 28;
  std::uint64_t folding_work = 1 << 30;
  // The compiler must run a plan to make its self-test.
  std::uint64_t self_test_work = std::uint64_t{1} << 34;

  // So a larger model may do more, and a small file cannot ask for much.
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
