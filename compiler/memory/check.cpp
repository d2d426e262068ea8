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

}  // namespace

void check_overwrites(const Program& program, const fb::PlanT& plan) {
  Memory memory;
  // The state is already in memory when a run starts. Only the steps that read the state give its
  // addresses, so label those operands first.
  for (std::size_t i = 0; i < program.steps.size(); ++i) {
    const Step& step = program.steps[i];
    for (std::size_t j = 0; j < step.inputs.size(); ++j) {
      const std::optional<Access>& input = step.inputs[j];
      if (input && program.buffers[input->buffer].home == Buffer::Home::kState &&
          !program.buffers[input->buffer].replaces)
        memory.store(plan.steps[i]->inputs[j], *input);
    }
  }
  for (std::size_t i = 0; i < program.inputs.size(); ++i)
    memory.store(plan.inputs[i]->data, program.inputs[i].data);
  for (std::size_t i = 0; i < program.steps.size(); ++i)
    follow(program.steps[i], *plan.steps[i], memory);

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
