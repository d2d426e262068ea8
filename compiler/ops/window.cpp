// Checks sliding windows, and computes their padding and output sizes.
#include "compiler/ops/window.h"

#include <algorithm>

#include "base/rounding.h"
#include "compiler/ir/parallel_axes.h"

namespace ingot {

void check_image(Value x) {
  require(x->rank() == 4, "its operand of shape {} is no batch of images", to_string(x->shape()));
  require(x->count() != 0, "its operand of shape {} is empty", to_string(x->shape()));
}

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
  if (sweep.stride > 1)
    sweep.same = extra_first ? Sweep::Same::kExtraBefore : Sweep::Same::kExtraAfter;
}

std::int64_t count_outputs(const Sweep& sweep, std::int64_t extent, bool rounds_up) {
  const std::int64_t room = sweep.before + extent + sweep.after - sweep.span();
  const std::int64_t moves = room + (rounds_up ? sweep.stride - 1 : 0);
  require(moves >= 0, "its window spans {} positions, and its padded input only {}", sweep.span(),
          room + sweep.span());
  const std::int64_t last = moves / sweep.stride;
  return rounds_up && last * sweep.stride >= sweep.before + extent ? last : last + 1;
}

std::int64_t padded_taps(std::int64_t taps, std::int64_t channels, std::int64_t group) {
  while (taps * channels % group != 0) ++taps;
  return taps;
}

bool has_one_tap(const Window& window, const ResultAxis& result) {
  return (result.axis == 1 || result.axis == 2) && window.at(result.axis - 1) == Sweep{} &&
         result.keeps_extent();
}

}  // namespace ingot
