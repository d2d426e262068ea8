// Implements `Plan::open` and the accessors that read a plan's FlatBuffer.
#include <ingot/plan.h>

#include <algorithm>

#include "format/header.h"
#include "format/ports.h"
#include "format/schema.h"
#include "kernels/entry/entry.h"
#include "runtime/memory_type.h"
#include "runtime/repeats.h"
#include "runtime/verify.h"

namespace ingot {
namespace {

using Ports = flatbuffers::Vector<flatbuffers::Offset<fb::Port>>;

// A position has nine bits. This one stands for any later one, and for a kernel that is missing.
constexpr std::size_t kUnknownPosition = 511;

TensorInfo info_of(const fb::Port& port) {
  return {.name = view_of(port.name()),
          .alias = view_of(port.alias()),
          .type = static_cast<Type>(port.type()),
          .shape = {port.shape()->data(), port.shape()->size()},
          .bytes = port.data()->bytes(),
          .scale = port.scale(),
          .zero_point = port.zero_point(),
          .is_external = port.data()->region() == fb::Region::External,
          .lengths = span_of(port.lengths())};
}

std::optional<std::size_t> find_port(const Ports* ports, std::size_t count, std::string_view name) {
  std::optional<std::size_t> by_alias;
  for (std::size_t i = 0; i < count; ++i) {
    const fb::Port& port = at(ports, i);
    if (view_of(port.name()) == name) return i;
    if (!by_alias && port.alias() != nullptr && view_of(port.alias()) == name) by_alias = i;
  }
  return by_alias;
}

}  // namespace

Result<Plan> Plan::open(std::span<const std::byte> bytes, KernelTable kernels,
                        const PlanLimits& limits) {
  // Check the header's memory first and the rest of the plan later. `bytes` may extend past the end
  // of the plan, and the plan's real size is known only once the header has been read.
  if (!allows_unaligned_access(bytes.first(std::min(bytes.size(), sizeof(Header)))))
    return unaligned_access_faults(bytes);
  if (const Status status = verify_container(bytes); !status) return status;
  const Header header = read_header(bytes.data());
  if (!allows_unaligned_access(bytes.first(header.plan_bytes)))
    return unaligned_access_faults(bytes);
  const Plan plan(bytes.data(), header.root_offset, kernels);
  if (const Status status = verify_contents(plan, limits); !status) return status;
  return plan;
}

bool Plan::consumes_inputs() const {
  const auto holds_input = [this](const fb::Operand* operand) {
    return operand != nullptr && operand->bytes() != 0 &&
           std::any_of(root().inputs()->begin(), root().inputs()->end(), [&](const fb::Port* port) {
             return port->data()->bytes() != 0 && overlap(*port->data(), *operand);
           });
  };
  for (const fb::Step* step : *root().steps()) {
    if (holds_input(step->output()) || holds_input(step->scratch())) return true;
  }
  return std::any_of(root().outputs()->begin(), root().outputs()->end(),
                     [&](const fb::Port* port) { return holds_input(port->data()); });
}

std::string_view Plan::kernel_name(std::span<const std::byte> bytes, std::size_t step) {
  if (!verify_container(bytes)) return {};
  const fb::Plan& root = *fb::GetPlan(bytes.data());
  if (step >= root.steps()->size()) return {};
  const std::size_t kernel = at(root.steps(), step).kernel();
  return kernel < root.kernels()->size() ? view_of(&at(root.kernels(), kernel))
                                         : std::string_view();
}

Plan::Plan(const std::byte* bytes, std::uint32_t root_offset, KernelTable kernels)
    : bytes_(bytes), kernels_(kernels), root_offset_(root_offset) {
  const auto* names = root().kernels();
  for (std::size_t i = 0; i < std::min<std::size_t>(names->size(), positions_.size()); ++i) {
    const auto found = std::ranges::find(kernels, view_of(&at(names, i)), &Kernel::name);
    const auto position =
        found != kernels.end()
            ? std::min<std::size_t>(static_cast<std::size_t>(found - kernels.begin()),
                                    kUnknownPosition)
            : kUnknownPosition;
    positions_[i] = static_cast<std::uint8_t>(position);
    ninth_bits_ |= static_cast<std::uint32_t>(position >> 8 << i);
  }
}

const fb::Plan& Plan::root() const {
  return *reinterpret_cast<const fb::Plan*>(bytes_ + root_offset_);
}

const Kernel* Plan::kernel(std::size_t index) const {
  if (index < positions_.size()) {
    const std::size_t position = positions_[index] | (ninth_bits_ >> index & 1) << 8;
    if (position != kUnknownPosition) return kernels_[position];
  }
  return find_kernel(kernels_, view_of(&at(root().kernels(), index)));
}

std::span<const std::byte> Plan::bytes() const { return {bytes_, read_header(bytes_).plan_bytes}; }
std::string_view Plan::target() const { return view_of(root().target()); }
std::size_t Plan::arena_bytes() const { return root().arena_bytes(); }
std::size_t Plan::state_bytes() const { return root().state_bytes(); }
std::size_t Plan::external_bytes() const { return root().external_bytes(); }
std::size_t Plan::binding_count() const { return count_port_bindings(root()) + pool_count(); }
bool Plan::is_for_vulkan() const { return root().for_vulkan(); }
bool Plan::has_shaders() const { return flatbuffers::VectorLength(root().shaders()) != 0; }
bool Plan::has_self_test() const { return root().self_test() != nullptr; }

std::size_t Plan::input_count() const { return root().inputs()->size() - root().input_lengths(); }
std::size_t Plan::output_count() const {
  return root().outputs()->size() - root().output_lengths();
}
std::size_t Plan::step_count() const { return root().steps()->size(); }
std::size_t Plan::metadata_count() const { return flatbuffers::VectorLength(root().metadata()); }

TensorInfo Plan::input(std::size_t index) const { return info_of(at(root().inputs(), index)); }
TensorInfo Plan::output(std::size_t index) const { return info_of(at(root().outputs(), index)); }

StepInfo Plan::step(std::size_t index) const {
  const fb::Step& step = at(root().steps(), index);
  return {view_of(step.name()), kernel(step.kernel()), step.dispatch() != nullptr};
}

std::uint64_t Plan::step_work(std::size_t index) const {
  const fb::Step& step = at(root().steps(), index);
  Footprint footprint;
  kernel(step.kernel())->measure(constant_bytes(root(), *step.params()), footprint);
  return footprint.work.value();
}

std::uint64_t Plan::work() const {
  Count total;
  for (const fb::Step* step : *root().steps()) {
    Footprint footprint;
    kernel(step->kernel())->measure(constant_bytes(root(), *step->params()), footprint);
    total = total + footprint.work;
    if (footprint.jump.rules != nullptr && footprint.jump.rules->measure_work(*this, total)) break;
  }
  return total.value();
}

std::uint32_t Plan::threads() const {
  std::uint32_t most = 1;
  for (const fb::Step* step : *root().steps())
    most = std::max<std::uint32_t>(most, step->threads());
  return most;
}

MetadataEntry Plan::metadata(std::size_t index) const {
  const fb::Metadata& entry = at(root().metadata(), index);
  return {view_of(entry.key()), view_of(entry.value())};
}

std::size_t Plan::label_count(std::size_t output) const {
  return flatbuffers::VectorLength(at(root().outputs(), output).labels());
}

std::string_view Plan::label(std::size_t output, std::int64_t number) const {
  if (static_cast<std::uint64_t>(number) >= label_count(output)) return {};
  return view_of(&at(at(root().outputs(), output).labels(), static_cast<std::size_t>(number)));
}

std::optional<std::size_t> Plan::find_input(std::string_view name) const {
  return find_port(root().inputs(), input_count(), name);
}

std::optional<std::size_t> Plan::find_output(std::string_view name) const {
  return find_port(root().outputs(), output_count(), name);
}

std::optional<std::string_view> Plan::find_metadata(std::string_view key) const {
  for (std::size_t i = 0; i < metadata_count(); ++i) {
    if (metadata(i).key == key) return metadata(i).value;
  }
  return std::nullopt;
}

}  // namespace ingot
