// Implements the connection to a monitor, and estimates how long to wait for each reply.
#include "tools/device/client.h"

#include <algorithm>
#include <cstring>

#include "host/custom_kernels.h"
#include "host/error.h"
#include "host/os/child.h"
#include "host/os/serial_port.h"
#include "kernels/catalog/catalog.h"
#include "tools/device/boards.h"
#include "tools/device/calls.h"

namespace ingot::tools {
namespace {

using monitor::Command;
using monitor::Reply;

KernelTable host_kernels(const DeviceOptions& options, const Plan* plan) {
  const KernelTable kernels = kernels_to_open(
      plan != nullptr ? plan->bytes() : std::span<const std::byte>(), options.operator_files);
  const std::string lack = describe_stand_ins(kernels);
  require(lack.empty(), "the plan cannot run on this machine, because {}; {}", lack,
          kHostBuildAdvice);
  return kernels;
}

std::unique_ptr<Link> connect(const DeviceOptions& options, const Plan* plan) {
  if (!options.port.empty())
    return link_through(open_serial_port(options.port, options.baud), options.port);
  if (!options.via.empty()) {
    return link_through(std::make_unique<Child>(words_to_run(options.via)),
                        fmt::format("`{}`", options.via));
  }
  if (options.board.empty()) return link_in_process(host_kernels(options, plan));
  return link_through(
      start_emulator(find_board(options.board), options.cpu, *plan, options.trailer),
      fmt::format("the emulator of {}", options.board));
}

}  // namespace

Client::Client(const DeviceOptions& options, const Plan* plan)
    : options_(options),
      plan_(plan),
      has_booted_plan_(!options.board.empty() && find_board(options.board).is_bare_metal()),
      link_(connect(options, plan)) {
  for (const StepCall& call : plan != nullptr ? calls_of(*plan) : std::vector<StepCall>()) {
    // Allow more cycles for steps that may use floats, which some cores emulate in software.
    const Entry& entry = entry_of(*plan->step(call.step).kernel);
    const double most_cycles =
        entry.inputs[0] == Type::kInt8 && entry.result != Type::kFloat32 ? 60 : 300;
    run_cycles_ += most_cycles * static_cast<double>(call.work) * static_cast<double>(call.times);
  }
  greet();
}

void Client::greet() {
  const Reply reply = call({{.command = Command::kHello}});
  const auto version = monitor::parse<std::uint32_t>(reply.data);
  if (version && version->head != monitor::kProtocolVersion) {
    fail("the monitor speaks version {} of the protocol and this program version {}; update the {}",
         version->head, monitor::kProtocolVersion,
         version->head < monitor::kProtocolVersion ? "monitor" : "ingot command");
  }
  // An older monitor's greeting may be shorter than `Greeting`, and a newer monitor's longer.
  std::ranges::copy(reply.data.first(std::min(reply.data.size(), sizeof greeting_)),
                    std::as_writable_bytes(std::span(&greeting_, 1)).begin());
  require(reply.data.size() >= monitor::Greeting::kLeastBytes && greeting_.max_data_bytes != 0 &&
              greeting_.ticks_per_second != 0,
          "the monitor's greeting is malformed");
  greeting_.max_data_bytes = std::min(greeting_.max_data_bytes, monitor::kMaxDataBytes);
}

std::span<const std::byte> Client::trailer() const {
  return std::span(options_.trailer).first(greeting_.has_key != 0 ? options_.trailer.size() : 0);
}

Bytes Client::upload_for(const Plan& plan) const {
  require(
      greeting_.has_key == 0 || !trailer().empty(),
      "the plan is not signed, and the monitor has a key; `ingot sign PLAN --key FILE` signs it");
  Bytes bytes = to_bytes(plan.bytes());
  std::ranges::copy(trailer(), std::back_inserter(bytes));
  return bytes;
}

double Client::usual_seconds() const {
  return options_.timeout_seconds.value_or(options_.port.empty() ? 10 : 5);
}

// Returns how long the monitor could need to check or run the plan while it executes `command`.
double Client::seconds_for_plan(Command command) const {
  const bool computes = command == Command::kLoad || command == Command::kRun ||
                        command == Command::kProfile || command == Command::kSelfTest ||
                        command == Command::kCommit ||
                        (command == Command::kHello && has_booted_plan_);
  if (!computes || plan_ == nullptr) return 0;
  constexpr double kCyclesPerPlanByte = 100;
  const double cycles = kCyclesPerPlanByte * static_cast<double>(plan_->bytes().size()) +
                        (command == Command::kLoad ? 0
                         : plan_->has_shaders()    ? 20
                                                   : 5) *
                            run_cycles_;
  if (greeting_.counts_cycles != 0 && !has_booted_plan_)
    return std::min(cycles / greeting_.ticks_per_second, 24 * 3600.0);
  // The monitor's speed is unknown, so assume the worst: an emulator on a busy machine, with a
  // Vulkan driver that compiles each shader on its first use.
  constexpr double kSlowestHz = 2e7;
  constexpr double kSecondsPerShader = 5;
  const double shaders = plan_->has_shaders() ? static_cast<double>(plan_->step_count()) : 0;
  return std::min(cycles / kSlowestHz + shaders * kSecondsPerShader, 24 * 3600.0);
}

// Returns how long `command` could take to check the monitor's stored plans, whose sizes are
// unknown, or to copy a plan from RAM to flash.
double Client::seconds_for_store(Command command) const {
  if (command == Command::kCommit && !has_file_store() && plan_ != nullptr) {
    constexpr double kSlowestFlashBytesPerSecond = 16'000;
    return static_cast<double>(plan_->bytes().size()) / kSlowestFlashBytesPerSecond;
  }
  if (command != Command::kListPlans && command != Command::kBeginPlan &&
      command != Command::kLoad && command != Command::kRollBack)
    return 0;
  constexpr double kCyclesPerSlotByte = 100;
  if (greeting_.counts_cycles == 0) return 2 * usual_seconds();
  return std::min(kCyclesPerSlotByte * greeting_.max_plan_bytes / greeting_.ticks_per_second, 60.0);
}

// Returns how long `command` could take to verify signatures. The figures allow for a Cortex-M0 and
// full slots.
double Client::seconds_for_signatures(Command command) const {
  const bool verifies = command == Command::kListPlans || command == Command::kBeginPlan ||
                        command == Command::kLoad || command == Command::kCommit ||
                        command == Command::kRollBack;
  if (greeting_.has_key == 0 || !verifies) return 0;
  if (greeting_.counts_cycles == 0) return 2 * usual_seconds();
  constexpr double kMostVerifications = 3;
  const double cycles = 30e6 + 300.0 * greeting_.max_plan_bytes;
  return std::min(kMostVerifications * cycles / greeting_.ticks_per_second, 120.0);
}

ReplyTimeouts Client::patience_for(Command command) const {
  const double usual = usual_seconds();
  const double seconds = usual + seconds_for_plan(command) + seconds_for_store(command) +
                         seconds_for_signatures(command);
  if (command != Command::kHello || !options_.board.empty()) return {seconds, seconds, seconds};
  // The board may still be in its boot self-test, which prints nothing during a step. The plan that
  // it booted is unknown, so estimate the time from `plan_`, which is likely to be similar.
  constexpr double kSlowestBoardHz = 16e6;
  const double run_seconds = run_cycles_ / kSlowestBoardHz;
  return {.seconds = options_.timeout_seconds.value_or(std::clamp(run_seconds, 30.0, 120.0)),
          .in_self_test = 20 * usual + std::min(3 * run_seconds, 3600.0),
          .after_self_test = usual + 1,  // The next resend of kHello can be a second away.
          .before_note = options_.timeout_seconds ? std::nullopt : std::optional(usual)};
}

void Client::send(monitor::RequestHead head, std::span<const std::byte> bytes,
                  const OnProgress& on_progress) {
  while (head.offset < bytes.size()) {
    const auto count = static_cast<std::uint32_t>(
        std::min<std::size_t>(bytes.size() - head.offset, greeting_.max_data_bytes));
    call({head, bytes.subspan(head.offset, count)});
    head.offset += count;
    if (on_progress) on_progress(head.offset);
  }
}

Reply Client::try_call(const monitor::Request& request, TextSink* console) {
  return link_->exchange(request, patience_for(request.head.command),
                         console != nullptr ? *console : stray_text_);
}

Reply Client::call(const monitor::Request& request, TextSink* console) {
  const Reply reply = try_call(request, console);
  if (reply.head.outcome == monitor::Outcome::kOk) return reply;

  const std::string cause = printable(monitor::text_of(reply.data));
  if (reply.head.code == Code::kIsaUnavailable && options_.isa)
    fail("cannot use --isa {}: {}", to_string(*options_.isa), cause);
  require(reply.head.code != Code::kStoreHasNoFile, "{}; start the monitor as `ingot-monitor FILE`",
          cause);
  if (reply.head.code == Code::kStoreFault && reply.head.value != 0)
    fail("{}: {}", cause, std::strerror(static_cast<int>(reply.head.value)));
  if (plan_ == nullptr || reply.head.step >= plan_->step_count()) throw Error(cause);
  const StepInfo step = plan_->step(reply.head.step);
  fail("step {} '{}' ({}): {}", reply.head.step, printable(step.name), step.kernel->name, cause);
}

}  // namespace ingot::tools
