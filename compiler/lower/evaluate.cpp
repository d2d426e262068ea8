#include "compiler/lower/evaluate.h"

#include "compiler/describe.h"
#include "compiler/lower/lowering.h"

namespace ingot {

Bytes evaluate(const Node& node) {
  // The portable kernels give the same bits in any packing; this one has no padding and no scratch.
  Lowering lowering(find_target("cortex-m0"));
  lowering.lower(node);
  const std::size_t result = lowering.access(&node).buffer;
  const Program& program = lowering.program();

  limits::Allowance& allowance = node.graph->allowance();
  for (const Buffer& buffer : program.buffers)
    allowance.spend_bytes(buffer.constant ? 0 : buffer.bytes);
  for (const Step& step : program.steps) allowance.spend_work(step.footprint.work.value());

  std::vector<Bytes> written;
  written.reserve(program.buffers.size());
  for (const Buffer& buffer : program.buffers)
    written.emplace_back(buffer.constant ? 0 : buffer.bytes);
  for (const Step& step : program.steps) {
    Call call{.params = step.params.data(),
              .output = &written[step.output.buffer][step.output.offset]};
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      if (const std::optional<Access>& input = step.inputs[i]) {
        const auto& constant = program.buffers[input->buffer].constant;
        call.inputs.at(i) = (constant ? *constant : written[input->buffer]).data() + input->offset;
      }
    }
    if (const Status status = step.kernel->run_all(call); !status) {
      fail("its constant operands are wrong: {}", describe(status));
    }
  }
  return std::move(written[result]);
}

}  // namespace ingot
