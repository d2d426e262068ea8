#pragma once

#include <ingot/plan.h>

#include <filesystem>
#include <string>

#include "host/tensor.h"

namespace ingot::tools {

// An open plan and the bytes that it views.
class PlanFile {
 public:
  // These throw an `Error` that names the file and says why it does not open.
  explicit PlanFile(const std::filesystem::path& path);
  PlanFile(const std::filesystem::path& path, Bytes bytes);
  PlanFile(const PlanFile&) = delete;
  PlanFile& operator=(const PlanFile&) = delete;

  const Plan& operator*() const { return plan_; }
  const Plan* operator->() const { return &plan_; }

 private:
  Bytes bytes_;
  Plan plan_;
};

// On the plan's target: the `Runner`, and that with every region that a run writes.
std::size_t runner_bytes(const Plan& plan);
std::size_t ram_bytes(const Plan& plan);

std::uint32_t format_of(const Plan& plan);
// The plan's kernels that the first firmware of format 1 lacks.
std::vector<std::string_view> later_kernels(const Plan& plan);

Shape shape_of(const TensorInfo& info);
// Such as "float32 [1, 4]".
std::string describe(Type type, const Shape& shape);

// Some lines with the RAM, flash and work that the plan takes, and what it asks of firmware.
std::string describe_costs(std::string_view title, const Plan& plan);

}  // namespace ingot::tools
