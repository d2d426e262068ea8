// Plans put together step by step, with addresses that the test chooses.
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

  // Each starts `skew` bytes past a multiple of kAlignment.
  fb::Operand reserve(std::size_t bytes, fb::Region region = fb::Region::Arena,
                      std::size_t skew = 0);
  fb::Operand constant(const Bytes& bytes, std::size_t skew = 0);

  void add_step(const Kernel& kernel, const Bytes& params, std::vector<fb::Operand> inputs,
                fb::Operand output);

  // Of int32s. A plan with outputs is run whole.
  void add_ports(fb::Operand input, fb::Operand output);

  Bytes for_cpu() const { return serialize_plan(plan_); }
  Bytes for_vulkan(const VulkanOptions& options = {},
                   std::vector<std::string>* notes = nullptr) const;

 private:
  fb::PlanT plan_;
};

// `copy` by another name, which `open_plan` knows.
const Kernel& own_copy();
// Requires bytes that open.
Plan open_plan(const Bytes& bytes);

}  // namespace ingot::testing
