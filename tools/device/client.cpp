#include "tools/device/client.h"

#include <algorithm>
#include <cstring>

#include "compiler/error.h"
#include "tools/device/boards.h"
#include "tools/device/child.h"
#include "tools/device/serial_port.h"

namespace ingot::tools {
namespace {

using monitor::Command;
using monitor::Reply;

std::unique_ptr<Link> connect(const DeviceOptions& options, const Plan* plan) {
  if (!options.port.empty())
    return link_through(std::make_unique<SerialPort>(options.port, options.baud), options.port);
  if (!options.via.empty()) {
    return link_through(
        std::make_unique<Child>(std::vector<std::string>{"/bin/sh", "-c", options.via}),
        fmt::format("`{}`", options.via));
  }
  if (options.board.empty()) return link_in_process();
  return link_through(start_emulator(find_board(options.board), options.cpu, *plan),
                      fmt::format("the emulator of {}", options.board));
}

}  // namespace

Client::Client(const DeviceOptions& options, const Plan* plan)
    : options_(options),
      plan_(plan),
      has_booted_plan_(!options.board.empty() && find_board(options.board).is_bare_metal()),
      link_(connect(options, plan)) {
  for (std::size_t i = 0; plan != nullptr && i < plan->step_count(); ++i) {
    // A core may have software floats.
    const double most_cycles = plan->step(i).kernel->name.ends_with("_i8") ? 60 : 300;
    run_cycles_ += most_cycles * static_cast<double>(plan->step_work(i));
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
  // An older monitor's is shorter, and a newer one's longer.
  std::ranges::copy(reply.data.first(std::min(reply.data.size(), sizeof greeting_)),
                    std::as_writable_bytes(std::span(&greeting_, 1)).begin());
  require(reply.data.size() >= monitor::Greeting::kLeastBytes && greeting_.max_data_bytes != 0 &&
              greeting_.ticks_per_second != 0,
          "the monitor's greeting is malformed");
  greeting_.max_data_bytes = std::min(greeting_.max_data_bytes, monitor::kMaxDataBytes);
}

// How long the monitor may stay silent.
double Client::seconds_for(Command command) const {
  const double patience = options_.timeout_seconds.value_or(options_.port.empty() ? 10 : 5);
  const bool computes = command == Command::kLoad || command == Command::kRun ||
                        command == Command::kProfile || command == Command::kSelfTest ||
                        command == Command::kCommit ||
                        (command == Command::kHello && has_booted_plan_);
  if (!computes || plan_ == nullptr) return patience;
  constexpr double kCyclesPerPlanByte = 100;
  const double cycles = kCyclesPerPlanByte * static_cast<double>(plan_->bytes().size()) +
                        (command == Command::kLoad ? 0
                         : plan_->has_shaders()    ? 20
                                                   : 2) *
                            run_cycles_;
  if (greeting_.counts_cycles != 0 && !has_booted_plan_)
    return patience + std::min(cycles / greeting_.ticks_per_second, 24 * 3600.0);
  // It may be an emulator on a busy machine, whose Vulkan driver compiles each shader on its first
  // use.
  constexpr double kSlowestHz = 2e7;
  constexpr double kSecondsPerShader = 5;
  const double shaders = plan_->has_shaders() ? static_cast<double>(plan_->step_count()) : 0;
  return patience + std::min(cycles / kSlowestHz + shaders * kSecondsPerShader, 24 * 3600.0);
}

Reply Client::call(const monitor::Request& request, TextSink* console) {
  const Reply reply = link_->exchange(request, seconds_for(request.head.command),
                                      console != nullptr ? *console : stray_text_);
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
