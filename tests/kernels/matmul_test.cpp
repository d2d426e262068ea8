// Tests the float32 and int8 matmul kernels around the edges of their tiles and in many weight
// packings, and tests requantisation.
#include "kernels/matmul/blocking.h"
#include "kernels/matmul/matmul_generated.h"
#include "kernels/mcu/output.h"
#include "tests/kernels/harness.h"
#include "tests/kernels/packed.h"
#include "tests/kernels/quantized.h"

namespace ingot::testing {
namespace {

// The sizes of a batched matmul. Each of `a_count` m x k matrices is multiplied by each of
// `b_count` k x n matrices.
struct Sizes {
  std::uint32_t m, n, k;
  std::uint32_t a_count = 1, b_count = 1;
};

// Returns sizes just below, at and above the sizes of the kernels' register tiles and cache blocks.
// Most of them vary one dimension at a time.
std::vector<Sizes> edge_sizes() {
  std::vector<Sizes> sizes{{1, 1, 1},        {1, 128, 6},    {1, 200, 300}, {2, 70, 9},
                           {67, 131, 45},    {3, 400, 5},    {140, 50, 3},  {3, 5, 7, 2, 3},
                           {9, 17, 4, 1, 4}, {1, 9, 5, 5, 1}};
  for (const std::uint32_t m : {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 31, 32, 33, 65, 129, 257})
    sizes.push_back({m, 19, 6});
  for (const std::uint32_t n :
       {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 48, 49, 63, 64, 65, 127, 128, 129})
    sizes.push_back({n % 2 == 0 ? 1U : 10U, n, 9});
  for (const std::uint32_t k : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 512, 513, 1100})
    sizes.push_back({7, 18, k});
  return sizes;
}

// Returns the layouts of B to test: those that the targets use, row-major, column-major, and an odd
// one that no variant is specialised for.
std::vector<fb::Packing> packings(const Sizes& s) {
  return {{16, 0}, {8, 0}, {32, 0}, {8, 2}, {s.n, 0}, {1, 0}, {3, 1}};
}

fb::MatmulT params_for(const Sizes& s, fb::Packing packing, bool has_bias) {
  fb::MatmulT p{.m = s.m, .n = s.n, .k = s.k, .packing = packing, .has_bias = has_bias};
  if (s.a_count * s.b_count > 1) p.batch = {{s.a_count, 1, 0, 0}, {s.b_count, 0, 1, 0}};
  return p;
}

std::string label_for(const Sizes& s, fb::Packing packing) {
  return std::to_string(s.m) + "x" + std::to_string(s.n) + "x" + std::to_string(s.k) + " packed " +
         std::to_string(packing.width()) + "," + std::to_string(packing.depth_log2());
}

// The reference matmul: returns the sums of (a - a_zero) * (b - b_zero). It computes in double,
// which is exact for int8 and nearly exact for floats.
template <typename T>
std::vector<double> multiply_plainly(const Sizes& s, const std::vector<T>& a,
                                     const std::vector<T>& b, double a_zero = 0,
                                     double b_zero = 0) {
  std::vector<double> c;
  for (std::size_t product = 0; product < std::size_t{s.a_count} * s.b_count; ++product) {
    const T* left = &a[product / s.b_count * s.m * s.k];
    const T* right = &b[product % s.b_count * s.k * s.n];
    for (std::size_t i = 0; i < std::size_t{s.m} * s.n; ++i) {
      double& sum = c.emplace_back();
      const std::size_t row = i / s.n * s.k;
      for (std::size_t k = 0; k < s.k; ++k)
        sum += (left[row + k] - a_zero) * (right[k * s.n + i % s.n] - b_zero);
    }
  }
  return c;
}

TEST_CASE("float32 matmul follows its definition around every tile edge, in every packing") {
  Dice dice(1);
  for (const Sizes& s : edge_sizes()) {
    const auto a = dice.floats(std::size_t{s.a_count} * s.m * s.k);
    const auto b = dice.floats(std::size_t{s.b_count} * s.k * s.n);
    const auto sums = multiply_plainly(s, a, b);
    for (const fb::Packing packing : packings(s)) {
      const auto bias = dice.floats(dice.flip() ? s.n : 0);
      fb::MatmulT p = params_for(s, packing, !bias.empty());
      const auto residual = dice.floats(dice.flip() ? sums.size() : 0);
      p.has_residual = !residual.empty();
      if (dice.flip()) std::tie(p.min, p.max) = std::pair(-0.5F, 2.0F);
      const KernelCase test{kernels::matmul_f32,
                            serialize_params(p),
                            {to_bytes(a),
                             to_bytes(pack_plainly(b, s.k, s.n, packing)),
                             to_bytes(bias),
                             {},
                             {},
                             to_bytes(residual)},
                            2e-5F,
                            static_cast<std::size_t>(kernels::matmul::float_repack_bytes(s.n, s.k)),
                            label_for(s, packing)};
      std::vector<float> expected(sums.size());
      for (std::size_t i = 0; i < sums.size(); ++i) {
        expected[i] = std::clamp(static_cast<float>(sums[i] + (p.has_bias ? bias[i % s.n] : 0) +
                                                    (p.has_residual ? residual[i] : 0)),
                                 p.min, p.max);
      }
      check_same(test, run_everywhere(test), {{}, to_bytes(expected)}, "the definition");
    }
  }
}

TEST_CASE("a NaN passes through float32 matmul's activation, and no further than its row") {
  const Sizes s{2, 17, 3};
  fb::MatmulT p = params_for(s, {16, 0}, false);
  p.min = 0;
  p.max = 6;
  const std::vector<float> a{1, NAN, 1, 1, 2, 1};
  const auto b = pack_plainly(std::vector<float>(51, 1), s.k, s.n, p.packing);
  const auto c = as<float>(
      run_everywhere({kernels::matmul_f32, serialize_params(p), {to_bytes(a), to_bytes(b)}, 1e-6F})
          .output);
  for (std::size_t i = 0; i < c.size(); ++i) CHECK((i < s.n ? std::isnan(c[i]) : c[i] == 4));
}

TEST_CASE("int8 matmul follows its definition around every tile edge, in every packing") {
  Dice dice(2);
  for (const Sizes& s : edge_sizes()) {
    for (const fb::Packing packing :
         {own_int8_packing(), own_int8_packing(), fb::Packing(s.n, 0),
          dice.one_of<fb::Packing>({{1, 0}, {3, 1}, {8, 2}, {16, 1}, {2, 2}, {2, 4}})}) {
      const auto a = dice.int8s(std::size_t{s.a_count} * s.m * s.k);
      auto b = dice.int8s(std::size_t{s.b_count} * s.k * s.n);
      const bool is_symmetric = dice.flip();
      if (is_symmetric) std::ranges::replace(b, -128, -127);
      const bool is_usual = dice.size(0, 2) == 0;
      const auto bias = dice.integers<std::int32_t>(is_usual || dice.flip() ? s.n : 0, -5000, 5000);
      TestRequantization requantize(s.n, dice.one_of({50.0, 1e4, 1e4}) * std::sqrt(s.k), dice);
      if (is_usual) requantize.make_usual(dice);
      fb::MatmulT p = params_for(s, packing, !bias.empty());
      p.a_zero_point = dice.one_of<std::int8_t>({0, 0, -128, 37});
      if (!is_usual) p.b_zero_point = dice.one_of<std::int8_t>({0, 0, 127, -5});
      p.b_is_symmetric = is_symmetric;
      p.requantization = requantize.params;
      const KernelCase test{
          kernels::matmul_i8,
          serialize_params(p),
          {to_bytes(a), to_bytes(pack_plainly(b, s.k, s.n, packing)), to_bytes(bias),
           to_bytes(requantize.multipliers), to_bytes(requantize.shifts)},
          0,
          static_cast<std::size_t>(kernels::matmul::int8_strip_bytes(s.m, s.k) +
                                   kernels::matmul::int8_repack_bytes(s.n, s.k)),
          label_for(s, packing)};
      const auto sums = multiply_plainly(s, a, b, p.a_zero_point, p.b_zero_point);
      std::vector<std::int8_t> expected(sums.size());
      for (std::size_t i = 0; i < sums.size(); ++i)
        expected[i] = requantize(std::llround(sums[i]) + (p.has_bias ? bias[i % s.n] : 0), i % s.n);
      check_same(test, run_everywhere(test), {{}, to_bytes(expected)}, "the definition");
    }
  }
}

TEST_CASE("int8 matmul can give its sums as they are") {
  Dice dice(4);
  for (const Sizes& s : edge_sizes()) {
    const auto packing =
        dice.one_of<fb::Packing>({own_int8_packing(), {8, 2}, {16, 1}, {s.n, 0}, {3, 1}});
    const auto a = dice.int8s(std::size_t{s.a_count} * s.m * s.k);
    const auto b = dice.int8s(std::size_t{s.b_count} * s.k * s.n);
    const auto bias = dice.integers<std::int32_t>(dice.flip() ? s.n : 0, -5000, 5000);
    std::vector<std::int32_t> expected;
    for (const double sum : multiply_plainly(s, a, b, 0, 0))
      expected.push_back(static_cast<std::int32_t>(sum) +
                         (bias.empty() ? 0 : bias[expected.size() % s.n]));
    CHECK(
        run_everywhere({kernels::matmul_i8_i32,
                        serialize_params(params_for(s, packing, !bias.empty())),
                        {to_bytes(a), to_bytes(pack_plainly(b, s.k, s.n, packing)), to_bytes(bias)},
                        0,
                        static_cast<std::size_t>(kernels::matmul::int8_strip_bytes(s.m, s.k) +
                                                 kernels::matmul::int8_repack_bytes(s.n, s.k))})
            .output == to_bytes(expected));
  }
}

TEST_CASE("requantisation is exact over the whole range of sums and shifts") {
  Dice dice(3);
  constexpr std::uint32_t kChannels = 2000;
  for (int round = 0; round < 24; ++round) {
    // A is all zeros, so each accumulator equals its bias. The test passes `sums` as the biases.
    TestRequantization requantize(kChannels, 1, dice);
    std::vector<std::int32_t> sums(kChannels);
    for (std::size_t i = 0; i < kChannels; ++i) {
      const int bits = static_cast<int>(dice.between(0, 31));
      sums[i] = static_cast<std::int32_t>(dice.one_of<std::int64_t>(
                    {INT32_MIN, INT32_MAX, dice.between(INT32_MIN, INT32_MAX),
                     dice.between(-300, 300) << 22})) >>
                bits;
      if (i < requantize.shifts.size())
        requantize.shifts[i] = static_cast<int>(dice.between(std::max(-31, bits - 28), bits - 22));
    }
    // The SIMD variants have fast paths for when every scale is below one, and for when the lower
    // clamp is at the zero point (a ReLU). Some of the rounds are adjusted to take those paths.
    for (std::int32_t& shift : requantize.shifts)
      shift = round % 3 == 0 ? shift : std::min<std::int32_t>(shift, -1);
    if (const fb::Requantization r = requantize.params; round % 3 == 2)
      requantize.params = {r.rounding(), r.per_channel(), r.min(), r.min(), r.max()};
    // A microcontroller requantises a whole block of rows in another loop than one.
    if (round % 6 == 1) requantize.make_usual(dice);
    const std::uint32_t rows = round % 4 == 1 ? mcu::kMostRows : 1;
    fb::MatmulT p = params_for({rows, kChannels, 1}, own_int8_packing(), true);
    p.requantization = requantize.params;
    const auto got = as<std::int8_t>(
        run_everywhere(
            {kernels::matmul_i8,
             serialize_params(p),
             {Bytes(rows), Bytes(kChannels << p.packing.depth_log2()), to_bytes(sums),
              to_bytes(requantize.multipliers), to_bytes(requantize.shifts)},
             0,
             static_cast<std::size_t>(48 + kernels::matmul::int8_repack_bytes(kChannels, 1))})
            .output);
    for (std::size_t i = 0; i < got.size(); ++i)
      REQUIRE(got[i] == requantize(sums[i % kChannels], i % kChannels));
  }
}

}  // namespace
}  // namespace ingot::testing
