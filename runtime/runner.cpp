// Creates runners and executes their steps. bindings.cpp handles external inputs and outputs.
#include <ingot/runner.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "base/rounding.h"
#include "format/schema.h"
#include "format/structure.h"
#include "kernels/control/cursor.h"
#include "runtime/regions.h"

namespace ingot {
namespace {

template <typename Byte>
std::span<Byte> bytes_at(Byte* start, const fb::Operand& operand) {
  return {start, start != nullptr ? operand.bytes() : 0};
}

// Returns the operand of `ports[index]`, or null if `index` is out of range or the port's element
// type is not `type`.
const fb::Operand* data_of(const flatbuffers::Vector<flatbuffers::Offset<fb::Port>>& ports,
                           std::size_t index, Type type) {
  const bool fits = index < ports.size() && static_cast<Type>(at(&ports, index).type()) == type;
  return fits ? at(&ports, index).data() : nullptr;
}

struct StepOperands {
  const fb::Operand& params;
  const fb::Operand& output;
  const fb::Operand* scratch;
  std::span<const fb::Operand> inputs;
  std::uint32_t to_end;
};

// Reads the fields together, so that they share the search for the table's offsets.
[[gnu::flatten]] StepOperands operands_of(const fb::Step& step) {
  const auto& inputs = required(step.inputs());
  return {required(step.params()),
          required(step.output()),
          step.scratch(),
          {reinterpret_cast<const fb::Operand*>(inputs.Data()), inputs.size()},
          step.to_end()};
}

// Returns a step and the number of its kernel, with no call for either.
[[gnu::flatten]] std::pair<const fb::Step&, std::uint32_t> step_at(
    const flatbuffers::Vector<flatbuffers::Offset<fb::Step>>& steps, std::uint32_t index) {
  const fb::Step& step = at(&steps, index);
  return {step, step.kernel()};
}

}  // namespace

static_assert(sizeof(Runner) == Runner::size_bytes(sizeof(void*)));

Result<Runner> Runner::create(const Plan& plan, const RunnerOptions& options) {
  if (const Status status = check_regions(plan, options, plan.arena_bytes()); !status)
    return status;
  std::ranges::fill(options.bindings, Binding());
  Runner runner(plan, options);
  runner.reset();
  return runner;
}

Result<Runner> Runner::create(const Plan& plan, Arena& memory, RunnerOptions options) {
  // Allocate the state, the bindings and the arena as one block, so that a failure reports the
  // total size needed.
  const std::size_t state_bytes = round_up(plan.state_bytes(), kAlignment);
  const std::size_t binding_bytes =
      round_up(count_port_bindings(plan.root()) * sizeof(Binding), kAlignment);
  const Arena::Mark mark = memory.mark();
  const auto block = memory.allocate(state_bytes + binding_bytes + plan.arena_bytes());
  if (!block) return block.error();
  options.state = block->first(state_bytes);
  options.bindings = as<Binding>(block->subspan(state_bytes, binding_bytes));
  options.arena = block->subspan(state_bytes + binding_bytes);
  Result<Runner> runner = create(plan, options);
  if (!runner) memory.rewind(mark);
  return runner;
}

Runner::Runner(const Plan& plan, const RunnerOptions& options)
    : plan_(plan),
      arena_(options.arena.data()),
      state_(options.state.data()),
      external_(options.external.empty() ? nullptr : options.external.data()),
      bindings_(options.bindings.empty() ? nullptr : options.bindings.data()),
      accelerator_(options.accelerator),
      threads_(options.threads),
      isa_(options.isa) {}

std::span<std::byte> Runner::input_bytes(std::size_t index) {
  return write(*at(plan_.root().inputs(), index).data());
}

std::span<const std::byte> Runner::output_bytes(std::size_t index) const {
  return read(*at(plan_.root().outputs(), index).data());
}

std::span<std::byte> Runner::input_bytes(std::size_t index, Type type) {
  const fb::Operand* data = data_of(*plan_.root().inputs(), index, type);
  return data != nullptr ? write(*data) : std::span<std::byte>();
}

std::span<const std::byte> Runner::output_bytes(std::size_t index, Type type) const {
  const fb::Operand* data = data_of(*plan_.root().outputs(), index, type);
  return data != nullptr ? read(*data) : std::span<const std::byte>();
}

std::span<const std::byte> Runner::step_bytes(std::size_t step) const {
  const fb::Plan& root = plan_.root();
  const fb::Step& own = at(root.steps(), step);
  const fb::Band* band =
      own.to_end() == 0
          ? nullptr
          : band_at(cursor_.data(), bands_ending_at(root, step + own.to_end()), own.to_end());
  if (band == nullptr) return read(*own.output());
  Footprint footprint;
  plan_.kernel(own.kernel())->measure(params_of_band(root, *band), footprint);
  return read(shifted(*own.output(), band->output_shift(), footprint.output));
}

Status Runner::set_input(std::size_t index, Type type, std::span<const std::byte> bytes) {
  if (index >= plan_.input_count()) {
    return {.code = Code::kNoSuchInput, .value = static_cast<std::int64_t>(plan_.input_count())};
  }
  const TensorInfo info = plan_.input(index);
  if (type != info.type) return {.code = Code::kWrongInputType};
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < info.shape.size(); ++axis) count *= input_extent(index, axis);
  if (bytes.size() != count * element_bytes(type))
    return {.code = Code::kWrongInputSize, .value = static_cast<std::int64_t>(count)};
  if (const Status status = check_writable(index); !status) return status;
  // Use memmove, because `bytes` may be an output of the previous run that overlaps this input in
  // the arena.
  if (!bytes.empty()) std::memmove(input_bytes(index).data(), bytes.data(), bytes.size());
  return {};
}

