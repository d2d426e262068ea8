// The graph's vocabulary. Importers translate hundreds of operators into these few, through the
// functions of "compiler/graph/build.h", and each lowers to one kernel family.
#pragma once

#include <ingot/kernel.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "compiler/graph/tree.h"
#include "compiler/tensor.h"

namespace ingot {

// How far an operation's float results may differ between machines.
enum class Precision : std::uint8_t {
  kMoves,   // Not at all: it copies bits.
  kExact,   // Only in signs of zeros, NaN payloads and subnormals.
  kRounds,  // By rounding errors.
};

// An elementwise or reducing function. Its name and a type make the name of a kernel.
struct Function {
  std::string_view name;
  Precision precision = Precision::kRounds;
  bool gives_bool = false;

  bool operator==(const Function&) const = default;
};

// A clamp fused into the operation that precedes it, in the units of that one's output elements.
struct Activation {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  bool operator==(const Activation&) const = default;
};

// The arithmetic of a quantised operation: which zero points come off its one or two operands, and
// how its int32 sums become int8.
struct IntegerArithmetic {
  enum class Rounding : std::uint8_t { kTwice, kHalfEven };  // See kernels/common/requantize.fbs.

  std::int32_t input_zero_point = 0;
  std::int32_t weight_zero_point = 0;
  std::int32_t output_zero_point = 0;
  // One, or one for each output channel. A matmul with none gives its int32 sums as they are.
  std::vector<double> scales;
  Rounding rounding = Rounding::kTwice;
  // A mean's count, by which each scale is divided once it is in the kernel's form.
  std::int64_t divisor = 1;

  bool operator==(const IntegerArithmetic&) const = default;
};

// How a window moves along one axis. `before` and `after` are the padding.
struct Sweep {
  std::int64_t taps = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;

  std::int64_t span() const { return (taps - 1) * dilation + 1; }
  bool operator==(const Sweep&) const = default;
};
// Down the rows, then along them.
using Window = std::array<Sweep, 2>;

// A position `weight` of the way from `low` to `high`.
struct Blend {
  std::int64_t low;
  std::int64_t high;
  float weight;

  bool operator==(const Blend&) const = default;
};

namespace op {

// An input of the plan, or its state as a run finds it.
struct Input {
  bool operator==(const Input&) const = default;
};

struct Constant {
  bool operator==(const Constant&) const = default;
};

// The same bytes with another shape or quantisation. It takes no step.
struct View {
  bool operator==(const View&) const = default;
};

// Axis i of the result is axis `order[i]` of the input.
struct Transpose {
  std::vector<std::size_t> order;
  bool operator==(const Transpose&) const = default;
};

// Position i on each axis comes from position start + i * step. A step of zero broadcasts.
struct Slice {
  Shape starts;
  Shape steps;
  bool operator==(const Slice&) const = default;
};

struct Concat {
  std::size_t axis;
  bool operator==(const Concat&) const = default;
};

// Inputs: a tensor, which starts at `before` in the result, and the one element that surrounds it.
struct Pad {
  Shape before;
  bool operator==(const Pad&) const = default;
};

// Its one to three inputs broadcast as in NumPy.
struct Elementwise {
  Function function;
  const Kernel* kernel;
  bool operator==(const Elementwise&) const = default;
};

// Float functions of up to three inputs, one after another; see kernels/elementwise/chain.fbs.
struct Chain {
  struct Link {
    std::uint8_t function;
    std::array<std::uint8_t, 3> arguments;
    bool operator==(const Link&) const = default;
  };

