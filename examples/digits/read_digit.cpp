// Bare-metal firmware with the digit classifier built in. It proves the plan, and then reads a
// digit in slices that are short enough to feed a watchdog between them.
#include <ingot/self_test.h>

#include <algorithm>

#include "digits.h"  // From ingot_add_model.
#include "platform/cortex_m/board.h"

namespace {

constexpr std::string_view kImage =
    "..####.."
    ".....##."
    ".....##."
    "...###.."
    ".....##."
    "......#."
    ".....##."
    "..####..";
static_assert(kImage.size() == DIGITS_INPUT_0_COUNT);

// Ink is 1, and paper 0.
constexpr auto kPaper = static_cast<std::int8_t>(DIGITS_INPUT_0_ZERO_POINT);
constexpr auto kInk =
    static_cast<std::int8_t>(DIGITS_INPUT_0_ZERO_POINT + 1 / DIGITS_INPUT_0_SCALE);

alignas(ingot::kAlignment) std::byte arena[DIGITS_ARENA_BYTES];

ingot::Status read_digit(ingot::TextSink& console) {
  const auto plan = ingot::Plan::open(digits_plan(), digits_kernels);
  if (!plan) return plan.error();
  auto runner = ingot::Runner::create(*plan, {.arena = arena});
  if (!runner) return runner.error();
  if (const auto status = ingot::self_test(*runner, &console); !status) return status;

  std::ranges::transform(kImage, runner->input<std::int8_t>(0).begin(),
                         [](char pixel) { return pixel == '#' ? kInk : kPaper; });
  int slices = 0;
  for (ingot::Progress progress; !progress.is_done(); ++slices) {
    if (const auto status = runner->resume(progress, 5'000); !status) return status;
    // Feed the watchdog here.
  }
  const auto scores = runner->output<std::int8_t>(0);
  console << "# the digit is " << std::ranges::max_element(scores) - scores.begin() << ", after "
          << slices << " slices\n";
  return {};
}

}  // namespace

int main() {
  ingot::platform::Console console;
  if (const ingot::Status status = read_digit(console); !status) {
    ingot::describe(console << "Bail out! ", status);
    console << "\n";
  }
}
