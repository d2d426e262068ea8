// Assembles plans by hand, step by step, so that a Vulkan test can choose the address of every
// operand.
#pragma once

#include <ingot/kernels.h>
#include <ingot/plan.h>

#include <string>
#include <vector>

#include "compiler/program/vulkan_options.h"
#include "format/plan_generated.h"
#include "format/write.h"
#include "host/bytes.h"

namespace ingot::testing {

class PlanBuilder {
 public:
  PlanBuilder() { plan_.target = "x86-64"; }

  // `reserve` allocates an operand in `region`, and `constant` adds one to the plan's constants.
  // The operand starts `skew` bytes past a multiple of `kAlignment`.
  fb::Operand reserve(std::size_t bytes, fb::Region region = fb::Region::Arena,
                      std::size_t skew = 0);
  fb::Operand constant(const Bytes& bytes, std::size_t skew = 0);

  void add_step(const Kernel& kernel, const Bytes& params, std::vector<fb::Operand> inputs,
                fb::Operand output);

  // Declares `input` and `output` as the plan's int32 input and output. The backend takes its
  // whole-run path, which keeps the state on the device, only for a plan that has outputs.
  void add_ports(fb::Operand input, fb::Operand output);

  Bytes for_cpu() const { return serialize_plan(plan_); }
  Bytes for_vulkan(const VulkanOptions& options = {},
                   std::vector<std::string>* notes = nullptr) const;

 private:
  fb::PlanT plan_;
};

// Returns the `copy` kernel under the name "app_copy". It mimics an application's own kernel, which
// has no shader.
const Kernel& own_copy();
// Opens a plan with all the built-in kernels and `own_copy()`. Fails the test if the plan does not
// open.
Plan open_plan(const Bytes& bytes);

}  // namespace ingot::testing
