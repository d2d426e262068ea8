#include <algorithm>
#include <cmath>

#include "compiler/graph/build_image.h"
#include "compiler/graph/build_integer.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/producer.h"
#include "compiler/passes/tabulate.h"

namespace ingot {
namespace {

// The int8 tensor behind a float one, or null. Only weights may have several scales.
Value int8_behind(Value real, bool is_weights = false) {
  if (real->as<op::Dequantize>() == nullptr) return nullptr;
  const Value x = real->inputs[0];
  return x->element() == Type::kInt8 && (is_weights || quantization_of(x->type).is_per_tensor())
             ? x
             : nullptr;
}

// The real numbers of a constant that may be quantised, with no rounding. Empty if it is no
// constant.
std::vector<double> numbers_of(Value real) {
  const Value x = real->as<op::Dequantize>() != nullptr ? real->inputs[0] : real;
  if (!x->is_constant()) return {};
  std::vector<double> numbers = x->tensor().numbers();
  if (x == real) return numbers;
  const Quantization& q = quantization_of(x->type);
  const auto inner = static_cast<std::size_t>(
      q.is_per_tensor() ? 1 : count_between(x->shape(), q.axis + 1, x->rank()));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::size_t at = i / inner % q.scales.size();
    numbers[i] = (numbers[i] - q.zero_points[at]) * q.scales[at];
  }
  return numbers;
}

// Finds integer operations that give a float value as it would be after quantisation.
class Integers {
 public:
  explicit Integers(Scale output) : output_(output) {}

  // Null if there are none.
  Value of(Value real) const {
    if (const Value table = tabulate(real, output_, bounds_)) return table;
    if (real->is_constant()) {
      const auto quantization = Quantization::per_tensor(output_.scale, output_.zero_point);
      return clamp(quantize(real, Type::kInt8, quantization, fn::kQuantizeEven), bounds_);
    }
    real->graph->set_name(real->name);
    if (const std::optional<Activation> bounds = bounds_of(real))
      return within(*bounds).of(real->inputs[0]);
    if (only_picks_elements(real)) return picked(real);
    return std::visit([&](const auto& op) { return of(real, op); }, real->op);
  }

 private:
  // Quantisation keeps the order of numbers, so a clamp may come after it.
  Integers within(Activation real) const {
    const auto quantized = [&](float bound) {
      return std::clamp(std::rint(bound / output_.scale) + static_cast<float>(output_.zero_point),
                        bounds_.min, bounds_.max);
    };
    Integers narrower = *this;
    narrower.bounds_ = {quantized(real.min), quantized(real.max)};
    return narrower;
  }

  // For an operation that cannot clamp.
  Value clamped(Value x) const {
    return look_up(x, Type::kInt8, [&](std::int32_t q) {
      return std::lround(std::clamp(static_cast<float>(q), bounds_.min, bounds_.max));
    });
  }

  IntegerArithmetic arithmetic(Value x, std::vector<double> scales,
                               std::int32_t weight_zero_point = 0) const {
    return {scale_of(x->type).zero_point, weight_zero_point, output_.zero_point, std::move(scales),
            IntegerArithmetic::Rounding::kHalfEven};
  }
  float ratio(Value x) const { return scale_of(x->type).scale / output_.scale; }

  template <typename Kind>
  Value of(Value real, const Kind& op) const {
    if constexpr (std::is_same_v<Kind, op::Conv> || std::is_same_v<Kind, op::Matmul>) {
      return product(real, op, {});
    } else {
      return nullptr;
    }
  }

  // An operation that only picks elements may as well pick quantised ones.
  Value picked(Value real) const {
    Values inputs = real->inputs;
    for (Value& input : elements_picked_by(real, inputs)) {
      input = of(input);
      if (input == nullptr) return nullptr;
    }
    real->graph->set_name(real->name);
    return real->graph->add(real->op, inputs, {Type::kInt8, real->shape()});
  }

  // `addend` is empty, or has a number for each channel.
  template <typename Product>
  Value product(Value real, Product op, std::vector<double> addend) const {
    const Value x = int8_behind(real->inputs[0]);
    const Value weights = int8_behind(real->inputs[1], true);
    if (x == nullptr || weights == nullptr ||
        (std::is_same_v<Product, op::Conv> && !weights->is_constant()))
      return nullptr;
    const Quantization& w = quantization_of(weights->type);
    if ((!w.is_per_tensor() &&
         w.axis != weights->rank() - channel_axis_from_end(real).value_or(0)) ||
        std::ranges::count(w.zero_points, w.zero_points[0]) != std::ssize(w.zero_points))
      return nullptr;
    if (real->inputs.size() > 2) {
      const std::vector<double> bias = numbers_of(real->inputs[2]);
      if (bias.empty()) return nullptr;
      addend.resize(bias.size());
      std::ranges::transform(addend, bias, addend.begin(), std::plus());
    }

    // What one unit of a channel's sum stands for.
    std::vector<double> units;
    std::vector<double> scales;
    for (const float scale : w.scales) {
      const float unit = scale_of(x->type).scale * scale;
      units.push_back(unit);
      scales.push_back(unit / output_.scale);
    }
    Values inputs{x, weights};
    for (std::size_t i = 0; i < addend.size(); ++i) {
      const double exact = addend[i] / units[i % units.size()];
      addend[i] = std::rint(exact);
      const bool could_overflow = !(std::abs(exact) < 0x1p30);
      const double steps_lost = std::abs(addend[i] - exact) * scales[i % scales.size()];
      if (could_overflow || steps_lost > 0.25) return nullptr;
    }
    Graph& graph = *real->graph;
    if (!addend.empty())
      inputs.push_back(
          graph.add_constant(Tensor::from_numbers(Type::kInt32, {std::ssize(addend)}, addend)));
    op.integer = arithmetic(x, std::move(scales), w.zero_points[0]);
    op.activation = bounds_;
    graph.set_name(real->name);
    return graph.add(op, inputs, {Type::kInt8, real->shape()});
  }

