// `ingot export`: writes a folder with a plan and the runtime code that it needs.
#include "host/print.h"
#include "tools/cli/commands.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {

void execute(const ExportCommand& command) {
  const PlanFile plan(command.plan);
  ExportOptions options = command.options;
  if (options.name.empty()) options.name = command.plan.stem().string();
  const std::string build = export_plan(*plan, command.folder, options);
  print("{} holds the model and its code. {}\n", command.folder.string(), build);
}

}  // namespace ingot::tools
