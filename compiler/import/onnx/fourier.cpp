// Imports DFT and STFT.
#include <numeric>

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {
namespace {

void check_signal(Value x) {
  require(x->rank() >= 2 && (x->shape().back() == 1 || x->shape().back() == 2),
          "its signal's shape {} does not end in 1 for real numbers or 2 for complex ones",
          to_string(x->shape()));
  require(x->element() == Type::kFloat32, "its signal is {}, not float32", to_string(x->element()));
}

// Transforms [..., n, 1 or 2].
Value transform_lines(Value x, std::int64_t size, bool is_inverse, bool is_one_sided) {
  const bool is_real = x->shape().back() == 1;
  if (is_real && is_one_sided && !is_inverse) return real_fft(squeeze(x, {-1}), size);
  require(!is_one_sided || is_inverse, "the spectrum of a complex signal cannot be one-sided");
  if (is_real) x = as_complex(squeeze(x, {-1}));
  return is_one_sided ? unsqueeze(inverse_real_fft(x, size), {-1})
                      : complex_fft(x, size, is_inverse);
}

Outputs discrete_fourier_transform(Call& call) {
  const Value x = call[0];
  check_signal(x);
  const std::size_t axis = resolve_axis(call.opset() < 20             ? call.integer("axis", 1)
                                        : call.optional(2) != nullptr ? call.whole_number(2)
                                                                      : -2,
                                        x->rank());
  require(axis + 1 != x->rank(), "its axis is that of the real and imaginary parts");
  const bool is_inverse = call.flag("inverse");
  const bool is_one_sided = call.flag("onesided");
  const std::int64_t extent = x->shape()[axis];
  const std::int64_t size = call.optional(1) != nullptr  ? call.whole_number(1)
                            : is_inverse && is_one_sided ? 2 * (extent - 1)
                                                         : extent;
  require(extents_of(x)[axis].is_constant(),
          "the length of its signal varies, which is not supported");
  AxisOrder order(x->rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order[x->rank() - 2]);
  return transpose(transform_lines(transpose(x, order), size, is_inverse, is_one_sided), order);
}

Outputs short_time_fourier_transform(Call& call) {
  // PyTorch's older exporter leaves out the last axis.
  const Value x = call[0]->rank() == 2 ? unsqueeze(call[0], {-1}) : call[0];
  check_signal(x);
  require(x->rank() == 3, "its signal's shape {} does not have three axes", to_string(x->shape()));
  Value window = call.optional(2);
  require(window != nullptr || call.optional(3) != nullptr,
          "it has neither a window nor a frame length");
  const std::int64_t size = call.optional(3) != nullptr ? call.whole_number(3) : window->count();
  const std::int64_t hop = call.whole_number(1);
  require(size >= 1 && size <= x->shape()[1] && hop >= 1 && hop <= INT32_MAX,
          "frames of {} samples, {} apart, do not fit a signal of {}", size, hop, x->shape()[1]);
  if (window == nullptr) window = broadcast_to(scalar(x, 1), {size});
  require(window->shape() == Shape{size}, "its window of shape {} does not fit frames of {}",
          to_string(window->shape()), size);

  // A complex signal is framed as a real one of twice the length.
  const std::int64_t parts = x->shape()[2];
  require(parts == 1 || extents_of(x)[1].is_constant(),
          "the length of its complex signal varies, which is not supported");
  window = reshape(broadcast_to(unsqueeze(window, {1}), {size, parts}), {size * parts});
  const Value frames = frames_of(reshape(x, {x->shape()[0], x->shape()[1] * parts}), window,
                                 {size * parts, hop * parts});
  return transform_lines(reshape(frames, {x->shape()[0], frames->shape()[1], size, parts}), size,
                         false, call.flag("onesided", true));
}

constexpr Operator kFourierOperators[] = {
    {"DFT", discrete_fourier_transform, "a constant length and axis"},
    {"STFT", short_time_fourier_transform, "a constant step and frame length"},
};

}  // namespace

std::span<const Operator> fourier_operators() { return kFourierOperators; }

}  // namespace ingot::onnx
