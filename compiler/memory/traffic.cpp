// The estimate needs only a step's footprint, so it knows no operator. It has to rank buffers, not
// to predict a count.
//
// A step that multiplies and accumulates loads each of its two factors about once in four products,
// since it keeps a tile of them in registers. If it has scratch, it stages its first input there
// and loads that instead. Any other step touches each operand once for each element that it visits.
#include "compiler/memory/traffic.h"

#include "kernels/catalog/catalog.h"

namespace ingot {

Traffic estimate_traffic(const Kernel& kernel, const Footprint& footprint,
                         std::size_t scratch_bytes) {
  constexpr std::uint64_t kProductsPerLoad = 4;
  const std::uint64_t work = footprint.work.value();
  const bool multiplies = entry_of(kernel).group.work_is_products;
  const std::uint64_t loads = multiplies ? work / kProductsPerLoad : work;
  Traffic traffic{.output = std::min(footprint.output.elements.value(), work)};
  for (std::size_t i = 0; i < kMaxInputs; ++i) {
    const std::uint64_t elements = footprint.inputs[i].elements.value();
    if (!footprint.inputs[i].used()) continue;
    traffic.inputs[i] = !multiplies ? loads : std::max(i < 2 ? loads : traffic.output, elements);
  }
  if (scratch_bytes != 0) {
    traffic.scratch = loads;
    traffic.inputs[0] = std::min(footprint.inputs[0].elements.value(), work);
  }
  return traffic;
}

std::vector<std::uint64_t> estimate_accesses(const Program& program) {
  std::vector<std::uint64_t> accesses(program.buffers.size());
  const std::vector<Count> turns = count_turns(program);
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    const Step& step = program.steps[i];
    const auto add = [&](const std::optional<Access>& access, std::uint64_t count) {
      if (access) accesses[access->buffer] = (turns[i] * count + accesses[access->buffer]).value();
    };
    const Traffic traffic =
        estimate_traffic(*step.kernel, step.footprint, step.scratch ? step.scratch->bytes : 0);
    for (std::size_t j = 0; j < step.inputs.size(); ++j) add(step.inputs[j], traffic.inputs.at(j));
    add(step.output, traffic.output);
    add(step.scratch, traffic.scratch);
  }
  return accesses;
}

}  // namespace ingot
