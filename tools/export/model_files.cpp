// The text of an export's header, source and example.
#include "tools/export/model_files.h"

#include <fmt/format.h>

namespace ingot::tools {
namespace {

// In these texts, {0} is the export's name and {1} is that name in capitals. Most functions are
// inline, so that firmware links the self-test and float arithmetic only if it calls them.
constexpr std::string_view kInterface =
    R"(// Opens the plan, and starts the model afresh in static memory of the right size. If you leave this
// out, the first call of a function below does it.
ingot_status {0}_begin(void);
// Returns the model's runner, for the functions of ingot.h, or null if `{0}_begin` fails.
ingot_runner* {0}_runner(void);

// Checks on this chip that every step gives the compiler's result. It overwrites the inputs and the
// outputs, and resets the state.
static inline ingot_status {0}_self_test(void) {{
  ingot_runner* runner = {0}_runner();
  return runner ? ingot_self_test(runner, NULL, NULL, 0) : {0}_begin();
}}

// Sets a float or quantised input from real numbers.
static inline ingot_status {0}_set_input_floats(size_t input, const float* values, size_t count) {{
  ingot_runner* runner = {0}_runner();
  return runner ? ingot_runner_set_input_floats(runner, input, values, count) : {0}_begin();
}}

// Sets an input from elements of its own type.
static inline ingot_status {0}_set_input_raw(size_t input, const void* data, size_t bytes) {{
  ingot_runner* runner = {0}_runner();
  if (!runner) return {0}_begin();
  const uint32_t type = ingot_plan_input(ingot_runner_plan(runner), input).type;
  return ingot_runner_set_input(runner, input, type, data, bytes);
}}

static inline ingot_status {0}_run(void) {{
  ingot_runner* runner = {0}_runner();
  return runner ? ingot_runner_run(runner) : {0}_begin();
}}

// Reads a float or quantised output as real numbers. `values` has room for `count` of them.
static inline ingot_status {0}_get_output_floats(size_t output, float* values, size_t count) {{
  ingot_runner* runner = {0}_runner();
  return runner ? ingot_runner_get_output_floats(runner, output, values, count) : {0}_begin();
}}

// Returns the elements of an output in their own type, or null if there is no such output.
static inline const void* {0}_output_raw(size_t output) {{
  const ingot_runner* runner = {0}_runner();
  if (!runner) return NULL;
  return ingot_runner_output(runner, output, ingot_plan_output(ingot_runner_plan(runner), output).type);
}}

// Sets up a runner of yours in the same static memory, in place of the functions above.
ingot_status {0}_create(ingot_runner* runner);

// For ingot_plan_open, if you provide the memory.
extern const unsigned char {0}_plan_data[{1}_PLAN_BYTES];
extern const ingot_kernel_table {0}_kernels;
)";

constexpr std::string_view kFunctions = R"(static ingot_runner own_runner;
static bool has_begun;

ingot_status {0}_begin(void) {{
  const ingot_status status = {0}_create(&own_runner);
  has_begun = status.code == INGOT_OK;
  return status;
}}

ingot_runner* {0}_runner(void) {{
  return has_begun || {0}_begin().code == INGOT_OK ? &own_runner : NULL;
}}
)";

// Returns the definition of an array, which goes into the linker section `macro` if that is
// defined.
std::string placed(const std::string& macro, const std::string& declaration,
                   const std::string& value = "") {
  return fmt::format("#ifdef {0}\n__attribute__((section({0})))\n#endif\n{1}{2};\n", macro,
                     declaration, value);
}

}  // namespace

std::string header_for(const Plan& plan, const std::string& name) {
  const std::string prefix = in_capitals(name);
  return fmt::format(R"({0} ingot.h has the rest of the API.
#ifndef {1}_EXPORTED_H
#define {1}_EXPORTED_H

#include "ingot.h"

{2}
#ifdef __cplusplus
extern "C" {{
#endif

{3}
#ifdef __cplusplus
}}
#endif
#endif
)",
                     kGenerated, prefix, define_sizes(plan, name),
                     fmt::format(kInterface, name, prefix));
}

