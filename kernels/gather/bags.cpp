// The embedding bag kernels, which look up rows of a table and combine the rows of each bag.
#include "kernels/gather/bags.h"

#include "kernels/entry/entry.h"
#include "kernels/gather/bag_rules.h"
#include "kernels/gather/bags_generated.h"
#include "kernels/layout/row_index.h"

namespace ingot::kernels::gather {
namespace {

using namespace portable;

Tiling tiling_of(const fb::Bags& p) {
  return Tiling::by_work(p.bags(), Count(p.count() / p.bags() + 1) * p.width());
}

float value_of(float x) { return x; }
float value_of(Float16 x) { return widen(x); }

template <typename Element>
void take_row(const BagRow& row) {
  const auto* elements = reinterpret_cast<const Element*>(row.elements);
  for (std::size_t i = 0; i < row.width; ++i)
    row.totals[i] = take_into_bag(row, row.totals[i], value_of(elements[i]));
}

template <typename Element, typename Index>
Status fill_bag(const Call& call, const fb::Bags& p, Range stretch, float* totals) {
  const Loops* loops = loops_for(call.isa);
  const auto take = loops == nullptr                 ? take_row<Element>
                    : std::is_same_v<Element, float> ? loops->take_float32_row
                                                     : loops->take_float16_row;
  const std::array<std::uint32_t, 1> extents{p.rows()};
  BagRow row{.width = p.width(), .takes_maximum = p.mode() == fb::BagMode::Max, .totals = totals};
  std::fill_n(totals, row.width, row.takes_maximum ? -simd::kInfinity : 0.0F);
  std::uint32_t taken = 0;
  for (std::uint32_t i = stretch.begin; i < stretch.end; ++i) {
    const Index* index = call.in<Index>(1) + i;
    if (p.has_padding() && *index == p.padding_index()) continue;
    std::uint32_t position = 0;
    if (const Status status = find_row(index, extents, !p.has_padding(), position); !status)
      return status;
    row.elements = call.inputs[0] + std::size_t{position} * row.width * sizeof(Element);
    if (p.has_weights()) row.weight = call.in<float>(3)[i];
    take(row);
    ++taken;
  }
  if (taken == 0) {
    std::fill_n(totals, row.width, p.empty());
  } else if (p.mode() == fb::BagMode::Mean) {
    for (float& total : std::span(totals, row.width)) total /= static_cast<float>(taken);
  }
  return {};
}

[[gnu::noinline]] bool measure_bags(std::span<const std::byte> params, Footprint& footprint,
                                    std::uint8_t element_bytes, std::uint8_t index_bytes) {
  const auto* p = verified<fb::Bags>(params);
  if (p == nullptr) return false;
  footprint.inputs[0] = {Count(p->rows()) * p->width(), element_bytes};
  footprint.inputs[1] = {p->count(), index_bytes};
  footprint.inputs[2] = {Count(p->bags()) + (p->has_end() ? 1 : 0), index_bytes};
  if (p->has_weights()) footprint.inputs[3] = Extent::of<float>(p->count());
  footprint.output = Extent::of<float>(Count(p->bags()) * p->width());
  // The work assumes that each index is read once. Bags could overlap only if the offsets
  // decreased, and `run` fails on a decreasing offset before it reads the overlapping bag.
  footprint.work = (Count(p->count()) + p->bags()) * p->width();
  return p->mode() <= fb::BagMode::MAX;
}

}  // namespace

template <typename Element, typename Index>
bool Bags<Element, Index>::measure(std::span<const std::byte> params, Footprint& footprint) {
  return measure_bags(params, footprint, sizeof(Element), sizeof(Index));
}

template <typename Element, typename Index>
std::uint32_t Bags<Element, Index>::count_tiles(const Call& call) {
  return tiling_of(params_of<fb::Bags>(call)).tiles();
}

template <typename Element, typename Index>
Status Bags<Element, Index>::run(const Call& call, Range tiles) {
  const auto& p = params_of<fb::Bags>(call);
  const Range bags = tiling_of(p).items_of(tiles);
  for (std::size_t bag = bags.begin; bag < bags.end; ++bag) {
    const std::int64_t count = p.count();
    const std::int64_t begin = call.in<Index>(2)[bag];
    const std::int64_t end = bag + 1 < p.bags() || p.has_end() ? call.in<Index>(2)[bag + 1] : count;
    if (begin < 0 || begin > count) return {.code = Code::kBadOffset, .value = begin};
    if (end < begin || end > count) return {.code = Code::kBadOffset, .value = end};
    const Status status = fill_bag<Element, Index>(
        call, p, {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)},
        call.out<float>() + bag * p.width());
    if (!status) return status;
  }
  return {};
}

template struct Bags<float, std::int32_t>;
template struct Bags<float, std::int64_t>;
template struct Bags<Float16, std::int32_t>;
template struct Bags<Float16, std::int64_t>;

}  // namespace ingot::kernels::gather
