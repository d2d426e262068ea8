// `Runner`, which executes a plan in memory that the caller provides, and the interface through
// which it offloads steps to an accelerator.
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

// A device that runs steps instead of the CPU, such as `ingot::vulkan::Backend`.
class Accelerator {
 public:
  // Runs as many consecutive steps as possible, starting at `steps.begin`, and returns the index of
  // the first step that was not run. The runner runs that step on the CPU, and then calls this
  // function again with the remaining steps.
  //
  // On return, the runner's memory must look as if the CPU had run the completed steps. An
  // accelerator that hits a device error or invalid data therefore leaves the memory unchanged and
  // returns `steps.begin`; the CPU then computes the result or reports the error. There is one
  // exception: after running the whole plan, the accelerator need only write back the outputs, and
  // may keep the model's state in its own memory.
  virtual std::uint32_t run(Runner& runner, Range steps) = 0;

  // If the accelerator holds this runner's state, copies the state back to the runner's memory.
  // Fails with kStateLost if the state cannot be recovered.
  virtual Status return_state(Runner& /*runner*/) { return {}; }
  // Discards any state that the accelerator holds for this runner. `Runner::reset` calls this.
  virtual void drop_state(const Runner& /*runner*/) {}
  // Writes a one-line description of the device, for the self-test's report.
  virtual void describe(TextSink& sink) const = 0;

 protected:
  ~Accelerator() = default;
};

// Storage in which a runner records the address of one external input or output, or of one pool.
class Binding {
 public:
  // Returns `sizeof(Binding)` on a target whose pointers are `pointer_bytes` wide.
  static constexpr std::size_t size_bytes(std::size_t pointer_bytes) { return 2 * pointer_bytes; }

 private:
  friend class Runner;

  // For a pool, `writable_` is its start and `readable_` is its end.
  const std::byte* readable_ = nullptr;
  std::byte* writable_ = nullptr;  // Equal to `readable_`, or null for a constant buffer.
};

struct RunnerOptions {
  // Working memory of at least `Plan::arena_bytes()` bytes, aligned to kAlignment. Alignment to 64
  // bytes is slightly faster on CPUs with caches. Between runs the arena holds only the inputs and
  // outputs, so the application may use it for other purposes.
  std::span<std::byte> arena = {};
  // Memory for the values that a streaming model keeps from one run to the next. It needs at least
  // `Plan::state_bytes()` bytes, aligned to kAlignment, and must be preserved between runs.
  std::span<std::byte> state = {};
  // A plan with external inputs or outputs needs `bindings` or `external`. If `bindings` has
  // `Plan::binding_count()` elements, each external tensor can be bound to a buffer of the caller's
  // choice. If `external` has `Plan::external_bytes()` bytes, aligned to kAlignment, all the
  // external tensors are initially placed in that block, which suits a program that runs arbitrary
  // plans.
  std::span<Binding> bindings = {};
  std::span<std::byte> external = {};
  Isa isa = best_isa();
  Accelerator* accelerator = nullptr;
  // Optional worker threads. A run uses at most `Plan::threads()` threads, and its results do not
  // depend on the number of threads.
  Threads* threads = nullptr;
};

// The position of a resumable run (see `Runner::resume`). A newly constructed `Progress` starts the
// run from its first step.
class Progress {
 public:
  bool is_done() const { return is_done_; }
  // Returns the index of the step that is partly done, or that will run next.
  std::uint32_t step() const { return step_; }

 private:
  friend class Runner;

  std::uint32_t step_ = 0;
  Range tiles_;  // The tiles of the current step that remain; empty until the step starts.
  std::uint64_t work_per_tile_ = 0;
  bool is_done_ = false;
};

// Executes a plan in memory that the caller provides. Only one thread at a time may use a runner.
//
// Inputs and outputs are stored in the arena, unless they are external. A run does not modify the
// inputs, and writing an input does not modify any output. Neither guarantee holds if
// `Plan::consumes_inputs()` is true. For such a plan, read the outputs first, and then write all
// the inputs again before each run.
class Runner {
 public:
  // Creates a runner in the memory given by `options`. This resets the state, but does not write to
  // the arena.
  static Result<Runner> create(const Plan& plan, const RunnerOptions& options);
  // Creates a runner whose arena, state and bindings are allocated from `memory`. On failure,
  // nothing stays allocated.
  static Result<Runner> create(const Plan& plan, Arena& memory, RunnerOptions options = {});
  // Creates a runner whose arena is divided among banks of RAM. `pools` has the memory for each of
  // the plan's pools, in order, and each must be aligned to kAlignment. `options.bindings` must
  // have `Plan::binding_count()` elements, and `options.arena` is ignored. A pool that is missing
  // or too small gives kArenaTooSmall with its own size. A plan without pools gets the first of
  // `pools` that holds its arena.
  static Result<Runner> create_in_pools(const Plan& plan,
                                        std::span<const std::span<std::byte>> pools,
                                        const RunnerOptions& options);

  // Returns `sizeof(Runner)` on a target whose pointers are `pointer_bytes` wide.
  static constexpr std::size_t size_bytes(std::size_t pointer_bytes) {
    return 32 + 10 * pointer_bytes;
  }

  // These functions return input `index`, for the caller to fill, or output `index`, for the caller
  // to read. The span is empty if `index` is out of range or the tensor has another element type.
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

