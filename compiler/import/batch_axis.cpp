// Runs the trial imports that show whether a model's first axis is a batch.
#include "compiler/import/batch_axis.h"

#include <ingot/kernel.h>

#include <fmt/format.h>

#include <algorithm>

#include "compiler/import/row_trace.h"
#include "compiler/ir/refusals.h"
#include "compiler/ops/ops.h"

namespace ingot {
namespace {

// Returns a fingerprint of `constant`: its first element, its last element and its element type.
// The fingerprint stays the same when the constant is tiled to cover more rows.
Bytes digest_of(Value constant) {
  const auto size = static_cast<std::ptrdiff_t>(
      std::min(element_bytes(constant->element()), constant->data->size()));
  Bytes digest(constant->data->begin(), constant->data->begin() + size);
  digest.insert(digest.end(), constant->data->end() - size, constant->data->end());
  digest.push_back(static_cast<std::byte>(constant->element()));
  return digest;
}

// Returns the smallest extent, at least `least`, that is not the first extent of any --shape
// option. A trial needs such an extent, because otherwise an input that is only broadcast against
// another input's rows could appear to have rows of its own.
std::int64_t unused_extent(std::int64_t least, const ImportOptions& options) {
  const auto is_used = [&](const auto& given) {
    return !given.second.empty() && given.second[0] == least;
  };
  while (std::ranges::any_of(options.shapes, is_used)) ++least;
  return least;
}

// Returns the extent that every input and output has on its first axis, or zero if they differ.
std::int64_t common_first_extent(const Graph& graph) {
  const auto first = [](const GraphPort& port) {
    return port.value->rank() != 0 ? port.value->shape()[0] : 0;
  };
  const std::int64_t extent = graph.inputs().empty() ? 0 : first(graph.inputs()[0]);
  const auto agrees = [&](const GraphPort& port) { return first(port) == extent; };
  return std::ranges::all_of(graph.inputs(), agrees) && std::ranges::all_of(graph.outputs(), agrees)
             ? extent
             : 0;
}

// Returns the longest axis produced by concatenating a tensor that may hold the `rows` rows with
// other data, or zero if there is no such concatenation. Dead nodes count too: a delay that is
// longer than `rows` shows up as a concatenation from which a slice keeps only the other data.
std::int64_t longest_join(const Graph& graph, std::int64_t rows) {
  std::int64_t longest = 0;
  for (const Node& node : graph.all_nodes()) {
    const auto* concat = node.as<op::Concat>();
    const auto has_rows = [&](Value part) {
      return !part->is_constant() && part->shape()[concat->axis] % rows == 0;
    };
    if (concat != nullptr && std::ranges::any_of(node.inputs, has_rows))
      longest = std::max(longest, node.shape()[concat->axis]);
  }
  return longest;
}

}  // namespace

bool import_straight(ImportOptions options, const BatchAxis::Import& import, Graph& graph) {
  options.on_tensor = {};
  options.least_shapes.clear();
  for (auto& [name, range] : options.dimensions) range.first = range.second;
  graph.control().policy.is_allowed = false;
  return succeeds([&] { import(options, graph); });
}

BatchAxis::BatchAxis(const std::vector<DeclaredInput>& inputs, const ImportOptions& options,
                     const Import& import)
    : axes_(find_free_axes(inputs, options)) {
  if (axes_.empty()) return;
  std::vector<std::string> flags;
  for (const FreeAxis& free : axes_) {
    if (!free.is_assumed) continue;
    std::vector<std::string> extents{"N"};
    for (std::size_t axis = 1; axis < free.shape.size(); ++axis)
      extents.push_back(std::to_string(free.shape[axis]));
    flags.push_back(fmt::format("--shape {}={}", inputs[free.input].name, fmt::join(extents, "x")));
  }
  advice_ = fmt::to_string(fmt::join(flags, " "));

  // The first trial adds many rows, because the graph would simplify a delay of several rows away
  // if it had only two. If the model does not allow that many, the second trial adds as few as
  // possible. If neither trial imports, the model supports only its current extent.
  constexpr std::int64_t kManyMore = 16;
  const std::int64_t rows = axes_[0].shape[axes_[0].axis];
  if (rows <= kMaxRegionBytes &&
      !try_import(unused_extent(rows + kManyMore, options), inputs, options, import))
    try_import(unused_extent(rows + 1, options), inputs, options, import);
  if (!mixer_ && longest_join_ != 0)
    try_import(unused_extent(longest_join_, options), inputs, options, import);
  check_extent_was_given(mixer_);
}

bool BatchAxis::try_import(std::int64_t rows, const std::vector<DeclaredInput>& inputs,
                           ImportOptions options, const Import& import) {
  for (const FreeAxis& free : axes_) options.shapes[inputs[free.input].name] = free.shape;
  for (const FreeAxis& free : axes_) options.shapes[inputs[free.input].name][free.axis] = rows;
  Graph graph(evaluate);
  if (!import_straight(options, import, graph)) return false;
  std::map<Value, std::size_t> row_axes;
  for (const FreeAxis& free : axes_) {
    const auto port = std::ranges::find(graph.inputs(), inputs[free.input].name, &GraphPort::name);
    // Skips an input that --constant pinned, which has no port, and an input whose free axis
    // --camera has moved.
    if (port != graph.inputs().end() && port->value->shape()[free.axis] == rows)
      row_axes[port->value] = free.axis;
  }
  longest_join_ = longest_join(graph, rows);
  RowTrace trace(graph, rows, row_axes);
  if (const Value mixer = trace.find_mixer(false)) mixer_ = mixer->name;
  for (const auto& [node, constant] : trace.constant_uses())
    constants_.try_emplace(digest_of(constant), node->name);
  return true;
}

bool BatchAxis::may_have_rows(const Graph& graph) const {
  return !axes_.empty() || (!graph.inputs().empty() && graph.inputs()[0].value->rank() != 0 &&
                            graph.inputs()[0].value->shape()[0] > 1);
}

RowFacts BatchAxis::facts_of(const Graph& graph) const {
  // A constant that the trial graph has and the real graph lacks was computed from the number of
  // rows, so the node that uses the constant counts as mixing the rows.
  std::map<Bytes, std::string> only_in_trial = constants_;
  for (const Value node : only_in_trial.empty() ? Values() : graph.live_nodes()) {
    if (node->is_constant()) only_in_trial.erase(digest_of(node));
  }
  std::optional<std::string> mixer = mixer_;
  if (!mixer && !only_in_trial.empty()) mixer = only_in_trial.begin()->second;
  check_extent_was_given(mixer);

  const std::int64_t rows = common_first_extent(graph);
  const bool is_axis_free = !axes_.empty() && axes_[0].shape[axes_[0].axis] == rows;
  if (!is_axis_free) mixer.reset();
  if (!mixer && rows > 1) {
    std::map<Value, std::size_t> row_axes;
    for (const GraphPort& input : graph.inputs()) row_axes[input.value] = 0;
    if (const Value node = RowTrace(graph, rows, row_axes).find_mixer(true)) mixer = node->name;
  }
  if (!mixer && rows <= 1) return {};
  return {rows, !mixer, is_axis_free, mixer.value_or("")};
}

void BatchAxis::check_extent_was_given(const std::optional<std::string>& mixer) const {
  require(!mixer || advice_.empty(),
          "its free first axis cannot be taken for a batch of one, since the node '{}' mixes the "
          "rows or depends on their order or number; fix it with {}, where N is the number of rows "
          "or time steps in a run",
          mixer.value_or(""), advice_);
}

}  // namespace ingot