Status Runner::run() { return run_steps({0, plan_.root().steps()->size()}); }

Status Runner::run_steps(Range steps) {
  Status status = bindings_ != nullptr ? check_bindings() : Status();
  const std::byte* constants = constants_of(plan_.root());
  // Every pointer gets some value, or GCC would clear them with a small C library's slow memset.
  Call call{constants,
            {constants, constants, constants, constants, constants, constants},
            arena_,
            {arena_, 0},
            isa_};
  // Constructing each status in place keeps a temporary one off the stack.
  const auto passes = [&status](auto action) {
    return static_cast<bool>(*new (&status) Status(action()));
  };
  const std::uint32_t first = steps.begin;
  for (const auto& all = required(plan_.root().steps()); status && steps.begin < steps.end;
       ++steps.begin) {
    if (accelerator_ != nullptr) {
      steps.begin = accelerator_->run(*this, steps);
      if (steps.begin == steps.end || !passes([&] { return sync_state(); })) break;
    }
    const auto [step, number] = step_at(all, steps.begin);
    const Kernel& kernel = *plan_.kernel(number);
    const std::uint32_t to_end = prepare_call(call, step, constants, steps.begin);
    const std::uint32_t threads = threads_ != nullptr ? step.threads() : 1;
    const bool is_ok = passes([&] {
      return threads > 1 ? threads_->share_(*threads_, kernel, call, threads)
                         : kernel.run_all(call);
    });
    if (is_ok && to_end == 0) continue;
    status.step = steps.begin;
    if (!is_ok && status.code != Code::kJump) break;
    steps.begin += to_end != 0 ? to_end - 1 : static_cast<std::uint32_t>(status.value);
    status = {};
    if (steps.begin + 1 >= first && steps.begin < steps.end) continue;
    status.step = steps.begin + 1;
    break;
  }
  return status;
}

Status Runner::resume(Progress& progress, std::uint64_t max_work) {
  if (const Status bound = check_bindings(), status = bound ? sync_state() : bound; !status) {
    progress.is_done_ = true;
    return status;
  }
  for (bool has_worked = false; !progress.is_done_ && progress.step_ < plan_.step_count();
       has_worked = true) {
    const Kernel& kernel = *plan_.step(progress.step_).kernel;
    Call call{.isa = isa_};
    const fb::Step& step = at(plan_.root().steps(), progress.step_);
    prepare_call(call, step, constants_of(plan_.root()), progress.step_);
    Range& left = progress.tiles_;
    if (left.size() == 0) {
      left = {0, kernel.count_tiles(call)};
      progress.work_per_tile_ =
          plan_.step_work(progress.step_) / std::max<std::uint32_t>(left.end, 1) + 1;
    }
    const std::uint64_t affordable = max_work / progress.work_per_tile_;
    if (affordable == 0 && has_worked) return {};
    const auto count = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(std::max<std::uint64_t>(affordable, 1), left.size()));
    if (Status status = kernel.run(call, {left.begin, left.begin + count});
        status.code == Code::kJump) {
      if (step.to_end() == 0) progress.step_ += static_cast<std::uint32_t>(status.value);
    } else if (!status) {
      status.step = progress.step_;
      progress.is_done_ = true;
      return status;
    }
    left.begin += count;
    max_work -= std::min(max_work, count * progress.work_per_tile_);
    if (left.size() == 0) progress.step_ += std::max<std::uint32_t>(step.to_end(), 1);
  }
  progress.is_done_ = true;
  return {};
}

