// Validates and unpacks the outline's FlatBuffer, and restores tensors to the model's layout.
#include "tools/report/outline.h"

#include <algorithm>

#include <map>
#include "compiler/ops/ops.h"
#include "compiler/program/evaluate.h"
#include "format/outline_generated.h"
#include "format/schema.h"
#include "kernels/entry/entry.h"
#include "tools/device/calls.h"

namespace ingot::tools {
namespace {

void check(bool is_sound) {
  require(is_sound, "the plan's outline is malformed; compile the model again");
}

template <typename To, typename From>
std::vector<To> list_of(const flatbuffers::Vector<From>* numbers) {
  return {span_of(numbers).begin(), span_of(numbers).end()};
}

Layer layer_of(const fb::Layer& stored) {
  check(stored.type() < kTypeCount);
  Layer layer{{std::string(view_of(stored.name())), list_of<std::int64_t>(stored.shape()),
               list_of<std::int64_t>(stored.stored()), list_of<std::size_t>(stored.order()),
               stored.is_shifted()},
              stored.is_source(),
              static_cast<Type>(stored.type())};
  const Source& source = layer.source;
  const std::int64_t count = count_elements(source.shape);
  layer.bytes = static_cast<std::size_t>(count) * element_bytes(layer.stored_type);
  check(layer.bytes <= kMaxRegionBytes && (!source.is_shifted || layer.stored_type == Type::kInt8));
  check(source.order.empty() || count_elements(source.stored) == count);
  return layer;
}

}  // namespace

Tensor Layer::restore(Bytes stored) const {
  if (source.is_shifted) {
    for (std::byte& element : stored) element ^= std::byte{0x80};
  }
  if (source.order.empty()) return {type(), source.shape, std::move(stored)};
  Graph graph(evaluate);
  const Value x = graph.add_constant({type(), source.stored, std::move(stored)});
  return reshape(transpose(x, source.order), source.shape)->tensor();
}

Outline read_outline(const Plan& plan) {
  const std::vector<StepCall> calls = calls_of(plan);
  Outline outline;
  outline.parts.resize(calls.size());
  const Bytes aligned = to_bytes(span_of(plan.root().outline()));
  if (aligned.empty()) return outline;
  const auto* stored = verified<fb::Outline>(aligned);
  check(stored != nullptr);
  if (const fb::Batch* batch = stored->batch()) {
    outline.batch = {batch->rows(), batch->are_independent(), batch->is_axis_free(),
                     std::string(view_of(batch->mixer()))};
  }
  if (stored->layers()->size() == 0) return outline;
  check(stored->parts()->size() == plan.step_count());
  for (const fb::Layer* layer : *stored->layers()) outline.layers.push_back(layer_of(*layer));
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> later_offsets;
  for (const fb::LaterPart& part : span_of(stored->later_parts()))
    later_offsets[{part.end_step(), part.turn()}] = part.offset();
  std::vector<bool> has_run(plan.step_count());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const StepCall& call = calls[i];
    const fb::Part& part = at(stored->parts(), call.step);
    if (part.layer() == 0) continue;
    check(part.layer() <= outline.layers.size());
    Layer& layer = outline.layers[part.layer() - 1];
    std::size_t offset = part.offset();
    if (has_run[call.step]) {
      const Part before = outline.parts[layer.last_call].value_or(Part{});
      const auto listed =
          later_offsets.find({call.step + at(plan.root().steps(), call.step).to_end(), call.turn});
      offset = listed != later_offsets.end() ? listed->second : before.offset + before.bytes;
    }
    check(offset <= layer.bytes);
    outline.parts[i] = {part.layer() - 1, offset,
                        std::min<std::size_t>(call.output.bytes(), layer.bytes - offset)};
    has_run[call.step] = true;
    layer.last_call = i;
    if (layer.source.name.empty()) layer.source.name = plan.step(call.step).name;
  }
  return outline;
}

}  // namespace ingot::tools
