// Serialises a plan's outline, with one layer for each tensor that the steps compute.
#include "compiler/emit/plan/outline.h"

#include <map>

#include <set>
#include "format/outline_generated.h"
#include "format/write.h"

namespace ingot {
namespace {

template <typename To, typename From>
std::vector<To> narrowed(const std::vector<From>& numbers) {
  std::vector<To> result(numbers.size());
  std::ranges::transform(numbers, result.begin(), [](From x) { return static_cast<To>(x); });
  return result;
}

std::unique_ptr<fb::LayerT> layer_of(const Step& step) {
  auto layer = std::make_unique<fb::LayerT>();
  const std::optional<Source>& source = step.result->source;
  layer->type = static_cast<std::uint8_t>(step.result->type.element);
  layer->shape = narrowed<std::uint32_t>(source ? source->shape : step.result->type.shape);
  if (!source) return layer;
  layer->is_source = true;
  layer->is_shifted = source->is_shifted;
  if (source->name != step.name) layer->name = source->name;
  layer->stored = narrowed<std::uint32_t>(source->stored);
  layer->order = narrowed<std::uint8_t>(source->order);
  return layer;
}

// Lists the turns of the repeat that the outline's last step ends, unless their offset is implied.
void add_later_parts(const FoldedBands& folded, fb::OutlineT& outline) {
  std::map<const StepResult*, std::size_t> ends;
  std::set<std::uint8_t> started;
  for (std::uint32_t turn = 0; const Step& step : folded.turns) {
    const fb::Band& band = folded.table.bands[folded.table.order[turn]];
    std::size_t& end = ends[step.result.get()];
    if (!started.insert(band.to_end()).second && step.result && step.result_offset != end) {
      outline.later_parts.emplace_back(static_cast<std::uint32_t>(outline.parts.size() - 1), turn,
                                       static_cast<std::uint32_t>(step.result_offset));
    }
    end = step.result_offset + step.footprint.output.bytes();
    ++turn;
  }
}

}  // namespace

std::vector<std::uint8_t> outline_of(const Program& program, const RowFacts& rows,
                                     bool has_layers) {
  if (!has_layers && rows.rows == 0) return {};
  fb::OutlineT outline;
  if (rows.rows != 0) {
    outline.batch =
        std::make_unique<fb::BatchT>(fb::BatchT{.rows = static_cast<std::uint32_t>(rows.rows),
                                                .are_independent = rows.are_independent,
                                                .is_axis_free = rows.is_axis_free,
                                                .mixer = rows.mixer});
  }
  if (!has_layers) return narrowed<std::uint8_t>(serialize_params(outline));
  std::map<const StepResult*, std::uint32_t> numbers{{nullptr, 0}};
  for (const Step& step : program.steps) {
    const auto [entry, is_new] = numbers.try_emplace(step.result.get(), numbers.size());
    if (is_new) outline.layers.push_back(layer_of(step));
    outline.parts.emplace_back(entry->second, static_cast<std::uint32_t>(step.result_offset));
    if (step.folded) add_later_parts(*step.folded, outline);
  }
  return narrowed<std::uint8_t>(serialize_params(outline));
}

}  // namespace ingot