// This function has to be fast, because a plan that runs its layers in bands (a few rows at a time)
// has hundreds of short steps. So operands in the arena or the constants bypass `read` and `write`.
// The function is not inlined, so that its stack frame is released before the kernel runs.
[[gnu::noinline]] std::uint32_t Runner::prepare_call(Call& call, const fb::Step& step,
                                                     const std::byte* constants,
                                                     std::uint32_t index) {
  const auto target = [&](const fb::Operand& operand) {
    return operand.region() == fb::Region::Arena ? arena_ + operand.offset()
                                                 : write(operand).data();
  };
  const auto [params, output, scratch, inputs, to_end] = operands_of(step);
  call.params = constants + params.offset();
  auto& [first, second, third, fourth, fifth, sixth] = call.inputs;
  first = second = third = fourth = fifth = sixth = nullptr;
  if (arena_ == nullptr) [[unlikely]] {
    locate_operands(call, step);
  } else {
    call.output = target(output);
    call.scratch =
        scratch != nullptr ? std::span(target(*scratch), scratch->bytes()) : std::span<std::byte>();
    const std::byte** next = call.inputs.data();
    for (const fb::Operand& input : inputs) {
      const fb::Region region = input.region();
      *next++ = region == fb::Region::Constants ? constants + input.offset()
                : region == fb::Region::Arena   ? arena_ + input.offset()
                                                : read(input).data();
    }
  }
  const fb::Band* band =
      to_end == 0 ? nullptr
                  : band_at(cursor_.data(), bands_ending_at(plan_.root(), index + to_end), to_end);
  if (band != nullptr) {
    call.params = constants + band->params();
    call.output += band->output_shift();
    first += band->input_shift();
    call.inputs[band->other_input()] += band->other_shift();
  }
  return to_end;
}

[[gnu::noinline]] void Runner::locate_operands(Call& call, const fb::Step& step) {
  call.output = write(*step.output()).data();
  call.scratch = step.scratch() != nullptr ? write(*step.scratch()) : std::span<std::byte>();
  const std::byte** next = call.inputs.data();
  for (const fb::Operand* input : *step.inputs()) *next++ = read(*input).data();
}

void Runner::reset() {
  if (accelerator_ != nullptr) accelerator_->drop_state(*this);
  std::fill_n(state_, plan_.state_bytes(), std::byte{0});
  const fb::Operand* initial = plan_.root().initial_state();
  if (initial != nullptr && initial->bytes() != 0)
    std::memcpy(state_, read(*initial).data(), initial->bytes());
}

std::span<std::byte> Runner::in_arena(const fb::Operand& operand) const {
  std::size_t offset = operand.offset();
  if (arena_ != nullptr) return {arena_ + offset, operand.bytes()};
  if (operand.bytes() == 0) return {};
  for (const Binding* pool = bindings_ + count_port_bindings(plan_.root());; ++pool) {
    const auto bytes = static_cast<std::size_t>(pool->readable_ - pool->writable_);
    if (offset < bytes) return {pool->writable_ + offset, operand.bytes()};
    offset -= bytes;
  }
}

std::span<const std::byte> Runner::read(const fb::Operand& operand) const {
  switch (operand.region()) {
    case fb::Region::Constants: return constant_bytes(plan_.root(), operand);
    case fb::Region::Arena: return in_arena(operand);
    case fb::Region::State: return {state_ + operand.offset(), operand.bytes()};
    case fb::Region::External: return bytes_at(locate(operand).readable_, operand);
    case fb::Region::Cursor: return {cursor_.data() + operand.offset(), operand.bytes()};
    case fb::Region::None: break;
  }
  return {};
}

std::span<std::byte> Runner::write(const fb::Operand& operand) {
  if (operand.region() == fb::Region::External) return bytes_at(locate(operand).writable_, operand);
  expect(operand.region() > fb::Region::Constants);
  const std::span<const std::byte> bytes = read(operand);
  return {const_cast<std::byte*>(bytes.data()), bytes.size()};
}

}  // namespace ingot
