// Finds why weights grew, and measures the error of --weights.
#include "compiler/weight_notes.h"

#include <ingot/runner.h>
#include <ingot/self_test.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <unordered_set>
#include "host/describe.h"
#include "host/print.h"
#include "kernels/catalog/catalog.h"

namespace ingot {
namespace {

// Look-up tables and the like make a tiny model grow by any share.
constexpr std::uint64_t kLeastNotedBytes = 2048;

struct LayerWeights {
  std::uint64_t in_graph = 0;
  std::uint64_t in_plan = 0;
  bool is_float32 = false;
  bool uses_winograd = false;
};

// Returns the bytes of each layer's constants. One that is shared counts for its first reader.
std::map<std::string, LayerWeights> weights_by_layer(const Graph& graph, const Program& program) {
  std::map<std::string, LayerWeights> layers;
  std::set<const void*> counted;
  for (const Value node : graph.live_nodes()) {
    for (const Value input : node->inputs) {
      if (input->is_constant() && counted.insert(input->data.get()).second)
        layers[node->name].in_graph += input->data->size();
    }
  }
  counted.clear();
  // The plan stores equal constants once.
  std::unordered_set<std::string_view> stored;
  for (const Step& step : program.steps) {
    // The tables of a front end are no weights, and grow only with the size of a frame.
    const Sets sets = entry_of(*step.kernel).sets;
    if (sets == Sets::kSound || sets == Sets::kCamera) continue;
    LayerWeights& layer = layers[step.name];
    layer.uses_winograd =
        layer.uses_winograd || entry_of(*step.kernel).function.starts_with("winograd");
    step.for_each_input([&](const Access& input) {
      const Buffer& buffer = program.buffers[input.buffer];
      if (!buffer.constant || !counted.insert(buffer.constant.get()).second) return;
      const Bytes& bytes = *buffer.constant;
      if (!stored.emplace(reinterpret_cast<const char*>(bytes.data()), bytes.size()).second) return;
      if (2 * buffer.bytes > layer.in_plan) layer.is_float32 = buffer.type == Type::kFloat32;
      layer.in_plan += buffer.bytes;
    });
  }
  return layers;
}

class OwnRunner {
 public:
  OwnRunner(const Bytes& bytes, const OperatorFiles& operator_files)
      : plan_(open_own_plan(bytes, kernels_to_open(bytes, operator_files))),
        arena_(plan_.arena_bytes()),
        state_(plan_.state_bytes()),
        external_(plan_.external_bytes()),
        runner_(*Runner::create(plan_, {.arena = arena_, .state = state_, .external = external_})) {
  }

  Runner* operator->() { return &runner_; }
  Runner& operator*() { return runner_; }
  const Plan& plan() const { return plan_; }
  std::vector<double> output(std::size_t index) {
    const std::span<const std::byte> bytes = runner_.output_bytes(index);
    const Type type = plan_.output(index).type;
    return Tensor{
        type, {static_cast<std::int64_t>(bytes.size() / element_bytes(type))}, to_bytes(bytes)}
        .numbers();
  }

 private:
  Plan plan_;
  Bytes arena_;
  Bytes state_;
  Bytes external_;
  Runner runner_;
};

}  // namespace

std::optional<std::string> describe_growth(const Graph& graph, const Program& program) {
  const StoredWeights& stored = graph.stored_weights();
  const std::map<std::string, LayerWeights> layers = weights_by_layer(graph, program);
  std::uint64_t total = 0;
  std::uint64_t by_winograd = 0;
  std::uint64_t by_packing = 0;
  std::uint64_t in_float32 = 0;
  for (const auto& [name, layer] : layers) {
    total += layer.in_plan;
    (layer.uses_winograd ? by_winograd : by_packing) +=
        layer.in_plan - std::min(layer.in_plan, layer.in_graph);
    if (layer.is_float32) in_float32 += layer.in_plan;
  }
  if (stored.file_bytes == 0 ||
      total < stored.file_bytes + std::max(stored.file_bytes / 4 + 1, kLeastNotedBytes))
    return std::nullopt;

  const std::uint64_t growth = total - stored.file_bytes;
  const std::uint64_t rest = growth - std::min(growth, by_winograd + by_packing);
  const bool is_widened = 2 * in_float32 >= rest && (stored.has_float16 || !stored.blocks.empty());
  std::vector<std::string> causes;
  const auto add_cause = [&](std::uint64_t bytes, std::string_view cause) {
    if (10 * bytes >= growth)
      causes.push_back(fmt::format("{} bytes {}", std::min(bytes, growth), cause));
  };
  add_cause(by_winograd, "are for Winograd's method, which --no-winograd turns off");
  add_cause(by_packing, "pad narrow layers for the target's kernels, or hold their scales");
  add_cause(
      rest,
      stored.wanted == WeightType::kFloat32 ? "come from --weights float32"
      : !graph.allows_format(2)
          ? "widen or expand constants, since the kernels of --format 1 read no narrow weights"
      : is_widened
          ? "widen constants that no kernel reads in their stored form, or copy shared weights"
      : stored.has_int4
          ? "widen int4 weights that no kernel reads in that form, or are look-up tables"
          : "are look-up tables, copies of shared weights, the zeros of sparse ones, or computed "
            "constants");
  const auto largest =
      std::ranges::max_element(layers, {}, [](const auto& layer) { return layer.second.in_plan; });
  return fmt::format(
      "the plan's weights take {} bytes, and the file's {}: {}. The most are in '{}'", total,
      stored.file_bytes, fmt::join(causes, "; "), printable(largest->first));
}

std::string describe_rounding_error(const Bytes& rounded, const Bytes& exact,
                                    const OperatorFiles& operator_files) {
  OwnRunner ours(rounded, operator_files);
  OwnRunner theirs(exact, operator_files);
  if (!write_test_inputs(*ours))
    return "the error of --weights is not measured, because the plan has no self-test";
  for (std::size_t i = 0; i < ours.plan().input_count() + ours.plan().length_count(); ++i)
    std::ranges::copy(ours->input_bytes(i), theirs->input_bytes(i).begin());
  if (!ours->run() || !theirs->run())
    return "the error of --weights is not measured, because the model fails on the self-test's "
           "input";
  std::vector<std::string> errors;
  bool is_exact = true;
  for (std::size_t i = 0; i < ours.plan().output_count(); ++i) {
    const std::vector<double> got = ours.output(i);
    const std::vector<double> expected = theirs.output(i);
    double error = 0;
    double largest = 0;
    for (std::size_t at = 0; at < got.size(); ++at) {
      if (std::isfinite(expected[at])) largest = std::max(largest, std::abs(expected[at]));
      if (got[at] == expected[at] || (std::isnan(got[at]) && std::isnan(expected[at]))) continue;
      error = std::max(
          error, std::isnan(got[at] - expected[at]) ? HUGE_VAL : std::abs(got[at] - expected[at]));
    }
    is_exact = is_exact && error == 0;
    errors.push_back(fmt::format("{:.3g} in '{}', whose values reach {:.3g}", error,
                                 printable(ours.plan().output(i).name), largest));
  }
  return fmt::format(
      "on the self-test's input, the largest error of --weights is {}{}", fmt::join(errors, "; "),
      is_exact ? ". It rounds only the wider weights of float layers, and the model may have none"
               : "");
}

}  // namespace ingot
