// Tests that the runtime still opens and correctly runs the plans in tests/frozen, which were
// written when a format version was released and never change.
#include <doctest/doctest.h>
#include <ingot/kernels.h>
#include <ingot/self_test.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <set>

#include "tests/frozen/files.h"

namespace ingot::testing {
namespace {

namespace fs = std::filesystem;

// A buffer aligned to `kAlignment`. On a 32-bit machine, the storage of a `std::vector` is not
// aligned enough for a plan or an arena.
struct Aligned {
  explicit Aligned(std::size_t size, std::byte fill = {}) : room(size + kAlignment, fill) {
    bytes = *Arena(room).allocate(size);
  }
  explicit Aligned(const Bytes& contents) : Aligned(contents.size()) {
    std::ranges::copy(contents, bytes.begin());
  }

  Bytes room;
  std::span<std::byte> bytes;
};

// Returns whether `x` and `y` have the same bits except for the sign. The default NaN that
// arithmetic produces has opposite signs on ARM and x86.
bool differ_in_sign(float x, float y) {
  return (std::bit_cast<std::uint32_t>(x) ^ std::bit_cast<std::uint32_t>(y)) == 0x8000'0000;
}

bool agree(std::span<const std::byte> got, std::span<const std::byte> expected, float tolerance) {
  if (got.size() != expected.size() || got.size() % sizeof(float) != 0)
    return std::ranges::equal(got, expected);
  for (std::size_t at = 0; at < got.size(); at += sizeof(float)) {
    float x = 0;
    float y = 0;
    std::memcpy(&x, &got[at], sizeof x);
    std::memcpy(&y, &expected[at], sizeof y);
    const bool is_same = std::memcmp(&got[at], &expected[at], sizeof x) == 0;
    const bool are_nan = std::isnan(x) && std::isnan(y) && (tolerance != 0 || differ_in_sign(x, y));
    const bool is_near = tolerance != 0 && std::abs(x - y) <= tolerance * (1 + std::abs(y));
    if (!is_same && !are_nan && !is_near) return false;
  }
  return true;
}

template <typename Check>
void on_each_isa(const Plan& plan, Check check) {
  for (const Isa isa : kIsas) {
    if (!is_available(isa)) continue;
    CAPTURE(std::string(to_string(isa)));
    const Aligned arena(plan.arena_bytes(), std::byte{0xA5});
    const Aligned state(plan.state_bytes());
    const Aligned external(plan.external_bytes());
    Result<Runner> runner = Runner::create(
        plan, {.arena = arena.bytes, .state = state.bytes, .external = external.bytes, .isa = isa});
    REQUIRE(runner);
    check(*runner);
  }
}

TEST_CASE("every kernel computes what it did when its plan was frozen") {
  std::set<const Kernel*> entries;
  for (const fs::path& path : frozen(".plans")) {
    const Aligned file(contents_of(path));
    for (std::span<const std::byte> rest = file.bytes; !rest.empty();) {
      const Result<Plan> plan = Plan::open(rest, kernels::all());
      REQUIRE(plan);
      CAPTURE(std::string(plan->step(0).name));
      const float tolerance = std::stof(std::string(plan->metadata(0).value));
      on_each_isa(*plan, [&](Runner& runner) {
        REQUIRE(runner.run());
        CHECK(agree(runner.output_bytes(0), runner.output_bytes(1), tolerance));
      });
      entries.insert(plan->step(0).kernel);
      rest = rest.subspan((plan->bytes().size() + kAlignment - 1) / kAlignment * kAlignment);
    }
  }
  // The ends of a repeat work only within a whole plan.
  for (const fs::path& path : frozen(".plan")) {
    const Aligned file(contents_of(path));
    const Result<Plan> plan = Plan::open(file.bytes, kernels::all());
    for (std::size_t i = 0; plan && i < plan->step_count(); ++i)
      entries.insert(plan->step(i).kernel);
  }
  // Every kernel must have a frozen plan. A new kernel needs plans in a new file, and
  // docs/guarantees.md says how to make it.
  for (const Kernel* kernel : kernels::all())
    CHECK_MESSAGE(entries.contains(kernel), std::string(kernel->name));
}

TEST_CASE("every frozen model passes its self-test, and gives the output that it gave") {
  for (fs::path path : frozen(".plan")) {
    CAPTURE(path.string());
    const Aligned file(contents_of(path));
    const Result<Plan> plan = Plan::open(file.bytes, kernels::all());
    REQUIRE(plan);
    const Bytes expected = contents_of(path.replace_extension().replace_extension(".output"));
    on_each_isa(*plan, [&](Runner& runner) {
      CHECK(self_test(runner));
      REQUIRE((write_test_inputs(runner) && runner.run()));
      const std::size_t last = plan->output_count() - 1;
      CHECK(agree(runner.output_bytes(last), expected,
                  plan->output(last).type == Type::kFloat32 ? 1e-4F : 0));
    });
  }
}

}  // namespace
}  // namespace ingot::testing
