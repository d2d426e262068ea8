// A graph as kernel calls on buffers, before the buffers have addresses.
#pragma once

#include <ingot/kernel.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/graph/ops.h"
#include "compiler/graph/tensor_type.h"
#include "runtime/fingerprint.h"

namespace ingot {

struct Buffer {
  Type type;
  std::size_t bytes;
  std::shared_ptr<const Bytes> constant;  // Null for a buffer in the arena or the state.
  bool is_state = false;
  Bytes initial;  // For state: its bytes after a reset, or empty for zeros.
};

// Part of a buffer.
struct Access {
  std::size_t buffer;
  std::size_t offset;
  std::size_t bytes;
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
};

}  // namespace ingot
