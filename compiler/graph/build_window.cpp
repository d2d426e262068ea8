#include <algorithm>

#include "compiler/graph/build_image.h"
#include "kernels/common/tiling.h"

namespace ingot {
namespace {

void check_image(Value x) {
  require(x->rank() == 4, "its operand of shape {} is no batch of images", to_string(x->shape()));
  require(x->count() != 0, "its operand of shape {} is empty", to_string(x->shape()));
}

std::int64_t count_outputs(const Sweep& sweep, std::int64_t extent, bool rounds_up = false) {
  const std::int64_t room = sweep.before + extent + sweep.after - sweep.span();
  const std::int64_t moves = room + (rounds_up ? sweep.stride - 1 : 0);
  require(moves >= 0, "its window spans {} positions, and its padded input only {}", sweep.span(),
          room + sweep.span());
  const std::int64_t last = moves / sweep.stride;
  return rounds_up && last * sweep.stride >= sweep.before + extent ? last : last + 1;
}

// Checks the operands against each other, and completes the window.
Values operands_of(Value x, Value weights, Value bias, op::Conv& conv) {
  check_image(x);
  check_image(weights);
  const Type type = conv.integer ? Type::kInt8 : Type::kFloat32;
  require(x->element() == type && weights->element() == type,
          "a convolution of {} with {} is not supported", to_string(x->element()),
          to_string(weights->element()));
  const std::int64_t channels = x->shape()[3];
  const std::int64_t outputs = weights->shape()[0];
  require(conv.groups >= 1 && channels % conv.groups == 0 && outputs % conv.groups == 0 &&
              channels / conv.groups == weights->shape()[3],
          "{} filters of {} channels do not fit {} channels in {} groups", outputs,
          weights->shape()[3], channels, conv.groups);
  conv.window[0].taps = weights->shape()[1];
  conv.window[1].taps = weights->shape()[2];
  check_window(conv.window);

  // Some kernels skip the padding and others multiply its zeros, and runtimes differ in the same
  // way.
  const auto pads = [](const Sweep& sweep) { return sweep.before != 0 || sweep.after != 0; };
  require(
      !(conv.is_transposed || std::ranges::any_of(conv.window, pads)) || !has_non_finite(weights),
      "one of its weights is infinite or NaN, so its result at the padding is undefined; check the "
      "training or the export");

  Values inputs{x, weights};
  check_bias_and_scales(bias, conv.integer, outputs);
  if (bias != nullptr) inputs.push_back(reshape(bias, {outputs}));
  if (conv.integer) {
    require(weights->is_constant() && (bias == nullptr || bias->is_constant()),
            "the weights and bias of a quantised convolution must be constants");
  }
  return inputs;
}

}  // namespace

void check_window(const Window& window) {
  constexpr std::int64_t kMost = 1 << 24;
  for (const Sweep& s : window) {
    require(std::min({s.taps, s.stride, s.dilation}) >= 1 && std::min(s.before, s.after) >= 0 &&
                std::max({s.taps, s.stride, s.dilation, s.before, s.after}) <= kMost &&
                s.span() <= kMost,
            "a window of {} taps with stride {}, dilation {} and padding {} and {} is out of range",
            s.taps, s.stride, s.dilation, s.before, s.after);
  }
}

void pad_to_same(Sweep& sweep, std::int64_t extent, bool extra_first) {
  check_window({sweep, Sweep()});
  const std::int64_t reach = (divide_up(extent, sweep.stride) - 1) * sweep.stride + sweep.span();
  const std::int64_t total = std::max<std::int64_t>(reach - extent, 0);
  sweep.before = extra_first ? total - total / 2 : total / 2;
  sweep.after = total - sweep.before;
}

Value convolve(Value x, Value weights, Value bias, op::Conv conv) {
  Values inputs = operands_of(x, weights, bias, conv);
  const Shape shape{x->shape()[0], count_outputs(conv.window[0], x->shape()[1]),
                    count_outputs(conv.window[1], x->shape()[2]), weights->shape()[0]};
  return x->graph->add(std::move(conv), std::move(inputs), {x->element(), shape});
}

Value convolve_transposed(Value x, Value weights, Value bias, op::Conv conv, std::int64_t rows,
                          std::int64_t columns) {
  conv.is_transposed = true;
  Values inputs = operands_of(x, weights, bias, conv);
  require(rows >= 1 && columns >= 1, "its output would be {} x {}", rows, columns);
  return x->graph->add(std::move(conv), std::move(inputs),
                       {x->element(), {x->shape()[0], rows, columns, weights->shape()[0]}});
}

Value pool(Value x, op::Pool pool, bool rounds_up) {
  check_image(x);
  check_window(pool.window);
  const bool takes_int8 = pool.function == fn::kMax || pool.integer;
  require(x->element() == Type::kFloat32 || (x->element() == Type::kInt8 && takes_int8),
          "pooling is not supported on {}", to_string(x->element()));
  Shape shape = x->shape();
  shape[1] = count_outputs(pool.window[0], shape[1], rounds_up);
  shape[2] = count_outputs(pool.window[1], shape[2], rounds_up);
  return x->graph->add(std::move(pool), {x}, {x->element(), shape});
}

Value resize(Value x, op::Resize resize) {
  check_image(x);
  require(x->element() == (resize.integer ? Type::kInt8 : Type::kFloat32),
          "linear resizing is not supported on {}", to_string(x->element()));
  const Shape shape{x->shape()[0], std::ssize(resize.rows), std::ssize(resize.columns),
                    x->shape()[3]};
  return x->graph->add(std::move(resize), {x}, {x->element(), shape});
}

}  // namespace ingot
