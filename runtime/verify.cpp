// Validates a plan's bytes, so that running the plan on the CPU cannot access memory out of bounds.
#include "runtime/verify.h"

#include <algorithm>
#include <cstring>

#include "format/header.h"
#include "format/ports.h"

namespace ingot {
namespace {

// The alignment that a step's parameter block must have. The block is a FlatBuffer, whose widest
// scalar has 8 bytes.
constexpr std::size_t kParamsAlignment = 8;

bool is_aligned(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % kAlignment == 0;
}

class Bounds {
 public:
  explicit Bounds(const fb::Plan& root)
      : root_(root),
        bytes_{0, root.constants()->size(), root.arena_bytes(), root.state_bytes(),
               root.external_bytes()} {}

  bool readable(const fb::Operand& operand, std::size_t alignment) const {
    if (operand.region() == fb::Region::None || operand.region() > fb::Region::MAX) return false;
    const std::uint32_t limit = bytes_[static_cast<std::size_t>(operand.region())];
    return operand.bytes() <= limit && operand.offset() <= limit - operand.bytes() &&
           (operand.offset() & (alignment - 1)) == 0 &&
           (operand.region() != fb::Region::External || is_in_port(operand, alignment));
  }
  bool writable(const fb::Operand& operand, std::size_t alignment) const {
    return readable(operand, alignment) && operand.region() != fb::Region::Constants &&
           (operand.region() != fb::Region::External ||
            find_external(root_, operand) >= root_.inputs()->size());
  }
  bool constant(const fb::Operand& operand, std::size_t alignment) const {
    return readable(operand, alignment) && operand.region() == fb::Region::Constants;
  }
  bool holds(const fb::Operand& operand, const Extent& extent) const {
    return extent.bytes() != 0 && extent.bytes() <= operand.bytes() &&
           readable(operand, extent.element_bytes);
  }

 private:
  // Returns true if the external `operand` is inside one input or output whose elements are at
  // least `alignment` bytes wide. The caller's buffer is guaranteed to be aligned only to its
  // element size.
  bool is_in_port(const fb::Operand& operand, std::size_t alignment) const {
    const std::size_t index = find_external(root_, operand);
    if (index == count_ports(root_)) return false;
    const std::uint8_t type = port_at(root_, index).type();
    return type < kTypeCount && alignment <= element_bytes(static_cast<Type>(type));
  }

