// Checks a plan for overwrites by simulating a run. Instead of a value, each address holds a label
// that says which byte of which buffer was last written there. Every read must find the label that
// the program expects.
//
// In this example, a has 64 bytes, b and c have 32 each, and c was wrongly placed at address 32:
//
//   addresses      0 to 31    32 to 63    64 to 95
//   a = f(x)       a[0, 32)   a[32, 64)
//   b = g(a)       a[0, 32)   a[32, 64)   b[0, 32)
//   c = h(b)       a[0, 32)   c[0, 32)    b[0, 32)
//   y = k(a, c)    finds only 32 of the 64 bytes of a, so the checker throws
#include "compiler/memory/check.h"

#include "base/rounding.h"
#include "host/byte_map.h"
#include "host/error.h"
#include "kernels/control/cursor.h"

namespace ingot {
namespace {

// The simulated memory. `store` labels an operand's addresses with the bytes of `access`, `spoil`
// marks addresses as junk, and `expect` throws unless an operand still holds the bytes of `access`.
class Memory {
 public:
  void store(const fb::Operand& operand, const Access& access) {
    region_of(operand).assign(operand.offset(), end_of(operand), content_of(operand, access));
  }

  void spoil(const fb::Operand& operand, std::size_t begin, std::size_t end) {
    region_of(operand).assign(begin, end, {SIZE_MAX, 0});
  }

  void expect(const fb::Operand& operand, const Access& access, std::string_view reader) {
    if (operand.region() == fb::Region::Constants) return;
    std::size_t intact = 0;
    region_of(operand).visit(operand.offset(), end_of(operand),
                             [&](std::size_t begin, std::size_t end, const Content& content) {
                               intact += content == content_of(operand, access) ? end - begin : 0;
                             });
    ensure(intact == access.bytes, "the memory plan overwrites bytes that '{}' needs", reader);
    // Storing the same label again merges the operand's ranges into one, so that a tensor that many
    // steps wrote is quick to check on later reads.
    store(operand, access);
  }

 private:
  // The label of an address: a buffer's index, and the byte's offset in that buffer's tensor minus
  // its address. That difference is the same for all bytes of an operand, so one label covers them.
  using Content = std::pair<std::size_t, std::size_t>;

  static std::size_t end_of(const fb::Operand& operand) {
    return std::size_t{operand.offset()} + operand.bytes();
  }
  static Content content_of(const fb::Operand& operand, const Access& access) {
    return {access.buffer, access.dropped_bytes + access.offset - operand.offset()};
  }
  ByteMap<Content>& region_of(const fb::Operand& operand) { return regions_[operand.region()]; }

  std::map<fb::Region, ByteMap<Content>> regions_;
};

void follow(const Step& step, const fb::StepT& placed, Memory& memory) {
  if (const auto& scratch = placed.scratch)
    memory.spoil(*scratch, scratch->offset(), std::size_t{scratch->offset()} + scratch->bytes());
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    if (const std::optional<Access>& input = step.inputs[i])
      memory.expect(placed.inputs[i], *input, step.name);
  }
  memory.store(placed.output, step.output);
  // A shader writes whole 4-byte words, so it destroys the bytes between the end of its output and
  // the next word boundary. The shader of a copy is the exception.
  const std::size_t end = std::size_t{placed.output.offset()} + placed.output.bytes();
  if (placed.dispatch && !step.footprint.output.may_have_gaps)
    memory.spoil(placed.output, end, round_up(end, 4));
}

// Follows each turn of the repeat of bands that step `end` ends, as the plan's own table has it.
void follow_bands(const FoldedBands& folded, const fb::PlanT& plan, std::size_t end,
                  Memory& memory) {
  const auto& table =
      *flatbuffers::GetRoot<fb::Bands>(&plan.constants[plan.steps[end]->params.offset()]);
  const auto moved = [](const fb::Operand& operand, std::int32_t shift, const Access& access) {
    return shifted(operand, shift, Extent::of<std::byte>(access.bytes));
  };
  for (std::uint32_t turn = 0; const Step& step : folded.turns) {
    const fb::Band& band = at(table.bands(), table.order()->Get(turn++));
    fb::StepT placed = *plan.steps[end - band.to_end()];
    placed.output = moved(placed.output, band.output_shift(), step.output);
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      if (const std::optional<Access>& input = step.inputs[i])
        placed.inputs[i] = moved(placed.inputs[i], shift_of_input(band, i), *input);
    }
    follow(step, placed, memory);
  }
}

// Follows the steps in `steps`. The body of a loop is followed twice: every later turn finds the
// same labels as the second.
void follow_all(const Program& program, const fb::PlanT& plan, Range steps, Memory& memory) {
  for (std::uint32_t i = steps.begin; i < steps.end; ++i) {
    const Step& begin = program.steps[i];
    if (begin.folded) follow_bands(*begin.folded, plan, i, memory);
    if (begin.to_end == 0) follow(begin, *plan.steps[i], memory);
    if (begin.role != Step::Role::kBegin) continue;
    Range body{i + 1, i + 1};
    while (program.steps[body.end].role != Step::Role::kEnd ||
           program.steps[body.end].output != begin.output)
      ++body.end;
    // If the body is skipped, what it would have written must hold the values from before it.
    for (std::uint32_t j = body.begin; j < body.end; ++j) {
      const Step& step = program.steps[j];
      if (std::ranges::count(begin.kept, step.output.buffer, &Access::buffer) != 0)
        memory.expect(plan.steps[j]->output, step.output, begin.name);
    }
    for (std::uint32_t turn = 0; turn < std::min(begin.most_turns, 2U); ++turn)
      follow_all(program, plan, {body.begin, body.end + 1}, memory);
    i = body.end;
  }
}

}  // namespace

void check_overwrites(const Program& program, const fb::PlanT& plan) {
  Memory memory;
  // The state is already in memory when a run starts. Only the steps that read the state give its
  // addresses, so label those operands first.
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    const Step& step = program.steps[i];
    for (std::size_t j = 0; j < step.inputs.size(); ++j) {
      const std::optional<Access>& input = step.inputs[j];
      if (!input) continue;
      const Buffer& buffer = program.buffers[input->buffer];
      if (buffer.home != Buffer::Home::kState || buffer.replaces) continue;
      const Access whole{input->buffer, 0, buffer.bytes};
      memory.store(shifted(plan.steps[i]->inputs[j], -static_cast<std::int32_t>(input->offset),
                           Extent::of<std::byte>(whole.bytes)),
                   whole);
    }
  }
  for (std::size_t i = 0; i < program.inputs.size(); ++i)
    memory.store(plan.inputs[i]->data, program.inputs[i].data);
  follow_all(program, plan, {0, static_cast<std::uint32_t>(program.steps.size())}, memory);

  // If a run must keep its inputs, check that they are intact. Then mark them as junk, because the
  // caller may write new inputs before reading the outputs.
  for (std::size_t i = 0; i < program.inputs.size() && program.keeps_inputs; ++i) {
    const fb::Operand& data = plan.inputs[i]->data;
    memory.expect(data, program.inputs[i].data, program.inputs[i].name);
    memory.spoil(data, data.offset(), std::size_t{data.offset()} + data.bytes());
  }
  for (std::size_t i = 0; i < program.outputs.size(); ++i)
    memory.expect(plan.outputs[i]->data, program.outputs[i].data, program.outputs[i].name);
  // The new state must still be intact at the end, because the next run reads it.
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    const Step& step = program.steps[i];
    if (program.buffers[step.output.buffer].replaces)
      memory.expect(plan.steps[i]->output, step.output, step.name);
  }
}

}  // namespace ingot
