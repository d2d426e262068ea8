// Checks the parameters of framing and of filter banks.
#include "kernels/spectrum/footprints.h"

namespace ingot::kernels::spectrum {

const fb::Frames* measure_frames(std::span<const std::byte> params, Footprint& footprint,
                                 Widths widths) {
  const auto* p = verified<fb::Frames>(params);
  // The sum of a frame of int16 must fit an int32.
  if (p == nullptr || (widths.input == 2 && p->size() > UINT16_MAX)) return nullptr;
  footprint.inputs[0] = {
      Count(p->lines() - 1) * p->samples() + Count(p->frames() - 1) * p->hop() + p->size(),
      widths.input};
  footprint.inputs[1] = {p->size(), widths.weight};
  footprint.work = Count(p->lines()) * p->frames() * p->size();
  footprint.output = {footprint.work, widths.output};
  return p;
}

const fb::Bank* measure_bank(std::span<const std::byte> params, Footprint& footprint,
                             Widths widths) {
  const auto* p = verified<fb::Bank>(params);
  if (p == nullptr) return nullptr;
  Count weights;
  for (const fb::Filter& filter : span_of(p->filters())) {
    if (std::uint32_t{filter.first()} + filter.count() > p->bins()) return nullptr;
    weights = weights + filter.count();
  }
  footprint.inputs[0] = {Count(p->lines()) * p->bins(), widths.input};
  footprint.inputs[1] = {weights, widths.weight};
  footprint.output = {Count(p->lines()) * p->filters()->size(), widths.output};
  footprint.work = (weights + p->filters()->size()) * p->lines();
  return p;
}

std::uint32_t count_frames(const Call& call) {
  const auto& p = params_of<fb::Frames>(call);
  return p.lines() * p.frames();
}

std::uint32_t count_bank_lines(const Call& call) { return params_of<fb::Bank>(call).lines(); }

}  // namespace ingot::kernels::spectrum
