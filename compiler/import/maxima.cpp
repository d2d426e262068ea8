// Searches a pooling window one axis at a time, from the last to the first, so that the tables in
// the plan grow only with the sides of the image and not with its area.
#include "compiler/import/maxima.h"

#include <algorithm>
#include "compiler/ops/ops.h"

namespace ingot {

Value places_of_maxima(Value x, std::size_t first_axis, std::span<const Sweep> window,
                       const Shape& shape, const PlaceTerm& term) {
  Graph& graph = *x->graph;
  Value places = nullptr;
  for (std::size_t i = window.size(); i-- > 0;) {
    const Sweep& sweep = window[i];
    const std::size_t at = first_axis + i;
    const auto axis = static_cast<std::int64_t>(at);
    const Shape grid{shape[at], sweep.taps};
    require(count_elements(grid) <= limits::kTableElements, "its windows are too many");
    std::vector<std::int32_t> sources;
    std::vector<std::int32_t> terms;
    for (std::int64_t stop = 0; stop < shape[at]; ++stop) {
      // A tap on the padding repeats the nearest tap on the image.
      const std::int64_t origin = stop * sweep.stride - sweep.before;
      const std::int64_t first = origin < 0 ? (sweep.dilation - 1 - origin) / sweep.dilation : 0;
      const std::int64_t last =
          std::min((x->shape()[at] - 1 - origin) / sweep.dilation, sweep.taps - 1);
      require(first <= last && origin < x->shape()[at],
              "one of its windows lies wholly on the padding");
      for (std::int64_t each = 0; each < sweep.taps; ++each) {
        const std::int64_t tap = std::clamp(each, first, last);
        sources.push_back(static_cast<std::int32_t>(origin + tap * sweep.dilation));
        terms.push_back(static_cast<std::int32_t>(term(i, sources.back(), tap)));
      }
    }
    const Value table = graph.add_constant(Tensor::of(grid, sources));
    const Value winner =
        cast(find_extreme(fn::kArgMax, gather(x, table, axis), axis + 1, false), Type::kInt32);
    Shape along(x->rank() - at, 1);
    along[0] = shape[at];
    const Value stops = cast(reshape(positions(graph, shape[at]), along), Type::kInt32);
    const Value entry =
        add(winner, multiply(stops, scalar(stops, static_cast<double>(sweep.taps))));
    const Value source = gather(reshape(table, {-1}), entry, 0);
    const Value own = gather(graph.add_constant(Tensor::of({std::ssize(terms)}, terms)), entry, 0);
    places = places != nullptr ? add(gather_elements(places, source, axis), own) : own;
    x = gather_elements(x, source, axis);
  }
  return places;
}

}  // namespace ingot
