// A program is a lowered graph: a list of steps, each one kernel call, that read and write buffers.
// The buffers have no addresses yet.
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
#include "kernels/control/control_generated.h"
#include "runtime/fingerprint.h"

namespace ingot {

struct Buffer {
  // The memory region of a buffer that is not a constant. The caller owns external memory. A
  // constant whose home is kPrefetched is a copy in the arena, which a step makes in each run.
  enum class Home : std::uint8_t { kArena, kState, kExternal, kCursor, kPrefetched };

  Type type;
  std::size_t bytes;
  std::shared_ptr<const Bytes> constant;
  Home home = Home::kArena;
  // For a buffer that holds state at the start of a run: its contents after a reset. Empty means
  // all zeros.
  Bytes initial;
  // For a buffer that holds state at the end of a run: the index of the old state's buffer, whose
  // memory it takes over.
  std::optional<std::size_t> replaces;
  // For a buffer that holds state at the start of a run: its `GraphState::key`.
  std::string key;
  // Whether the buffer holds a repeat's counter or a value that its turns hand on. Several steps
  // then write it in turn, so it is never stored inside another buffer or cut into bands.
  bool is_carried = false;

  bool is_in_arena() const { return !constant && home == Home::kArena; }
  bool is_prefetched() const { return home == Home::kPrefetched; }
};

// A range of bytes within one of the program's buffers.
struct Access {
  std::size_t buffer;
  std::size_t offset;
  std::size_t bytes;
  // If the buffer is a line buffer, which holds only some rows of a tensor: the number of the
  // tensor's bytes that come before those rows.
  std::size_t dropped_bytes = 0;

  std::size_t end() const { return offset + bytes; }
  bool operator==(const Access&) const = default;
};

// The tensor that one or more steps compute together, and the model's tensor that it matches.
struct StepResult {
  TensorType type;
  std::optional<Source> source;
};

// The edge cases of a step that compares values. The self-test feeds such a step ties and NaNs.
struct Edges {
  // The input values at which the result changes abruptly, such as thresholds. The list is empty if
  // the step compares the input elements only with each other.
  std::vector<double> values;
  // The number of leading inputs that take part in the comparison.
  std::size_t inputs = 1;
};

struct FoldedBands;

struct Step {
  // The steps between the two ends of a repeat are its body. Repeats nest.
  enum class Role : std::uint8_t { kPlain, kBegin, kEnd };

  std::string name;
  const Kernel* kernel;
  Bytes params;
  Footprint footprint;
  std::vector<std::optional<Access>> inputs;
  Access output;
  std::optional<Access> scratch;
  Precision precision = Precision::kMoves;
  // The bytes of `output` that the step writes, if it leaves gaps. The default means all of them.
  StridedBytes written;
  // Whether bad data, such as an index out of range, can make this step end the run with an error.
  bool can_fail = false;
  // If the second input holds indices: the smallest extent of the table axes that they index.
  // Otherwise zero.
  std::uint32_t table_rows = 0;
  // The step's edge cases for the self-test. Null if the step makes no comparisons.
  std::shared_ptr<const Edges> edges;
  // How to run the step a band of rows at a time. Null if the step cannot be split.
  std::shared_ptr<const Rows> rows;
  // Whether this step is one band of a larger step that was split by rows.
  bool is_band = false;
  // The tensor that the output is part of, and the output's byte offset within that tensor.
  // `result` is null for intermediate data, such as running totals or rows moved in a line buffer.
  std::shared_ptr<const StepResult> result;
  std::size_t result_offset = 0;
  Role role = Role::kPlain;
  // For the two ends of a repeat, its most turns.
  std::uint32_t most_turns = 0;
  // As `fb::Step::to_end`, for a step in a repeat of bands. The step that ends it has `folded`.
  std::uint8_t to_end = 0;
  std::shared_ptr<const FoldedBands> folded;
  // Bytes that count as read, although the kernel does not read them. The end of a loop keeps alive
  // in this way what the next turn needs.
  std::vector<Access> kept;
  // Whether the step runs even if nothing reads its output.
  bool is_check = false;
  // Whether an earlier step fails whenever this one would.
  bool is_vetted = false;

  bool may_end_run() const { return can_fail && !is_vetted; }
  // Visits the inputs and `kept`.
  template <typename Visit>
  void for_each_input(Visit visit) const {
    for (const std::optional<Access>& input : inputs) {
      if (input) visit(*input);
    }
    for (const Access& access : kept) visit(access);
  }
};

struct FoldedBands {
  // The step that each turn stands for.
  std::vector<Step> turns;
  // The repeat's table, in which each band's `params` is still an index into `turns`.
  fb::BandsT table;
};

struct LowerOptions {
  std::uint32_t threads = 1;
  // The side of an output tile in Winograd's method: 2 or 4. Zero disables the method.
  std::uint32_t winograd_tile = 0;
  // Whether weights may be stored in fewer bits than their layer computes in.
  bool codes_weights = false;
  bool for_shaders = false;
};

struct ProgramPort {
  std::string name;
  std::string alias;
  TensorType type;
  Access data;
  std::vector<std::string> labels;
  // As in `GraphPort`.
  std::vector<std::uint8_t> lengths;
  std::optional<std::pair<std::int64_t, std::int64_t>> range;
};

struct Program {
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<ProgramPort> inputs;
  std::vector<ProgramPort> outputs;
  // The maximum number of threads. Each scratch buffer has a slice for every thread.
  std::uint32_t threads = 1;
  // The approximate number of instructions that the target needs to start a step.
  std::uint32_t step_cost = 0;
  // Whether a run must leave the inputs unchanged, and may not share their memory with the outputs.
  bool keeps_inputs = false;

  // Calls `visit` on each buffer range that must be intact when a run ends: the outputs, and also
  // the inputs if `keeps_inputs` is set.
  template <typename Visit>
  void for_each_lasting(Visit visit) const {
    for (const ProgramPort& port : outputs) visit(port.data);
    if (!keeps_inputs) return;
    for (const ProgramPort& port : inputs) visit(port.data);
  }

  // Adds a buffer, and returns an access that covers all of it.
  Access add_buffer(Buffer buffer) {
    buffers.push_back(std::move(buffer));
    return {buffers.size() - 1, 0, buffers.back().bytes};
  }
  bool is_whole(const Access& access) const { return access.bytes == buffers[access.buffer].bytes; }
};

// Returns a step that copies the bytes of `from` to `to`, which must have the same size. If `from`
// has only one element, the step fills `to` with it.
Step copy_step(std::string name, const Program& program, Access from, Access to);

// Returns, for each step, the most times that a run executes it.
std::vector<Count> count_turns(const Program& program);

}  // namespace ingot
