#include "compiler/memory/external.h"

#include <fmt/format.h>

#include "host/error.h"

namespace ingot {
namespace {

bool answers_to(const ProgramPort& port, const std::string& name) {
  return port.name == name || (!port.alias.empty() && port.alias == name);
}

void check_names(const Program& program, const MemoryOptions& options) {
  std::set<std::string> unknown = options.external;
  std::vector<std::string> known;
  for (const auto* ports : {&program.inputs, &program.outputs}) {
    for (const ProgramPort& port : *ports) {
      std::erase_if(unknown, [&](const std::string& name) { return answers_to(port, name); });
      known.push_back(fmt::format("'{}'", port.name));
    }
  }
  if (!unknown.empty()) {
    fail("--external names '{}', which is no input or output of the plan; those are {}",
         *unknown.begin(), fmt::join(known, ", "));
  }
}

}  // namespace

void make_external(Program& program, const MemoryOptions& options) {
  check_names(program, options);
  const auto is_chosen = [&](const ProgramPort& port) {
    const auto names_it = [&](const std::string& name) { return answers_to(port, name); };
    return port.data.bytes != 0 &&
           (options.are_all_external || std::ranges::any_of(options.external, names_it));
  };
  const auto new_buffer = [&](const ProgramPort& port) {
    return program.add_buffer({port.type.element, port.data.bytes});
  };
  std::vector<std::size_t> ports_in(program.buffers.size());
  for (const auto* ports : {&program.inputs, &program.outputs}) {
    for (const ProgramPort& port : *ports) ++ports_in[port.data.buffer];
  }
  // A tensor that is two ports at once stays in the arena.
  const auto needs_copy = [&](const ProgramPort& port) {
    return ports_in[port.data.buffer] > 1 || !program.buffers[port.data.buffer].is_in_arena();
  };
  for (ProgramPort& port : program.inputs) {
    if (!is_chosen(port)) continue;
    if (needs_copy(port)) {
      const Access inner = std::exchange(port.data, new_buffer(port));
      program.steps.insert(program.steps.begin(), copy_step(port.name, program, port.data, inner));
    }
    program.buffers[port.data.buffer].home = Buffer::Home::kExternal;
  }
  for (ProgramPort& port : program.outputs) {
    if (!is_chosen(port)) continue;
    if (needs_copy(port)) {
      const Access inner = std::exchange(port.data, new_buffer(port));
      program.steps.push_back(copy_step(port.name, program, inner, port.data));
    }
    program.buffers[port.data.buffer].home = Buffer::Home::kExternal;
  }
}

}  // namespace ingot
