// Writes the model's part of a direct export: each step of the plan becomes a call of its kernel,
// with constant arguments. runtime/direct/ has the types that this code uses.
#include <fmt/format.h>
#include <ingot/kernels.h>

#include "host/print.h"
#include "kernels/control/cursor.h"
#include "tools/device/capacity.h"
#include "tools/export/direct_text.h"
#include "tools/export/interface.h"
#include "tools/export/memory.h"
#include "tools/export/model_source.h"

namespace ingot::tools {
namespace {

// Returns the plan's constants up to the last that a run reads, since the self-test's may follow.
std::span<const std::byte> used_constants(const Plan& plan) {
  std::size_t end = 0;
  const auto use = [&](const fb::Operand* operand) {
    if (operand != nullptr && operand->region() == fb::Region::Constants)
      end = std::max<std::size_t>(end, operand->offset() + operand->bytes());
  };
  for (std::size_t i = 0; i < plan.entry_point_count(); ++i) {
    const Plan entry = *plan.entry_point(i);
    use(entry.root().initial_state());
    for (const fb::Port* port : *entry.root().outputs()) use(port->data());
    for (const fb::Step* step : *entry.root().steps()) {
      // The size of a band's parameters is not stored.
      if (step->to_end() != 0) end = plan.root().constants()->size();
      use(step->params());
      for (const fb::Operand* input : *step->inputs()) use(input);
    }
  }
  return {constants_of(plan.root()), end};
}

std::string define_call(const Plan& plan, std::size_t index) {
  const fb::Step& step = at(plan.root().steps(), index);
  std::vector<std::string> inputs;
  for (const fb::Operand* input : *step.inputs()) inputs.push_back(address_text(plan, *input));
  return fmt::format("static constexpr Call kCall{}{{{}, {{{}}}, {}, {}, mcu::kIsa}};\n", index,
                     address_text(plan, *step.params()), fmt::join(inputs, ", "),
                     address_text(plan, *step.output()),
                     step.scratch() != nullptr ? span_text(plan, *step.scratch()) : "{}");
}

// Returns the step at which the run goes on if step `index` jumps, or nothing if it never does.
std::optional<std::size_t> jump_target(const Plan& plan, std::size_t index) {
  const Kernel* kernel = plan.step(index).kernel;
  if (kernel != &kernels::control_begin && kernel != &kernels::control_end) return std::nullopt;
  const fb::Operand& params = *at(plan.root().steps(), index).params();
  const std::size_t steps =
      flatbuffers::GetRoot<fb::Repeat>(constant_bytes(plan.root(), params).data())->steps();
  return kernel == &kernels::control_begin ? index + steps + 2 : index - steps;
}

// Returns the statement that runs the repeat of bands whose first step is `first`, and appends the
// list of its steps to `data`.
std::string run_bands(const Plan& plan, std::size_t first, std::string& data) {
  const std::size_t end = first + at(plan.root().steps(), first).to_end();
  std::vector<std::string> steps;
  for (std::size_t i = first; i < end; ++i)
    steps.push_back(fmt::format("{{{}, &kCall{}}}", function_text(plan, i), i));
  return fmt::format(
      "run.bands({}, {}, {}, constants)", first,
      define_array(data, "direct::BandedStep", fmt::format("kBands{}", first), steps),
      address_text(plan, *at(plan.root().steps(), end).params()));
}

// Returns the definitions of the steps' calls, and of the function template that makes them.
std::string define_steps(const Plan& plan) {
  const std::size_t count = plan.step_count();
  std::string data;
  std::set<std::size_t> labels;
  for (std::size_t i = 0; i < count; ++i) {
    if (!ends_bands(plan, i)) data += define_call(plan, i);
    if (const auto target = jump_target(plan, i)) labels.insert(*target);
  }
  std::string code;
  for (std::size_t i = 0; i <= count; ++i) {
    if (labels.contains(i)) code += fmt::format("step_{}:\n", i);
    if (i == count || at(plan.root().steps(), i).to_end() != 0 ||
        plan.step(i).kernel == &kernels::control_next_band)
      continue;
    const bool starts_bands = ends_bands(plan, i);
    // The name is quoted so that a trailing backslash cannot continue the comment.
    code += fmt::format(
        "  if (!{}) return run.status();  // '{}'\n",
        starts_bands ? run_bands(plan, i + 1, data)
                     : fmt::format("run.step({0}, {1}, kCall{0})", i, function_text(plan, i)),
        printable(plan.step(starts_bands ? i + 1 : i).name));
    if (const auto target = jump_target(plan, i))
      code += fmt::format("  if (run.has_jumped()) goto step_{};\n", *target);
  }
  return fmt::format(R"({}
template <typename Watch>
static Status run_steps(Watch watch) {{
  direct::Run run(watch);
{}  return run.status();
}}

static Status run() {{ return run_steps(direct::Unwatched()); }}

)",
                     data, code);
}

using PortList = flatbuffers::Vector<flatbuffers::Offset<fb::Port>>;

// Appends the array `name` of the ports that are tensors to `text`, and returns an initialiser for
// a span of it. The last `lengths` of `ports` hold lengths.
std::string define_ports(std::string& text, const Plan& plan, const PortList& ports,
                         std::size_t lengths, const std::string& name) {
  const std::size_t tensors = ports.size() - lengths;
  std::vector<std::string> rows;
  for (std::size_t i = 0; i < tensors; ++i) {
    const fb::Port& port = at(&ports, i);
    std::vector<std::string> axes;
    for (std::uint32_t axis = 0; has_lengths(plan) && axis < port.shape()->size(); ++axis) {
      const std::size_t number =
          axis < flatbuffers::VectorLength(port.lengths()) ? port.lengths()->Get(axis) : 0;
      axes.push_back(fmt::format(
          "{{{}, {}}}", port.shape()->Get(axis),
          number == 0 ? "nullptr" : address_text(plan, *at(&ports, tensors + number - 1).data())));
    }
    rows.push_back(
        fmt::format("{{{}, {{Type{{{}}}, {:.8e}F, {}}}, {}, {}}}", span_text(plan, *port.data()),
                    port.type(), port.scale(), port.zero_point(),
                    port.data()->bytes() / element_bytes(static_cast<Type>(port.type())),
                    define_array(text, "direct::Axis", fmt::format("{}{}", name, i), axes)));
  }
  return define_array(text, "direct::Port", name, rows);
}

std::string define_entry_point(const Plan& plan) {
  const fb::Plan& root = plan.root();
  std::string text = define_steps(plan);
  const std::string inputs =
      define_ports(text, plan, *root.inputs(), root.input_lengths(), "kInputs");
  const std::string outputs =
      define_ports(text, plan, *root.outputs(), root.output_lengths(), "kOutputs");
  std::vector<std::string> rows;
  for (std::size_t i = 0; i < plan.length_count(); ++i) {
    const fb::Port& port = at(root.inputs(), plan.input_count() + i);
    rows.push_back(
        fmt::format("{{{}, {}, {}}}", address_text(plan, *port.data()), port.least(), port.most()));
  }
  const std::string lengths = define_array(text, "direct::Length", "kLengths", rows);
  return text + fmt::format("static constexpr direct::EntryPoint kEntry{{{}, {}, {}, run}};\n",
                            inputs, outputs, lengths);
}

std::string define_reset(const Plan& plan) {
  const fb::Operand* initial = plan.root().initial_state();
  std::string text;
  if (plan.state_bytes() != 0) text += "  std::memset(state, 0, sizeof state);\n";
  if (initial != nullptr && initial->bytes() != 0) {
    text += fmt::format("  std::memcpy(state, {}, {});\n", address_text(plan, *initial),
                        initial->bytes());
  }
  if (plan.state_bytes() != 0) text += "  has_begun = true;\n";
  return fmt::format("static bool has_begun{};\n\nstatic void reset() {{\n{}}}\n",
                     plan.state_bytes() == 0 ? " = true" : "", text);
}

}  // namespace

