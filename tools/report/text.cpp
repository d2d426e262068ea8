// Renders a `Report` as the plain text that `ingot inspect` prints.
#include "host/print.h"
#include "tools/files/plan_file.h"
#include "tools/report/instructions.h"
#include "tools/report/report.h"
#include "tools/report/tables.h"
#include "tools/report/tuning.h"

namespace ingot::tools {

std::string to_text(const Report& report, std::string_view title) {
  std::string text;
  for (Table& table : tables_of(report)) {
    if (!table.heads.empty()) table.rows.insert(table.rows.begin(), table.heads);
    text +=
        fmt::format("{}\n{}\n", table.title, format_table(table.alignment, std::move(table.rows)));
  }
  text += describe_costs(title, report.plan) + describe_peak(report) + "\n" +
          describe_instructions(report.plan) + describe_untuned(report.plan);
  return report.fit ? text + report.fit->summary + "\n" : text;
}

}  // namespace ingot::tools
