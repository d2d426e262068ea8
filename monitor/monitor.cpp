// Implements the commands of the monitor's protocol.
#include "monitor/monitor.h"

#include <ingot/self_test.h>

#include <algorithm>

#include "base/copy_bytes.h"
#include "format/header.h"
#include "format/schema.h"
#include "runtime/verify.h"

namespace ingot::monitor {
namespace {

std::span<const std::byte> data_of(std::string_view text) { return std::as_bytes(std::span(text)); }

Reply refuse(Outcome outcome, std::string_view cause) {
  return {{.outcome = outcome}, data_of(cause)};
}

Reply out_of_range() { return refuse(Outcome::kBadRequest, "the request is out of range"); }

bool lies_within(std::size_t size, std::size_t offset, std::size_t count) {
  return offset <= size && count <= size - offset;
}

Reply write_input(Runner& runner, const Request& request) {
  const RequestHead& head = request.head;
  if (head.index >= runner.plan().root().inputs()->size() ||
      !lies_within(runner.input_bytes(head.index).size(), head.offset, request.data.size())) {
    return out_of_range();
  }
  copy_bytes(request.data, runner.input_bytes(head.index).subspan(head.offset).data());
  return {};
}

Reply read_part(std::span<const std::byte> bytes, const RequestHead& request) {
  if (request.count > kMaxDataBytes || !lies_within(bytes.size(), request.offset, request.count))
    return out_of_range();
  return {.data = bytes.subspan(request.offset, request.count)};
}

Reply read_output(const Runner& runner, const RequestHead& request) {
  if (request.index >= runner.plan().root().outputs()->size()) return out_of_range();
  return read_part(runner.output_bytes(request.index), request);
}

Reply read_step(const Runner& runner, const RequestHead& request) {
  if (request.index >= runner.plan().step_count()) return out_of_range();
  return read_part(runner.step_bytes(request.index), request);
}

PlanIdentity identity_of(std::span<const std::byte> plan) {
  if (!verify_container(plan)) return {};
  const Header header = read_header(plan.data());
  return {header.plan_bytes, header.checksum};
}

}  // namespace

Monitor::Monitor(const platform::Board& board, KernelTable kernels, std::uint32_t max_data_bytes)
    : board_(board),
      kernels_(kernels),
      greeting_{.max_data_bytes = max_data_bytes,
                .ticks_per_second = board.clock.ticks_per_second(),
                .counts_cycles = board.clock.counts_cycles() ? 1U : 0U,
                .max_plan_bytes = static_cast<std::uint32_t>(board.store.capacity_bytes()),
                .max_ram_bytes = static_cast<std::uint32_t>(
                    GuardedMemory::usable_bytes(board.memory.capacity_bytes())),
                .has_key = board.store.key() != nullptr ? 1U : 0U} {}

bool Monitor::boot(TextSink& console) {
  const auto skip = [&](std::string_view why) {
    console << "TAP version 13\n1..0 # SKIP " << why << "\n";
    return true;
  };
  if (board_.store.current().empty() && board_.store.refusal()) return skip("no plan is stored");
  const Reply loaded = load(Slot::kBoot, {});
  if (!runner_) {
    console << "TAP version 13\nBail out! " << text_of(loaded.data) << "\n";
    return false;
  }
  if (!runner_->plan().has_self_test()) return skip(to_string(Code::kNoSelfTest));
  return static_cast<bool>(test(*runner_, &console));
}

Reply Monitor::handle(const Request& request, TextSink& console) {
  if (request.head.command > kLastCommand)
    return refuse(Outcome::kUnknownCommand, "the monitor is too old for this command");
  switch (request.head.command) {
    case Command::kHello: return {.data = bytes_of(greeting_)};
    case Command::kListPlans: return list_plans();
    case Command::kBeginPlan:
    case Command::kBeginPlanInRam: return begin_plan(request.head);
    case Command::kWritePlan: return write_plan(request);
    case Command::kLoad: return load(request);
    case Command::kHasKernel:
      return {{.value = find_kernel(kernels_, text_of(request.data)) != nullptr ? 1 : 0}};
    case Command::kRollBack: unload(); return report(board_.store.roll_back());
    default: break;
  }
  if (!runner_) return refuse(Outcome::kNoPlan, "no plan is loaded");
  Runner& runner = *runner_;
  switch (request.head.command) {
    case Command::kDescribe: return describe_settings(runner);
    case Command::kWriteInput: return write_input(runner, request);
    case Command::kWriteTestInputs: return report(write_test_inputs(runner));
    case Command::kRun: return run(runner, request.head);
    case Command::kProfile: return profile(runner);
    case Command::kReadProfile: return read_profile(request.head.index);
    case Command::kReadOutput: return read_output(runner, request.head);
    case Command::kReadStep: return read_step(runner, request.head);
    case Command::kSelect: return select(runner, request);
    case Command::kReset: runner.reset(); return {};
    case Command::kSelfTest: return conclude(runner.plan(), test(runner, &console));
    case Command::kCommit: {
      const Commit how = request.head.index == 1 ? Commit::kEvenIfUnchecked : Commit::kIfPassed;
      return ram_plan_.holds(runner.plan()) ? commit_from_ram(runner, console, how)
                                            : commit(runner, &console, how);
    }
    default: return out_of_range();
  }
}

Reply Monitor::list_plans() {
  const PlanStore& store = board_.store;
  const Inventory inventory{.boot = identity_of(store.current()),
                            .previous = identity_of(store.previous()),
                            .update_erases_previous = store.update_erases_previous() ? 1U : 0U};
  TextBuffer text(text_);
  text << text_of(bytes_of(inventory));
  return {.data = data_of(text.view())};
}

Reply Monitor::begin_plan(const RequestHead& request) {
  unload();  // The new plan may overwrite the loaded one.
  ram_plan_ = {};
  return report(request.command == Command::kBeginPlanInRam
                    ? ram_plan_.begin(board_.memory, request.count, request.offset)
                    : board_.store.begin(request.count));
}

Reply Monitor::write_plan(const Request& request) {
  const bool is_in_ram = ram_plan_.is_begun();
  if (request.head.offset != (is_in_ram ? ram_plan_.written_bytes() : board_.store.written_bytes()))
    return refuse(Outcome::kBadRequest, "the bytes are not the next of the plan that was begun");
  unload();  // This write may erase the store's previous plan, which could be the loaded one.
  return report(is_in_ram ? ram_plan_.write(request.data) : board_.store.write(request.data));
}

Reply Monitor::load(const Request& request) {
  const auto settings = parse<Settings>(request.data);
  if (!settings || settings->head.backend > Backend::kVulkan ||
      request.head.index > static_cast<std::uint32_t>(Slot::kPrevious)) {
    return out_of_range();
  }
  return load(static_cast<Slot>(request.head.index), settings->head, text_of(settings->data));
}

// The store has checked its current and previous plans already.
Result<SignedPlan> Monitor::checked_plan_in(Slot slot) const {
  const PlanStore& store = board_.store;
  if (slot == Slot::kSpare)
    return store.check(ram_plan_.is_begun() ? ram_plan_.bytes() : store.incoming());
  if (const Status refusal = store.refusal(); !refusal) return refusal;
  return SignedPlan{slot == Slot::kBoot ? store.current() : store.previous()};
}

Reply Monitor::load(Slot slot, const Settings& settings, std::string_view device) {
  unload();
  const Result<SignedPlan> checked = checked_plan_in(slot);
  if (!checked) return report(checked.error());
  const std::span<const std::byte> bytes = checked->bytes;
  const std::uint64_t start = board_.clock.now();
  const Result<Plan> plan = Plan::open(bytes, kernels_);
  if (!plan) {
    const bool lacks_kernel = plan.error().code == Code::kKernelMissing;
    return report(plan.error(), lacks_kernel ? Plan::kernel_name(bytes, plan.error().step) : "");
  }

  // Forget any plan held in RAM when a different plan is loaded, because the arena and state of the
  // new plan will overwrite it.
  if (!ram_plan_.holds(*plan)) ram_plan_ = {};
  const Result<RunnerOptions> regions =
      memory_.claim(ram_plan_.is_begun() ? ram_plan_ : board_.memory, *plan);
  if (!regions) return report(regions.error());
  RunnerOptions options = *regions;
  if (settings.isa != Settings::kBestIsa) options.isa = static_cast<Isa>(settings.isa);

  if (board_.cores != nullptr)
    options.threads = board_.cores->start_threads(settings.threads, plan->threads());
  threads_ = options.threads != nullptr ? static_cast<std::uint8_t>(options.threads->count()) : 1;

  settings_ = settings;
  options.accelerator = open_gpu(*plan, device);
  const Result<Runner> runner = Runner::create(*plan, options);
  const Reply reply =
      conclude(*plan, runner.error(), static_cast<std::int64_t>(board_.clock.now() - start));
  if (reply.head.outcome == Outcome::kOk) {
    runner_ = *runner;
  } else {
    unload();
  }
  return reply;
}

Accelerator* Monitor::open_gpu(const Plan& plan, std::string_view device) const {
  if (settings_.backend == Backend::kCpu || board_.gpu == nullptr || !plan.is_for_vulkan())
    return nullptr;
  return board_.gpu->open(plan, /*allow_software=*/settings_.backend == Backend::kVulkan, device);
}

Reply Monitor::select(Runner& runner, const Request& request) {
  const Result<Plan> entry = runner.plan().entry_point(request.head.index);
  // The first switch brings the state back from the GPU, which can then be closed.
  if (const Status status = entry ? runner.select(*entry) : entry.error(); !status)
    return report(status);
  if (board_.gpu != nullptr) board_.gpu->close();
  return conclude(*entry, runner.select(*entry, open_gpu(*entry, text_of(request.data))));
}

void Monitor::unload() {
  runner_.reset();
  if (board_.gpu != nullptr) board_.gpu->close();
}

Reply Monitor::describe_settings(const Runner& runner) {
  const Settings settings{.isa = static_cast<std::uint8_t>(runner.isa()),
                          .backend = gpu_is_in_use() ? Backend::kVulkan : Backend::kCpu,
                          .threads = threads_};
  TextBuffer text(text_);
  describe_gpu(text << text_of(bytes_of(settings)), runner.plan());
  return {.data = data_of(text.view())};
}

Reply Monitor::run(Runner& runner, const RequestHead& request) {
  if (!lies_within(runner.plan().step_count(), request.offset, request.count))
    return out_of_range();
  platform::Stack* stack = board_.stack;
  const std::size_t depth = stack != nullptr ? stack->mark() : 0;
  const std::uint64_t start = board_.clock.now();
  const Status status = runner.run_steps({request.offset, request.offset + request.count});
  const std::uint64_t ticks = board_.clock.now() - start;
  if (stack != nullptr)
    run_stack_bytes_ = static_cast<std::uint32_t>(stack->high_water_bytes() - depth);
  Reply reply = conclude(runner.plan(), status, static_cast<std::int64_t>(ticks));
  if (reply.head.outcome == Outcome::kOk) reply.head.step = status.step;
  if (stack != nullptr && reply.head.outcome == Outcome::kOk)
    reply.data = bytes_of(run_stack_bytes_);
  return reply;
}

Reply Monitor::profile(Runner& runner) {
  if (board_.gpu != nullptr) board_.gpu->time_steps(true);
  const Status status = runner.run();
  if (board_.gpu != nullptr) board_.gpu->time_steps(false);
  return conclude(runner.plan(), status);
}

Reply Monitor::read_profile(std::uint32_t step) const {
  const auto nanoseconds = gpu_is_in_use() ? board_.gpu->step_nanoseconds(step) : std::nullopt;
  return {{.value = nanoseconds ? static_cast<std::int64_t>(*nanoseconds) : -1}};
}

Status Monitor::test(Runner& runner, TextSink* console, Commit how) {
  memory_.fill_guards();
  StackTest stack(board_.stack);
  const std::array<ExtraTest*, 2> both{&memory_, &stack};
  const auto extras = std::span(both).first(board_.stack != nullptr ? 2 : 1);
  if (how == Commit::kNo) return self_test(runner, console, extras);
  return board_.store.commit(
      runner,
      {.tap = console, .extra_tests = extras, .allows_unchecked = how == Commit::kEvenIfUnchecked});
}

Reply Monitor::commit(Runner& runner, TextSink* console, Commit how) {
  const Status status = test(runner, console, how);
  unload();  // Committing may have moved the plan's bytes.
  return report(status);
}

// Commits the plan that was received into RAM. The store is written only after the plan has passed
// its self-test. The stored copy is then tested as well, without printing a second report.
Reply Monitor::commit_from_ram(Runner& runner, TextSink& console, Commit how) {
  Status status = test(runner, &console);
  if (status.code == Code::kSelfTestIncomplete && how == Commit::kEvenIfUnchecked) status = {};
  unload();
  if (status) status = board_.store.begin(ram_plan_.bytes().size());
  if (status) status = board_.store.write(ram_plan_.bytes());
  if (!status) return report(status);
  ram_plan_ = {};
  const Reply loaded = load(Slot::kSpare, settings_);
  return runner_ ? commit(*runner_, nullptr, how) : loaded;
}

bool Monitor::gpu_is_in_use() const { return board_.gpu != nullptr && board_.gpu->is_in_use(); }

void Monitor::describe_gpu(TextSink& sink, const Plan& plan) const {
  if (settings_.backend == Backend::kCpu) {
    sink << "the CPU was asked for";
  } else if (!plan.is_for_vulkan()) {
    sink << "the plan has no shaders; compile it with --vulkan";
  } else if (board_.gpu == nullptr) {
    sink << "the monitor was built without Vulkan";
  } else {
    board_.gpu->describe(sink);
  }
}

// Builds the reply to a command that loaded or ran `plan`. If the host demanded Vulkan, falling
// back to the CPU counts as a failure, even if `status` is a success.
Reply Monitor::conclude(const Plan& plan, Status status, std::int64_t value) {
  if (!status) return report(status);
  if (settings_.backend != Backend::kVulkan || gpu_is_in_use()) return {.head = {.value = value}};
  TextBuffer text(text_);
  describe_gpu(text << "cannot run on Vulkan: ", plan);
  return refuse(Outcome::kNoGpu, text.view());
}

// Builds the reply for `status`. The error text omits the failing step's name, because a long name
// could fill the buffer and cut off the cause. The host looks the name up from the step's index.
Reply Monitor::report(Status status, std::string_view detail) {
  if (status) return {};
  TextBuffer text(text_);
  describe(text, {.code = status.code, .value = status.value});
  if (!detail.empty()) text << ": " << Quoted{detail};
  return {{.outcome = Outcome::kFailed,
           .code = status.code,
           .step = status.step,
           .value = status.value},
          data_of(text.view())};
}

}  // namespace ingot::monitor
