// The kernels that steer a run. The ends of a repeat return `Code::kJump` to have the runner skip
// or repeat steps.
#include "kernels/control/control_generated.h"
#include "kernels/control/cursor.h"
#include "kernels/entry/entry.h"

namespace ingot::kernels::control {
namespace {

constexpr Extent kNumber = Extent::of<std::int32_t>(1);

struct OneTile {
  static std::uint32_t count_tiles(const Call& /*call*/) { return 1; }
};

const fb::Repeat* measure_repeat(std::span<const std::byte> params, Footprint& footprint) {
  // The limit keeps the index of a step from overflowing in a jump.
  constexpr std::uint32_t kMostSteps = 1 << 24;
  const auto* p = verified<fb::Repeat>(params);
  footprint.inputs[0] = footprint.output = kNumber;
  footprint.inputs[1] = Extent::of<std::uint8_t>(1);
  footprint.work = 1;
  return p != nullptr && p->steps() <= kMostSteps && p->most_turns() != 0 ? p : nullptr;
}

bool wants_turn(const Call& call, std::uint32_t turn) {
  return std::int64_t{turn} < *call.in<std::int32_t>(0) && *call.in<std::uint8_t>(1) != 0;
}

struct Begin : OneTile {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const fb::Repeat* p = measure_repeat(params, footprint);
    if (p != nullptr) footprint.jump.steps = p->steps();
    return p != nullptr;
  }

  static Status run(const Call& call, Range tiles) {
    if (tiles.size() == 0) return {};
    *call.out<std::uint32_t>() = 0;
    if (wants_turn(call, 0)) return {};
    return {.code = Code::kJump, .value = params_of<fb::Repeat>(call).steps() + 1};
  }
};

struct End : OneTile {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const fb::Repeat* p = measure_repeat(params, footprint);
    if (p == nullptr) return false;
    footprint.inputs[2] = kNumber;
    footprint.inputs[2].may_be_output = true;
    if (p->most_turns() > 1) footprint.jump = {p->steps(), p->most_turns(), &kLoopRules};
    return true;
  }

  // The turn is read from the output, because only that is safe from the repeated steps.
  static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Repeat>(call);
    std::uint32_t& turn = *call.out<std::uint32_t>();
    if (tiles.size() == 0 || !wants_turn(call, turn + 1)) return {};
    if (turn >= p.most_turns() - 1) return {.code = Code::kTooManyTurns, .value = p.most_turns()};
    ++turn;
    return {.code = Code::kJump, .value = -std::int64_t{p.steps()} - 1};
  }
};

struct FirstBand : OneTile {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    footprint.output = Extent::of<std::uint8_t>(kCursorBytes);
    footprint.work = 1;
    return verified<fb::FirstBand>(params) != nullptr;
  }

  static Status run(const Call& call, Range tiles) {
    if (tiles.size() != 0) call.output[0] = call.output[1] = call.output[2] = std::byte{0};
    return {};
  }
};

struct NextBand : OneTile {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Bands>(params);
    if (p == nullptr || p->order()->size() == 0 || p->order()->size() > kMostBandTurns ||
        p->order()->Get(0) != 0)
      return false;
    for (const std::uint8_t index : *p->order()) {
      if (index >= p->bands()->size()) return false;
    }
    for (const fb::Band* band : *p->bands()) {
      if (band->to_end() == 0 || band->to_end() > p->steps() || band->other_input() >= kMaxInputs ||
          (band->other_input() == 0 && band->other_shift() != 0))
        return false;
    }
    footprint.inputs[0] = footprint.output = Extent::of<std::uint8_t>(kCursorBytes);
    footprint.inputs[0].may_be_output = true;
    footprint.work = 1;
    footprint.jump = {p->steps(), p->order()->size(), &kBandRules};
    return p->bands()->Get(0)->to_end() == p->steps();
  }

  [[gnu::flatten]] static Status run(const Call& call, Range tiles) {
    const auto& p = params_of<fb::Bands>(call);
    const std::uint32_t turn = turn_at(call.output) + 1;
    if (tiles.size() == 0 || turn >= p.order()->size()) return {};
    const std::uint8_t index = p.order()->Get(turn);
    call.output[0] = static_cast<std::byte>(turn);
    call.output[1] = static_cast<std::byte>(turn >> 8);
    call.output[2] = std::byte{index};
    return {.code = Code::kJump, .value = -std::int64_t{p.bands()->Get(index)->to_end()} - 1};
  }
};

struct CheckLength : OneTile {
  [[gnu::cold]] static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    footprint.inputs[0] = footprint.inputs[1] = footprint.inputs[2] = footprint.output = kNumber;
    footprint.work = 1;
    return verified<fb::LengthCheck>(params) != nullptr;
  }

  static Status run(const Call& call, Range tiles) {
    if (tiles.size() == 0) return {};
    const std::int32_t length = *call.out<std::int32_t>() = *call.in<std::int32_t>(0);
    const bool is_short = length < *call.in<std::int32_t>(1);
    if (!is_short && length <= *call.in<std::int32_t>(2)) return {};
    return length_out_of_range(length, *call.in<std::uint32_t>(is_short ? 1 : 2));
  }
};

}  // namespace
}  // namespace ingot::kernels::control

#include "kernels/control/entries.def"
