// Imports Einsum as transposes, sums and one batched matmul for each operand after the first.
#include <algorithm>
#include <cctype>

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {
namespace {

// A tensor with one subscript letter for each axis. The axes that an ellipsis covers are labelled
// with digits that count from the ellipsis's last axis, so "...i" with rank 3 becomes "10i".
struct Subscripted {
  Value value;
  std::string letters;

  bool has(char letter) const { return letters.find(letter) != std::string::npos; }
  std::int64_t extent(char letter) const { return value->shape()[letters.find(letter)]; }
  Shape extents(const std::string& some) const {
    Shape shape;
    for (const char letter : some) shape.push_back(extent(letter));
    return shape;
  }
  Value in_order(const std::string& wanted) const {
    AxisOrder order;
    for (const char letter : wanted) order.push_back(letters.find(letter));
    return transpose(value, order);
  }
};

constexpr std::string_view kEllipsis = "...";

std::string spell_out(std::string letters, std::size_t ellipsis_axes) {
  constexpr std::string_view kDigits = "9876543210";
  require(ellipsis_axes <= kDigits.size(), "'{}' does not fit its operand", letters);
  const std::size_t at = letters.find(kEllipsis);
  if (at != std::string::npos) letters.erase(at, kEllipsis.size());
  require(std::ranges::all_of(letters, [](unsigned char c) { return std::isalpha(c) != 0; }),
          "its equation is malformed");
  return at != std::string::npos
             ? letters.insert(at, kDigits.substr(kDigits.size() - ellipsis_axes))
             : letters;
}

// Takes the diagonal for each subscript letter that occurs twice in `term`, as in "ii".
Subscripted take_diagonals(Subscripted term) {
  for (std::size_t i = 0; i < term.letters.size(); ++i) {
    const std::size_t twin = term.letters.find(term.letters[i], i + 1);
    if (twin == std::string::npos) continue;
    const std::int64_t size = term.value->shape()[i];
    require(term.value->shape()[twin] == size, "its axes '{}' differ in length", term.letters[i]);
    Subscripted diagonal;
    AxisOrder order;
    Shape shape;
    for (std::size_t axis = 0; axis < term.letters.size(); ++axis) {
      if (axis == i || axis == twin) continue;
      order.push_back(axis);
      shape.push_back(term.value->shape()[axis]);
      diagonal.letters += term.letters[axis];
    }
    order.insert(order.end(), {i, twin});
    shape.push_back(size * size);
    diagonal.letters += term.letters[i];
    diagonal.value =
        slice(reshape(transpose(term.value, order), shape), shape.size() - 1, 0, size, size + 1);
    return take_diagonals(diagonal);
  }
  return term;
}

Subscripted sum_all_but(const Subscripted& term, const std::string& kept) {
  AxisList axes;
  std::string letters;
  for (std::int64_t axis = 0; const char letter : term.letters) {
    kept.find(letter) == std::string::npos ? axes.push_back(axis) : letters.push_back(letter);
    ++axis;
  }
  return {reduce(fn::kSum, term.value, axes, false), letters};
}

// Multiplies `a` by `b`, summing over every subscript that is not in `needed`. `needed` holds the
// subscripts of the final result and of the operands still to come.
Subscripted contract(Subscripted a, Subscripted b, const std::string& needed) {
  a = sum_all_but(a, needed + b.letters);
  b = sum_all_but(b, needed + a.letters);
  std::string batch;
  std::string inner;
  std::string rows;
  std::string columns;
  for (const char letter : a.letters)
    (!b.has(letter) ? rows : needed.find(letter) != std::string::npos ? batch : inner) += letter;
  std::ranges::copy_if(b.letters, std::back_inserter(columns),
                       [&](char letter) { return !a.has(letter); });
  require(a.extents(inner) == b.extents(inner),
          "the axes '{}' differ in length between its operands", inner);

  const auto as_matrices = [&](const Subscripted& term, const std::string& own) {
    Shape shape = term.extents(batch);
    shape.insert(shape.end(),
                 {count_elements(term.extents(own)), count_elements(term.extents(inner))});
    return reshape(term.in_order(batch + own + inner), shape);
  };
  const Value left = as_matrices(a, rows);
  const Value product = matmul(left, as_matrices(b, columns), nullptr, {.b_is_transposed = true});
  Shape shape = broadcast_shapes(a.extents(batch), b.extents(batch));
  for (const Shape& part : {a.extents(rows), b.extents(columns)})
    shape.insert(shape.end(), part.begin(), part.end());
  return {reshape(product, shape), batch + rows + columns};
}

Outputs einsum(Call& call) {
  auto equation = call.get<std::string>("equation");
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const std::string left = equation.substr(0, arrow) + ",";
  std::vector<Subscripted> terms;
  std::string all;
  std::size_t ellipsis_axes = 0;
  for (std::size_t first = 0; first < left.size(); first = left.find(',', first) + 1) {
    const std::string written = left.substr(first, left.find(',', first) - first);
    const Value x = call[terms.size()];
    const std::size_t own = written.find(kEllipsis) != std::string::npos
                                ? x->rank() + kEllipsis.size() - written.size()
                                : 0;
    const std::string letters = spell_out(written, own);
    require(letters.size() == x->rank(), "'{}' does not fit the shape {}", written,
            to_string(x->shape()));
    terms.push_back(take_diagonals({x, letters}));
    all += letters;
    ellipsis_axes = std::max(ellipsis_axes, own);
  }
  require(terms.size() == call.inputs().size(), "its equation does not fit {} operands",
          call.inputs().size());

  // If the equation has no "->", the result has the ellipsis's axes, followed in alphabetical order
  // by the letters that occur exactly once.
  std::string result =
      arrow != std::string::npos ? equation.substr(arrow + 2) : std::string(kEllipsis);
  for (char letter = 'A'; arrow == std::string::npos && letter <= 'z'; ++letter) {
    if (std::ranges::count(all, letter) == 1) result += letter;
  }
  result = spell_out(result, ellipsis_axes);
  for (const char letter : result)
    require(std::ranges::count(result, letter) == 1 && all.find(letter) != std::string::npos,
            "its result's axis '{}' is repeated, or is in no operand", letter);

  Subscripted total = terms[0];
  for (std::size_t i = 1; i < terms.size(); ++i) {
    std::string needed = result;
    for (const Subscripted& later : std::span(terms).subspan(i + 1)) needed += later.letters;
    total = contract(total, terms[i], needed);
  }
  return sum_all_but(total, result).in_order(result);
}

constexpr Operator kEinsumOperators[] = {{"Einsum", einsum, "products in float32"}};

}  // namespace

std::span<const Operator> einsum_operators() { return kEinsumOperators; }

}  // namespace ingot::onnx
