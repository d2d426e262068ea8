// Compiles the quantiser's choices until one fits, and words how close that is to the float model.
#include "compiler/quantized_plan.h"

#include <fmt/ranges.h>

#include "compiler/program/evaluate.h"
#include "compiler/quantize/quantizer.h"
#include "host/print.h"

namespace ingot {
namespace {

// Only int16 takes more RAM than it must, so any refusal is tried again with less of that.
Compiled fit_in_ram(quant::Quantizer& quantizer, const CompileOptions& options,
                    const RowFacts& rows) {
  while (true) {
    Graph integers(evaluate);
    quantizer.build(integers);
    try {
      return compile(integers, options, rows);
    } catch (const Error&) {
      if (!options.memory.ram_bytes || !quantizer.use_less_int16()) throw;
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
  quant::Quantizer quantizer(graph, wanted);
  Compiled compiled = fit_in_flash(quantizer, options, rows);
  const quant::Closeness closeness = quantizer.measure_closeness();
  compiled.quantization = fmt::format("{}\n{}\n", quantizer.describe_types(), describe(closeness));
  const bool has_budget = options.flash_bytes || options.memory.ram_bytes;
  require(closeness.error <= wanted.most_error,
          "it is too far from the float model.\n{}Check that the examples are scaled as in "
          "training{}{}. "
          "To accept this plan, give --max-error {:.0f}",
          compiled.quantization, has_budget ? ", or allow more RAM or flash" : "",
          wanted.type == Type::kInt8 ? ", or try --quantize int16" : "",
          std::ceil(100 * closeness.error));
  return compiled;
}

}  // namespace ingot
