// Builds the report's tables of inputs, outputs, labels, metadata, steps and flash use.
#include "tools/report/tables.h"

#include <cmath>

#include "format/schema.h"
#include "tools/files/plan_file.h"
#include "tools/report/repeats.h"
#include "tools/report/tuning.h"

namespace ingot::tools {
namespace {

Row port_row(std::size_t index, const TensorInfo& port) {
  return {
      std::to_string(index),
      port.alias.empty() ? std::string(port.name) : fmt::format("{} or {}", port.name, port.alias),
      describe(port),
      port.scale == 0 ? "" : fmt::format("scale {}, zero point {}", port.scale, port.zero_point)};
}

Row step_row(const Report& report, std::size_t index) {
  const StepInfo step = report.plan.step(index);
  const StepReport& facts = report.steps[index];
  return {std::to_string(index),
          fmt::format("{}{}", step.kernel->name,
                      step.has_shader                                      ? ", vulkan"
                      : at(report.plan.root().steps(), index).prefetches() ? ", prefetch"
                      : why_untuned(report.plan, index).empty()            ? ""
                                                                           : ", untuned"),
          facts.shapes(),
          with_commas(report.steps[index].work),
          facts.weight_bytes != 0 ? with_commas(facts.weight_bytes) : "",
          with_commas(facts.live_bytes),
          std::string(step.name)};
}

Row pool_row(const PoolReport& pool) {
  constexpr double kBarWidth = 20;
  return {std::string(pool.info.name),
          with_commas(pool.info.bytes),
          with_commas(pool.info.capacity_bytes),
          with_commas(pool.prefetched_bytes),
          with_commas(pool.accesses),
          fmt::format("{:.1f}%", 100 * pool.share),
          std::string(static_cast<std::size_t>(std::lround(kBarWidth * pool.share)), '#')};
}

}  // namespace

std::vector<Table> tables_of(const Report& report) {
  const Plan& plan = report.plan;
  std::vector<Table> tables;
  const auto add = [&](Table table, std::size_t count, auto make_row) {
    for (std::size_t i = 0; i < count; ++i) table.rows.push_back(make_row(i));
    if (count != 0) tables.push_back(std::move(table));
  };
  add({"inputs", "><<<"}, plan.input_count(),
      [&](std::size_t i) { return port_row(i, plan.input(i)); });
  add({"lengths", "><<"}, plan.length_count(), [&](std::size_t i) {
    const LengthInfo length = plan.length(i);
    return Row{std::to_string(i), std::string(length.name),
               fmt::format("{} to {}", length.least, length.most)};
  });
  add({"outputs", "><<<"}, plan.output_count(),
      [&](std::size_t i) { return port_row(i, plan.output(i)); });
  for (std::size_t output = 0; output < plan.output_count(); ++output) {
    add({"class labels", ">><", {"output", "number", "label"}}, plan.label_count(output),
        [&](std::size_t i) {
          return Row{std::to_string(output), std::to_string(i),
                     std::string(plan.label(output, static_cast<std::int64_t>(i)))};
        });
  }
  add({"metadata", "<<"}, plan.metadata_count(), [&](std::size_t i) {
    return Row{std::string(plan.metadata(i).key), std::string(plan.metadata(i).value)};
  });
  add({"steps", "><<>>><", {"", "kernel", "shapes", "work", "weight bytes", "live bytes", "layer"}},
      plan.step_count(), [&](std::size_t i) { return step_row(report, i); });
  const std::vector<RepeatInfo> repeats = repeats_of(plan);
  add({"repeats", ">>><", {"first step", "last step", "most turns", ""}}, repeats.size(),
      [&](std::size_t i) {
        const auto [steps, most, is_of_bands] = repeats[i];
        return Row{std::to_string(steps.begin), std::to_string(steps.end - 1), with_commas(most),
                   is_of_bands ? "each runs one band" : ""};
      });
  add({"pools",
       "<>>>>><",
       {"", "bytes", "of", "prefetched bytes", "estimated accesses", "share", ""}},
      report.pools.size(), [&](std::size_t i) { return pool_row(report.pools[i]); });
  add({"flash bytes", ">><"}, report.flash.size(), [&](std::size_t i) {
    const auto [what, bytes] = report.flash[i];
    const double share = static_cast<double>(bytes) / static_cast<double>(plan.bytes().size());
    return Row{with_commas(bytes), fmt::format("{:.1f}%", 100 * share), std::string(what)};
  });
  return tables;
}

std::string describe_peak(const Report& report) {
  if (report.steps.empty()) return "It has no steps.";
  return fmt::format("The arena is fullest at step {} '{}', with {} bytes live.", report.peak_step,
                     printable(report.plan.step(report.peak_step).name),
                     with_commas(report.steps[report.peak_step].live_bytes));
}

}  // namespace ingot::tools
