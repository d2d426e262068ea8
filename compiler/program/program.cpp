// Builds the plain copy step that state updates and memory planning insert into a program.
#include "compiler/program/program.h"

#include <ingot/kernels.h>

#include "base/expect.h"
#include "format/write.h"
#include "kernels/copy/copy_generated.h"

namespace ingot {

Step copy_step(std::string name, const Program& program, Access from, Access to) {
  const std::size_t size = element_bytes(program.buffers[from.buffer].type);
  const fb::CopyT params{
      .axes = {{static_cast<std::uint32_t>(to.bytes / size), from.bytes == to.bytes ? 1 : 0, 1, 0}},
      .element_bytes = static_cast<std::uint8_t>(size)};
  Step step{.name = std::move(name),
            .kernel = &kernels::copy,
            .params = serialize_params(params),
            .inputs = {from},
            .output = to};
  expect(kernels::copy.measure(step.params, step.footprint));
  return step;
}

std::vector<Count> count_turns(const Program& program) {
  std::vector<Count> open{1};
  std::vector<Count> turns;
  for (const Step& step : program.steps) {
    turns.push_back(open.back());
    if (step.role == Step::Role::kBegin) open.push_back(open.back() * step.most_turns);
    if (step.role == Step::Role::kEnd) open.pop_back();
  }
  return turns;
}

}  // namespace ingot
