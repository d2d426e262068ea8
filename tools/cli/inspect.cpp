// `ingot inspect`: prints the report of a plan or a model as text or JSON, and can write a plan's
// as an HTML page.
#include "compiler/import.h"
#include "format/trailer.h"
#include "host/error.h"
#include "host/os/file.h"
#include "host/print.h"
#include "tools/cli/assignments.h"
#include "tools/cli/commands.h"
#include "tools/files/key_file.h"
#include "tools/files/output_files.h"
#include "tools/files/plan_file.h"
#include "tools/report/json.h"
#include "tools/report/model.h"
#include "tools/report/report.h"

namespace ingot::tools {
namespace {

void inspect_model(InspectCommand command, Bytes file) {
  read_constant_files(command.options);
  ModelSummary summary;
  try {
    summary = summarize_model(std::move(file), command.file.parent_path(), command.options.import);
  } catch (const Error& error) {
    fail("{} is not a plan, and cannot be read as a model: {}", command.file.string(),
         error.what());
  }
  require(
      command.html.empty() && command.board.empty(),
      "{} is a model, and --html and --board need a plan; `ingot compile MODEL -o PLAN` makes one",
      command.file.string());
  print("{}", command.json ? to_json(summary) + "\n" : to_text(summary, command.file.string()));
}

void inspect_plan(const InspectCommand& command, Bytes file) {
  PlanFile plan(command.file, std::move(file));
  plan.select(command.entry);
  require(!command.has_model_options, "{} is a plan, so the options for a model do not apply",
          command.file.string());
  const Report report(*plan, command.board);
  if (!command.html.empty()) {
    const std::string page = to_html(report, command.file.filename().string());
    write_files({{OutputFile{command.html, to_bytes(page)}}});
  }
  print("{}", command.json ? to_json(report) + "\n" : to_text(report, command.file.string()));
  if (const auto trailer = read_trailer(trailer_of(plan.file())); trailer && !command.json) {
    print("\nIt has a signature, with the security counter {}. `ingot verify` checks that.\n",
          trailer->counter);
  }
  require(!report.fit || report.fit->faults.empty(), "{} does not fit {}", command.file.string(),
          command.board);
}

}  // namespace

void execute(const InspectCommand& command) {
  check_is_another_file(command.html, command.file, "page", "plan", "--html");
  check_replaces_only_a_page(command.html);
  Bytes file = read_file(command.file);
  // A damaged plan may lack its identifier, and then only its name tells what it was meant to be.
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  if (text.substr(0, 8).find("INGT") == 4 || command.file.extension() == ".plan")
    return inspect_plan(command, std::move(file));
  inspect_model(command, std::move(file));
}

}  // namespace ingot::tools
