// Compiles the quantiser's choices until one fits, and words how close that is to the float model.
#include "compiler/quantized_plan.h"

#include <fmt/ranges.h>

#include "compiler/emit/plan/assemble.h"
#include "compiler/program/evaluate.h"
#include "compiler/quantize/equalize.h"
#include "compiler/quantize/prepare.h"
#include "compiler/quantize/quantizer.h"
#include "host/print.h"
#include "kernels/catalog/catalog.h"

namespace ingot {
namespace {

// One scale cannot hold raw inputs of very different sizes, such as the columns of a table. If the
// model itself brings them to one size, that part may have to stay float.
std::unique_ptr<quant::Quantizer> calibrate(Graph& graph, const QuantizeOptions& options,
                                            const quant::Outliers& outliers) {
  auto first =
      std::make_unique<quant::Quantizer>(graph, options, outliers, options.keeps_float_ends);
  const double error = first->has_preprocessing() ? first->measure_closeness().error : 0;
  if (error <= std::min(quant::kTolerableError, options.most_error)) return first;
  auto second = std::make_unique<quant::Quantizer>(graph, options, outliers, true);
  if (second->measure_closeness().error > 0.7 * error) return first;
  graph.remarks().notes.push_back(
      fmt::format("the steps before the first layer stay float, and so do their inputs; as "
                  "integers they cause an error of {:.0f}%",
                  100 * error));
  return second;
}

std::string describe_floats(const Bytes& bytes) {
  const Plan plan = open_own_plan(bytes);
  std::size_t count = 0;
  for (std::size_t i = 0; i < plan.step_count(); ++i) {
    const Entry& entry = entry_of(*plan.step(i).kernel);
    count += entry.result == Type::kFloat32 || entry.inputs[0] == Type::kFloat32 ? 1U : 0U;
  }
  return count == 0 ? ""
                    : fmt::format(" It still has float32 in {}, which `ingot inspect` shows.",
                                  count_of(count, "step"));
}

// Only int16 takes more RAM than it must, so any refusal is tried again with less of that.
Compiled fit_in_ram(quant::Quantizer& quantizer, const CompileOptions& options,
                    const RowFacts& rows) {
  while (true) {
    Graph integers(evaluate);
    quantizer.build(integers);
    try {
      return compile(integers, options, rows);
    } catch (const Error&) {
      if (!options.memory.has_budget() || !quantizer.use_less_int16()) throw;
    }
  }
}

Compiled fit_in_flash(quant::Quantizer& quantizer, const CompileOptions& options,
                      const RowFacts& rows) {
  const std::size_t budget = options.flash_bytes.value_or(SIZE_MAX);
  for (std::size_t least = SIZE_MAX;;) {
    Compiled compiled = fit_in_ram(quantizer, options, rows);
    const std::size_t bytes = compiled.plan.size();
    if (bytes <= budget) return compiled;
    least = std::min(least, bytes);
    require(quantizer.save_flash(bytes - budget) || quantizer.use_less_int16(),
            "it does not fit in --flash {}: the least that fits is {} bytes", budget, least);
  }
}

std::string describe(const quant::Closeness& closeness) {
  std::string text = fmt::format(
      "On {} that calibration did not use, its outputs are off by {:.1f}% of their spread",
      count_of(closeness.runs, "example"), 100 * closeness.error);
  if (closeness.agreeing)
    text += fmt::format(", and the largest is the float model's in {}",
                        with_commas(*closeness.agreeing));
  std::vector<std::string> layers;
  layers.reserve(closeness.worst_layers.size());
  for (const auto& [name, share] : closeness.worst_layers)
    layers.push_back(fmt::format("'{}' ({:.1f}%)", name, 100 * share));
  return layers.empty()
             ? text + "."
             : fmt::format("{}.\nMost error enters at {}.", text, fmt::join(layers, ", "));
}

}  // namespace

Compiled compile_quantized(Graph& graph, const CompileOptions& options, const RowFacts& rows) {
  const QuantizeOptions wanted = options.quantize.value_or(QuantizeOptions());
  require(
      std::ranges::none_of(graph.inputs(),
                           [](const GraphPort& port) { return port.range.has_value(); }),
      "--quantize needs inputs of a fixed shape; give --dim or --shape one extent and not a range");
  quant::prepare(graph);
  require(std::ranges::any_of(graph.live_nodes(), quant::is_layer),
          "it has no float convolution or matrix product to quantise; leave out --quantize");
  const quant::Outliers outliers = quant::check_examples(graph, wanted);
  quant::equalize(graph, wanted);
  const std::unique_ptr<quant::Quantizer> quantizer = calibrate(graph, wanted, outliers);
  Compiled compiled = fit_in_flash(*quantizer, options, rows);
  const quant::Closeness closeness = quantizer->measure_closeness();
  compiled.quantization = fmt::format("{}{}\n{}\n", quantizer->describe_types(),
                                      describe_floats(compiled.plan), describe(closeness));
  std::string notes;
  for (const std::string& note : graph.remarks().notes)
    notes += fmt::format("Note that {}.\n", note);
  const bool has_budget = options.flash_bytes || options.memory.has_budget();
  require(closeness.error <= wanted.most_error,
          "it is too far from the float model.\n{}{}Check that the examples are scaled as in "
          "training{}{}. "
          "To accept this plan, give --max-error {:.0f}",
          compiled.quantization, notes, has_budget ? ", or allow more RAM or flash" : "",
          wanted.type == Type::kInt8 ? ", or try --quantize int16" : "",
          std::ceil(100 * closeness.error));
  return compiled;
}

}  // namespace ingot
