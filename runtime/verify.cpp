// Validates a plan's bytes, so that running the plan on the CPU cannot access memory out of bounds.
#include "runtime/verify.h"

#include <algorithm>
#include <cstring>

#include "format/header.h"
#include "format/ports.h"
#include "runtime/bounds.h"
#include "runtime/repeats.h"

namespace ingot {
namespace {

bool is_aligned(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % kAlignment == 0;
}

bool is_sound(const fb::Port& port, const Bounds& bounds) {
  if (port.type() >= kTypeCount || port.shape()->size() > kMaxRank) return false;
  const std::size_t size = element_bytes(static_cast<Type>(port.type()));
  Count bytes = size;
  for (const std::uint32_t extent : *port.shape()) bytes = bytes * extent;
  return bytes.value() == port.data()->bytes() && bounds.readable(*port.data(), size);
}

// Returns true if the plan has no pools, or if they divide the arena into aligned parts.
bool has_sound_pools(const fb::Plan& root) {
  const auto* pools = root.pools();
  if (pools == nullptr) return true;
  std::uint32_t left = root.arena_bytes();
  for (const fb::ArenaPool* pool : *pools) {
    const std::uint32_t bytes = pool->bytes();
    if (bytes > left || bytes % kAlignment != 0) return false;
    left -= bytes;
  }
  return left == 0 && pools->size() <= kMostPools;
}

Code verify_step(const Plan& plan, const fb::Step& step, const Bounds& bounds, Count& work,
                 const RepeatRules*& rules) {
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
  if (footprint.jump.rules != nullptr) rules = footprint.jump.rules;
  return operands_fit(span_of(step.inputs()), *step.output(), step.scratch(), footprint, bounds)
             ? Code::kOk
             : Code::kBadOperand;
}

// The self-test checks the rest of its table as it runs, so that other firmware links less.
bool has_all_entries(const fb::SelfTest& test, const fb::Plan& root) {
  return test.inputs()->size() == root.inputs()->size() &&
         test.steps()->size() == root.steps()->size() &&
         test.outputs()->size() == root.outputs()->size();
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

bool operands_fit(std::span<const fb::Operand> inputs, const fb::Operand& output,
                  const fb::Operand* scratch, const Footprint& footprint, const Bounds& bounds) {
  if (!bounds.holds(output, footprint.output) || !bounds.writable(output, 1)) return false;
  if (scratch != nullptr && (!bounds.writable(*scratch, kAlignment) || overlap(*scratch, output))) {
    return false;
  }
  if (inputs.size() > kMaxInputs) return false;
  for (std::size_t i = 0; i < kMaxInputs; ++i) {
    const Extent& extent = footprint.inputs[i];
    const bool present = i < inputs.size() && inputs[i].region() != fb::Region::None;
    if (present != extent.used()) return false;
    if (!present) continue;
    const fb::Operand& input = inputs[i];
    const bool in_place = extent.may_be_output && input.offset() == output.offset();
    if (!bounds.holds(input, extent) || (overlap(input, output) && !in_place)) return false;
    if (scratch != nullptr && overlap(*scratch, input)) return false;
  }
  return true;
}

Status verify_contents(const Plan& plan, const PlanLimits& limits) {
  constexpr Status kMalformed{.code = Code::kPlanMalformed};
  const fb::Plan& root = plan.root();
  if ((root.constants()->size() != 0 && !is_aligned(root.constants()->data())) ||
      std::max({root.arena_bytes(), root.state_bytes(), root.external_bytes()}) > kMaxRegionBytes ||
      root.input_lengths() > root.inputs()->size() ||
      root.output_lengths() > root.outputs()->size() || !has_sound_pools(root)) {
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
  const RepeatRules* rules = nullptr;
  bool has_bands = false;
  for (std::uint32_t i = 0; i < root.steps()->size(); ++i) {
    const Code code = verify_step(plan, at(root.steps(), i), bounds, work, rules);
    has_bands |= at(root.steps(), i).to_end() != 0;
    if (code != Code::kOk) return {.code = code, .step = i};
  }
  if (rules != nullptr ? !rules->measure_work(plan, work) : has_bands) return kMalformed;
  if (root.self_test() != nullptr && !has_all_entries(*root.self_test(), root)) return kMalformed;
  if (work.value() > limits.max_work) {
    return {.code = Code::kTooMuchWork,
            .value = static_cast<std::int64_t>(std::min<std::uint64_t>(work.value(), INT64_MAX))};
  }
  return {};
}

}  // namespace ingot
