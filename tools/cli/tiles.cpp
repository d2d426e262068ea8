#include <unistd.h>

#include <cstdlib>

#include "compiler/error.h"
#include "runtime/schema.h"
#include "runtime/vulkan/interface.h"
#include "tools/cli/commands.h"
#include "tools/cli/output_files.h"
#include "tools/cli/plan_file.h"
#include "tools/cli/print.h"
#include "tools/cli/tile_views.h"

namespace ingot::cli {
namespace {

struct Subject {
  std::string title;
  Geometry geometry;
  bool is_scattered = false;
};

Subject read_step(const std::filesystem::path& path, std::size_t index) {
  const PlanFile plan(path);
  require(plan->is_for_vulkan(), "{} has no shaders; compile it with --vulkan", path.string());
  require(index < plan->step_count(), "{} has {}, so there is no step {}", path.string(),
          count_of(plan->step_count(), "step"), index);
  const StepInfo step = plan->step(index);
  const std::string title =
      fmt::format("step {} '{}' ({})", index, printable(step.name), step.kernel->name);
  require(step.has_shader, "{} has no shader, and runs on the CPU", title);
  fb::DispatchT dispatch;
  at(plan->root().steps(), index).dispatch()->UnPackTo(&dispatch);
  return {title, geometry_of(dispatch), dispatch.tiling.is_scattered()};
}

// No region has more elements. The check visits each write.
void check_size(const Geometry& g) {
  const auto area = [](const Cell& size) { return Count(size.row) * size.column; };
  const Count elements = area(g.size) * g.layers;
  const Count invocations = area(g.groups) * area(g.local);
  const Count writes = invocations * area(g.tile);
  require(elements.value() != 0 && writes.value() != 0, "the geometry is empty");
  const bool is_exact_order = g.order != Geometry::Order::kGrid;
  require(std::max(elements.value(), (is_exact_order ? invocations : writes).value()) <=
              kMaxRegionBytes,
          "the geometry has more than {} elements or writes", with_commas(kMaxRegionBytes));
}

std::string summarize(const Subject& subject, const Coverage& coverage) {
  const Geometry& g = subject.geometry;
  std::string text = fmt::format(
      "{}{} rows x {} columns; {}x{} workgroups of {}x{} invocations, which each write {} x {}\n",
      g.layers == 1 ? "" : fmt::format("{} matrices, one below another, of ", g.layers), g.size.row,
      g.size.column, g.groups.column, g.groups.row, g.local.column, g.local.row, g.tile.row,
      g.tile.column);
  if (subject.is_scattered)
    text += "The elements are in the order of reading; strides or data decide where each goes.\n";
  return text + (coverage.is_exact()
                     ? "Every element is written exactly once.\n"
                     : fmt::format("{} missed, {} written twice, {} out of bounds\n",
                                   with_commas(coverage.missed), with_commas(coverage.repeated),
                                   with_commas(coverage.out_of_bounds)));
}

// A page or a terminal has room for only so much.
Viewport view_of(const TilesCommand& command, const Geometry& geometry) {
  const Cell extent = extent_of(geometry);
  require(command.from.row < extent.row && command.from.column < extent.column,
          "--from lies outside the map of {} x {}", extent.row, extent.column);
  const Cell most = command.show.value_or(command.html.empty() ? Cell{64, 32} : Cell{256, 256});
  const Viewport view{command.from,
                      {std::min(most.row, extent.row - command.from.row),
                       std::min(most.column, extent.column - command.from.column)}};
  require(view.size.row * view.size.column <= 1U << 20,
          "--show asks for more than a million elements");
  return view;
}

}  // namespace

void execute(const TilesCommand& command) {
  std::error_code either_is_missing;
  require(!std::filesystem::equivalent(command.plan, command.html, either_is_missing),
          "the page would replace the plan {}; give --html another name", command.plan.string());
  const Subject subject = command.plan.empty() ? Subject{"tile map", command.geometry}
                                               : read_step(command.plan, command.step);
  const Geometry& geometry = subject.geometry;
  check_size(geometry);
  const Viewport view = view_of(command, geometry);
  const Coverage coverage = check_coverage(geometry);
  std::string summary = summarize(subject, coverage);
  if (view.size != extent_of(geometry)) {
    summary += fmt::format(
        "All is checked, and {} x {} is shown from row {} and column {}; see --from and --show.\n",
        view.size.row, view.size.column, view.first.row, view.first.column);
  }
  print("{}\n{}", subject.title, summary);
  if (command.html.empty()) {
    const bool has_colour = command.has_colour.value_or(isatty(STDOUT_FILENO) != 0 &&
                                                        std::getenv("NO_COLOR") == nullptr);
    std::fputs(("\n" + to_text(geometry, view, has_colour, command.lists)).c_str(), stdout);
  } else {
    write_files(
        {{OutputFile{command.html, to_bytes(to_html(geometry, view, subject.title, summary))}}});
  }
  std::fflush(stdout);
  if (geometry.group_size() > vulkan::kMaxInvocations)
    note(fmt::format("Vulkan guarantees workgroups of only {} invocations",
                     vulkan::kMaxInvocations));
  require(coverage.is_exact(), "the workgroups do not write each element exactly once");
}

}  // namespace ingot::cli
