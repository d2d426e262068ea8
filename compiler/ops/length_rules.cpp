// The rules by which an operation reads tensors with bounded axes.
//
// Most axes need none: if the operation computes each position along an axis on its own, padding
// only makes more padding, and the result has the same extent. For any other bounded axis, one of
// the rules here keeps the padding from counting, or else the node is refused.
#include <algorithm>
#include <cmath>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/ops.h"

namespace ingot {
namespace {

[[noreturn]] void refuse_length(const Node& node) {
  fail("it needs a {} along an axis whose length varies, which is not supported", node.op->name);
}

// Returns the extents of a view. Its axes match those of its input in groups with equal numbers of
// elements. A group with a bounded axis must become a single axis.
Sizes extents_of_view(const Node& node) {
  const Value x = node.inputs[0];
  const Sizes own = extents_of(x);
  if (x->count() != node.count()) refuse_length(node);
  Sizes extents(node.shape().begin(), node.shape().end());
  for (std::size_t from = 0, to = 0; to < node.rank(); ++to) {
    if (node.shape()[to] == 1) continue;
    const std::size_t first = to;
    std::int64_t given = 1;
    Size extent = 1;
    for (std::int64_t taken = node.shape()[to]; given != taken;) {
      if (given < taken) {
        given *= x->shape()[from];
        extent = extent * own[from++];
      } else {
        taken *= node.shape()[++to];
      }
    }
    if (extent.is_constant()) continue;
    require(to == first, "it splits an axis whose length varies, which is not supported");
    extents[to] = extent;
  }
  return extents;
}

// Keras writes element i of a list as concat(list[:i], element, list[i + 1:]). Returns a scatter
// that does the same in place, or null if `parts` are something else.
Value replace_element(const Values& parts, std::size_t axis) {
  if (parts.size() != 3 || axis != 0 || is_bounded(parts[1]) || parts[1]->shape()[0] != 1)
    return nullptr;
  Value tail = plain(parts[2]);
  if (tail->is<op::Slice>()) tail = tail->inputs[0];
  if (!tail->is<op::Gather>() || tail->inputs[0]->rank() != parts[0]->rank()) return nullptr;
  const Value list = tail->inputs[0];
  const Size place = extents_of(parts[0])[0];
  const Size rest = extents_of(parts[2])[0];
  if (place + 1 + rest != list->shape()[0] || sized::slice(list, 0, 0, place) != parts[0] ||
      sized::slice(list, 0, place + 1, rest) != parts[2])
    return nullptr;
  return scatter_nd(list, reshape(place.value(*list->graph, Type::kInt64), {1, 1}), parts[1]);
}

class Rebuilder {
 public:
  explicit Rebuilder(const Node& node)
      : node_(node),
        graph_(*node.graph),
        op_(node.op),
        extents_(node.shape().begin(), node.shape().end()) {
    for (const Value input : node.inputs) {
      inputs_.push_back(plain(input));
      loose_.push_back(extents_of(input));
    }
    for (std::size_t axis = 0; axis < node.rank(); ++axis) follow_parallel(axis);
  }

  Value build() {
    if (const auto* gather = node_.as<op::Gather>()) return look_up(*gather);
    const bool divides = node_.is(fn::kDiv) || node_.is(fn::kRem) || node_.is(fn::kMod);
    if (divides && !is_float(node_.element())) mask(1, scalar(inputs_[1], 1));
    if (node_.is<op::Scatter>() && is_bounded(node_.inputs[1])) refuse_length(node_);
    if (std::ranges::all_of(loose_,
                            [](const Sizes& sizes) { return constants_in(sizes).has_value(); }))
      return finish();
    if (const auto* concat = node_.as<op::Concat>()) return join(concat->axis);
    if (const auto* reduction = node_.as<op::Reduce>()) return reduce_over(*reduction);
    if (const auto* conv = node_.as<op::Conv>();
        conv != nullptr && !conv->is_transposed && !is_bounded(node_.inputs[1]))
      return slide(*conv, zero_for(conv->integer));
    if (const auto* pool = node_.as<op::Pool>()) return slide_pool(*pool);
    if (const auto* product = node_.as<op::Matmul>(); product != nullptr && !product->integer)
      return sum_products(*product);
    if (const auto* softmax = node_.as<op::Softmax>())
      return along(softmax->axis, sized::extreme_of(inputs_[0], false));
    if (const auto* scan = node_.as<op::Scan>())
      return along(scan->axis, scalar(inputs_[0], scan->function == fn::kSum ? 0 : 1));
    refuse_length(node_);
  }