  // A product plus a constant for each channel, which is how Gemm arrives.
  Value biased_product(Value real, std::size_t side) const {
    const Value user = real->inputs[side];
    const auto* moved = user->as<op::Transpose>();
    Value source = moved != nullptr ? user->inputs[0] : user;
    if (source->as<op::View>() != nullptr) source = source->inputs[0];
    const Value constant = real->inputs[1 - side];
    if (!channel_axis_from_end(source) || user->shape() != real->shape()) return nullptr;
    const std::int64_t channels = source->shape().back();
    const Shape shape = with_rank(constant->shape(), real->rank());
    const auto axis = static_cast<std::size_t>(std::ranges::find(shape, channels) - shape.begin());
    if (constant->count() != channels || axis == shape.size()) return nullptr;
    const Shape& unmoved = moved != nullptr ? user->inputs[0]->shape() : user->shape();
    if (count_between(unmoved, moved != nullptr ? moved->order[axis] : axis, unmoved.size()) !=
        channels)
      return nullptr;

    const std::vector<double> addend = numbers_of(constant);
    if (addend.empty()) return nullptr;
    const auto* conv = source->as<op::Conv>();
    const Value result = conv != nullptr ? product(source, *conv, addend)
                                         : product(source, *source->as<op::Matmul>(), addend);
    if (result == nullptr) return nullptr;
    return moved != nullptr ? transpose(reshape(result, unmoved), moved->order)
                            : reshape(result, unmoved);
  }

  Value of(Value real, const op::Elementwise& op) const {
    const Function& f = op.function;
    if (f != fn::kAdd && f != fn::kSub && f != fn::kMul && f != fn::kPrelu) return nullptr;
    const Value a = int8_behind(real->inputs[0]);
    const Value b = int8_behind(real->inputs[1]);
    if (a == nullptr || b == nullptr) {
      if (f != fn::kAdd) return nullptr;
      const Value first = biased_product(real, 0);
      return first != nullptr ? first : biased_product(real, 1);
    }
    const Scale second = scale_of(b->type);
    const float both = scale_of(a->type).scale * second.scale / output_.scale;
    return integer_elementwise(
        a, b, {f, bounds_, arithmetic(a, {ratio(a), ratio(b), both}, second.zero_point)});
  }

  Value of(Value real, op::Pool op) const {
    const Value x = int8_behind(real->inputs[0]);
    if (x == nullptr) return nullptr;
    op.integer = arithmetic(x, {ratio(x)});
    op.activation = bounds_;
    return real->graph->add(op, {x}, {Type::kInt8, real->shape()});
  }

  Value of(Value real, const op::Reduce& op) const {
    const Value x = int8_behind(real->inputs[0]);
    const bool picks = op.function == fn::kMin || op.function == fn::kMax;
    if (x == nullptr || (!picks && op.function != fn::kMean && op.function != fn::kSum))
      return nullptr;
    AxisList axes;
    for (std::size_t axis = op.first; axis < op.end; ++axis)
      axes.push_back(static_cast<std::int64_t>(axis));
    if (picks) return reduce(op.function, of(real->inputs[0]), axes, true);
    return clamped(integer_reduce(op.function, x, axes, true, arithmetic(x, {ratio(x)})));
  }

  Value of(Value real, const op::Softmax& op) const {
    const Value x = int8_behind(real->inputs[0]);
    if (x == nullptr || op.log) return nullptr;
    std::vector<std::int32_t> powers(256);
    for (std::size_t below = 0; below < powers.size(); ++below) {
      const double power = std::exp(-static_cast<double>(below) * scale_of(x->type).scale);
      powers[below] = static_cast<std::int32_t>(std::lround(power * INT32_MAX));
    }
    return clamped(integer_softmax(x, static_cast<std::int64_t>(op.axis), powers,
                                   arithmetic(x, {1 / output_.scale})));
  }

  Value of(Value real, op::Resize op) const {
    const Value x = int8_behind(real->inputs[0]);
    if (x == nullptr) return nullptr;
    op.integer = {op::Resize::Rounding::kHalfEven, scale_of(x->type).zero_point, output_.zero_point,
                  ratio(x)};
    return clamped(resize(x, std::move(op)));
  }

  Scale output_;
  Activation bounds_{INT8_MIN, INT8_MAX};
};

}  // namespace

void use_integer_kernels(Graph& graph) {
  graph.rewrite([&](Value node) -> Value {
    if (!node->is(fn::kQuantizeEven) || node->element() != Type::kInt8) return nullptr;
    const std::optional<double> scale = uniform_value(node->inputs[1]);
    const std::optional<double> zero_point = uniform_value(node->inputs[2]);
    if (!scale || !zero_point) return nullptr;
    const Value result =
        Integers({static_cast<float>(*scale), static_cast<std::int32_t>(*zero_point)})
            .of(node->inputs[0]);
    return result != nullptr ? graph.add(op::View{}, {result}, node->type) : nullptr;
  });
  graph.rewrite([](Value node) {
    return node->as<op::Dequantize>() != nullptr ? dequantize(node->inputs[0]) : nullptr;
  });
}

}  // namespace ingot
