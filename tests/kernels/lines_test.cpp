// Tests the kernel families that work along one axis: reduce, scan, topk and softmax.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "kernels/reduce/accumulate_generated.h"
#include "kernels/reduce/loops.h"
#include "kernels/reduce/reduce_generated.h"
#include "kernels/scan/scan_generated.h"
#include "kernels/softmax/softmax_generated.h"
#include "kernels/topk/topk_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

struct Lines {
  std::uint32_t outer, count, inner;

  std::size_t elements() const { return std::size_t{outer} * count * inner; }
  std::size_t at(std::size_t line, std::size_t i) const {
    return (line / inner * count + i) * inner + line % inner;
  }
  std::vector<double> line(const std::vector<float>& x, std::size_t index) const {
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = x[at(index, i)];
    return values;
  }
};

constexpr Lines kLines[] = {{1, 1, 1},  {3, 3, 1},    {2, 4, 1},    {2, 7, 1}, {5, 8, 1},
                            {2, 9, 1},  {1, 9001, 1}, {700, 17, 1}, {2, 5, 3}, {1, 6, 4},
                            {3, 2, 15}, {2, 49, 70},  {1, 1030, 9}, {4, 1, 8}};

TEST_CASE("float reductions follow their definitions") {
  using Line = const std::vector<double>&;
  const std::pair<const Kernel*, double (*)(Line)> reductions[] = {
      {&kernels::reduce_sum_f32, [](Line x) { return std::reduce(x.begin(), x.end()); }},
      {&kernels::reduce_mean_f32,
       [](Line x) { return std::reduce(x.begin(), x.end()) / static_cast<double>(x.size()); }},
      {&kernels::reduce_prod_f32,
       [](Line x) { return std::reduce(x.begin(), x.end(), 1.0, std::multiplies()); }},
      {&kernels::reduce_min_f32, [](Line x) { return std::ranges::min(x); }},
      {&kernels::reduce_max_f32, [](Line x) { return std::ranges::max(x); }}};
  Dice dice(1);
  for (const auto& [kernel, exact] : reductions) {
    for (const Lines& s : kLines) {
      std::vector<float> x = dice.floats(s.elements());
      std::vector<float> expected(std::size_t{s.outer} * s.inner);
      for (std::size_t line = 0; line < expected.size(); ++line)
        expected[line] = static_cast<float>(exact(s.line(x, line)));
      if (expected.size() > 1) expected[1] = x[s.at(1, dice.size(0, s.count - 1))] = NAN;
      const KernelCase test{
          *kernel,
          serialize_params(fb::ReduceT{.outer = s.outer, .count = s.count, .inner = s.inner}),
          {to_bytes(x)},
          2e-5F};
      check_same(test, run_everywhere(test), {{}, to_bytes(expected)}, "the definition");
    }
  }
}

TEST_CASE("the extremes of int8 lines and their positions follow their definitions") {
  Dice dice(9);
  for (const Lines& s : kLines) {
    const std::vector<std::int8_t> x = dice.int8s(s.elements());
    const bool takes_last = dice.flip();
    const Bytes params = serialize_params(fb::ReduceT{
        .outer = s.outer, .count = s.count, .inner = s.inner, .last_of_ties = takes_last});
    for (const int sign : {-1, 1}) {
      std::vector<std::int8_t> values;
      std::vector<std::int32_t> positions;
      for (std::size_t line = 0; line < std::size_t{s.outer} * s.inner; ++line) {
        std::size_t best = 0;
        for (std::size_t i = 1; i < s.count; ++i) {
          const int gain = sign * (x[s.at(line, i)] - x[s.at(line, best)]);
          if (gain > 0 || (gain == 0 && takes_last)) best = i;
        }
        values.push_back(x[s.at(line, best)]);
        positions.push_back(static_cast<std::int32_t>(best));
      }
      const Kernel& extreme = sign < 0 ? kernels::reduce_min_i8 : kernels::reduce_max_i8;
      const Kernel& search = sign < 0 ? kernels::reduce_argmin_i8 : kernels::reduce_argmax_i8;
      CHECK(run_everywhere({extreme, params, {to_bytes(x)}}).output == to_bytes(values));
      CHECK(run_everywhere({search, params, {to_bytes(x)}}).output == to_bytes(positions));
    }
  }
}