KernelNames direct_kernels(const Plan& plan) {
  KernelNames names = kernels_of(plan);
  names.erase(kernels::control_first_band.name);
  names.erase(kernels::control_next_band.name);
  return names;
}

std::string direct_source(const Plan& plan, const std::string& name) {
  const std::span<const std::byte> constants = used_constants(plan);
  std::string entry_points;
  std::vector<std::string> entries;
  std::vector<std::string> subjects;
  for (std::size_t i = 0; i < plan.entry_point_count(); ++i) {
    const Plan entry = *plan.entry_point(i);
    entry_points += fmt::format("\nnamespace entry_{0} {{\n\n{1}{2}\n}}  // namespace entry_{0}\n",
                                i, define_entry_point(entry),
                                entry.has_self_test() ? define_subject(entry, constants) : "");
    entries.push_back(fmt::format("&entry_{}::kEntry", i));
    subjects.push_back(entry.has_self_test() ? fmt::format("&entry_{}::kSubject", i) : "nullptr");
  }
  std::string operators;
  for (const std::string& custom : operators_among(kernels_of(plan)))
    operators += fmt::format("extern \"C\" const ingot_operator ingot_operator_{};\n", custom);
  return operators +
         fmt::format(
             R"(namespace {name}_model {{

using namespace ingot;
using ingot::c::to_c;
namespace straight = kernels::straight;
using B = std::byte;

{memory}
{reset}{entry_points}
static constexpr const direct::EntryPoint* kEntries[] = {{{entries}}};
static constexpr const direct::Subject* kSubjects[] = {{{subjects}}};
static std::size_t selected;

static std::size_t entry_index() {{
  if (!has_begun) reset();
  return std::size(kEntries) == 1 ? 0 : selected;
}}

static const direct::EntryPoint& entry() {{ return *kEntries[entry_index()]; }}

static Status select_entry(std::size_t index) {{
  if (index >= std::size(kEntries)) return direct::failure(Code::kNoSuchEntryPoint, std::size(kEntries));
  selected = index;
  return {{}};
}}

static Status self_test_all() {{
  for (const direct::Subject* subject : kSubjects) {{
    const Status status = subject != nullptr ? direct::self_test(*subject) : Status{{Code::kNoSelfTest}};
    if (!status) return status;
  }}
  return {{}};
}}

static Status write_inputs() {{
  const direct::Subject* subject = kSubjects[entry_index()];
  if (subject == nullptr) return {{Code::kNoSelfTest}};
  direct::write_test_inputs(*subject, 0);
  return {{}};
}}

}}  // namespace {name}_model

ingot_status {name}_begin(void) {{
  {name}_model::reset();
  return ingot::c::to_c({name}_model::select_entry(0));
}}
{interface})",
             fmt::arg("name", name),
             fmt::arg(
                 "memory",
                 define_memory(plan, name, /*is_direct=*/true) +
                     in_section(
                         name, "plan",
                         fmt::format(
                             R"(static constexpr std::byte constants[] __asm__("{}_plan_data") __attribute__((aligned(64))) = {})",
                             name, list_std_bytes(constants)))),
             fmt::arg("reset", define_reset(plan)), fmt::arg("entry_points", entry_points),
             fmt::arg("entries", fmt::to_string(fmt::join(entries, ", "))),
             fmt::arg("subjects", fmt::to_string(fmt::join(subjects, ", "))),
             fmt::arg("interface", define_interface(plan, name, true)));
}

}  // namespace ingot::tools
