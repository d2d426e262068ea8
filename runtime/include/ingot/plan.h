#pragma once

#include <ingot/kernel.h>
#include <ingot/status.h>
#include <ingot/type.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace ingot {
namespace fb {
struct Plan;
}

// The newest format that this runtime opens.
inline constexpr std::uint32_t kFormatVersion = 1;

// An input or output of a plan, dense and row-major.
struct TensorInfo {
  std::string_view name;
  std::string_view alias;  // A second name, or empty.
  Type type = Type::kFloat32;
  std::span<const std::uint32_t> shape;
  std::size_t bytes = 0;
  // Unless the scale is zero, an element q stands for scale * (q - zero_point).
  float scale = 0;
  std::int32_t zero_point = 0;
  // Whether it is in a buffer of the caller's, and not in the arena.
  bool is_external = false;
};

struct StepInfo {
  std::string_view name;
  const Kernel* kernel = nullptr;
  bool has_shader = false;
};

struct MetadataEntry {
  std::string_view key;
  std::string_view value;
};

struct PlanLimits {
  // Refuse a plan whose steps' work (multiply-accumulates, or else elements visited) is more.
  std::uint64_t max_work = UINT64_MAX;
};

// A checked view of a compiled model. It is small, copyable and immutable, so runners on any number
// of threads may share one. The bytes and the kernel table must outlive it and its runners.
//
// A plan that opens cannot leave its memory: every byte that a step reads or writes on the CPU lies
// inside an operand, and every operand inside its region.
class Plan {
 public:
  // `bytes` starts at a multiple of kAlignment and may run on past the plan's end, as a flash
  // partition does.
  static Result<Plan> open(std::span<const std::byte> bytes, KernelTable kernels,
                           const PlanLimits& limits = {});

  // After `open` said kKernelMissing, the name of the kernel that the step needs. Empty if the
  // bytes are no sound plan or have no such step.
  static std::string_view kernel_name(std::span<const std::byte> bytes, std::size_t step);

  std::span<const std::byte> bytes() const;
  std::string_view target() const;
  std::size_t arena_bytes() const;
  std::size_t state_bytes() const;
  // All of the external inputs and outputs together, each padded to kAlignment.
  std::size_t external_bytes() const;
  // How many of `Binding` a runner needs: none, or one for each input and output.
  std::size_t binding_count() const;
  std::uint64_t work() const;
  // The most that a run can use.
  std::uint32_t threads() const;
  bool is_for_vulkan() const;
  bool has_shaders() const;
  bool has_self_test() const;
  // Whether a run overwrites some input, or some output shares its bytes with one. The compiler
  // allows that only to meet a RAM budget. This reads every step, so ask once, as for an update.
  bool consumes_inputs() const;

  std::size_t input_count() const;
  std::size_t output_count() const;
  std::size_t step_count() const;
  std::size_t metadata_count() const;

  // These require an index below the count.
  TensorInfo input(std::size_t index) const;
  TensorInfo output(std::size_t index) const;
  StepInfo step(std::size_t index) const;
  std::uint64_t step_work(std::size_t index) const;
  MetadataEntry metadata(std::size_t index) const;

  // An output of class labels that were strings holds their numbers. These give how many there are,
  // and the name of one; any other number has an empty name.
  std::size_t label_count(std::size_t output) const;
  std::string_view label(std::size_t output, std::int64_t number) const;

  // The position of the input or output with this name or alias.
  std::optional<std::size_t> find_input(std::string_view name) const;
  std::optional<std::size_t> find_output(std::string_view name) const;
  std::optional<std::string_view> find_metadata(std::string_view key) const;

  // For backends: the verified FlatBuffer (format/plan.fbs), and the kernel that a step names.
  const fb::Plan& root() const;
  const Kernel* kernel(std::size_t index) const;

 private:
  Plan(const std::byte* bytes, KernelTable kernels);

  const std::byte* bytes_;
  KernelTable kernels_;
  // Where the plan's first kernels are in the table, so that a step need not search by name.
  std::array<std::uint8_t, 32> positions_{};
};

}  // namespace ingot
