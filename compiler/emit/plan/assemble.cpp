// Converts a program's ports, steps and buffers into the plan's FlatBuffers objects.
#include "compiler/emit/plan/assemble.h"

#include <algorithm>

#include "compiler/program/constant_pool.h"
#include "format/write.h"
#include "kernels/catalog/catalog.h"

namespace ingot {
namespace {

// Returns the number of threads for `step`, at most `most`. Each thread should get a few
// microseconds of work, or synchronising the threads costs more than it saves.
std::uint8_t threads_for(const Step& step, std::uint32_t most) {
  const std::uint64_t least_work = entry_of(*step.kernel).group.least_work_per_thread;
  return static_cast<std::uint8_t>(
      std::clamp<std::uint64_t>(step.footprint.work.value() / least_work, 1, most));
}

std::uint8_t count_lengths(const std::vector<ProgramPort>& ports) {
  const auto count =
      std::ranges::count_if(ports, [](const ProgramPort& port) { return port.range.has_value(); });
  return static_cast<std::uint8_t>(count);
}

class Assembler {
 public:
  Assembler(const Program& program, const Placement& placement, ConstantPool& constants,
            fb::PlanT& plan)
      : program_(program),
        placement_(placement),
        plan_(plan),
        constants_(constants),
        stored_(program.buffers.size()) {}

  std::unique_ptr<fb::PortT> port(const ProgramPort& port) {
    auto result = std::make_unique<fb::PortT>();
    result->name = port.name;
    result->alias = port.alias;
    result->labels = port.labels;
    result->lengths = port.lengths;
    if (port.range) {
      result->least = static_cast<std::uint32_t>(port.range->first);
      result->most = static_cast<std::uint32_t>(port.range->second);
    }
    result->type = static_cast<std::uint8_t>(port.type.element);
    for (const std::int64_t extent : port.type.shape)
      result->shape.push_back(static_cast<std::uint32_t>(extent));
    result->data = operand(port.data);
    if (port.type.quantization && port.type.quantization->is_per_tensor()) {
      result->scale = port.type.quantization->scales[0];
      result->zero_point = port.type.quantization->zero_points[0];
    }
    return result;
  }

  std::unique_ptr<fb::StepT> step(const Step& step) {
    auto result = std::make_unique<fb::StepT>();
    result->name = step.name;
    const auto known = std::ranges::find(plan_.kernels, step.kernel->name);
    result->kernel = static_cast<std::uint16_t>(known - plan_.kernels.begin());
    if (known == plan_.kernels.end()) plan_.kernels.emplace_back(step.kernel->name);
    result->params = constants_.add(step.folded ? table_of(*step.folded) : step.params);
    result->to_end = step.to_end;
    result->prefetches = program_.buffers[step.output.buffer].is_prefetched();
    for (const std::optional<Access>& input : step.inputs)
      result->inputs.push_back(input ? operand(*input) : fb::Operand());
    result->output = operand(step.output);
    result->threads = threads_for(step, program_.threads);
    if (step.scratch) result->scratch = std::make_unique<fb::Operand>(operand(*step.scratch));
    return result;
  }

  std::unique_ptr<fb::Operand> initial_state() {
    if (placement_.initial_state.empty()) return nullptr;
    return std::make_unique<fb::Operand>(constants_.add(placement_.initial_state));
  }

 private:
  Bytes table_of(const FoldedBands& folded) {
    fb::BandsT table = folded.table;
    for (fb::Band& band : table.bands) {
      band = {constants_.add(folded.turns[band.params()].params).offset(),
              band.output_shift(),
              band.input_shift(),
              band.other_shift(),
              band.other_input(),
              band.to_end()};
    }
    return serialize_params(table);
  }

  fb::Operand operand(const Access& access) {
    const Buffer& buffer = program_.buffers[access.buffer];
    const auto within = [&](fb::Region region, std::size_t base) {
      return fb::Operand(static_cast<std::uint32_t>(base + access.offset),
                         static_cast<std::uint32_t>(access.bytes), region);
    };
    if (buffer.is_in_arena() || buffer.is_prefetched())
      return within(fb::Region::Arena, placement_.arena_offset(access.buffer));
    if (buffer.constant) {
      std::optional<fb::Operand>& stored = stored_[access.buffer];
      if (!stored) stored = constants_.add(*buffer.constant);
      return within(fb::Region::Constants, stored->offset());
    }
    return within(buffer.home == Buffer::Home::kState    ? fb::Region::State
                  : buffer.home == Buffer::Home::kCursor ? fb::Region::Cursor
                                                         : fb::Region::External,
                  placement_.offsets[access.buffer]);
  }

  const Program& program_;
  const Placement& placement_;
  fb::PlanT& plan_;
  ConstantPool& constants_;
  std::vector<std::optional<fb::Operand>> stored_;
};

}  // namespace

fb::PlanT assemble(const Program& program, const Placement& placement, const Target& target,
                   ConstantPool& constants, std::vector<std::string> kernels) {
  fb::PlanT plan;
  plan.kernels = std::move(kernels);
  plan.target = target.name;
  plan.arena_bytes = static_cast<std::uint32_t>(placement.arena_bytes);
  plan.state_bytes = static_cast<std::uint32_t>(placement.state_bytes);
  plan.external_bytes = static_cast<std::uint32_t>(placement.external_bytes);
  for (const auto& [bank, bytes] : placement.pools) {
    plan.pools.push_back(std::make_unique<fb::ArenaPoolT>(fb::ArenaPoolT{
        .name = bank.name,
        .bytes = static_cast<std::uint32_t>(bytes),
        .capacity = static_cast<std::uint32_t>(std::min<std::size_t>(bank.bytes, UINT32_MAX))}));
  }
  // Reserve the constants in advance, because a reallocation would briefly hold the weights twice.
  // The estimate includes a value for each input, which the self-test may add.
  std::size_t room = placement.initial_state.size() + 512 * (program.steps.size() + 8);
  for (const Buffer& buffer : program.buffers)
    room += buffer.constant && !buffer.is_prefetched() ? buffer.bytes + 64 : 0;
  for (const ProgramPort& port : program.inputs) room += port.type.bytes() + 64;
  constants.reserve(room);
  Assembler assembler(program, placement, constants, plan);
  plan.input_lengths = count_lengths(program.inputs);
  plan.output_lengths = count_lengths(program.outputs);
  plan.initial_state = assembler.initial_state();
  for (const ProgramPort& port : program.inputs) plan.inputs.push_back(assembler.port(port));
  for (const Step& step : program.steps) plan.steps.push_back(assembler.step(step));
  for (const ProgramPort& port : program.outputs) plan.outputs.push_back(assembler.port(port));
  return plan;
}

}  // namespace ingot