  std::vector<Link> links;
  std::vector<std::uint32_t> constants;  // Their bits.
  Precision precision = Precision::kExact;
  bool operator==(const Chain&) const = default;
};

// A function of two quantised inputs. Its three scales are the factors of
// kernels/elementwise/quantized.fbs.
struct IntegerElementwise {
  Function function;
  Activation activation;
  IntegerArithmetic integer;
  bool operator==(const IntegerElementwise&) const = default;
};

// Any function of a byte.
struct Lookup {
  std::vector<std::uint8_t> table;
  bool operator==(const Lookup&) const = default;
};

// The real numbers that its quantised input stands for. It is provisional: never folded or lowered,
// so that `use_integer_kernels` still finds the integers.
struct Dequantize {
  bool operator==(const Dequantize&) const = default;
};

// Inputs: table, indices. Each look-up indexes `depth` axes of the table from `axis` on. The first
// `batch_axes` axes are common to the table and the indices.
struct Gather {
  std::size_t axis = 0;
  std::size_t batch_axes = 0;
  std::size_t depth = 1;
  bool per_element = false;
  bool wraps = true;
  bool operator==(const Gather&) const = default;
};

// Inputs: a table [rows, width], indices, offsets, and optionally a weight for each index; see
// kernels/gather/bags.fbs. An offset more than the result has rows ends the last bag.
struct Bags {
  Function function;  // fn::kSum, kMean or kMax.
  std::optional<std::int64_t> padding_index;
  float empty = 0;
  bool operator==(const Bags&) const = default;
};

// Inputs: table, indices, updates. Each update indexes `depth` axes of the table from `axis` on.
struct Scatter {
  const Kernel* kernel;
  std::size_t axis = 0;
  std::size_t depth = 1;
  bool per_element = false;
  bool wraps = true;
  Precision precision = Precision::kMoves;
  bool operator==(const Scatter&) const = default;
};

// Inputs: values, sorted constant boundaries of the same type.
struct Bucketize {
  bool ties_go_up = false;
  std::uint32_t nan_bucket = 0;
  bool operator==(const Bucketize&) const = default;
};

// Inputs: a [..., m, k]; b [..., k, n], or [..., n, k] if transposed; optionally a bias [n], and
// after that a residual shaped like the result.
struct Matmul {
  bool b_is_transposed = false;
  Activation activation;
  std::optional<IntegerArithmetic> integer;
  bool operator==(const Matmul&) const = default;
};

// Inputs: an image [batch, rows, columns, channels]; weights [outputs, tap rows, tap columns,
// channels of a group]; optionally a bias [outputs], and a residual as for Matmul.
struct Conv {
  Window window;
  std::int64_t groups = 1;
  Activation activation;
  std::optional<IntegerArithmetic> integer;
  // Then the window sweeps the result, and spreads each input over its taps. This too is
  // provisional, until `expand_transposed_convolutions`.
  bool is_transposed = false;
  bool operator==(const Conv&) const = default;
};

// The maximum or the mean under a window. For a mean, Rounding::kTwice stands for TensorFlow Lite's
// integer division, which has no scale.
struct Pool {
  Function function;
  Window window;
  bool counts_padding = false;
  Activation activation;
  std::optional<IntegerArithmetic> integer;
  bool operator==(const Pool&) const = default;
};

// Bilinear; see kernels/resize/resize.fbs.
struct Resize {
  enum class Rounding : std::uint8_t { kFixedPoint, kHalfUp, kHalfEven };
  struct Integer {
    Rounding rounding;
    std::int32_t input_zero_point = 0;
    std::int32_t output_zero_point = 0;
    float scale = 1;
    bool operator==(const Integer&) const = default;
  };

  std::vector<Blend> rows;
  std::vector<Blend> columns;
  std::optional<Integer> integer;
  bool operator==(const Resize&) const = default;
};

// Reduces the axes from `first` to before `end`, each to an extent of one.
struct Reduce {
  Function function;
  const Kernel* kernel;
  std::size_t first;
  std::size_t end;
  bool last_of_ties = false;
  std::optional<IntegerArithmetic> integer;
  bool operator==(const Reduce&) const = default;
};

// A running sum or product.
struct Scan {
  const Kernel* kernel;
  std::size_t axis;
  bool is_exclusive = false;
  bool is_reversed = false;
  bool operator==(const Scan&) const = default;
};

// The positions of the first few elements of the last axis, were it sorted.
struct TopK {
  bool takes_largest = true;
  bool operator==(const TopK&) const = default;
};

// Inputs: those of kernels/recurrent/recurrent.fbs.
struct Gates {
  const Kernel* kernel;
  bool operator==(const Gates&) const = default;
};

// Inputs: those of kernels/recurrent/integer_lstm.fbs that it has. The result is the cell state if
// it is int16, and else the hidden state.
struct IntegerGates {
  struct Gate {
    double input = 0;
    double recurrent = 0;
    double peephole = 0;
    double norm = 0;
    std::int32_t least_variance = 1;
    bool operator==(const Gate&) const = default;
  };

  std::vector<Gate> gates;
  bool has_peepholes = false;
  bool has_norm = false;
  std::uint8_t cell_integer_bits = 0;
  std::uint16_t cell_limit = 1 << 15;
  double hidden = 0;
  std::int16_t hidden_zero_point = 0;
  bool operator==(const IntegerGates&) const = default;
};

struct Softmax {
  std::size_t axis;
  bool log = false;
  bool operator==(const Softmax&) const = default;
};

// Along the last axis. Inputs: int8 values, a table of powers.
struct IntegerSoftmax {
  IntegerArithmetic integer;
  bool operator==(const IntegerSoftmax&) const = default;
};

// The same. Inputs: int8 values, a table of powers, a table of their exponents.
struct IntegerLogSoftmax {
  bool operator==(const IntegerLogSoftmax&) const = default;
};

// From the chances of each pair of classes, [rows, pairs], to those of each class.
struct Couple {
  bool operator==(const Couple&) const = default;
};

// From [rows, features] to [rows, targets]: each target's base, plus the leaves that add to it.
struct Forest {
  std::vector<Tree> trees;
  std::vector<float> bases;
  bool operator==(const Forest&) const = default;
};

}  // namespace op

using Op =
    std::variant<op::Input, op::Constant, op::View, op::Transpose, op::Slice, op::Concat, op::Pad,
                 op::Elementwise, op::Chain, op::IntegerElementwise, op::Lookup, op::Dequantize,
                 op::Gather, op::Bags, op::Scatter, op::Bucketize, op::Matmul, op::Conv, op::Pool,
                 op::Resize, op::Reduce, op::Scan, op::TopK, op::Gates, op::IntegerGates,
                 op::Softmax, op::IntegerSoftmax, op::IntegerLogSoftmax, op::Couple, op::Forest>;

}  // namespace ingot
