// Writes the tables with which a direct export tests itself.
#include <fmt/format.h>
#include <ingot/crc32.h>

#include <memory>

#include "format/write.h"
#include "kernels/entry/entry.h"
#include "tools/export/c_text.h"
#include "tools/export/direct_text.h"
#include "tools/export/memory.h"

namespace ingot::tools {
namespace {

// Returns the plan's self-test as a table that stands alone, and that leaves out the two ends of
// each repeat of bands.
fb::SelfTestT standing_alone(const Plan& plan) {
  fb::SelfTestT test;
  plan.root().self_test()->UnPackTo(&test);
  for (const auto& input : test.inputs) {
    if (input->data == nullptr) continue;
    const std::span<const std::byte> literal = constant_bytes(plan.root(), *input->data);
    *input->data = {static_cast<std::uint32_t>(test.values.size()), input->data->bytes(),
                    fb::Region::None};
    for (const std::byte byte : literal) test.values.push_back(std::to_integer<std::uint8_t>(byte));
  }
  for (std::size_t i = 0; i < plan.step_count(); ++i) {
    if (ends_bands(plan, i)) test.steps[i]->check = fb::Check::Unchecked;
  }
  std::erase_if(test.probes,
                [&](const fb::Probe& probe) { return ends_bands(plan, probe.step()); });
  return test;
}

std::vector<std::string> filled_tensors(const Plan& plan, const fb::SelfTestT& test) {
  std::vector<std::string> tensors;
  for (const fb::Probe& probe : test.probes) {
    const fb::Step& step = at(plan.root().steps(), probe.step());
    for (const fb::Fill& fill :
         std::span(test.fills).subspan(probe.first_fill(), probe.fill_count())) {
      tensors.push_back(span_text(plan, fill.operand() < step.inputs()->size()
                                            ? at(step.inputs(), fill.operand())
                                            : *step.output()));
    }
  }
  return tensors;
}

}  // namespace

std::string define_subject(const Plan& plan, std::span<const std::byte> constants) {
  const fb::Plan& root = plan.root();
  const fb::SelfTestT test = standing_alone(plan);
  std::vector<std::string> working;
  for (const WorkingArray& array : working_arrays(plan)) {
    if (array.bytes != 0) working.push_back(array.name);
  }
  if (plan.external_bytes() != 0) working.emplace_back("external");
  std::vector<std::string> inputs;
  for (const fb::Port* port : *root.inputs())
    inputs.push_back(
        fmt::format("{{{}, Type{{{}}}}}", span_text(plan, *port->data()), port->type()));
  std::vector<std::string> outputs;
  for (const fb::Port* port : *root.outputs()) outputs.push_back(span_text(plan, *port->data()));
  std::vector<std::string> steps;
  std::vector<std::string> second_run = outputs;
  for (std::size_t i = 0; i < plan.step_count(); ++i) {
    const fb::Operand& result = *at(root.steps(), i).output();
    steps.push_back(ends_bands(plan, i)
                        ? "{}"
                        : fmt::format("{{{}, &kCall{}, {}}}", function_text(plan, i), i,
                                      span_text(plan, result)));
    if (result.region() == fb::Region::State) second_run.push_back(span_text(plan, result));
  }

  std::string text = fmt::format("\nalignas(8) static constexpr std::byte kTest[] = {};\n",
                                 list_std_bytes(serialize_params(test)));
  const std::array fields{
      define_array(text, "direct::Memory", "kWorking", working),
      span_text(plan, {0, root.state_bytes(), fb::Region::State}),
      define_array(text, "direct::TestedInput", "kTestedInputs", inputs),
      define_array(text, "direct::View", "kTestedOutputs", outputs),
      define_array(text, "direct::TestedStep", "kSteps", steps),
      define_array(text, "direct::Memory", "kFilled", filled_tensors(plan, test)),
      define_array(text, "direct::View", "kSecondRun", second_run)};
  return text + fmt::format(
                    "static constexpr direct::Subject kSubject{{\n    kTest, {{constants, {}}}, "
                    "{:#x}, {},\n    reset, run, run_steps<direct::StepWatch>}};\n",
                    constants.size(), crc32(constants), fmt::join(fields, ", "));
}

}  // namespace ingot::tools
