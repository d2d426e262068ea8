// Makes the chosen inputs and outputs external. Usually a port's buffer just changes its home, and
// steps use the caller's memory directly. If the buffer is shared by several ports or is not in the
// arena, the port gets a new external buffer and a copy step instead.
//
// For example, take y = conv(x), where y is returned under two names. With
// `--external image --external scores`:
//
//   port              tensor           result
//   input "image"     x, 1024 bytes    x is external, and conv reads the caller's buffer
//   output "scores"   y, 256 bytes     a new last step copies y to the caller's buffer
//   output "logits"   y, 256 bytes     y stays in the arena
//
// The arena then holds 256 bytes of tensors instead of 1280.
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
  // A tensor that serves as several ports, such as both an input and an output, stays in the arena,
  // and a step copies between it and the external buffer. A tensor that is outside the arena, such
  // as a constant, needs a copy too.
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
