// Writes the addresses and the arrays of a direct export.
#include "tools/export/direct_text.h"

#include <fmt/format.h>
#include <ingot/kernels.h>

#include "host/custom_kernels.h"
#include "tools/export/memory.h"

namespace ingot::tools {

std::string address_text(const Plan& plan, const fb::Operand& operand) {
  if (operand.region() == fb::Region::None || operand.bytes() == 0) return "nullptr";
  if (operand.region() == fb::Region::Constants)
    return fmt::format("constants + {}", operand.offset());
  if (operand.region() == fb::Region::State) return fmt::format("state + {}", operand.offset());
  if (operand.region() == fb::Region::External)
    return fmt::format("external + {}", operand.offset());
  for (const WorkingArray& array : working_arrays(plan)) {
    if (operand.offset() - array.offset < array.bytes)
      return fmt::format("{} + {}", array.name, operand.offset() - array.offset);
  }
  return "nullptr";
}

std::string span_text(const Plan& plan, const fb::Operand& operand) {
  if (operand.bytes() == 0) return "{}";
  return fmt::format("{{{}, {}}}", address_text(plan, operand), operand.bytes());
}

std::string function_text(const Plan& plan, std::size_t index) {
  const std::string_view kernel = plan.step(index).kernel->name;
  const std::string_view custom = custom_operator_of(kernel);
  if (custom.empty()) return fmt::format("straight::{}", kernel);
  return fmt::format("direct::run_operator<ingot_operator_{}, {}>", custom,
                     at(plan.root().steps(), index).params()->bytes());
}

bool ends_bands(const Plan& plan, std::size_t index) {
  const Kernel* kernel = plan.step(index).kernel;
  return kernel == &kernels::control_first_band || kernel == &kernels::control_next_band;
}

std::string define_array(std::string& text, std::string_view type, std::string_view name,
                         const std::vector<std::string>& elements) {
  if (elements.empty()) return "{}";
  text += fmt::format("static constexpr {} {}[] = {{\n    {}}};\n", type, name,
                      fmt::join(elements, ",\n    "));
  return std::string(name);
}

}  // namespace ingot::tools
