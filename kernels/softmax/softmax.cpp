// The float32 softmax and log-softmax kernel, and the definitions of the softmax family's entries.
#include "kernels/entry/entry.h"
#include "kernels/layout/lines.h"
#include "kernels/math/float_math.h"
#include "kernels/softmax/int8.h"
#include "kernels/softmax/loops.h"
#include "kernels/softmax/pairs.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot::kernels::softmax {
namespace {

[[gnu::flatten]] void normalize(const Group& group) {
  for (std::size_t j = 0; j < group.width; ++j) {
    const auto for_each = [&, stride = std::size_t{group.stride}](auto visit) {
      const float* x = group.input + j;
      float* y = group.output + j;
      for (std::uint32_t left = group.count; left != 0; --left, x += stride, y += stride)
        visit(*x, *y);
    };
    float largest = group.input[j];
    for_each([&](const float& x, float& /*y*/) { largest = simd::at_least(largest, x); });
    float sum = 0;
    for_each([&](const float& x, float& y) { sum += y = simd::exponential(x - largest); });
    if (group.log) {
      for_each([&, log_sum = simd::logarithm(sum)](const float& x, float& y) {
        y = x - largest - log_sum;
      });
    } else {
      for_each([&](const float& /*x*/, float& y) { y /= sum; });
    }
  }
}

struct FloatSoftmax {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Softmax>(params);
    if (p == nullptr) return false;
    footprint.inputs[0] = footprint.output = Extent::of<float>(Lines::of(*p).elements());
    footprint.work = Lines::of(*p).elements();
    return true;
  }

  static std::uint32_t count_tiles(const Call& call) {
    return Lines::of(params_of<fb::Softmax>(call)).tiling().tiles();
  }

  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Softmax>(call);
    const Lines shape = Lines::of(p);
    const Loops* loops = loops_for(call.isa);
    if (loops != nullptr && shape.inner == 1 && shape.count <= kShortLine) {
      const Range lines = shape.tiling().items_of(tiles);
      const std::size_t offset = std::size_t{lines.begin} * shape.count;
      loops->normalize_short({call.in<float>(0) + offset, call.out<float>() + offset, shape.count,
                              1, lines.size(), p.log()});
      return {};
    }
    shape.for_each_group(tiles,
                         [&](std::uint32_t /*line*/, std::size_t offset, std::uint32_t width) {
                           const Group group{call.in<float>(0) + offset,
                                             call.out<float>() + offset,
                                             shape.count,
                                             shape.inner,
                                             width,
                                             p.log()};
                           (loops != nullptr ? loops->normalize : normalize)(group);
                         });
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::softmax

#include "kernels/softmax/entries.def"
