// Makes a `Kernel` of a custom operator that <ingot/operator.h> defined in C. `ingot header` and
// `ingot export` do that for each custom operator of a plan.
//
// A step has one output, so the operator's outputs share it. Those with wider elements come first,
// which keeps each aligned.
#pragma once

#include <ingot/kernel.h>
#include <ingot/operator.h>

#include <algorithm>

// Defines `ingot::kernels::custom_NAME`, whose symbol for C is `ingot_kernel_custom_NAME`. The
// definition is weak, so several source files of a program may have it.
// NOLINTBEGIN(bugprone-dynamic-static-initializers, misc-definitions-in-headers)
#define INGOT_OPERATOR_KERNEL(name)                                        \
  extern "C" const ingot_operator ingot_operator_##name;                   \
  namespace ingot::kernels {                                               \
  extern const Kernel custom_##name __asm__("ingot_kernel_custom_" #name); \
  [[gnu::weak]] extern constinit const Kernel custom_##name =              \
      ::ingot::custom::kernel_of<ingot_operator_##name>("custom_" #name);  \
  }
// NOLINTEND(bugprone-dynamic-static-initializers, misc-definitions-in-headers)

namespace ingot::custom {

// A plan calls the kernel of a custom operator by this prefix and the operator's name.
inline constexpr std::string_view kPrefix = "custom_";

static_assert(INGOT_MOST_OPERANDS == kMaxInputs);

// The sizes that a plan states for a step's inputs, or for its outputs.
struct Sizes {
  std::array<std::uint32_t, kMaxInputs> elements{};
  std::array<std::uint8_t, kMaxInputs> element_bytes{};
  std::array<std::uint8_t, 2> padding{};

  std::uint64_t bytes(std::size_t i) const { return std::uint64_t{elements[i]} * element_bytes[i]; }
  // Returns where output `i` starts in the step's output.
  std::uint64_t offset(std::size_t i) const {
    std::uint64_t sum = 0;
    for (std::size_t other = 0; other < kMaxInputs; ++other) {
      const int wider_by = element_bytes[other] - element_bytes[i];
      if (wider_by > 0 || (wider_by == 0 && other < i)) sum += bytes(other);
    }
    return sum;
  }
  std::uint64_t total_bytes() const {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < kMaxInputs; ++i) sum += bytes(i);
    return sum;
  }
  // Returns the extent of the step's output, which is a whole number of the widest elements.
  Extent joined() const {
    const std::uint8_t widest = std::ranges::max(element_bytes);
    std::uint64_t count = total_bytes();
    for (unsigned size = widest; size > 1; size /= 2) count = (count + 1) / 2;
    return {count, widest};
  }

  bool is_sound() const {
    for (std::size_t i = 0; i < kMaxInputs; ++i) {
      const unsigned size = element_bytes[i];
      if (size > 8 || (size & (size - 1)) != 0 || (size == 0) != (elements[i] == 0)) return false;
    }
    return true;
  }
  bool equals(std::span<const ingot_extent, kMaxInputs> extents) const {
    for (std::size_t i = 0; i < kMaxInputs; ++i) {
      if (extents[i].elements != elements[i] || extents[i].element_bytes != element_bytes[i])
        return false;
    }
    return true;
  }
};

// The start of a custom step's parameter block. The operator's own struct follows it. With these
// sizes a host can inspect, export and flash a plan although it lacks the operator's code.
struct Statement {
  Sizes inputs;
  Sizes outputs;
  std::uint64_t work = 0;

  static const Statement& at(const std::byte* params) {
    return *reinterpret_cast<const Statement*>(params);
  }
  const void* own_params() const { return this + 1; }
  std::uint64_t least_work() const {
    return std::max(std::ranges::max(inputs.elements), std::ranges::max(outputs.elements));
  }
};
static_assert(sizeof(Statement) == 72);

// Fills in `footprint` from what the plan states. That alone does not make a step safe to run.
inline bool measure_as_stated(std::span<const std::byte> params, Footprint& footprint) {
  if (params.size() < sizeof(Statement)) return false;
  const Statement& stated = Statement::at(params.data());
  if (!stated.inputs.is_sound() || !stated.outputs.is_sound()) return false;
  for (std::size_t i = 0; i < kMaxInputs; ++i)
    footprint.inputs[i] = {stated.inputs.elements[i], stated.inputs.element_bytes[i]};
  footprint.output = stated.outputs.joined();
  footprint.work = stated.work;
  return true;
}

// Accepts a step only if the operator's own code finds the sizes that the plan states. The work is
// the operator's figure, and never the plan's.
inline bool measure(const ingot_operator& code, std::span<const std::byte> params,
                    Footprint& footprint) {
  if (params.size() != sizeof(Statement) + code.params_bytes ||
      !measure_as_stated(params, footprint))
    return false;
  const Statement& stated = Statement::at(params.data());
  ingot_footprint own{};
  if (!code.measure(stated.own_params(), &own)) return false;
  footprint.work = std::max(own.work, stated.least_work());
  return stated.inputs.equals(own.inputs) && stated.outputs.equals(own.outputs);
}

inline std::uint32_t count_tiles(const Call& /*call*/) { return 1; }

inline Status run(const ingot_operator& code, const Call& call, Range tiles) {
  if (tiles.size() == 0) return {};
  const Statement& stated = Statement::at(call.params);
  std::array<const void*, kMaxInputs> inputs{};
  std::array<void*, kMaxInputs> outputs{};
  for (std::size_t i = 0; i < kMaxInputs; ++i) {
    inputs[i] = call.inputs[i];
    if (stated.outputs.elements[i] != 0) outputs[i] = call.output + stated.outputs.offset(i);
  }
  // The self-test also sees the few bytes after the last output.
  std::fill(call.output + stated.outputs.total_bytes(),
            call.output + stated.outputs.joined().bytes(), std::byte{0});
  code.run(stated.own_params(), inputs.data(), outputs.data());
  return {};
}

// What a host has in place of an operator whose code it lacks. A plan opens with it, but fails to
// run.
inline Status refuse_to_run(const Call& /*call*/, Range /*tiles*/) {
  return {.code = Code::kKernelMissing};
}
inline constexpr Kernel kStandIn{kPrefix, measure_as_stated, count_tiles, refuse_to_run};

template <const ingot_operator& kCode>
constexpr Kernel kernel_of(std::string_view name) {
  return {name,
          [](std::span<const std::byte> params, Footprint& footprint) {
            return measure(kCode, params, footprint);
          },
          count_tiles, [](const Call& call, Range tiles) { return run(kCode, call, tiles); }};
}

}  // namespace ingot::custom
