// What the straight code of a direct export needs to call its kernels. The exporter opened the
// plan, so nothing here checks a parameter or an operand.
#pragma once

#include <ingot/kernel.h>

#include "kernels/control/control_generated.h"
#include "kernels/entry/entry.h"
#include "kernels/mcu/isa.h"

// Stands for a line of `entries.def`. It defines a function in place of a `Kernel`, so that nothing
// refers to the kernel's `measure`.
#define INGOT_DIRECT_KERNEL(name, function, inputs, result, sets, ...) \
  namespace ingot::kernels::straight {                                 \
  [[gnu::noinline]] static Status name(const Call& call) {             \
    using namespace INGOT_FAMILY;                                      \
    return direct::run_all_tiles<__VA_ARGS__>(call);                   \
  }                                                                    \
  }

namespace ingot::kernels::straight {}

namespace ingot::direct {

using Function = Status (*)(const Call& call);

// Runs a step with the best variants. A microcontroller's calls already name its instruction set.
template <typename Code>
[[gnu::always_inline]] inline Status run_all_tiles(const Call& call) {
  if constexpr (mcu::kHasVariant) {
    return Code::run(call, {0, Code::count_tiles(call)});
  } else {
    Call own = call;
    own.isa = best_isa();
    return Code::run(own, {0, Code::count_tiles(own)});
  }
}

// One of the steps that a repeat of bands interleaves.
struct BandedStep {
  Function kernel;
  const Call* call;
};

// An ordinary run has nothing watch its steps. The self-test has.
struct Unwatched {
  Status operator()(std::uint32_t /*step*/) const { return {}; }
};

// One run of the steps. After each step it calls `watch` with the step's index in the plan. The
// functions return false once the run has failed.
template <typename Watch>
class Run {
 public:
  explicit Run(Watch watch) : watch_(watch) {}

  [[gnu::noinline]] bool step(std::uint32_t index, Function kernel, const Call& call) {
    status_ = kernel(call);
    has_jumped_ = status_.code == Code::kJump;
    if (status_ || has_jumped_) status_ = watch_(index);
    if (!status_) status_.step = index;
    return static_cast<bool>(status_);
  }

  // Runs a whole repeat of bands, whose first step has the index `first`. `table` is an
  // `fb::Bands`.
  bool bands(std::uint32_t first, std::span<const BandedStep> steps, const std::byte* table,
             const std::byte* constants) {
    const fb::Bands& repeat = *flatbuffers::GetRoot<fb::Bands>(table);
    for (const std::uint8_t number : span_of(repeat.order())) {
      const fb::Band& band = span_of(repeat.bands())[number];
      const auto position = static_cast<std::uint32_t>(steps.size() - band.to_end());
      Call call = *steps[position].call;
      call.params = constants + band.params();
      call.output += band.output_shift();
      call.inputs[0] += band.input_shift();
      call.inputs[band.other_input()] += band.other_shift();
      if (!step(first + position, steps[position].kernel, call)) return false;
    }
    return true;
  }

  // Returns whether the last step was an end of a loop or a branch that sent the run elsewhere.
  bool has_jumped() const { return has_jumped_; }
  Status status() const { return status_; }

 private:
  Status status_;
  bool has_jumped_ = false;
  [[no_unique_address]] Watch watch_;
};

}  // namespace ingot::direct
