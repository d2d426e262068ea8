// Tests the kernels that steer a run.
#include "kernels/control/control_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

Bytes number_of(std::int32_t value) { return to_bytes(std::array{value}); }

// Runs `kernel` in place on a counter that holds `turn`.
Status run_end_of_repeat(const Kernel& kernel, std::int32_t count, bool flag, std::uint32_t& turn) {
  const Bytes params = serialize_params(fb::RepeatT{.steps = 5, .most_turns = 3});
  auto* const counter = reinterpret_cast<std::byte*>(&turn);
  return kernel.run_all(
      {params.data(),
       {reinterpret_cast<std::byte*>(&count), reinterpret_cast<std::byte*>(&flag), counter},
       counter});
}

TEST_CASE("a repeat is skipped unless both its count and its flag want a turn") {
  for (const auto& [count, flag] : {std::pair(0, true), std::pair(-1, true), std::pair(2, false)}) {
    std::uint32_t turn = 9;
    const Status status = run_end_of_repeat(kernels::control_begin, count, flag, turn);
    CHECK(status.code == Code::kJump);
    CHECK(status.value == 6);
  }
  const Bytes params = serialize_params(fb::RepeatT{.steps = 0});
  CHECK(run_everywhere({kernels::control_begin, params, {number_of(1), Bytes{std::byte{1}}}})
            .output == number_of(0));
}

TEST_CASE("the end of a repeat counts the turns, and fails beyond the most") {
  std::uint32_t turn = 0;
  CHECK(run_end_of_repeat(kernels::control_end, 9, true, turn).value == -6);
  CHECK(turn == 1);
  CHECK(run_end_of_repeat(kernels::control_end, 2, true, turn));
  CHECK(run_end_of_repeat(kernels::control_end, 9, false, turn));
  for (turn = 2; turn != 0; turn = turn == 2 ? UINT32_MAX : 0)
    CHECK(run_end_of_repeat(kernels::control_end, 9, true, turn).code == Code::kTooManyTurns);
  // A counter that holds junk ends the loop.
  const Bytes junk(4, kJunk);
  CHECK(run_everywhere({kernels::control_end,
                        serialize_params(fb::RepeatT{}),
                        {number_of(1), Bytes{std::byte{1}}, junk}})
            .output == junk);
}

TEST_CASE("the end of a repeat of bands jumps to the step of the next band") {
  const Bytes params = serialize_params(fb::BandsT{
      .steps = 2, .order = {0, 1, 0}, .bands = {{0, 0, 0, 0, 0, 2}, {0, 0, 0, 0, 0, 1}}});
  Bytes cursor =
      run_everywhere({kernels::control_first_band, serialize_params(fb::FirstBandT{}), {}}).output;
  REQUIRE(cursor == Bytes(3));
  const auto advance = [&] {
    return kernels::control_next_band.run_all({params.data(), {cursor.data()}, cursor.data()});
  };
  CHECK(advance().value == -2);
  CHECK(cursor == Bytes{std::byte{1}, std::byte{0}, std::byte{1}});
  CHECK(advance().value == -3);
  CHECK(advance());
  const Bytes junk(3, kJunk);
  CHECK(run_everywhere({kernels::control_next_band, params, {junk}}).output == junk);
}

TEST_CASE("a length beyond its range fails with both numbers") {
  const auto check = [](std::int32_t length) {
    return run_everywhere({kernels::control_check,
                           serialize_params(fb::LengthCheckT{}),
                           {number_of(length), number_of(2), number_of(7)}});
  };
  CHECK(check(2).output == number_of(2));
  CHECK(check(7).status);
  CHECK(check(8).status.value == (std::int64_t{8} << 32) + 7);
  CHECK(check(-1).status.value == -(std::int64_t{1} << 32) + 2);
}

}  // namespace
}  // namespace ingot::testing
