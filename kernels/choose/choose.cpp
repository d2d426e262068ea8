// The kernel that copies one of two tensors. It lets a run leave a state as it was.
#include "kernels/choose/choose_generated.h"
#include "kernels/entry/entry.h"
#include "kernels/mcu/bytes.h"

namespace ingot::kernels::choose {
namespace {

struct Choice {
  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Choice>(params);
    if (p == nullptr) return false;
    footprint.work = p->bytes();
    footprint.output = Extent::of<std::byte>(p->bytes());
    footprint.inputs[0] = Extent::of<std::uint8_t>(1);
    footprint.inputs[1] = footprint.inputs[2] = {p->bytes(), 1, /*may_be_output=*/true};
    return true;
  }

  static std::uint32_t count_tiles(const Call& /*call*/) { return 1; }

  static Status run(const Call& call, Range tiles) {
    const std::byte* from = call.inputs[*call.in<std::uint8_t>(0) != 0 ? 1 : 2];
    if (tiles.size() != 0 && from != call.output)
      mcu::copy(call.output, from, params_of<fb::Choice>(call).bytes());
    return {};
  }
};

}  // namespace
}  // namespace ingot::kernels::choose

#include "kernels/choose/entries.def"