TEST_CASE("integer reductions wrap, and argmax takes the first or last of ties") {
  using I64 = std::vector<std::int64_t>;
  const auto run = [](const Kernel& kernel, const auto& x, bool last_of_ties = false) {
    const fb::ReduceT p{.count = 3, .inner = 2, .last_of_ties = last_of_ties};
    return as<std::int64_t>(run_everywhere({kernel, serialize_params(p), {to_bytes(x)}}).output);
  };
  const I64 x{5, INT64_MAX, -2, 1, 5, 1};
  CHECK(run(kernels::reduce_sum_i64, x) == I64{8, INT64_MIN + 1});
  CHECK(run(kernels::reduce_prod_i64, x) == I64{-50, INT64_MAX});
  CHECK(run(kernels::reduce_min_i64, x) == I64{-2, 1});
  CHECK(run(kernels::reduce_argmax_i64, x) == I64{0, 0});
  CHECK(run(kernels::reduce_argmax_i64, x, true) == I64{2, 0});
  CHECK(run(kernels::reduce_argmin_i64, x, true) == I64{1, 2});
  CHECK(run(kernels::reduce_argmax_f32, std::vector<float>{1, 2, NAN, 3, 9, 1}) == I64{1, 1});
}

TEST_CASE("softmax follows its definition, also on large and masked logits") {
  Dice dice(2);
  for (const Lines& s : kLines) {
    for (const bool log : {false, true}) {
      std::vector<float> x = dice.floats(s.elements(), 6);
      const float offset = dice.one_of({0.0F, 500.0F, -500.0F});
      for (float& logit : x) logit += offset;
      if (s.count > 1) x[0] = -INFINITY;
      std::vector<float> expected(x.size());
      for (std::size_t line = 0; line < std::size_t{s.outer} * s.inner; ++line) {
        double sum = 0;
        for (const double logit : s.line(x, line)) sum += std::exp(logit);
        for (std::size_t i = 0; i < s.count; ++i) {
          const double log_probability = x[s.at(line, i)] - std::log(sum);
          expected[s.at(line, i)] =
              static_cast<float>(log ? log_probability : std::exp(log_probability));
        }
      }
      const fb::SoftmaxT p{.outer = s.outer, .count = s.count, .inner = s.inner, .log = log};
      const KernelCase test{kernels::softmax_f32, serialize_params(p), {to_bytes(x)}, 3e-6F};
      check_same(test, run_everywhere(test), {{}, to_bytes(expected)}, "the definition");
    }
  }
}

TEST_CASE("softmax keeps a probability that is tiny") {
  std::vector<float> x(20);
  x[0] = 80;
  const Bytes logits = to_bytes(x);
  const Bytes params = serialize_params(fb::SoftmaxT{.outer = 1, .count = 20, .inner = 1});
  REQUIRE(kernels::softmax_f32.run_all({.params = params.data(),
                                        .inputs = {logits.data()},
                                        .output = reinterpret_cast<std::byte*>(x.data()),
                                        .isa = best_isa()}));
  CHECK(std::log(x[19]) == doctest::Approx(-80));
}

TEST_CASE("a scan sums from either end, with or without the element itself") {
  Dice dice(3);
  for (const Lines& s : kLines) {
    const fb::ScanT p{.outer = s.outer,
                      .count = s.count,
                      .inner = s.inner,
                      .is_exclusive = dice.flip(),
                      .is_reversed = dice.flip()};
    const auto x = dice.integers<std::int32_t>(s.elements(), -99, 99);
    std::vector<std::int32_t> expected(x.size());
    for (std::size_t line = 0; line < std::size_t{s.outer} * s.inner; ++line) {
      for (std::int32_t sum = 0, turn = 0; std::cmp_less(turn, s.count); ++turn) {
        const std::size_t at = s.at(line, p.is_reversed ? s.count - 1 - turn : turn);
        sum += x[at];
        expected[at] = p.is_exclusive ? sum - x[at] : sum;
      }
    }
    CHECK(run_everywhere({kernels::scan_sum_i32, serialize_params(p), {to_bytes(x)}}).output ==
          to_bytes(expected));
  }
  const Bytes params = serialize_params(fb::ScanT{.count = 4, .is_exclusive = true});
  CHECK(
      as<float>(run_everywhere(
                    {kernels::scan_prod_f32, params, {to_bytes(std::vector<float>{2, 3, 0.5F, 7})}})
                    .output) == std::vector<float>{1, 2, 6, 3});
}