std::string source_for(const Plan& plan, const std::string& name, const KernelNames& kernels) {
  const std::string prefix = in_capitals(name);
  std::string memory;
  std::string options;
  for (const auto& [region, bytes] :
       {std::pair{"arena", plan.arena_bytes()}, {"state", plan.state_bytes()}}) {
    if (bytes == 0) continue;
    // With -fdata-sections, the label names the array's section, in C and in C++ alike.
    memory +=
        placed(fmt::format("{}_{}_SECTION", prefix, in_capitals(region)),
               fmt::format(R"(static unsigned char {0}[{1}] __asm__("{2}_{0}") INGOT_ALIGNED)",
                           region, bytes, name));
    options += fmt::format("  options.{0} = {0};\n  options.{0}_bytes = sizeof {0};\n", region);
  }
  if (plan.binding_count() != 0) {
    options += fmt::format(
        "  static ingot_binding bindings[{0}];\n  options.bindings = bindings;\n  "
        "options.binding_count = {0};\n",
        plan.binding_count());
  }
  const std::string data = placed(
      prefix + "_PLAN_SECTION",
      fmt::format("const unsigned char {}_plan_data[{}_PLAN_BYTES] __attribute__((aligned(64)))",
                  name, prefix),
      " = " + list_bytes(plan.bytes()));
  return fmt::format(R"({2}
#include "{0}.h"

#include <string.h>

{3}
{4}
ingot_status {0}_create(ingot_runner* runner) {{
  ingot_runner_options options;
  memset(&options, 0, sizeof options);
{5}  ingot_plan plan;
  const ingot_status status = ingot_plan_open(&plan, {0}_plan_data, {1}_PLAN_BYTES, {0}_kernels, NULL);
  return status.code == INGOT_OK ? ingot_runner_create(runner, &plan, &options) : status;
}}

{6}
{7})",
                     name, prefix, kGenerated, define_kernels(kernels, name, ""), memory, options,
                     fmt::format(kFunctions, name), data);
}

std::string example_for(const Plan& plan, const std::string& name) {
  const std::string runner = name + "_runner()";
  std::string steps;
  const auto then = [&](const std::string& call) {
    steps += fmt::format("  if (status.code == INGOT_OK) status = {}\n", call);
  };
  const auto bind = [&](const TensorInfo& port, const std::string& side, std::size_t index) {
    if (!port.is_external) return;
    const std::string macro = in_capitals(fmt::format("{}_{}_{}", name, side, index));
    steps +=
        fmt::format("  static unsigned char {}_{}[{}_BYTES] INGOT_ALIGNED;\n", side, index, macro);
    then(fmt::format("ingot_runner_bind_{0}({3}, {1}, {2}_TYPE, {0}_{1}, {2}_BYTES);", side, index,
                     macro, runner));
  };
  for (std::size_t i = 0; i < plan.input_count(); ++i) bind(plan.input(i), "input", i);
  for (std::size_t i = 0; i < plan.output_count(); ++i) bind(plan.output(i), "output", i);
  if (plan.has_self_test()) {
    then(name + "_self_test();");
    then(fmt::format("ingot_write_test_inputs({});  // Yours go to {}_set_input_floats or _raw.",
                     runner, name));
  }
  for (std::size_t i = 0; i < plan.length_count(); ++i) {
    then(fmt::format("ingot_runner_set_length({2}, {0}, {1}_LENGTH_{0}_MOST);", i,
                     in_capitals(name), runner));
  }
  then(fmt::format("{0}_run();  // Then call {0}_get_output_floats or {0}_output_raw.", name));
  return fmt::format(
      "#include \"{0}.h\"\n// To make this a program of its own, compile it with "
      "-D{0}_example=main.\n"
      "int {0}_example(void) {{\n  ingot_status status = {0}_begin();\n{1}"
      "  return (int)status.code;\n}}\n",
      name, steps);
}

}  // namespace ingot::tools
