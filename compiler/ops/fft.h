// Fourier transforms along the last axis. A complex number is a further axis of two.
//
// float32 transforms have any size, and are scaled as NumPy's are. int16 and int32 ones are in
// fixed point: their size has no prime factor above five, and both directions divide by it.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// One of the kernels of kernels/fft/fft.fbs. It reads the first `length` numbers of each line.
struct Fft {
  enum class Kind : std::uint8_t { kComplex, kReal, kMerge };

  Kind kind;
  std::int64_t points;
  std::int64_t length;
  bool is_inverse = false;

  // The kernel's radices and its second input, for numbers of `type`.
  std::vector<std::uint16_t> radices(Type type) const;
  Tensor table(Type type) const;

  static constexpr std::string_view kName = "fft";
  Attributes attributes() const;
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::optional<InputAxes> parallel_axes(const ResultAxis& result) const;
  bool operator==(const Fft&) const = default;
};

}  // namespace op

// Each of these first cuts its input, or pads it with zeros, to fit a transform of `size` points.

// Turns [..., n, 2] into [..., size, 2].
Value complex_fft(Value x, std::int64_t size, bool is_inverse = false);
// Turns [..., n] into [..., size / 2 + 1, 2]. It reads at most `length` numbers of each line.
Value real_fft(Value x, std::int64_t size, std::int64_t length = INT64_MAX);
// Turns [..., n, 2] into [..., size].
Value inverse_real_fft(Value x, std::int64_t size);

// Returns the real `x` as complex numbers.
Value as_complex(Value x);
// Returns the real parts of complex numbers if `part` is 0, and the imaginary ones if it is 1.
Value part_of(Value x, std::int64_t part);
Value conjugate(Value x);
// Multiplies complex numbers, with broadcasting.
Value multiply_complex(Value a, Value b);

}  // namespace ingot