TEST_CASE("topk is the start of a stable sort, with NaN above all") {
  Dice dice(4);
  for (const Lines& s : kLines) {
    const fb::TopKT p{.lines = s.outer,
                      .count = s.count,
                      .k = dice.size(1, s.count),
                      .takes_largest = dice.flip()};
    const auto ranks = dice.integers<float>(std::size_t{p.lines} * p.count, -9, 9);
    std::vector<float> x = ranks;
    std::ranges::replace(x, 9.0F, NAN);
    std::vector<std::int64_t> expected;
    for (std::size_t line = 0; line < p.lines; ++line) {
      std::multimap<float, std::int64_t> sorted;
      for (std::uint32_t i = 0; i < p.count; ++i)
        sorted.emplace(ranks[line * p.count + i] * (p.takes_largest ? -1.0F : 1.0F), i);
      for (auto entry = sorted.begin(); expected.size() < (line + 1) * p.k; ++entry)
        expected.push_back(entry->second);
    }
    CHECK(run_everywhere({kernels::topk_f32, serialize_params(p), {to_bytes(x)}}).output ==
          to_bytes(expected));
  }
}

// Reduces `x`, of shape [total][inner], with an accumulating kernel. It splits the rows into bands
// of random size, and passes each band the running totals of those before. Returns the last output.
template <typename T>
Bytes accumulate(const Kernel& kernel, fb::AccumulateT p, const std::vector<T>& x, Dice& dice) {
  Bytes totals;
  for (; p.done < p.total; p.done += p.count) {
    p.count = dice.size(1, std::min(p.total - p.done, p.total / 2 + 1));
    const auto band =
        std::span(x).subspan(std::size_t{p.done} * p.inner, std::size_t{p.count} * p.inner);
    totals = run_everywhere({kernel, serialize_params(p), {to_bytes(band), {}, {}, totals}}).output;
  }
  return totals;
}

TEST_CASE("a sum in bands has the bits of the whole one") {
  Dice dice(5);
  for (const std::uint32_t total : {1, 7, 1023, 1024, 1025, 2048, 5000}) {
    const std::vector<float> x = dice.floats(std::size_t{total} * 9);
    const Bytes whole = serialize_params(fb::ReduceT{.count = total, .inner = 9});
    const fb::AccumulateT p{
        .fold = fb::Fold::Mean, .total = total, .inner = 9, .chunk = kernels::reduce::kChunk};
    CHECK(accumulate(kernels::reduce_accumulate_f32, p, x, dice) ==
          run_everywhere({kernels::reduce_mean_f32, whole, {to_bytes(x)}}).output);
  }
  const std::vector<std::int8_t> x{-128, 5, -127, 6, -128, 9, -127, 1};
  const auto pooled = [&](fb::Fold fold) {
    return as<std::int8_t>(
        accumulate(kernels::reduce_accumulate_i8, {.fold = fold, .total = 4, .inner = 2}, x, dice));
  };
  CHECK(pooled(fb::Fold::Mean) == std::vector<std::int8_t>{-128, 5});
  CHECK(pooled(fb::Fold::Max) == std::vector<std::int8_t>{-127, 9});
}

TEST_CASE("an int8 band adds to the totals of any number of lines, and wraps") {
  Dice dice(6);
  for (const std::uint32_t inner : {1, 3, 4, 7, 16, 23, 37}) {
    for (const std::uint32_t count : {1, 5, 255, 256}) {
      for (const std::uint32_t done : {0, 9}) {
        auto x = dice.integers<std::int8_t>(std::size_t{count} * inner, INT8_MIN, INT8_MAX);
        // Makes column 0 give the lowest possible sum, and the adjacent column 1 the highest.
        for (std::size_t i = 0; inner > 3 && i < count; ++i) {
          x[i * inner] = INT8_MIN;
          x[i * inner + 1] = INT8_MAX;
        }
        const auto zero_point = static_cast<std::int8_t>(dice.one_of({-128, 0, 127}));
        std::vector<std::uint32_t> totals(inner);
        for (std::uint32_t& total : totals)
          total = done != 0 ? dice.one_of({7U, 0x7fff'ffffU, 0x8000'0000U, 0xffff'ffffU}) : 0;
        const Bytes before = done != 0 ? to_bytes(totals) : Bytes();
        for (std::size_t i = 0; i < x.size(); ++i) totals[i % inner] += x[i] - zero_point;
        const Bytes params = serialize_params(fb::AccumulateT{.fold = fb::Fold::Mean,
                                                              .done = done,
                                                              .count = count,
                                                              .total = done + count + 1,
                                                              .inner = inner,
                                                              .input_zero_point = zero_point});
        CHECK(run_everywhere({kernels::reduce_accumulate_i8, params, {to_bytes(x), {}, {}, before}})
                  .output == to_bytes(totals));
      }
    }
  }
}

}  // namespace
}  // namespace ingot::testing
