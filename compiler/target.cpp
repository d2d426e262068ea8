#include "compiler/target.h"

#include <algorithm>
#include <array>
#include <string>

#include "compiler/error.h"
#include "kernels/matmul/cortex_m.h"

namespace ingot {
namespace {

constexpr Target application_cpu(std::string_view name, std::uint32_t pointer_bytes,
                                 std::uint32_t float_width) {
  return {.name = name,
          .pointer_bytes = pointer_bytes,
          .cache_line_bytes = 64,
          .float_width = float_width,
          .int8_width = name == "x86-64" ? 16U : 8U,
          .int8_depth_log2 = name == "x86-64" ? 1U : 2U,
          .has_simd = true,
          .products_per_instruction = 16};
}

constexpr Target microcontroller(std::string_view name, Isa isa = Isa::kPortable) {
  const bool has_variants = isa != Isa::kPortable;
  const Layout int8 = has_variants ? kernels::matmul::core_layout(isa, 0) : Layout();
  return {.name = name,
          .pointer_bytes = 4,
          .cache_line_bytes = 16,
          .float_width = has_variants ? kernels::matmul::kCoreFloatWidth : 1,
          .int8_width = int8.width,
          .int8_depth_log2 = int8.depth_log2,
          .has_simd = false,
          .core_isa = isa,
          .products_per_instruction = isa == Isa::kHelium ? 4U : 1U};
}

constexpr std::array kTargets{application_cpu("x86-64", 8, 16),
                              application_cpu("aarch64", 8, 16),
                              application_cpu("armv7", 4, 8),
                              microcontroller("cortex-m0"),
                              microcontroller("cortex-m3"),
                              microcontroller("cortex-m4", Isa::kDsp),
                              microcontroller("cortex-m7", Isa::kDsp),
                              microcontroller("cortex-m33", Isa::kDsp),
                              microcontroller("cortex-m55", Isa::kHelium)};

#if defined(__aarch64__)
constexpr std::string_view kHost = "aarch64";
#else
constexpr std::string_view kHost = "x86-64";
#endif

}  // namespace

std::span<const Target> all_targets() { return kTargets; }

const Target& find_target(std::string_view name) {
  const auto* found = std::ranges::find(kTargets, name == "host" ? kHost : name, &Target::name);
  if (found != kTargets.end()) return *found;
  std::string known = "host";
  for (const Target& target : kTargets) known += fmt::format(", {}", target.name);
  fail("there is no target '{}'; choose one of {}", name, known);
}

}  // namespace ingot