 private:
  // If `axis` of the result is parallel, gives it the extent of its inputs' axes.
  void follow_parallel(std::size_t axis) {
    const std::int64_t capacity = node_.shape()[axis];
    const std::optional<InputAxes> axes = node_.op->parallel_axes({node_, axis, capacity});
    for (std::size_t i = 0; axes && i < axes->size(); ++i) {
      const std::optional<std::size_t> own = (*axes)[i];
      if (!own || loose_[i][*own].is_constant() || inputs_[i]->shape()[*own] != capacity) continue;
      // A fixed axis of the same capacity is a table that a builder made to fit, and needs no
      // check.
      const Size extent = std::exchange(loose_[i][*own], capacity);
      extents_[axis] = extents_[axis].is_constant()
                           ? extent
                           : sized::same_extent(graph_, extents_[axis], extent);
    }
  }

  void mask(std::size_t input, Value fill, std::size_t first = 0, std::size_t end = SIZE_MAX) {
    inputs_[input] = masked(node_.inputs[input], fill, first, end);
  }
  Value zero_for(const std::optional<IntegerArithmetic>& integer) const {
    return scalar(inputs_[0], integer ? integer->input_zero_point : 0);
  }
  Value finish() { return bounded(graph_.add(op_, inputs_, node_.type), extents_); }

  Value along(std::size_t axis, Value neutral) {
    mask(0, neutral, axis, axis + 1);
    extents_[axis] = loose_[0][axis];
    return finish();
  }

  Value sum_products(const op::Matmul& product) {
    const std::array axes{inputs_[0]->rank() - 1,
                          inputs_[1]->rank() - (product.b_is_transposed ? 1 : 2)};
    // Both operands are masked, since zero times the other's padding could be NaN.
    const Size depth = sized::same_extent(graph_, loose_[0][axes[0]], loose_[1][axes[1]]);
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (!depth.is_constant()) mask(i, scalar(inputs_[i], 0), axes.at(i), axes.at(i) + 1);
    }
    return finish();
  }

  Value reduce_over(op::Reduce reduction) {
    const Function function = reduction.function;
    const bool is_mean = function == fn::kMean;
    if (is_mean && reduction.integer) refuse_length(node_);
    mask(0,
         is_mean || function == fn::kSum ? zero_for(reduction.integer)
         : function == fn::kProd
             ? scalar(inputs_[0], 1)
             : sized::extreme_of(inputs_[0], function == fn::kMin || function == fn::kArgMin),
         reduction.first, reduction.end);
    Size terms = 1;
    for (std::size_t axis = reduction.first; axis < reduction.end; ++axis)
      terms = terms * loose_[0][axis];
    if (is_mean) reduction.function = fn::kSum;
    op_ = reduction;
    // The padding can tie with the true elements, but only if the last of those ties too.
    if (reduction.last_of_ties)
      return elementwise(fn::kMin, {finish(), (terms - 1).value(graph_, node_.element())});
    return is_mean ? divide(finish(), terms.value(graph_, node_.element())) : finish();
  }

  Value slide_pool(const op::Pool& pool) {
    if (pool.function == fn::kMax) return slide(pool, sized::extreme_of(inputs_[0], false));
    for (std::size_t axis = 1; axis <= 2; ++axis) {
      const Sweep& sweep = pool.window.at(axis - 1);
      const bool is_padded = sweep.after != 0 || sweep.same != Sweep::Same::kNo;
      if (loose_[0][axis].is_constant() || !is_padded) continue;
      if (pool.integer || pool.activation != Activation{}) refuse_length(node_);
      if (pool.counts_padding) continue;
      // Count the padding, and then divide by the share of each window that is on the image.
      op::Pool all = pool;
      all.counts_padding = true;
      const Sizes own = extents_of(node_.inputs[0]);
      const Value ones = sized::broadcast_to(scalar(inputs_[0], 1), {1, own[1], own[2], 1});
      return divide(ingot::pool(node_.inputs[0], all), ingot::pool(ones, all));
    }
    return slide(pool, scalar(inputs_[0], 0));
  }

