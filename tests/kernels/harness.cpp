// Implements the kernel harness: runs a case on every instruction set, with guarded operands, and
// compares the results.
#include "tests/kernels/harness.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>

#include "base/rounding.h"
#include "tests/kernels/guarded.h"

namespace ingot::testing {
namespace {

struct Setup {
  Isa isa = Isa::kPortable;
  Guard guard = Guard::kAfter;
  bool has_scratch = false;
  // Whether to run the tiles one at a time, in reverse order, and fill the scratch memory with junk
  // before each. This checks that the tiles are independent.
  bool splits_tiles = false;
  // The index of the input that shares the output's buffer, or `kMaxInputs` if none does.
  std::size_t in_place = kMaxInputs;
};

Outcome run(const KernelCase& test, const Footprint& footprint, const Setup& setup) {
  const Guarded output(footprint.output.bytes(), setup.guard);
  const Guarded scratch(setup.has_scratch ? round_up(test.scratch_bytes, kAlignment) : 0,
                        setup.guard);
  Call call{.params = test.params.data(),
            .output = output.bytes().data(),
            .scratch = scratch.bytes(),
            .isa = setup.isa};
  std::deque<Guarded> inputs;
  for (std::size_t i = 0; i < test.inputs.size(); ++i) {
    if (test.inputs[i].empty()) continue;
    const Guarded& input =
        i == setup.in_place ? output : inputs.emplace_back(test.inputs[i].size(), setup.guard);
    std::ranges::copy(test.inputs[i], input.bytes().begin());
    if (i != setup.in_place) input.make_read_only();
    call.inputs[i] = input.bytes().data();
  }
  Status status;
  if (setup.splits_tiles) {
    for (std::uint32_t tile = test.kernel.count_tiles(call); tile-- > 0;) {
      std::ranges::fill(scratch.bytes(), kJunk);
      if (const Status result = test.kernel.run(call, {tile, tile + 1}); !result) status = result;
    }
  } else {
    status = test.kernel.run_all(call);
  }
  return {status, to_bytes(output.bytes())};
}

bool is_close(float got, float expected, float tolerance) {
  if (!std::isfinite(expected)) return got == expected || (std::isnan(got) && std::isnan(expected));
  return std::abs(got - expected) <= tolerance * (1 + std::abs(expected));
}

}  // namespace

Footprint measure(const Kernel& kernel, const Bytes& params) {
  Footprint footprint;
  REQUIRE(kernel.measure(params, footprint));
  return footprint;
}

void check_same(const KernelCase& test, const Outcome& got, const Outcome& expected,
                const std::string& variant) {
  INFO(std::string(test.kernel.name), " ", test.label, " on ", variant);
  REQUIRE(got.status.code == expected.status.code);
  REQUIRE(got.status.value == expected.status.value);
  if (!expected.status) return;
  REQUIRE(got.output.size() == expected.output.size());
  if (test.tolerance == 0) {
    const auto first_wrong_byte =
        std::ranges::mismatch(got.output, expected.output).in1 - got.output.begin();
    REQUIRE(first_wrong_byte == std::ssize(got.output));
    return;
  }
  const auto ours = as<float>(got.output);
  const auto theirs = as<float>(expected.output);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (!is_close(ours[i], theirs[i], test.tolerance))
      FAIL("element ", i, " is ", ours[i], ", not ", theirs[i]);
  }
}

Outcome run_everywhere(const KernelCase& test) {
  const Footprint footprint = measure(test.kernel, test.params);
  for (std::size_t i = 0; i < kMaxInputs; ++i) {
    INFO(std::string(test.kernel.name), " ", test.label, ", input ", i);
    REQUIRE(footprint.inputs[i].bytes() == (i < test.inputs.size() ? test.inputs[i].size() : 0));
  }
  Outcome expected = run(test, footprint, {});
  for (const Isa isa : kIsas) {
    if (!is_available(isa)) continue;
    const auto check = [&](const Setup& setup, const char* how) {
      check_same(test, run(test, footprint, setup), expected, std::string(to_string(isa)) + how);
    };
    check({.isa = isa, .guard = Guard::kBefore, .has_scratch = true, .splits_tiles = true},
          ", tile by tile");
    if (isa != Isa::kPortable) check({.isa = isa, .has_scratch = true}, "");
    if (isa != Isa::kPortable && test.scratch_bytes != 0) check({.isa = isa}, ", with no scratch");
    for (std::size_t i = 0; i < kMaxInputs; ++i) {
      if (footprint.inputs[i].may_be_output)
        check({.isa = isa, .has_scratch = true, .in_place = i}, ", in place");
    }
  }
#if defined(INGOT_TEST_SHADERS)
  if (const char* folder = std::getenv("INGOT_RECORD")) record_case(test, expected, folder);
  if (std::getenv("INGOT_TEST_CPU_ONLY") == nullptr) check_shaders(test, expected);
#endif
  return expected;
}

}  // namespace ingot::testing
