// Writes the statements of an export's example.
#include "tools/export/example.h"

#include <fmt/format.h>

#include "tools/export/c_text.h"

namespace ingot::tools {

std::string example_statements(const Plan& plan, const std::string& name, bool is_direct) {
  const std::string runner = name + "_runner()";
  std::string steps = fmt::format("  ingot_status status = {}_begin();\n", name);
  const auto then = [&](const std::string& call) {
    steps += fmt::format("  if (status.code == INGOT_OK) status = {}\n", call);
  };
  const auto bind = [&](const TensorInfo& port, const std::string& side, std::size_t index) {
    if (!port.is_external || is_direct) return;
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
    then(fmt::format("{0}_write_test_inputs();  // Yours go to {0}_set_input_floats or _raw.",
                     name));
  }
  for (std::size_t i = 0; i < plan.length_count(); ++i) {
    then(fmt::format("{2}_set_length({0}, {1}_LENGTH_{0}_MOST);", i, in_capitals(name), name));
  }
  then(fmt::format("{0}_run();  // Then call {0}_get_output_floats or {0}_output_raw.", name));
  return steps;
}

}  // namespace ingot::tools