  // The rule of a convolution or a pooling, whose padding has the value `fill`.
  template <typename Layer>
  Value slide(Layer layer, Value fill) {
    if (!loose_[0][3].is_constant()) refuse_length(node_);
    Value x = node_.inputs[0];
    TensorType type = node_.type;
    for (std::size_t axis = 1; axis <= 2; ++axis) {
      Size extent = loose_[0][axis];
      if (extent.is_constant()) continue;
      Sweep& sweep = layer.window.at(axis - 1);
      if (sweep.same != Sweep::Same::kNo) {
        // The amount of padding depends on the length, so a step of its own adds it.
        const Size total =
            larger_of((extent - 1) / sweep.stride * sweep.stride + sweep.span() - extent, 0);
        std::array sides{Sizes(x->rank()), Sizes(x->rank())};
        sides[0][axis] = sweep.same == Sweep::Same::kExtraAfter ? total / 2 : total - total / 2;
        sides[1][axis] = total - sides[0][axis];
        const Size outputs = (extent + sweep.stride - 1) / sweep.stride;
        x = sized::pad(x, sides[0], sides[1], fill);
        sweep = {sweep.taps, sweep.stride, sweep.dilation};
        type.shape[axis] = count_outputs(sweep, x->shape()[axis]);
        extents_[axis] = outputs;
        continue;
      }
      if (sweep.after != 0) x = bounded(masked(x, fill, axis, axis + 1), extents_of(x));
      const std::int64_t least = sweep.span() - sweep.before - sweep.after;
      extents_[axis] = (checked(graph_, extent, least, extent.high()) - least) / sweep.stride + 1;
    }
    inputs_[0] = plain(x);
    return bounded(graph_.add(layer, inputs_, type), extents_);
  }

  Value join(std::size_t axis) {
    if (const Value replaced = replace_element(node_.inputs, axis)) return replaced;
    Size total = 0;
    Values flags;
    bool has_gaps = false;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      has_gaps = has_gaps || !total.is_constant();
      total = total + loose_[i][axis];
      flags.push_back(elementwise(
          fn::kLess, {counting(graph_, inputs_[i]->shape()[axis]), loose_[i][axis].value(graph_)}));
    }
    extents_[axis] = total;
    if (!has_gaps) return finish();
    const Value sources = plain(true_positions(concat(flags, 0)));
    return bounded(gather(graph_.add(op_, inputs_, node_.type), slice(sources, 0, 0, total.high()),
                          static_cast<std::int64_t>(axis)),
                   extents_);
  }

  // An index into the padding must fail as one beyond the capacity does, and a negative one counts
  // from the true end. The padding of the indices must not fail.
  Value look_up(const op::Gather& gather) {
    const auto indexed = std::span(loose_[0]).subspan(gather.axis, gather.depth);
    const Sizes table(indexed.begin(), indexed.end());
    Value indices = node_.inputs[1];
    if (!constants_in(loose_[1])) refuse_length(node_);
    if (!constants_in(table)) {
      const auto limit = [&](const Sizes& sizes) {
        const Value list = vector_of(graph_, sizes, indices->element());
        return sizes.size() == 1 ? reshape(list, {}) : list;
      };
      const Shape capacity =
          extents_between(inputs_[0]->shape(), gather.axis, gather.axis + gather.depth);
      const Value zero = scalar(indices, 0);
      Value own = indices;
      if (gather.wraps)
        own = select(elementwise(fn::kLess, {own, zero}), add(own, limit(table)), own);
      const Value is_inside = elementwise(fn::kAnd, {elementwise(fn::kLessEqual, {zero, own}),
                                                     elementwise(fn::kLess, {own, limit(table)})});
      indices = select(is_inside, own,
                       elementwise(fn::kMax, {indices, limit({capacity.begin(), capacity.end()})}));
    }
    inputs_[1] = masked(indices, scalar(indices, 0));
    return finish();
  }

  const Node& node_;
  Graph& graph_;
  Op op_;
  Values inputs_;
  // The extents of each input, except that those of its parallel axes are replaced by constants.
  std::vector<Sizes> loose_;
  Sizes extents_;
};

}  // namespace

Value op::Bound::rebuild_reader(const Node& reader) {
  if (!reader.is<op::View>()) return Rebuilder(reader).build();
  const Value x = reader.inputs[0];
  const Value moved = x->shape() == reader.shape() ? x : sized::reshape(x, extents_of_view(reader));
  const TensorType type{reader.element(), moved->shape(), reader.type.quantization};
  return bounded(reader.graph->add(op::View{}, {plain(moved)}, type), extents_of(moved));
}

}  // namespace ingot
