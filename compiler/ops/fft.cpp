// The builders, tables, lowering and shader recipe of Fourier transforms.
#include "compiler/ops/fft.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "compiler/ir/parallel_axes.h"
#include "compiler/ops/ops.h"
#include "compiler/program/kernels.h"
#include "compiler/program/recipe.h"
#include "compiler/program/split.h"
#include "host/exact_math.h"
#include "kernels/fft/fft_generated.h"
#include "kernels/fft/loops.h"

namespace ingot {
namespace {

using FftKind = op::Fft::Kind;

// The kernel's work grows with the product of the prime factors above five. Beyond this, two longer
// transforms are cheaper.
constexpr std::int64_t kMostRoughFactor = 100;

std::int64_t rough_factor_of(std::int64_t points) {
  for (const std::int64_t prime : {2, 3, 5}) {
    while (points % prime == 0) points /= prime;
  }
  return points;
}

// Integers take the stages in the order of KISS FFT, on which their rounding depends. Floats start
// with the large radices, so that the later stages fill their vectors.
std::vector<std::uint16_t> radices_for(std::int64_t points, Type type) {
  std::vector<std::uint16_t> radices;
  const std::int64_t rough = rough_factor_of(points);
  if (rough != 1 || points == 1) radices.push_back(static_cast<std::uint16_t>(rough));
  for (const std::uint16_t radix : std::array<std::uint16_t, 4>{4, 2, 3, 5}) {
    for (; points % radix == 0; points /= radix) radices.push_back(radix);
  }
  if (!is_float(type)) std::ranges::reverse(radices);
  return radices;
}

// The angles are computed just as KISS FFT computes them, since a cosine of one half is a tie.
Tensor twiddles_for(const op::Fft& fft, Type type) {
  constexpr double kPi = std::numbers::pi;
  const double most = type == Type::kInt16 ? INT16_MAX : INT32_MAX;
  const auto points = static_cast<double>(fft.points);
  std::vector<double> table;
  const auto add_angle = [&](double angle) {
    for (const double part : {exact::cos(angle), exact::sin(fft.is_inverse ? -angle : angle)})
      table.push_back(is_float(type) ? part : std::floor(0.5 + most * part));
  };
  const auto add_root = [&](std::int64_t numerator, std::int64_t denominator) {
    const std::int64_t steps = fft.points / denominator * numerator;
    add_angle(-2 * kPi * static_cast<double>(steps) / points);
  };
  std::int64_t span = 1;
  for (const std::int64_t radix : radices_for(fft.points, type)) {
    if (fft.kind == FftKind::kMerge) break;
    for (std::int64_t q = 0; q < radix; ++q) add_root(q, radix);
    for (std::int64_t i = span; i < radix * span; ++i)
      add_root(i / span * (i % span), radix * span);
    span *= radix;
  }
  for (std::int64_t k = 0; fft.kind != FftKind::kComplex && 2 * k <= fft.points; ++k)
    add_angle(-kPi * (static_cast<double>(k) / points + 0.5));
  return Tensor::from_numbers(type, {std::ssize(table)}, table);
}

std::string_view function_of(FftKind kind) {
  return kind == FftKind::kComplex ? "complex" : kind == FftKind::kReal ? "real" : "merge";
}

Shape result_of(const op::Fft& fft, Shape shape) {
  shape.resize(shape.size() - (fft.kind == FftKind::kReal ? 1 : 2));
  shape.insert(shape.end(), {fft.points + (fft.kind == FftKind::kReal ? 1 : 0), 2});
  return shape;
}

Value add_fft(Value x, const op::Fft& fft) {
  require_format_2(*x->graph, "it has a Fourier transform");
  require_kernel_for<fb::Fft>({{x->element()}, x->element()}, function_of(fft.kind));
  require(is_float(x->element()) || (fft.points > 1 && rough_factor_of(fft.points) == 1),
          "a fixed-point transform needs a size from 4 on with no prime factor above 5");
  x->graph->allowance().spend_bytes(16 * static_cast<std::uint64_t>(fft.points));
  return x->graph->add(fft, {x}, {x->element(), result_of(fft, x->shape())});
}

void check_transform(Value x, std::int64_t size, bool is_complex) {
  require(is_complex ? x->rank() >= 2 && x->shape().back() == 2 : x->rank() >= 1,
          "its input of shape {} is no list of {} numbers", to_string(x->shape()),
          is_complex ? "complex" : "real");
  constexpr std::int64_t kMostSize = kernels::fft::kMostPoints / 2;
  require(size >= 1 && size <= kMostSize, "a transform has 1 to {} points, not {}", kMostSize,
          size);
  require(x->shape()[x->rank() - (is_complex ? 2 : 1)] != 0, "its signal is empty");
}

// Cuts the complex numbers `x`, or pads them with zeros, to `size`.
Value fitted(Value x, std::int64_t size) { return slice_or_zero(x, x->rank() - 2, 0, size); }

// Bluestein's method. Since 2 j k = j^2 + k^2 - (k - j)^2, a transform is a convolution with a
// chirp between two products with it, and a convolution can be as long as is convenient.
Value chirp_transform(Value x, std::int64_t size, bool is_inverse) {
  const auto padded =
      static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * size - 1)));
  std::vector<double> numbers;
  for (std::int64_t k = 0; k < size; ++k) {
    const double angle = (is_inverse ? 1 : -1) * std::numbers::pi *
                         static_cast<double>(k * k % (2 * size)) / static_cast<double>(size);
    numbers.insert(numbers.end(), {exact::cos(angle), exact::sin(angle)});
  }
  const Value chirp =
      x->graph->add_constant(Tensor::from_numbers(Type::kFloat32, {size, 2}, numbers));
  const Value mirror = slice(chirp, 0, size - 1, size - 1, -1);
  const Value filter = conjugate(concat({fitted(chirp, padded - size + 1), mirror}, 0));
  const auto transform = [&](Value y, bool is_back) {
    return add_fft(y, {FftKind::kComplex, padded, 2 * y->shape()[y->rank() - 2], is_back});
  };
  const Value response = divide(transform(filter, false), scalar(x, static_cast<double>(padded)));
  const Value spectrum = transform(multiply_complex(fitted(x, size), chirp), false);
  return multiply_complex(fitted(transform(multiply_complex(spectrum, response), true), size),
                          chirp);
}

