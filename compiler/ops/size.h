// Integers that may be known only at run time, such as lengths and loop counters, and arithmetic on
// them.
//
// A size is a constant plus multiples of some unknowns, and has a range. Sums stay in that form, so
// n + (10 - n) is the constant 10. Any other result, such as min(n, 8), is a new unknown unless the
// ranges decide it.
#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/graph.h"

namespace ingot {
namespace op {

// States that its input, an int32 scalar, is within a range. It lowers to no step.
struct Unknown {
  std::int64_t low;
  std::int64_t high;

  static constexpr std::string_view kName = "unknown";
  Attributes attributes() const { return {{"low", low}, {"high", high}}; }
  static bool has_valid_type(const Node& node) { return node.has_type(Type::kInt32, {}); }
  static void lower(Lowering& to, const Node& node);
  bool operator==(const Unknown&) const = default;
};

// Ends the run unless its first input is between the next two. All are int32 scalars. A fourth
// input is the turn of the repeat that the check belongs to.
struct CheckLength {
  static constexpr std::string_view kName = "check_length";
  static bool has_valid_type(const Node& node) { return node.has_type(Type::kInt32, {}); }
  static void lower(Lowering& to, const Node& node);
  bool operator==(const CheckLength&) const = default;
};

}  // namespace op

class Size {
 public:
  // The largest magnitude of a size that is no constant. A run computes sizes in int32.
  static constexpr std::int64_t kMost = 1 << 30;

  Size(std::int64_t constant = 0)  // NOLINT(google-explicit-constructor)
      : constant_(constant), low_(constant), high_(constant) {}
  // Makes a new unknown of the one integer in `x`, which the caller knows to be within the range.
  static Size unknown(Value x, std::int64_t low, std::int64_t high);

  bool is_constant() const { return low_ == high_; }
  std::int64_t low() const { return low_; }
  std::int64_t high() const { return high_; }
  // Returns this size with a range that the caller knows, or has checked, to hold as well.
  Size within(std::int64_t low, std::int64_t high) const;
  // Returns how much this size grows when `other`, which is a single unknown, grows by one.
  std::int64_t factor_of(const Size& other) const;
  // Returns the size as a scalar of the graph.
  Value value(Graph& graph, Type type = Type::kInt32) const;

  bool operator==(const Size& other) const {
    return constant_ == other.constant_ && terms_ == other.terms_;
  }
  friend Size operator+(const Size& a, const Size& b);
  friend Size operator-(const Size& a, const Size& b) { return a + b * -1; }
  friend Size operator*(const Size& a, const Size& b);
  // Rounds down. `b` must be positive.
  friend Size operator/(const Size& a, const Size& b);
  friend Size smaller_of(const Size& a, const Size& b);
  friend Size larger_of(const Size& a, const Size& b);

 private:
  using Term = std::pair<Value, std::int64_t>;  // An `op::Unknown` and its factor.

  // Sets the range from those of the terms.
  Size& find_range();
  static Size apply(const Function& function, const Size& a, const Size& b, std::int64_t low,
                    std::int64_t high);

  std::int64_t constant_;
  std::vector<Term> terms_;  // In the order of their nodes' ids.
  std::int64_t low_;
  std::int64_t high_;
};
using Sizes = std::vector<Size>;

// Returns the sizes as plain numbers if all are constants.
std::optional<Shape> constants_in(const Sizes& sizes);

// Adds a check that ends the run unless `x` is between `low` and `high`, and returns `x` with that
// range. The ranges often make the check needless. Throws if they show that it always fails.
Size checked(Graph& graph, const Size& x, const Size& low, const Size& high);

// Throws unless the graph's plan may have format 2, which `feature` needs.
void require_format_2(const Graph& graph, std::string_view feature);

}  // namespace ingot
