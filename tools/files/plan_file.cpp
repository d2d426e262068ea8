// Implements the opening of plan files with helpful errors, and the summary of a plan's costs.
#include "tools/files/plan_file.h"

#include <ingot/runner.h>

#include <algorithm>
#include <ranges>

#include "format/header.h"
#include "format/schema.h"
#include "host/custom_kernels.h"
#include "host/error.h"
#include "host/lengths.h"
#include "host/os/file.h"
#include "host/print.h"
#include "host/target.h"
#include "kernels/catalog/catalog.h"

namespace ingot::tools {
namespace {

std::string advice(Status status, const Bytes& bytes) {
  switch (status.code) {
    case Code::kNotAPlan: return "`ingot compile MODEL -o PLAN` makes one";
    case Code::kPlanTooNew: return "update Ingot, or compile the model with this version";
    case Code::kKernelMissing:
      return fmt::format("this version has no '{}'", Plan::kernel_name(bytes, status.step));
    default: return "copy it or compile the model again";
  }
}

Plan open_plan(const std::filesystem::path& path, const Bytes& bytes) {
  require(!bytes.empty(), "cannot open {}: the file is empty", path.string());
  Result<Plan> plan = Plan::open(bytes, kernels_to_open(bytes));
  for (std::size_t i = 1; plan && i < plan->entry_point_count(); ++i) {
    if (const Result<Plan> entry = plan->entry_point(i); !entry) plan = entry;
  }
  if (plan) return *plan;
  std::array<char, 256> storage{};
  TextBuffer cause(storage);
  describe(cause, plan.error());
  fail("cannot open {}: {}; {}", path.string(), cause.view(), advice(plan.error(), bytes));
}

std::size_t external_output_bytes(const Plan& plan) {
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < plan.output_count(); ++i)
    bytes += plan.output(i).is_external ? plan.output(i).bytes : 0;
  return bytes;
}

// Returns one line for each special requirement that the plan places on the firmware that runs it.
namespace {

// Format 1 has no other way to compute what these kernels do.
bool needs_front_end_kernels(const Plan& plan) {
  return std::ranges::any_of(later_kernels(plan), [](std::string_view name) {
    const Entry* entry = find_entry(name);
    return entry != nullptr && entry->sets == Sets::kSound && entry->function != "bank";
  });
}

}  // namespace

std::string describe_duties(const Plan& plan) {
  std::string text;
  if (plan.consumes_inputs()) {
    text +=
        "A run consumes its inputs: read the outputs and then write every input again before each "
        "run.\n";
  }
  if (const std::vector<std::string_view> names = entry_point_names(plan); !names.empty())
    text += fmt::format("Its entry points are '{}'.\n",
                        printable(fmt::to_string(fmt::join(names, "', '"))));
  if (const std::vector<std::string_view> names = custom_operators_of(plan); !names.empty())
    text += fmt::format("Its firmware needs your C code for '{}'.\n", fmt::join(names, "', '"));
  if (needs_front_end_kernels(plan)) {
    text += "Its front end needs newer firmware than the first of format 1.\n";
  } else if (format_of(plan) > 1) {
    const bool varies = plan.root().input_lengths() != 0 || plan.root().output_lengths() != 0;
    text += fmt::format(
        "It needs firmware of format {}.{}\n", format_of(plan),
        varies || plan.entry_point_count() > 1 ? "" : " For older firmware, try --format 1.");
  } else if (const std::vector<std::string_view> later = later_kernels(plan); !later.empty()) {
    text += fmt::format(
        "It needs newer firmware than the first of format 1, for {}. For older firmware, try "
        "--format 1.\n",
        fmt::join(later, ", "));
  }
  return text;
}

}  // namespace

std::vector<std::string_view> entry_point_names(const Plan& plan) {
  std::vector<std::string_view> names;
  for (std::size_t i = 0; plan.entry_point_count() > 1 && i < plan.entry_point_count(); ++i)
    names.push_back(plan.entry_point_name(i));
  return names;
}

