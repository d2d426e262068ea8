// A graph as kernel calls on buffers, before the buffers have addresses.
#pragma once

#include <ingot/kernel.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/ir/attributes.h"
#include "compiler/ir/source.h"
#include "compiler/ir/tensor_type.h"
#include "compiler/program/rows.h"
#include "runtime/fingerprint.h"

namespace ingot {

struct Buffer {
  // Where it is, unless it is a constant. The caller owns an external one.
  enum class Home : std::uint8_t { kArena, kState, kExternal };

  Type type;
  std::size_t bytes;
  std::shared_ptr<const Bytes> constant;
  Home home = Home::kArena;
  // For state as a run finds it: its bytes after a reset, or empty for zeros.
  Bytes initial;
  // For state as a run leaves it: the buffer whose place it takes.
  std::optional<std::size_t> replaces;

  bool is_in_arena() const { return !constant && home == Home::kArena; }
};

// Part of a buffer.
struct Access {
  std::size_t buffer;
  std::size_t offset;
  std::size_t bytes;
  // If the buffer holds only some rows of a tensor: the bytes of the tensor that come before them.
  std::size_t slid = 0;

  std::size_t end() const { return offset + bytes; }
  bool operator==(const Access&) const = default;
};

// What some steps compute together.
struct StepResult {
  TensorType type;
  std::optional<Source> source;
};

// What a step compares its inputs with. The self-test aims ties and NaN at such a step.
struct Edges {
  // Values at which the result jumps. There are none if it compares the elements with each other.
  std::vector<double> values;
  // How many of the leading inputs it compares.
  std::size_t inputs = 1;
};

struct Step {
  std::string name;
  const Kernel* kernel;
  Bytes params;
  Footprint footprint;
  std::vector<std::optional<Access>> inputs;
  Access output;
  std::optional<Access> scratch;
  Precision precision = Precision::kMoves;
  // The bytes of the output that it writes, if not all.
  Runs written;
  // Whether some data, such as an index out of range, would end the run here.
  bool can_fail = false;
  // If its second input is indices: the rows of their table, on the shortest axis that they index.
  std::uint32_t table_rows = 0;
  // Null if it compares nothing.
  std::shared_ptr<const Edges> edges;
  // How to run it some rows at a time, or null.
  std::shared_ptr<const Rows> rows;
  // Whether it is such a part of a step.
  bool is_band = false;
  // What the output is part of, and from which byte on. Null for sums under way and moved rows.
  std::shared_ptr<const StepResult> result;
  std::size_t result_offset = 0;

  template <typename Visit>
  void for_each_input(Visit visit) const {
    for (const std::optional<Access>& input : inputs) {
      if (input) visit(*input);
    }
  }
};

struct LowerOptions {
  std::uint32_t threads = 1;
  // The outputs a side of a tile of Winograd's method: 2 or 4, or zero to keep convolutions direct.
  std::uint32_t winograd_tile = 0;
};

struct ProgramPort {
  std::string name;
  std::string alias;
  TensorType type;
  Access data;
  std::vector<std::string> labels;
};

struct Program {
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<ProgramPort> inputs;
  std::vector<ProgramPort> outputs;
  // Each scratch has a slice for so many.
  std::uint32_t threads = 1;
  // About how many instructions the target takes to start a step.
  std::uint32_t step_cost = 0;
  // Whether a run must leave the inputs intact, and apart from the outputs.
  bool keeps_inputs = false;

  // Visits the bytes that must be intact when a run ends.
  template <typename Visit>
  void for_each_lasting(Visit visit) const {
    for (const ProgramPort& port : outputs) visit(port.data);
    if (!keeps_inputs) return;
    for (const ProgramPort& port : inputs) visit(port.data);
  }

  // Returns all of it.
  Access add_buffer(Buffer buffer) {
    buffers.push_back(std::move(buffer));
    return {buffers.size() - 1, 0, buffers.back().bytes};
  }
  bool is_whole(const Access& access) const { return access.bytes == buffers[access.buffer].bytes; }
};

// A step that copies all of one access to another of that size.
Step copy_step(std::string name, const Program& program, Access from, Access to);

}  // namespace ingot
