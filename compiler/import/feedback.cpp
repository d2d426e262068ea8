// Turns each output and input that --state pairs into a state of the graph.
#include "compiler/import/feedback.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/error.h"

namespace ingot {
namespace {

std::size_t find_port(const std::vector<GraphPort>& ports, const std::string& name,
                      std::string_view side) {
  std::vector<std::string> names;
  for (const GraphPort& port : ports) {
    if (port.name == name || port.alias == name) return names.size();
    names.push_back(fmt::format("'{}'", port.name));
  }
  fail(
      "--state names '{0}' as an {1}, but the {1}s that are left are {2}; its form is OUTPUT=INPUT",
      name, side, names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

}  // namespace

ImportOptions keeping_fed_outputs(ImportOptions options) {
  for (const auto& [input, output] : options.states) {
    require(!options.constants.contains(input), "input '{}' cannot be both --state and --constant",
            input);
    if (!options.outputs.empty() && std::ranges::count(options.outputs, output) == 0)
      options.outputs.push_back(output);
  }
  return options;
}

void feed_outputs_back(const ImportOptions& options, Graph& graph) {
  for (const auto& [input, output] : options.states) {
    const std::size_t from = find_port(graph.outputs(), output, "output");
    const std::size_t to = find_port(graph.inputs(), input, "input");
    const auto& given = graph.outputs()[from].value->type.quantization;
    const auto& taken = graph.inputs()[to].value->type.quantization;
    require(!given || !taken || given == taken,
            "--state cannot feed '{}' to '{}': their scales or zero points differ", output, input);
    graph.feed_back(from, to);
  }
  require(!graph.outputs().empty(), "--state leaves the plan with no output");
}

}  // namespace ingot
