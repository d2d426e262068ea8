// `Plan`, which validates the bytes of a compiled model and describes its inputs, outputs, steps
// and memory needs. A step is one call of a kernel, and a run executes the steps in order.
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

// The newest version of the plan format that this runtime can open.
inline constexpr std::uint32_t kFormatVersion = 2;
inline constexpr std::size_t kMostPools = 8;

// Describes one input or output tensor of a plan. Its elements are dense and in row-major order.
struct TensorInfo {
  std::string_view name;
  std::string_view alias;  // An alternative name for the tensor, or empty.
  Type type = Type::kFloat32;
  std::span<const std::uint32_t> shape;
  std::size_t bytes = 0;
  // Quantisation parameters: a stored element q represents the real value scale * (q - zero_point).
  // A scale of zero means that the tensor is not quantised.
  float scale = 0;
  std::int32_t zero_point = 0;
  // True if the tensor is stored in a separate buffer that the caller provides, and false if it is
  // stored in the arena.
  bool is_external = false;
  // Empty unless the tensor has bounded axes, whose extents vary from run to run. `shape` and
  // `bytes` are then the largest, and a run's elements lie densely at the start. The entry of a
  // fixed axis is 0. For a bounded axis of an input, it is one more than the index of its length.
  std::span<const std::uint8_t> lengths;
};

// Describes a length: the extent of some bounded axes of the inputs, which the caller sets.
struct LengthInfo {
  std::string_view name;
  std::uint32_t least = 0;
  std::uint32_t most = 0;
};

// Describes a pool: a part of the arena that is meant for one bank of RAM.
struct PoolInfo {
  std::string_view name;
  std::size_t offset = 0;          // Where the pool starts if the arena is one block.
  std::size_t bytes = 0;           // May be zero, if the plan does not need the bank.
  std::size_t capacity_bytes = 0;  // The size that the compiler was given for the bank.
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
  // `Plan::open` rejects a plan whose total work exceeds this limit. A step's work is its number of
  // multiply-accumulates or, if it has none, the number of elements that it visits. The total has
  // every branch, and the most turns of every loop.
  std::uint64_t max_work = UINT64_MAX;
};

// A validated, read-only view of a compiled model. A `Plan` is small, copyable and immutable, so
// runners on any number of threads may share one. The plan's bytes and the kernel table must
// outlive the `Plan` and its runners.
//
// A plan that opens successfully is memory-safe on the CPU: every byte that a step reads or writes
// is inside one of the step's operands, and every operand is inside its memory region.
class Plan {
 public:
  // Validates the plan in `bytes`, which must be aligned to kAlignment. `bytes` may be longer than
  // the plan, so a whole flash partition can be passed.
  static Result<Plan> open(std::span<const std::byte> bytes, KernelTable kernels,
                           const PlanLimits& limits = {});

  // Returns the name of the kernel that step `step` needs, without opening the plan. Use this after
  // `open` fails with kKernelMissing. The result is empty if `bytes` is not an intact plan or has
  // no such step.
  static std::string_view kernel_name(std::span<const std::byte> bytes, std::size_t step);

  // A plan may have several entry points, which share its weights, its state and its arena. `open`
  // gives the first. `entry_point` validates any of them, for `Runner::select`. All the functions
  // below these describe one entry point.
  std::size_t entry_point_count() const;
  // Returns an empty name if `index` is out of range, or if the plan has only one entry point.
  std::string_view entry_point_name(std::size_t index) const;
  std::optional<std::size_t> find_entry_point(std::string_view name) const;
  Result<Plan> entry_point(std::size_t index, const PlanLimits& limits = {}) const;

  std::span<const std::byte> bytes() const;
  std::string_view target() const;
  std::size_t arena_bytes() const;
  std::size_t state_bytes() const;
  // Returns the total size of the external inputs and outputs, with each padded to kAlignment.
  std::size_t external_bytes() const;
  // Returns the number of `Binding` objects that a runner needs: one for each input, output and
  // length if the plan has any external tensor, and one for each pool. Only
  // `Runner::create_in_pools` needs those for the pools.
  std::size_t binding_count() const;
  std::uint64_t work() const;
  // Returns the maximum number of threads that a run of this plan can use.
  std::uint32_t threads() const;
  bool is_for_vulkan() const;
  bool has_shaders() const;
  bool has_self_test() const;
  // Returns true if a run overwrites an input, or if an output shares memory with an input. The
  // compiler allows that only when it is needed to meet a RAM budget. This function scans every
  // step, so call it once per plan (for example, when accepting an update) and not once per run.
  bool consumes_inputs() const;

  std::size_t input_count() const;
  std::size_t output_count() const;
  std::size_t step_count() const;
  std::size_t metadata_count() const;
  std::size_t length_count() const;
  // Returns zero unless the plan was compiled with pools. Their sizes add up to `arena_bytes()`.
  std::size_t pool_count() const;

  // The seven accessors below require `index` to be less than the corresponding count.
  TensorInfo input(std::size_t index) const;
  TensorInfo output(std::size_t index) const;
  StepInfo step(std::size_t index) const;
  std::uint64_t step_work(std::size_t index) const;
  MetadataEntry metadata(std::size_t index) const;
  LengthInfo length(std::size_t index) const;
  PoolInfo pool(std::size_t index) const;

  // If a classifier's class labels were strings, its label output holds class numbers instead.
  // `label_count` returns the number of labels of output `output`. `label` returns the string for
  // class `number`, or an empty string if `number` is out of range.
  std::size_t label_count(std::size_t output) const;
  std::string_view label(std::size_t output, std::int64_t number) const;

  // These functions return the index of the input or output whose name or alias is `name`.
  std::optional<std::size_t> find_input(std::string_view name) const;
  std::optional<std::size_t> find_output(std::string_view name) const;
  std::optional<std::size_t> find_length(std::string_view name) const;
  std::optional<std::string_view> find_metadata(std::string_view key) const;

  // These two functions are meant for accelerator backends. `root` returns the verified FlatBuffer
  // (see format/plan.fbs), and `kernel` resolves a step's kernel index to the kernel itself.
  const fb::Plan& root() const;
  const Kernel* kernel(std::size_t index) const;

 private:
  Plan(const std::byte* bytes, std::uint32_t root_offset, KernelTable kernels);

  const std::byte* bytes_;
  KernelTable kernels_;
  std::uint32_t root_offset_;
  // Caches the position in `kernels_` of each of the plan's first 24 kernels, so that running a
  // step needs no search by name.
  std::array<std::uint8_t, 24> positions_{};
  std::uint32_t ninth_bits_ = 0;
};

}  // namespace ingot
