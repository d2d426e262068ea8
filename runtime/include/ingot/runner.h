#pragma once

#include <ingot/arena.h>
#include <ingot/plan.h>
#include <ingot/threads.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace ingot {
namespace fb {
struct Operand;
struct Step;
}  // namespace fb

class Runner;
class TextSink;

// Something that runs steps in the CPU's place, such as `ingot::vulkan::Backend`.
class Accelerator {
 public:
  // Runs as many steps as it can from `steps.begin` on, and returns the first that it did not run.
  // The runner runs that one on the CPU and then asks again.
  //
  // The runner's memory holds the truth: on return it must be as if the CPU had run those steps. So
  // an accelerator that meets a fault, in itself or in the data, leaves the memory alone and
  // returns `steps.begin`; the CPU then computes the result or reports the error. After a whole
  // run, only the outputs need be there, and the accelerator may keep the state.
  virtual std::uint32_t run(Runner& runner, Range steps) = 0;

  // Puts any state that it keeps back in the runner's memory, or fails with kStateLost.
  virtual Status return_state(Runner& /*runner*/) { return {}; }
  // Forgets any state that it keeps, since the runner has been reset.
  virtual void drop_state(const Runner& /*runner*/) {}
  // What it runs on, in one line, for the self-test's report.
  virtual void describe(TextSink& sink) const = 0;

 protected:
  ~Accelerator() = default;
};

// Where a runner notes the buffer of one external input or output.
class Binding {
 public:
  // `sizeof(Binding)` on a machine with pointers of this size.
  static constexpr std::size_t size_bytes(std::size_t pointer_bytes) { return 2 * pointer_bytes; }

 private:
  friend class Runner;

  const std::byte* readable_ = nullptr;
  std::byte* writable_ = nullptr;  // The same, unless it is constant.
};

struct RunnerOptions {
  // At least `Plan::arena_bytes()`, at a multiple of kAlignment; a multiple of 64 is a little
  // faster on CPUs with caches. It holds the inputs and outputs, and is free for other use between
  // runs.
  std::span<std::byte> arena = {};
  // At least `Plan::state_bytes()`, aligned likewise. It must be left alone between runs.
  std::span<std::byte> state = {};
  // A plan with external inputs or outputs needs one of these two. With `Plan::binding_count()`
  // bindings, each can be bound to any buffer. With `Plan::external_bytes()`, aligned like the
  // arena, all start out in that block, which suits a program that knows nothing of the plan.
  std::span<Binding> bindings = {};
  std::span<std::byte> external = {};
  Isa isa = best_isa();
  Accelerator* accelerator = nullptr;
  // A run uses at most `Plan::threads()` of them. Its results do not depend on how many.
  Threads* threads = nullptr;
};

// How far a resumable run has come. A new one stands before the first step.
class Progress {
 public:
  bool is_done() const { return is_done_; }
  // The step that is next, or under way.
  std::uint32_t step() const { return step_; }

 private:
  friend class Runner;

  std::uint32_t step_ = 0;
  Range tiles_;  // What is left of that step; empty until it has begun.
  std::uint64_t work_per_tile_ = 0;
  bool is_done_ = false;
};

// Executes a plan in the caller's memory. One thread at a time may use it.
//
// Inputs and outputs live in the arena, unless they are external. A run leaves the inputs as they
// were, and writing an input changes no output. The exception is a plan that `consumes_inputs()`:
// read its outputs, and then write all of its inputs again, before each run.
class Runner {
 public:
  // Resets the state, and does not touch the arena.
  static Result<Runner> create(const Plan& plan, const RunnerOptions& options);
  // Takes the two regions and the bindings from `memory`; on failure it takes nothing.
  static Result<Runner> create(const Plan& plan, Arena& memory, RunnerOptions options = {});

  // `sizeof(Runner)` on a machine with pointers of this size.
  static constexpr std::size_t size_bytes(std::size_t pointer_bytes) {
    return 32 + 10 * pointer_bytes;
  }

  // An input to fill or an output to read. Empty if there is none of that position and type.
  template <typename T>
  std::span<T> input(std::size_t index) {
    return as<T>(input_bytes(index, type_of<T>()));
  }
  template <typename T>
  std::span<const T> output(std::size_t index) const {
    return as<const T>(output_bytes(index, type_of<T>()));
  }

