// Writes the model's part of an export that holds the plan and opens it on the device.
#include <fmt/format.h>

#include "tools/export/interface.h"
#include "tools/export/memory.h"
#include "tools/export/model_source.h"

namespace ingot::tools {
namespace {

// Returns the statements that give `options` the export's static memory.
std::string give_memory(const Plan& plan) {
  std::string text;
  const std::size_t arena_bytes = plan.pool_count() == 0 ? plan.arena_bytes() : 0;
  for (const auto& [region, bytes] :
       {std::pair{"arena", arena_bytes}, {"state", plan.state_bytes()}}) {
    if (bytes != 0)
      text += fmt::format("  options.{0} = {0};\n  options.{0}_bytes = sizeof {0};\n", region);
  }
  if (plan.binding_count() == 0) return text;
  return text + fmt::format(
                    "  static ingot_binding bindings[{0}];\n  options.bindings = bindings;\n"
                    "  options.binding_count = {0};\n",
                    plan.binding_count());
}

// Returns the statements that create `runner` from `plan` and `options`, and return the status.
std::string create_runner(const Plan& plan) {
  if (plan.pool_count() == 0) return "  return ingot_runner_create(runner, &plan, &options);\n";
  std::vector<std::string> pools;
  for (const WorkingArray& array : working_arrays(plan))
    pools.push_back(array.bytes == 0 ? "{}" : fmt::format("{{{0}, sizeof {0}}}", array.name));
  return fmt::format(
      "  const ingot_pool pools[] = {{{}}};\n"
      "  return ingot_runner_create_in_pools(runner, &plan, pools, {}, &options);\n",
      fmt::join(pools, ", "), pools.size());
}

}  // namespace

std::string plan_source(const Plan& plan, const std::string& name, const KernelNames& kernels) {
  const std::string prefix = in_capitals(name);
  const std::string data = in_section(
      name, "plan",
      fmt::format(
          "const unsigned char {}_plan_data[{}_PLAN_BYTES] __attribute__((aligned(64))) = {}", name,
          prefix, list_bytes(plan.bytes())));
  return fmt::format(
      R"({kernels}
namespace {name}_model {{

{memory}static ingot_runner own_runner;
static bool has_begun;

static uint32_t input_type(const ingot_runner* runner, size_t input) {{
  return ingot_plan_input(ingot_runner_plan(runner), input).type;
}}

static uint32_t output_type(const ingot_runner* runner, size_t output) {{
  return ingot_plan_output(ingot_runner_plan(runner), output).type;
}}

static ingot_status select_entry(ingot_runner* runner, size_t index) {{
  ingot_plan entry;
  const ingot_status status = ingot_plan_open_entry_point(&entry, ingot_runner_plan(runner), index, NULL);
  return status.code == INGOT_OK ? ingot_runner_select(runner, &entry, NULL) : status;
}}

}}  // namespace {name}_model

ingot_status {name}_create(ingot_runner* runner) {{
  using namespace {name}_model;
  ingot_runner_options options{{}};
{options}  ingot_plan plan;
  const ingot_status status = ingot_plan_open(&plan, {name}_plan_data, {prefix}_PLAN_BYTES, {name}_kernels, NULL);
  if (status.code != INGOT_OK) return status;
{create}}}

ingot_status {name}_begin(void) {{
  const ingot_status status = {name}_create(&{name}_model::own_runner);
  {name}_model::has_begun = status.code == INGOT_OK;
  return status;
}}

ingot_runner* {name}_runner(void) {{
  return {name}_model::has_begun || {name}_begin().code == INGOT_OK ? &{name}_model::own_runner : NULL;
}}
{interface}
{data})",
      fmt::arg("name", name), fmt::arg("prefix", prefix),
      fmt::arg("kernels", define_kernels(kernels, name, "")),
      fmt::arg("memory", define_memory(plan, name, /*is_direct=*/false)),
      fmt::arg("create", create_runner(plan)), fmt::arg("options", give_memory(plan)),
      fmt::arg("interface", define_interface(plan, name, false)), fmt::arg("data", data));
}

}  // namespace ingot::tools
