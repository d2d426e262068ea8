// The builders, lowering and shader recipes of framing, power and filter banks.
#include "compiler/ops/spectrum.h"

#include <algorithm>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/ops.h"
#include "compiler/program/kernels.h"
#include "compiler/program/recipe.h"
#include "compiler/program/split.h"

namespace ingot {
namespace {

std::int64_t width_of(const op::Frames& framing) {
  return framing.size + (framing.scaling != fb::Scaling::None ? 2 : 0);
}

Shape with_last(Shape shape, std::int64_t extent) {
  shape.back() = extent;
  return shape;
}

}  // namespace

Value frames_of(Value x, Value window, const op::Frames& framing, std::int64_t most) {
  Graph& graph = *x->graph;
  require_format_2(graph, "it cuts a signal into frames");
  require(framing.size >= 1 && framing.hop >= 1, "its frames have {} samples and are {} apart",
          framing.size, framing.hop);
  require(x->rank() != 0 && x->shape().back() >= framing.size,
          "its signal of shape {} is shorter than a frame of {}", to_string(x->shape()),
          framing.size);
  require(window == nullptr || (window->shape() == Shape{framing.size} && !is_bounded(window)),
          "its window does not have the {} elements of a frame", framing.size);
  const Type type = window != nullptr ? window->element() : Type::kInt16;
  require_kernel_for<fb::Frames>({{x->element(), type}, type});

  Sizes extents = extents_of(x);
  const Size samples = checked(graph, extents.back(), framing.size, extents.back().high());
  extents.back() =
      smaller_of((samples - framing.size) / framing.hop + 1, std::min(most, samples.high()));
  extents.emplace_back(width_of(framing));
  Shape shape = with_last(x->shape(), extents[x->rank() - 1].high());
  shape.push_back(width_of(framing));
  return bounded(graph.add(framing, window != nullptr ? Values{plain(x), window} : Values{plain(x)},
                           {type, shape}),
                 extents);
}

bool op::Frames::has_valid_type(const Node& node) const {
  const Value x = node.inputs[0];
  return node.rank() == x->rank() + 1 && node.shape().back() == width_of(*this) &&
         (node.shape()[x->rank() - 1] - 1) * hop + size <= x->shape().back();
}

void op::Frames::lower(Lowering& to, const Node& node) const {
  const Value x = node.inputs[0];
  const std::int64_t samples = x->shape().back();
  const std::int64_t frames = node.shape()[x->rank() - 1];
  const bool is_integer = node.element() == Type::kInt16;
  const fb::FramesT params{
      .lines = narrow(x->count() / samples),
      .samples = narrow(samples),
      .frames = narrow(frames),
      .size = narrow(size),
      .hop = narrow(std::min(hop, samples)),
      .removes_mean = removes_mean,
      .emphasis = emphasis,
      .shift = static_cast<std::int8_t>(is_integer && node.inputs.size() > 1 ? shift : -1),
      .scaling = scaling};
  Step& step = to.add_step(node, kernel_for<fb::Frames>(node), serialize_params(params),
                           to.inputs_of(node), Precision::kRounds);
  if (params.lines * frames == 1) return;
  const auto in = static_cast<std::int64_t>(element_bytes(x->element()));
  const auto out = static_cast<std::int64_t>(element_bytes(node.element()));
  step.rows =
      std::make_shared<Rows>(Rows{.images = params.lines,
                                  .per_image = params.frames,
                                  .inputs = {RowSpan{size * in, params.hop * in, samples * in}},
                                  .output = RowSpan::dense(width_of(*this) * out, frames),
                                  .params = [params](Range rows) {
                                    fb::FramesT band = params;
                                    band.lines = 1;
                                    band.frames = rows.size();
                                    return serialize_params(band);
                                  }});
}

std::optional<InputAxes> op::Frames::parallel_axes(const ResultAxis& result) {
  return result.same_axis_if(result.axis + 2 < result.node.rank());
}

Value power_of(Value x, bool takes_root) {
  require_format_2(*x->graph, "it takes the power of a spectrum");
  require(x->rank() != 0 && x->shape().back() == 2, "its input is not complex");
  const Type type = x->element() == Type::kInt16 ? Type::kUint32 : x->element();
  require_kernel_for<fb::Power>({{x->element()}, type});
  return x->graph->add(op::Power{takes_root}, {x},
                       {type, extents_between(x->shape(), 0, x->rank() - 1)});
}

bool op::Power::has_valid_type(const Node& node) {
  Shape shape = node.shape();
  shape.push_back(2);
  return node.inputs[0]->shape() == shape;
}

void op::Power::lower(Lowering& to, const Node& node) const {
  const fb::PowerT params{.count = narrow(node.count()), .takes_root = takes_root};
  const std::uint32_t bins = node.rank() == 0 ? 1 : narrow(node.shape().back());
  to.add_step(node, kernel_for<fb::Power>(node), serialize_params(params), to.inputs_of(node),
              Precision::kRounds)
      .rows = split_lines(node.inputs[0], node, params.count / bins,
                          [bins, vary = varying(params, &fb::PowerT::count)](std::uint32_t lines) {
                            return vary(lines * bins);
                          });
}

std::optional<InputAxes> op::Power::parallel_axes(const ResultAxis& result) {
  return result.same_axis_if(true);
}

op::Bank bank_of(const FilterMatrix& filters) {
  op::Bank bank;
  const auto counts = [](double weight) { return weight != 0; };
  for (const std::vector<double>& row : filters) {
    const auto first = std::ranges::find_if(row, counts);
    const auto end = std::find_if(row.rbegin(), row.rend(), counts).base();
    bank.filters.push_back(first < end
                               ? std::array<std::int64_t, 2>{first - row.begin(), end - first}
                               : std::array<std::int64_t, 2>{});
  }
  return bank;
}

Value filter_bank(Value x, const FilterMatrix& filters, double least) {
  require_format_2(*x->graph, "it has a filter bank");
  require(!filters.empty() && x->rank() != 0 && x->shape().back() == std::ssize(filters[0]) &&
              !filters[0].empty() && filters[0].size() <= UINT16_MAX,
          "its filters do not fit a spectrum of shape {}", to_string(x->shape()));
  const bool is_integer = x->element() == Type::kUint32;
  const Type type = is_integer ? Type::kUint64 : x->element();
  require_kernel_for<fb::Bank>({{x->element()}, type});
  op::Bank bank = bank_of(filters);
  bank.least = static_cast<float>(least);
  // An operand may not be empty, so the first filter has a weight even if that is zero.
  bank.filters[0][1] = std::max<std::int64_t>(bank.filters[0][1], 1);
  std::vector<double> weights;
  for (std::size_t i = 0; i < filters.size(); ++i)
    std::copy_n(filters[i].begin() + bank.filters[i][0], bank.filters[i][1],
                std::back_inserter(weights));
  const Value table = x->graph->add_constant(Tensor::from_numbers(
      is_integer ? Type::kInt16 : Type::kFloat32, {std::ssize(weights)}, weights));
  return x->graph->add(std::move(bank), {x, table},
                       {type, with_last(x->shape(), std::ssize(filters))});
}

bool op::Bank::has_valid_type(const Node& node) const {
  return node.shape() == with_last(node.inputs[0]->shape(), std::ssize(filters));
}

void op::Bank::lower(Lowering& to, const Node& node) const {
  const Value x = node.inputs[0];
  fb::BankT params{.lines = narrow(x->count() / x->shape().back()),
                   .bins = narrow(x->shape().back()),
                   .least = least};
  for (const auto& [first, count] : filters)
    params.filters.emplace_back(static_cast<std::uint16_t>(first),
                                static_cast<std::uint16_t>(count));
  to.add_step(node, kernel_for<fb::Bank>(node), serialize_params(params), to.inputs_of(node),
              Precision::kRounds)
      .rows = split_lines(x, node, params.lines, varying(params, &fb::BankT::lines));
}

std::optional<InputAxes> op::Bank::parallel_axes(const ResultAxis& result) {
  return result.same_axis_if(!result.is_last());
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Frames& p) {
  const Constants cuts{
      {"kSamples", p.samples()}, {"kFrames", p.frames()}, {"kSize", p.size()}, {"kHop", p.hop()}};
  if (request.entry.result == Type::kInt16) {
    return each_result(
        request, "micro_frames",
        cuts + Constants{{"kShift", p.shift()}, {"kScaling", static_cast<int>(p.scaling())}},
        p.scaling() != fb::Scaling::None ? loop_of(p.size()) : 0);
  }
  return each_result(request, "frames",
                     cuts + Constants{{"kTakesPcm", request.takes(Type::kInt16)},
                                      {"kRemovesMean", p.removes_mean()},
                                      {"kEmphasis", p.emphasis()}},
                     loop_of(p.removes_mean() ? p.size() : 0));
}

MaybeRecipe recipe_of(const Request& request, const fb::Power& p) {
  return each_result(request, "power",
                     {{"kIsFloat", request.takes(Type::kFloat32)}, {"kTakesRoot", p.takes_root()}});
}

MaybeRecipe recipe_of(const Request& request, const fb::Bank& p) {
  return each_result(request, "bank",
                     {{"kIsFloat", request.takes(Type::kFloat32)},
                      {"kBins", p.bins()},
                      {"kLeast", p.least()},
                      {"kFilters", p.filters()->size()},
                      {"kFiltersAt", request.word_of(p.filters()->Data())}},
                     loop_of(p.filters()->size()) + loop_of(p.bins()));
}

}  // namespace ingot::spirv