  std::span<std::byte> input_bytes(std::size_t index, Type type);
  std::span<const std::byte> output_bytes(std::size_t index, Type type) const;

  // The same for any type. These require an index below the count. An external one is empty until
  // it is bound, and so is an input that is bound to constant data.
  std::span<std::byte> input_bytes(std::size_t index);
  std::span<const std::byte> output_bytes(std::size_t index) const;

  // Copies an array or span to an input, or says why it does not fit.
  template <typename Values>
  Status set_input(std::size_t index, const Values& values) {
    const std::span view(values);
    return set_input(index, type_of<typename decltype(view)::value_type>(), std::as_bytes(view));
  }
  Status set_input(std::size_t index, Type type, std::span<const std::byte> bytes);

  // Gives an external input or output an array or span of its type and size, until the next such
  // call. No run writes to an input. Nothing may overlap an output, the arena or the state.
  template <typename Values>
  Status bind_input(std::size_t index, Values&& values) {
    const std::span view(std::forward<Values>(values));
    constexpr Type kType = type_of<typename decltype(view)::value_type>();
    if constexpr (std::is_const_v<typename decltype(view)::element_type>) {
      return bind_constant_input(index, kType, std::as_bytes(view));
    } else {
      return bind_input(index, kType, std::as_writable_bytes(view));
    }
  }
  template <typename Values>
  Status bind_output(std::size_t index, Values&& values) {
    const std::span view(std::forward<Values>(values));
    return bind_output(index, type_of<typename decltype(view)::value_type>(),
                       std::as_writable_bytes(view));
  }
  Status bind_input(std::size_t index, Type type, std::span<std::byte> bytes);
  Status bind_constant_input(std::size_t index, Type type, std::span<const std::byte> bytes);
  Status bind_output(std::size_t index, Type type, std::span<std::byte> bytes);

  // Fails only on data, such as an index out of range, on buffers that are unbound or overlap, and
  // from when an accelerator has lost the state until a reset. The outputs then mean nothing.
  Status run();
  // Part of a run. Requires a range within `Plan::step_count()`.
  Status run_steps(Range steps);
  // Where a step writes. Right after that step, they are its result.
  std::span<const std::byte> step_bytes(std::size_t step) const;
  // Takes a run further on the CPU, by about `max_work` multiply-accumulates or elements, and by at
  // least one tile of a step. Until the run is done, nothing else may touch the arena. A failure
  // ends the run.
  Status resume(Progress& progress, std::uint64_t max_work);
  // Returns the state to what it was before the first run.
  void reset();
  // Brings `RunnerOptions::state` up to date, for a caller that reads or writes it between runs.
  // Only an accelerator keeps the state elsewhere.
  Status sync_state() {
    return accelerator_ != nullptr ? accelerator_->return_state(*this) : Status{};
  }

  // Whether `input_bytes` is all of the input. Requires an index below the count.
  Status check_writable(std::size_t input) const;

  const Plan& plan() const { return plan_; }
  Isa isa() const { return isa_; }
  Accelerator* accelerator() const { return accelerator_; }

  // For backends: an operand of this plan. `write` requires one outside the constants.
  std::span<const std::byte> read(const fb::Operand& operand) const;
  std::span<std::byte> write(const fb::Operand& operand);

 private:
  Runner(const Plan& plan, const RunnerOptions& options);

  template <typename T, typename Byte>
  static std::span<T> as(std::span<Byte> bytes) {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  // Points a call at a step's parameters and memory.
  void aim(Call& call, const fb::Step& step, const std::byte* constants);
  // Ports count the inputs and then the outputs.
  Status bind(std::size_t port, Type type, std::span<const std::byte> bytes, std::byte* writable);
  Binding locate(const fb::Operand& external) const;
  Status check_bindings() const;

  Plan plan_;
  std::byte* arena_;
  std::byte* state_;
  std::byte* external_;
  Binding* bindings_;
  Accelerator* accelerator_;
  Threads* threads_;
  Isa isa_;
};

}  // namespace ingot
