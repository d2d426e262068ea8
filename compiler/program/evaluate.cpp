// Lowers a single node to a small program, and runs its steps on the host.
#include "compiler/program/evaluate.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compiler/ir/view.h"
#include "compiler/program/lowering.h"
#include "host/describe.h"

namespace ingot {
namespace {

// Gives every NaN the same bits. Arithmetic produces NaNs of opposite signs on x86 and ARM, and a
// plan must not depend on the host that compiled it.
void unify_nans(Bytes& floats) {
  for (std::size_t at = 0; at + sizeof(float) <= floats.size(); at += sizeof(float)) {
    constexpr std::uint32_t kNan = 0x7FC0'0000;
    float value = 0;
    std::memcpy(&value, &floats[at], sizeof value);
    if (std::isnan(value)) std::memcpy(&floats[at], &kNan, sizeof kNan);
  }
}

}  // namespace

std::shared_ptr<const Bytes> evaluate(const Node& node) {
  if (node.is<op::View>()) return node.inputs[0]->data;
  const Target portable;
  Lowering lowering(portable);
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
  if (node.element() == Type::kFloat32 &&
      std::ranges::count(program.steps, Precision::kMoves, &Step::precision) !=
          std::ssize(program.steps))
    unify_nans(written[result]);
  return std::make_shared<const Bytes>(std::move(written[result]));
}

}  // namespace ingot
