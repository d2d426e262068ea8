// Opens a plan file on the host, and works out and describes the memory that the plan needs.
#pragma once

#include <ingot/plan.h>

#include <filesystem>
#include <string>

#include "host/tensor.h"

namespace ingot::tools {

// Returns an entry point of `plan`. Throws if it has none of that name.
Plan entry_point_named(const Plan& plan, std::string_view name);
// Returns the names of the entry points, or nothing if the plan has only one.
std::vector<std::string_view> entry_point_names(const Plan& plan);

// An open `Plan`, together with the bytes that it refers to. Its custom operators are stand-ins,
// so only a `Device` can run it.
class PlanFile {
 public:
  // Both constructors throw an `Error` that names the file and says why the plan does not open.
  explicit PlanFile(const std::filesystem::path& path);
  PlanFile(const std::filesystem::path& path, Bytes bytes);
  PlanFile(const PlanFile&) = delete;
  PlanFile& operator=(const PlanFile&) = delete;

  // Makes this the entry point called `name`. An empty name changes nothing.
  void select(std::string_view name) {
    if (!name.empty()) plan_ = entry_point_named(plan_, name);
  }

  // Returns all the bytes of the file, with any that follow the plan.
  std::span<const std::byte> file() const { return bytes_; }
  const Plan& operator*() const { return plan_; }
  const Plan* operator->() const { return &plan_; }

 private:
  Bytes bytes_;
  Plan plan_;
};

// Returns the size of the `Runner` and its bindings on the plan's target.
std::size_t runner_bytes(const Plan& plan);
// Returns the total RAM on the plan's target: the arena, state, external outputs and runner.
std::size_t ram_bytes(const Plan& plan);

std::uint32_t format_of(const Plan& plan);
// Returns the names of the plan's kernels that some firmware of plan format 1 lacks, because they
// were added in a later release.
std::vector<std::string_view> later_kernels(const Plan& plan);
std::vector<std::string_view> custom_operators_of(const Plan& plan);

// Returns the names that the metadata `classes` lists.
std::vector<std::string> class_names(const Plan& plan);

Shape shape_of(const TensorInfo& info);
// Returns text such as "float32 [1, 4]".
std::string describe(Type type, const Shape& shape);

// The same for a port, whose bounded extents follow two dots.
std::string describe(const TensorInfo& port);
// Returns a few lines that give the plan's RAM, flash and amount of computation, and any special
// requirements that it places on firmware.
std::string describe_costs(std::string_view title, const Plan& plan);

}  // namespace ingot::tools
