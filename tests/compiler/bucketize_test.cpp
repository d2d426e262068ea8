// Tests the two passes that recognise PyTorch's exported forms of bucketize: an unrolled binary
// search, and a sum of comparisons.
#include <algorithm>
#include <cmath>

#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

Value compare(const Function& function, Value a, Value b) { return elementwise(function, {a, b}); }
Value negation(Value x) { return elementwise(fn::kNot, {x}); }

// Builds the unrolled binary search that PyTorch exports for bucketize. It is made incomplete by
// leaving out `missing_rounds` rounds.
Value unrolled_search(Value x, const Tensor& boundaries, bool right, int missing_rounds = 0) {
  const Value table = constant(x, boundaries);
  const auto filled = [&](double value) {
    return broadcast_to(scalar(*x->graph, Type::kInt64, value), x->shape());
  };
  Value low = filled(0);
  Value high = filled(static_cast<double>(table->count()));
  for (int round = missing_rounds;
       round < static_cast<int>(std::bit_width<std::uint64_t>(table->count())); ++round) {
    const Value is_open = compare(fn::kLess, low, high);
    const Value middle =
        select(is_open, add(low, divide(subtract(high, low), filled(2))), filled(0));
    const Value is_below =
        compare(right ? fn::kLess : fn::kLessEqual, x, gather_nd(table, unsqueeze(middle, {-1})));
    low = select(compare(fn::kAnd, negation(is_below), is_open), add(middle, filled(1)), low);
    high = select(compare(fn::kAnd, is_below, is_open), middle, high);
  }
  return low;
}

Value count_true(Value terms) { return reduce(fn::kSum, cast(terms, Type::kInt64), {0}, false); }

// Returns `count` sorted boundaries. Longer lists include duplicates, zero and both infinities.
Tensor boundaries_of(std::int64_t count) {
  Floats values = random_floats({count}).to_vector<float>();
  for (std::size_t i = 3; i < values.size(); i += 7) values[i] = values[i - 1];
  if (count > 4) std::ranges::copy(Floats{0, INFINITY, -INFINITY}, values.begin());
  std::ranges::sort(values);
  return Tensor::of({count}, values);
}

Tensor probes_around(const Tensor& boundaries) {
  Floats values{NAN, -0.0F, INFINITY, -INFINITY};
  for (const float b : boundaries.values<float>())
    values.insert(values.end(), {b, std::nextafter(b, INFINITY), std::nextafter(b, -INFINITY)});
  return Tensor::of({std::ssize(values)}, values);
}

TEST_CASE("an unrolled binary search is one step, for any number of boundaries and either rule") {
  for (const std::int64_t count : {1, 2, 3, 4, 7, 8, 11, 100, 1000}) {
    for (const bool right : {false, true}) {
      const Tensor boundaries = boundaries_of(count);
      CHECK(check_against_folding({probes_around(boundaries)}, [&](const Values& x) {
              return unrolled_search(x[0], boundaries, right);
            }) == Names{"bucketize_f32_i64"});
    }
  }
}

TEST_CASE("a search over integers is one step too") {
  const Tensor boundaries = Tensor::of({5}, Integers{INT64_MIN, -3, 4, 4, INT64_MAX});
  const Tensor probes =
      Tensor::of({8}, Integers{INT64_MIN, INT64_MIN + 1, -3, 3, 4, 5, INT64_MAX - 1, INT64_MAX});
  for (const bool right : {false, true}) {
    CHECK(check_against_folding({probes}, [&](const Values& x) {
            return unrolled_search(x[0], boundaries, right);
          }) == Names{"bucketize_i64_i64"});
  }
}

TEST_CASE("a search is recognised on a tensor too large for its constants to be folded") {
  const Tensor boundaries = boundaries_of(11);
  Loaded loaded(compile_body({random_floats({300, 300})}, [&](const Values& x) {
    return unrolled_search(x[0], boundaries, false);
  }));
  CHECK(loaded.kernels() == Names{"bucketize_f32_i64"});
}

TEST_CASE(
    "compare and sum is one step in each of its four spellings, with NaN where the graph puts it") {
  for (const std::int64_t count : {1, 2, 11, 100}) {
    const Tensor boundaries = boundaries_of(count);
    for (const Function& function : {fn::kLess, fn::kLessEqual}) {
      for (const bool is_negated : {false, true}) {
        const auto body = [&](const Values& x) {
          const Value all =
              broadcast_to(reshape(constant(x[0], boundaries), {count, 1}), {count, x[0]->count()});
          return count_true(is_negated ? negation(compare(function, x[0], all))
                                       : compare(function, all, x[0]));
        };
        CHECK(check_against_folding({probes_around(boundaries)}, body) ==
              Names{"bucketize_f32_i64"});
      }
    }
  }
}

TEST_CASE("graphs that only resemble a bucketize still compute what they say") {
  const Tensor sorted = boundaries_of(11);
  const Tensor unsorted = random_floats({11});
  const Tensor with_nan = Tensor::of({3}, Floats{-1, NAN, 1});
  const auto column = [](Value x, const Tensor& list) {
    return reshape(constant(x, list), {-1, 1});
  };
  const Body bodies[] = {
      [&](const Values& x) { return unrolled_search(x[0], unsorted, false); },
      [&](const Values& x) { return unrolled_search(x[0], with_nan, true); },
      [&](const Values& x) { return unrolled_search(x[0], sorted, false, 1); },
      [&](const Values& x) { return negate(unrolled_search(x[0], sorted, false)); },
      [&](const Values& x) {
        return add(unrolled_search(x[0], sorted, false),
                   unrolled_search(negate(x[0]), sorted, false));
      },
      [&](const Values& x) { return count_true(compare(fn::kLess, column(x[0], unsorted), x[0])); },
      [&](const Values& x) { return count_true(compare(fn::kLess, column(x[0], with_nan), x[0])); },
      [&](const Values& x) { return count_true(compare(fn::kLess, x[0], column(x[0], sorted))); },
      [&](const Values& x) { return count_true(compare(fn::kEqual, column(x[0], sorted), x[0])); },
      [&](const Values& x) {
        return count_true(
            compare(fn::kLess, constant(x[0], random_floats({4, x[0]->count()})), x[0]));
      },
      [&](const Values& x) {
        return count_true(compare(fn::kLess, constant(x[0], random_floats(x[0]->shape())), x[0]));
      }};
  for (const Body& body : bodies) {
    for (const Tensor& near : {sorted, unsorted})
      check_against_folding({probes_around(near)}, body);
  }
}

}  // namespace
}  // namespace ingot::testing
