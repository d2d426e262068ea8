// `Dma`, the hook through which a DMA controller prefetches weights while the CPU computes.
#pragma once

#include <ingot/runner.h>
#include <ingot/text.h>

namespace ingot {

// Hands the copies of a plan that was compiled with --prefetch to the application. Give it to a
// runner as `RunnerOptions::accelerator`. Without it, and in `Runner::resume`, the CPU copies.
//
// One transfer is under way at a time. It is waited for before any step that touches its
// destination, and before a run returns with success.
class Dma final : public Accelerator {
 public:
  // Starts to copy `bytes` bytes from the plan to the arena, and may return before that is done.
  using Start = void(void* context, void* to, const void* from, std::size_t bytes);
  // Returns when the copy is complete and the CPU sees its bytes.
  using Wait = void(void* context);

  constexpr Dma(Start* start, Wait* wait, void* context = nullptr)
      : start_(start), wait_(wait), context_(context) {}

  // Unless these are cold, GCC guesses that any accelerator is this one, and links them into
  // firmware that has none.
  [[gnu::cold]] std::uint32_t run(Runner& runner, Range steps) override {
    return take_copies(runner, steps);
  }
  [[gnu::cold]] void drop_state(const Runner& /*runner*/) override { finish(); }
  [[gnu::cold]] void describe(TextSink& sink) const override { sink << "the CPU with DMA"; }

 private:
  std::uint32_t take_copies(Runner& runner, Range steps);
  void finish();

  Start* start_;
  Wait* wait_;
  void* context_;
  const fb::Operand* pending_ = nullptr;  // The destination of the transfer that is under way.
};

}  // namespace ingot