Plan entry_point_named(const Plan& plan, std::string_view name) {
  const Result<Plan> entry = plan.entry_point(plan.find_entry_point(name).value_or(SIZE_MAX));
  if (entry) return *entry;
  require(plan.entry_point_count() > 1,
          "the plan has only one entry point, which has no name; leave out --entry");
  fail("the plan has no entry point '{}', only '{}'", printable(name),
       printable(fmt::to_string(fmt::join(entry_point_names(plan), "', '"))));
}

PlanFile::PlanFile(const std::filesystem::path& path) : PlanFile(path, read_file(path)) {}

PlanFile::PlanFile(const std::filesystem::path& path, Bytes bytes)
    : bytes_(std::move(bytes)), plan_(open_plan(path, bytes_)) {}

std::size_t runner_bytes(const Plan& plan) {
  // A plan from a later release may name an unknown target. Assume the widest pointers, of 8 bytes.
  const Target* target = find_known_target(plan.target());
  const std::size_t pointer_bytes = target != nullptr ? target->pointer_bytes : 8;
  return Runner::size_bytes(pointer_bytes) +
         plan.binding_count() * Binding::size_bytes(pointer_bytes);
}

std::size_t ram_bytes(const Plan& plan) {
  return plan.arena_bytes() + plan.state_bytes() + external_output_bytes(plan) + runner_bytes(plan);
}

std::uint32_t format_of(const Plan& plan) {
  return read_header(plan.bytes().data()).format_version;
}

std::vector<std::string_view> later_kernels(const Plan& plan) {
  std::vector<std::string_view> names;
  for (const flatbuffers::String* name : *plan.root().kernels()) {
    if (!custom_operator_of(view_of(name)).empty()) continue;
    if (const Entry* entry = find_entry(view_of(name)); entry == nullptr || entry->group.format > 1)
      names.push_back(view_of(name));
  }
  return names;
}

std::vector<std::string_view> custom_operators_of(const Plan& plan) {
  std::vector<std::string_view> names;
  for (const flatbuffers::String* kernel : *plan.root().kernels()) {
    if (const std::string_view name = custom_operator_of(view_of(kernel)); !name.empty())
      names.push_back(name);
  }
  return names;
}

std::vector<std::string> class_names(const Plan& plan) {
  std::vector<std::string> names;
  for (const auto name : std::views::split(plan.find_metadata("classes").value_or(""), ','))
    names.emplace_back(name.begin(), name.end());
  return names;
}

Shape shape_of(const TensorInfo& info) { return {info.shape.begin(), info.shape.end()}; }

std::string describe(Type type, const Shape& shape) {
  return fmt::format("{} {}", to_string(type), to_string(shape));
}

std::string describe(const TensorInfo& port) {
  return fmt::format("{} {}", to_string(port.type), describe_shape(port));
}

std::string describe_costs(std::string_view title, const Plan& plan) {
  std::size_t shader_steps = 0;
  for (std::size_t i = 0; i < plan.step_count(); ++i) shader_steps += plan.step(i).has_shader;
  const std::string head = fmt::format(
      "{}: {} for {}{}, {} a self-test\n", printable(title), count_of(plan.step_count(), "step"),
      printable(plan.target()),
      plan.has_shaders() ? fmt::format(" ({} on Vulkan too)", with_commas(shader_steps)) : "",
      plan.has_self_test() ? "with" : "without");
  const std::size_t outputs = external_output_bytes(plan);
  return head +
         format_table(
             "<><",
             {{"RAM", with_commas(ram_bytes(plan)),
               fmt::format(
                   "bytes: arena {}, state {}, {}runner {}", with_commas(plan.arena_bytes()),
                   with_commas(plan.state_bytes()),
                   outputs != 0 ? fmt::format("external outputs {}, ", with_commas(outputs)) : "",
                   runner_bytes(plan))},
              {"flash", with_commas(plan.bytes().size()), "bytes"},
              {"work", with_commas(plan.work()), "multiply-accumulates or elements visited"}}) +
         describe_duties(plan);
}

}  // namespace ingot::tools