// If `x` is a tensor with zeros after each line, returns that tensor. The kernel pads it for free.
Value without_padding(Value x) {
  const Value padded = x->is<op::View>() ? x->inputs[0] : x;
  const auto* padding = padded->as<op::Pad>();
  if (padding == nullptr || padded->shape().back() != x->shape().back() ||
      uniform_value(padded->inputs[1]) != 0.0 || padding->before != Shape(padded->rank()))
    return x;
  const Value inner = padded->inputs[0];
  Shape shape = x->shape();
  shape.back() = inner->shape().back();
  return inner->count() != 0 && count_elements(shape) == inner->count() ? reshape(inner, shape) : x;
}

}  // namespace

Value complex_fft(Value x, std::int64_t size, bool is_inverse) {
  check_transform(x, size, true);
  const std::int64_t length = 2 * std::min(size, x->shape()[x->rank() - 2]);
  const bool is_real = is_float(x->element());
  const Value sums = is_real && rough_factor_of(size) > kMostRoughFactor
                         ? chirp_transform(x, size, is_inverse)
                         : add_fft(x, {FftKind::kComplex, size, length, is_inverse});
  return is_inverse && is_real ? multiply(sums, scalar(sums, 1 / static_cast<double>(size))) : sums;
}

Value real_fft(Value x, std::int64_t size, std::int64_t length) {
  check_transform(x, size, false);
  x = without_padding(x);
  length = std::min({length, size, x->shape().back()});
  require(size % 2 == 0 || is_float(x->element()), "a fixed-point transform needs an even size");
  if (!is_float(x->element()) || (size % 2 == 0 && rough_factor_of(size) <= kMostRoughFactor))
    return add_fft(x, {FftKind::kReal, size / 2, length});
  return fitted(complex_fft(as_complex(slice(x, x->rank() - 1, 0, length)), size), size / 2 + 1);
}

Value inverse_real_fft(Value x, std::int64_t size) {
  check_transform(x, size, true);
  x = fitted(x, size / 2 + 1);
  const std::size_t axis = x->rank() - 2;
  require(size % 2 == 0 || is_float(x->element()), "a fixed-point transform needs an even size");
  if (is_float(x->element()) && (size % 2 != 0 || rough_factor_of(size) > kMostRoughFactor)) {
    const std::int64_t rest = (size - 1) / 2;
    const Value whole = concat({x, conjugate(slice(x, axis, rest, rest, -1))}, -2);
    return part_of(complex_fft(whole, size, true), 0);
  }
  const Value pairs = add_fft(add_fft(x, {FftKind::kMerge, size / 2, size + 2, true}),
                              {FftKind::kComplex, size / 2, size, true});
  Shape shape = extents_between(x->shape(), 0, axis);
  shape.push_back(size);
  return reshape(pairs, shape);
}

