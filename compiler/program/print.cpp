// Formats a program's ports, steps and operands as lines of text.
#include "compiler/program/print.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace ingot {

std::string to_string(const Program& program) {
  const auto operand = [&](const std::optional<Access>& access) -> std::string {
    if (!access) return "-";
    const Buffer& buffer = program.buffers[access->buffer];
    const char kind = buffer.is_in_arena() || buffer.is_prefetched() ? 'b'
                      : buffer.constant                              ? 'c'
                      : buffer.home == Buffer::Home::kState          ? 's'
                                                                     : 'x';
    return fmt::format("{}{}[{}:{}]", kind, access->buffer, access->offset, access->end());
  };
  std::string text;
  for (const ProgramPort& port : program.inputs)
    text += fmt::format("input {:?} = {}\n", port.name, operand(port.data));
  for (const Step& step : program.steps) {
    std::vector<std::string> inputs;
    std::ranges::transform(step.inputs, std::back_inserter(inputs), operand);
    text += fmt::format("{} = {}({}){}  {:?}\n", operand(step.output), step.kernel->name,
                        fmt::join(inputs, ", "),
                        step.scratch ? " scratch " + operand(step.scratch) : "", step.name);
  }
  for (const ProgramPort& port : program.outputs)
    text += fmt::format("output {:?} = {}\n", port.name, operand(port.data));
  return text;
}

}  // namespace ingot
