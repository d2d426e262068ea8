// Renders a `ModelSummary` as the plain text that `ingot inspect` prints. What users need most
// comes last, where a terminal still shows it after a long list of tensors.
#include "tools/report/model.h"

#include "host/print.h"

namespace ingot::tools {
namespace {

std::string section(std::string_view title, std::string_view alignment, std::vector<Row> rows) {
  return rows.empty() ? ""
                      : fmt::format("{}\n{}\n", title, format_table(alignment, std::move(rows)));
}

std::vector<Row> port_rows(const std::vector<ModelSummary::Port>& ports) {
  std::vector<Row> rows;
  rows.reserve(ports.size());
  for (const ModelSummary::Port& port : ports) {
    rows.push_back({std::to_string(rows.size()),
                    port.alias.empty() ? port.name : fmt::format("{} or {}", port.name, port.alias),
                    port.type});
  }
  return rows;
}

}  // namespace

std::map<std::string, std::size_t> count_operators(const ModelSummary& summary) {
  std::map<std::string, std::size_t> counts;
  for (const ModelSummary::Node& node : summary.nodes) ++counts[node.op];
  return counts;
}

std::string to_text(const ModelSummary& summary, std::string_view title) {
  std::vector<Row> tensors;
  for (const ModelSummary::Node& node : summary.nodes) {
    for (const ModelSummary::Port& port : node.outputs)
      tensors.push_back({node.op, port.type, port.name});
  }
  std::vector<Row> operators;
  for (const auto& [op, count] : count_operators(summary))
    operators.push_back({with_commas(count), op});
  std::vector<Row> signatures;
  signatures.reserve(summary.signatures.size());
  for (const std::string& name : summary.signatures) signatures.push_back({name});
  return section("tensors", "<<<", tensors) + section("operators", "><", operators) +
         section("signatures", "<", signatures) +
         section("inputs", "><<", port_rows(summary.inputs)) +
         section("outputs", "><<", port_rows(summary.outputs)) +
         fmt::format("{}: {}, with {}\n{}\n", printable(title), summary.format,
                     count_of(summary.nodes.size(), "node"),
                     summary.obstacles.empty()
                         ? "Ingot supports all of it."
                         : "It cannot be compiled as it is: " + summary.obstacles);
}

}  // namespace ingot::tools