Value as_complex(Value x) { return slice_or_zero(unsqueeze(x, {-1}), x->rank(), 0, 2); }

Value part_of(Value x, std::int64_t part) {
  return squeeze(slice(x, x->rank() - 1, part, 1), {-1});
}

Value conjugate(Value x) {
  return multiply(x, x->graph->add_constant(Tensor::of({2}, std::vector{1.0F, -1.0F})));
}

Value multiply_complex(Value a, Value b) {
  const Value real = part_of(a, 0), imaginary = part_of(a, 1);
  return stack({subtract(multiply(real, part_of(b, 0)), multiply(imaginary, part_of(b, 1))),
                add(multiply(real, part_of(b, 1)), multiply(imaginary, part_of(b, 0)))},
               -1);
}

std::vector<std::uint16_t> op::Fft::radices(Type type) const { return radices_for(points, type); }

Tensor op::Fft::table(Type type) const { return twiddles_for(*this, type); }

Attributes op::Fft::attributes() const {
  return {Function{function_of(kind)}, {"length", length}, {"inverse", is_inverse}};
}

bool op::Fft::has_valid_type(const Node& node) const {
  return node.has_type(node.inputs[0]->element(), result_of(*this, node.inputs[0]->shape()));
}

void op::Fft::lower(Lowering& to, const Node& node) const {
  const Value x = node.inputs[0];
  const std::int64_t lines = count_between(node.shape(), 0, node.rank() - 2);
  const fb::FftT params{.lines = narrow(lines),
                        .stride = narrow(x->count() / lines),
                        .length = narrow(length),
                        .radices = radices_for(points, node.element()),
                        .is_inverse = is_inverse,
                        .scale = kind == Kind::kMerge ? 0.5F / static_cast<float>(points) : 1};
  const Shape recipe{static_cast<std::int64_t>(kind), points, is_inverse ? 1 : 0,
                     static_cast<std::int64_t>(node.element()), /*unlike a shared constant*/ -1};
  const Access table = to.derive<Access>(nullptr, recipe, [&] {
    return to.add_constant(node.element(), twiddles_for(*this, node.element()).bytes);
  });
  Step& step = to.add_step(node, kernel_for<fb::Fft>(node, function_of(kind)),
                           serialize_params(params), {to.access(x), table}, Precision::kRounds);
  step.rows = split_lines(x, node, params.lines, varying(params, &fb::FftT::lines));
}

std::optional<InputAxes> op::Fft::parallel_axes(const ResultAxis& result) const {
  return result.same_axis_if(result.axis + 2 < result.node.rank());
}

}  // namespace ingot

namespace ingot::spirv {

MaybeRecipe recipe_of(const Request& request, const fb::Fft& p) {
  std::uint32_t points = 1;
  for (const std::uint16_t radix : *p.radices()) points *= radix;
  // Vulkan promises 16 KB of shared memory.
  if (points > 2048) return std::nullopt;
  const std::string_view function = request.entry.function;
  const std::uint32_t stages = p.radices()->size();
  const std::uint32_t group = request.options.group_size;
  Constants constants{{"kKind", function == "complex" ? 0
                                : function == "real"  ? 1
                                                      : 2},
                      {"kLines", p.lines()},
                      {"kStride", p.stride()},
                      {"kLength", p.length()},
                      {"kPoints", points},
                      {"kStages", stages},
                      {"kRadicesAt", request.word_of(p.radices()->Data())},
                      {"kIsInverse", p.is_inverse()}};
  if (request.takes(Type::kFloat32)) constants.emplace("kScale", p.scale());
  return Recipe{request.takes(Type::kFloat32) ? "fft_f32"
                : request.takes(Type::kInt16) ? "fft_i16"
                                              : "fft_i32",
                constants, scattered(p.lines() * group),
                loop_of(points / group + 1) * (2 * stages + p.radices()->Get(0) + 4)};
}

}  // namespace ingot::spirv