  const fb::Plan& root_;
  std::array<std::uint32_t, 5> bytes_;
};

bool is_sound(const fb::Port& port, const Bounds& bounds) {
  if (port.type() >= kTypeCount || port.shape()->size() > kMaxRank) return false;
  const std::size_t size = element_bytes(static_cast<Type>(port.type()));
  Count bytes = size;
  for (const std::uint32_t extent : *port.shape()) bytes = bytes * extent;
  return bytes.value() == port.data()->bytes() && bounds.readable(*port.data(), size);
}

bool operands_fit(const fb::Step& step, const Footprint& footprint, const Bounds& bounds) {
  const fb::Operand& output = *step.output();
  const fb::Operand* scratch = step.scratch();
  if (!bounds.holds(output, footprint.output) || !bounds.writable(output, 1)) return false;
  if (scratch != nullptr && (!bounds.writable(*scratch, kAlignment) || overlap(*scratch, output))) {
    return false;
  }
  if (step.inputs()->size() > kMaxInputs) return false;
  for (std::size_t i = 0; i < kMaxInputs; ++i) {
    const Extent& extent = footprint.inputs[i];
    const bool present =
        i < step.inputs()->size() && at(step.inputs(), i).region() != fb::Region::None;
    if (present != extent.used()) return false;
    if (!present) continue;
    const fb::Operand& input = at(step.inputs(), i);
    const bool in_place = extent.may_be_output && input.offset() == output.offset();
    if (!bounds.holds(input, extent) || (overlap(input, output) && !in_place)) return false;
    if (scratch != nullptr && overlap(*scratch, input)) return false;
  }
  return true;
}

Code verify_step(const Plan& plan, const fb::Step& step, const Bounds& bounds, Count& work) {
  const fb::Plan& root = plan.root();
  if (step.kernel() >= root.kernels()->size()) return Code::kPlanMalformed;
  if (const fb::Dispatch* dispatch = step.dispatch()) {
    if (root.shaders() == nullptr || dispatch->shader() >= root.shaders()->size())
      return Code::kPlanMalformed;
  }
  const Kernel* kernel = plan.kernel(step.kernel());
  if (kernel == nullptr) return Code::kKernelMissing;
  Footprint footprint;
  if (!bounds.constant(*step.params(), kParamsAlignment) ||
      !kernel->measure(constant_bytes(root, *step.params()), footprint)) {
    return Code::kBadParameters;
  }
  work = work + footprint.work;
  return operands_fit(step, footprint, bounds) ? Code::kOk : Code::kBadOperand;
}

bool is_sound(const fb::Fingerprint* print) {
  return print->check() <= fb::Check::MAX && print->run_bytes() <= print->stride_bytes() &&
         print->stride_bytes() <= kMaxRegionBytes;
}

bool is_sound(const fb::SelfTest& test, const fb::Plan& root, const Bounds& bounds) {
  if (test.inputs()->size() != root.inputs()->size() ||
      test.steps()->size() != root.steps()->size() ||
      test.outputs()->size() != root.outputs()->size()) {
    return false;
  }
  for (std::size_t i = 0; i < test.inputs()->size(); ++i) {
    const fb::Operand* data = at(test.inputs(), i).data();
    if (data != nullptr &&
        (!bounds.constant(*data, 1) || data->bytes() != at(root.inputs(), i).data()->bytes())) {
      return false;
    }
  }
  for (const auto* prints : {test.steps(), test.outputs(), test.second_run()}) {
    if (prints == nullptr) continue;
    for (const fb::Fingerprint* print : *prints) {
      if (!is_sound(print)) return false;
    }
  }
  return true;
}

}  // namespace

Status verify_container(std::span<const std::byte> bytes) {
  constexpr std::size_t kIdentifierAt = offsetof(Header, identifier);
  constexpr auto& kIdentifier = Header::kIdentifier;
  if (bytes.size() < kIdentifierAt + kIdentifier.size() ||
      std::memcmp(&bytes[kIdentifierAt], kIdentifier.data(), kIdentifier.size()) != 0) {
    return {.code = Code::kNotAPlan};
  }
  if (!is_aligned(bytes.data())) return {.code = Code::kPlanMisaligned};
  if (bytes.size() < sizeof(Header)) return {.code = Code::kPlanTruncated};
  const Header header = read_header(bytes.data());
  if (header.plan_bytes > bytes.size())
    return {.code = Code::kPlanTruncated, .value = header.plan_bytes};
  if (header.plan_bytes < sizeof(Header) || header.plan_bytes >= kMaxRegionBytes ||
      plan_checksum(bytes.first(header.plan_bytes)) != header.checksum) {
    return {.code = Code::kPlanDamaged};
  }
  if (header.format_version > kFormatVersion)
    return {.code = Code::kPlanTooNew, .value = header.format_version};
  if (header.format_version == 0 || verified<fb::Plan>(bytes.first(header.plan_bytes)) == nullptr)
    return {.code = Code::kPlanMalformed};
  return {};
}

Status verify_contents(const Plan& plan, const PlanLimits& limits) {
  constexpr Status kMalformed{.code = Code::kPlanMalformed};
  const fb::Plan& root = plan.root();
  if ((root.constants()->size() != 0 && !is_aligned(root.constants()->data())) ||
      std::max({root.arena_bytes(), root.state_bytes(), root.external_bytes()}) > kMaxRegionBytes) {
    return kMalformed;
  }
  const Bounds bounds(root);
  if (const fb::Operand* initial = root.initial_state();
      initial != nullptr &&
      (!bounds.constant(*initial, 1) || initial->bytes() > root.state_bytes()))
    return kMalformed;
  // External inputs and outputs must have ascending, disjoint address ranges, so that every
  // external operand belongs to exactly one of them.
  std::uint32_t external_end = 0;
  for (std::size_t i = 0; i < count_ports(root); ++i) {
    const fb::Operand& data = *port_at(root, i).data();
    if (!is_sound(port_at(root, i), bounds) ||
        (i < root.inputs()->size() && data.region() == fb::Region::Constants))
      return kMalformed;
    if (data.region() != fb::Region::External) continue;
    if (data.offset() < external_end || data.bytes() == 0) return kMalformed;
    external_end = data.offset() + data.bytes();
  }
  Count work;
  for (std::uint32_t i = 0; i < root.steps()->size(); ++i) {
    const Code code = verify_step(plan, at(root.steps(), i), bounds, work);
    if (code != Code::kOk) return {.code = code, .step = i};
  }
  if (root.self_test() != nullptr && !is_sound(*root.self_test(), root, bounds)) return kMalformed;
  if (work.value() > limits.max_work) {
    return {.code = Code::kTooMuchWork,
            .value = static_cast<std::int64_t>(std::min<std::uint64_t>(work.value(), INT64_MAX))};
  }
  return {};
}

}  // namespace ingot
