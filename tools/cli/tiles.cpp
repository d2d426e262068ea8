// `ingot tiles`: shows which shader invocation writes each element of an output, and checks that
// every element is written exactly once.
#include <cstdlib>

#include "format/schema.h"
#include "host/error.h"
#include "host/os/process.h"
#include "host/print.h"
#include "runtime/vulkan/interface.h"
#include "tools/cli/commands.h"
#include "tools/files/output_files.h"
#include "tools/files/plan_file.h"
#include "tools/report/tile_views.h"

namespace ingot::tools {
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
  const fb::Tiling* tiling = at(plan->root().steps(), index).dispatch()->tiling();
  return {title, geometry_of(*plan, index), tiling != nullptr && tiling->is_scattered()};
}

std::string summarize(const Subject& subject, const Coverage& coverage) {
  std::string text = describe(subject.geometry);
  if (subject.is_scattered)
    text += "The elements are in the order of reading; strides or data decide where each goes.\n";
  return text + (coverage.is_exact()
                     ? "Every element is written exactly once.\n"
                     : fmt::format("{} missed, {} written twice, {} out of bounds\n",
                                   with_commas(coverage.missed), with_commas(coverage.repeated),
                                   with_commas(coverage.out_of_bounds)));
}

// Returns the part of the map to show, from --from and --show. The default size is limited to what
// fits on a terminal or a page.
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
  check_is_another_file(command.html, command.plan, "page", "plan", "--html");
  check_replaces_only_a_page(command.html);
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
    const bool has_colour =
        command.has_colour.value_or(is_terminal(stdout) && std::getenv("NO_COLOR") == nullptr);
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

}  // namespace ingot::tools
