// `ingot inspect`: prints a plan's report as text or JSON, and can write it as an HTML page.
#include "host/error.h"
#include "host/print.h"
#include "tools/cli/commands.h"
#include "tools/files/output_files.h"
#include "tools/files/plan_file.h"
#include "tools/report/json.h"
#include "tools/report/report.h"

namespace ingot::tools {

void execute(const InspectCommand& command) {
  check_is_another_file(command.html, command.plan, "page", "plan", "--html");
  check_replaces_only_a_page(command.html);
  const PlanFile plan(command.plan);
  const Report report(*plan, command.board);
  if (!command.html.empty()) {
    const std::string page = to_html(report, command.plan.filename().string());
    write_files({{OutputFile{command.html, to_bytes(page)}}});
  }
  print("{}", command.json ? to_json(report) + "\n" : to_text(report, command.plan.string()));
  require(!report.fit || report.fit->faults.empty(), "{} does not fit {}", command.plan.string(),
          command.board);
}

}  // namespace ingot::tools