  // These overloads return the bytes of an input or output of any element type, and require a valid
  // `index`. The span is empty for an external tensor that is not yet bound, and for an input that
  // is bound to constant data.
  std::span<std::byte> input_bytes(std::size_t index);
  std::span<const std::byte> output_bytes(std::size_t index) const;

  // Sets length `index` of a plan with bounded inputs. A length is stored in the arena like an
  // input, so set every length before the first run, and whenever the inputs must be written again.
  Status set_length(std::size_t index, std::uint32_t length);
  // These functions return an axis's present extent, or 0 if there is no such axis. That of a
  // bounded output is known after a run.
  std::uint32_t input_extent(std::size_t index, std::size_t axis) const;
  std::uint32_t output_extent(std::size_t index, std::size_t axis) const;

  // Copies an array or span into input `index`. Fails if the index, the element type or the size is
  // wrong, or if the input is not writable. Set the lengths of a bounded input first.
  template <typename Values>
  Status set_input(std::size_t index, const Values& values) {
    const std::span view(values);
    return set_input(index, type_of<typename decltype(view)::value_type>(), std::as_bytes(view));
  }
  Status set_input(std::size_t index, Type type, std::span<const std::byte> bytes);

  // These two functions take and give real numbers, for a float or a quantised tensor. Quantising
  // rounds ties to even and saturates, and refuses NaN. Plain integers, such as indices and PCM,
  // have no scale and are refused. An output's `values` may be longer than it is. A failure writes
  // nothing.
  Status set_input_floats(std::size_t index, std::span<const float> values);
  Status get_output_floats(std::size_t index, std::span<float> values) const;

  // The `bind_` functions make an external input or output use the caller's array or span, which
  // must have the tensor's element type and size. A binding lasts until the tensor is bound again.
  // A run never writes to a bound input. Inputs may overlap each other, but no buffer may overlap
  // an output, the arena or the state.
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

  // Runs every step of the plan. A run fails only if the data is invalid (such as an index out of
  // range), if external buffers are unbound or overlap, or if an accelerator has lost the state and
  // `reset` has not been called since. After a failure, the outputs are meaningless.
  Status run();
  // Runs only the steps in `steps`, a range that must end at or before `Plan::step_count()`. If a
  // branch or a loop leads out of the range, it succeeds with the next step in `Status::step`.
  Status run_steps(Range steps);
  // Returns the memory to which step `step` writes its output. It holds that step's result only
  // immediately after the step has run, because later steps may reuse the memory.
  std::span<const std::byte> step_bytes(std::size_t step) const;
  // Continues a run on the CPU from `progress`, and returns after about `max_work` units of work
  // (multiply-accumulates or elements visited). Each call runs at least one tile, the smallest part
  // of a step. Nothing else may access the arena until the run is done. A failure ends the run.
  Status resume(Progress& progress, std::uint64_t max_work);
  // Switches to another entry point of the same plan, and keeps the state. The inputs and outputs
  // are then those of `entry_point`. An accelerator serves only the entry point that it was made
  // for.
  Status select(const Plan& entry_point, Accelerator* accelerator = nullptr);
  // Restores the model's state to its initial value, as it was before the first run.
  void reset();
  // Copies the model's state from the accelerator back to `RunnerOptions::state`. Call this before
  // reading or writing that memory between runs. Without an accelerator, it does nothing.
  Status sync_state() {
    return accelerator_ != nullptr ? accelerator_->return_state(*this) : Status{};
  }

  // Succeeds if the caller can write input `input` through `input_bytes`. Fails for an external
  // input that is unbound or bound to constant data. `input` must be a valid index.
  Status check_writable(std::size_t input) const;

  const Plan& plan() const { return plan_; }
  Isa isa() const { return isa_; }
  Accelerator* accelerator() const { return accelerator_; }

  // These two functions are meant for accelerator backends, and return the memory of one of the
  // plan's operands. `write` must not be called on a constant.
  std::span<const std::byte> read(const fb::Operand& operand) const;
  std::span<std::byte> write(const fb::Operand& operand);

 private:
  Runner(const Plan& plan, const RunnerOptions& options);

  template <typename T, typename Byte>
  static std::span<T> as(std::span<Byte> bytes) {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  // Sets the pointers in `call` to the parameters, inputs, output and scratch memory of `step`,
  // which has the index `index`. Returns its `to_end`.
  std::uint32_t prepare_call(Call& call, const fb::Step& step, const std::byte* constants,
                             std::uint32_t index);
  // Does the same for the inputs, the output and the scratch if the arena is divided among pools.
  void locate_operands(Call& call, const fb::Step& step);
  // Binds a buffer to `port`, an index into the plan's inputs followed by its outputs.
  Status bind(std::size_t port, Type type, std::span<const std::byte> bytes, std::byte* writable);
  Binding locate(const fb::Operand& external) const;
  Status check_bindings() const;
  std::span<std::byte> in_arena(const fb::Operand& operand) const;

  Plan plan_;
  std::byte* arena_;  // Null if the arena is divided among pools, which `bindings_` then holds.
  std::byte* state_;
  std::byte* external_;
  Binding* bindings_;
  Accelerator* accelerator_;
  Threads* threads_;
  Isa isa_;
  std::array<std::byte, 3> cursor_{};  // The place in a repeat of bands.
};

}  // namespace ingot
