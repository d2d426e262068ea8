// Translates each operation of `Device` into requests to the monitor.
#include "tools/device/device.h"

#include <algorithm>

#include "format/schema.h"
#include "host/error.h"
#include "host/lengths.h"
#include "host/print.h"
#include "tools/device/boards.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {
namespace {

using monitor::Command;
using monitor::Reply;

std::uint32_t narrow(std::size_t size) { return static_cast<std::uint32_t>(size); }

}  // namespace

Device::Device(const Plan& plan, const DeviceOptions& options)
    : plan_(plan),
      gpu_(options.gpu),
      client_(options, &plan_),
      placement_(client_.has_booted_plan()
                     ? Placement{.slot = monitor::Slot::kBoot}
                     : place_for_trial(client_, plan_, options.may_erase_rollback)),
      ticks_per_second_(client_.has_booted_plan() ? find_board(options.board).emulated_hz
                                                  : client_.greeting().ticks_per_second) {
  monitor::Settings settings{.backend = options.backend,
                             .threads = static_cast<std::uint8_t>(options.threads)};
  if (options.threads > plan.threads())
    note(
        fmt::format("the plan can use only {}; `ingot compile --threads` sets the most, and small "
                    "steps take fewer",
                    count_of(plan.threads(), "thread")));
  if (options.isa) settings.isa = static_cast<std::uint8_t>(*options.isa);
  if (!options.gpu.empty()) settings.backend = monitor::Backend::kVulkan;
  const std::string data = std::string(monitor::text_of(bytes_of(settings))) + options.gpu;
  load_us_ = microseconds(client_.call(
      {{.command = Command::kLoad, .index = static_cast<std::uint32_t>(placement_.slot)},
       std::as_bytes(std::span(data))}));
  if (&plan.root() != fb::GetPlan(plan.bytes().data())) select(plan);
}

void Device::select(const Plan& entry_point) {
  std::uint32_t index = 0;
  while (&plan_.entry_point(index)->root() != &entry_point.root()) ++index;
  client_.call({{.command = Command::kSelect, .index = index}, std::as_bytes(std::span(gpu_))});
  plan_ = entry_point;
}

std::optional<Device::Counter> Device::counter() const {
  if (client_.has_booted_plan()) return Counter{"instructions", 1000};
  if (client_.greeting().counts_cycles != 0) return Counter{"cycles", ticks_per_second_ / 1e6};
  return std::nullopt;
}

Device::Setup Device::setup() {
  const auto reply =
      monitor::parse<monitor::Settings>(client_.call({{.command = Command::kDescribe}}).data);
  if (!reply) fail("the monitor's settings are malformed");
  const monitor::Settings& settings = reply->head;
  return {
      .backend = settings.backend == monitor::Backend::kVulkan ? "vulkan" : "cpu",
      .isa = std::string(settings.isa < kIsas.size() ? to_string(kIsas[settings.isa]) : "unknown"),
      .gpu = std::string(monitor::text_of(reply->data)),
      .threads = settings.threads};
}

void Device::write_inputs(std::span<const Tensor> inputs) {
  for (auto i = narrow(inputs.size()); const std::uint32_t length : lengths_of(plan_, inputs))
    client_.send({.command = Command::kWriteInput, .index = i++}, monitor::bytes_of(length));
  for (std::uint32_t i = 0; i < inputs.size(); ++i)
    client_.send({.command = Command::kWriteInput, .index = i}, inputs[i].bytes);
}

void Device::write_test_inputs() { client_.call({{.command = Command::kWriteTestInputs}}); }

double Device::run() { return run_steps({0, narrow(plan_.step_count())}); }

double Device::run_steps(Range steps) {
  const Reply reply =
      client_.call({{.command = Command::kRun, .offset = steps.begin, .count = steps.size()}});
  if (const auto stack = monitor::parse<std::uint32_t>(reply.data))
    stack_bytes_ = std::max(stack_bytes_.value_or(0), stack->head);
  next_step_ = reply.head.step != Status::kNoStep ? reply.head.step : steps.end;
  return microseconds(reply);
}

std::vector<std::optional<double>> Device::profile() {
  client_.call({{.command = Command::kProfile}});
  std::vector<std::optional<double>> steps(plan_.step_count());
  for (std::uint32_t i = 0; i < steps.size(); ++i) {
    const std::int64_t nanoseconds =
        client_.call({{.command = Command::kReadProfile, .index = i}}).head.value;
    if (nanoseconds >= 0) steps[i] = static_cast<double>(nanoseconds) / 1000;
  }
  return steps;
}

std::vector<Tensor> Device::read_outputs() {
  std::vector<Tensor> outputs;
  for (std::uint32_t i = 0; i < plan_.output_count(); ++i) {
    const TensorInfo info = plan_.output(i);
    Shape shape = shape_of(info);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::size_t number = length_number(info, axis);
      if (number == 0) continue;
      const Tensor length{Type::kUint32,
                          {},
                          receive({.command = Command::kReadOutput,
                                   .index = narrow(plan_.output_count() + number - 1)},
                                  4)};
      shape[axis] = std::min(shape[axis], length.integers()[0]);
    }
    const std::size_t bytes =
        static_cast<std::size_t>(count_elements(shape)) * element_bytes(info.type);
    outputs.push_back(
        {info.type, shape, receive({.command = Command::kReadOutput, .index = i}, bytes)});
  }
  return outputs;
}

Bytes Device::read_step(std::uint32_t step, std::size_t bytes) {
  return receive({.command = Command::kReadStep, .index = step}, bytes);
}

void Device::reset() { client_.call({{.command = Command::kReset}}); }

void Device::self_test(Verdict& verdict) {
  client_.call({{.command = Command::kSelfTest}}, &verdict);
  if (verdict.skipped_steps() != 0)
    require_every_step_checked(plan_, /*monitor_runs_probes=*/false, "");
}

Bytes Device::receive(monitor::RequestHead head, std::size_t size) {
  Bytes bytes;
  for (; head.offset < size; head.offset += head.count) {
    head.count = std::min(narrow(size) - head.offset, client_.greeting().max_data_bytes);
    const Reply reply = client_.call({head});
    require(reply.data.size() == head.count, "the monitor sent {} bytes for {}", reply.data.size(),
            head.count);
    bytes.insert(bytes.end(), reply.data.begin(), reply.data.end());
  }
  return bytes;
}

double Device::microseconds(const Reply& reply) const {
  return static_cast<double>(reply.head.value) * 1e6 / ticks_per_second_;
}

std::string describe(const Device::Setup& setup) {
  const std::string cpu =
      fmt::format("the CPU ({}{})", setup.isa,
                  setup.threads > 1 ? ", " + count_of(setup.threads, "thread") : "");
  return setup.backend == "cpu" ? cpu
                                : fmt::format("Vulkan ({}) and {}", printable(setup.gpu), cpu);
}

}  // namespace ingot::tools
