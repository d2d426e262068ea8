// Tests `Runner::resume`, which runs a plan in slices that each do a limited amount of work.
#include <ingot/kernels.h>

#include <algorithm>

#include "compiler/ops/ops.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

Value network(const Values& x) {
  const Value image = convolve(x[0], constant(x[0], random_floats({8, 3, 3, 4})), nullptr, {});
  const Value rows = reshape(pool(image, {fn::kMax, {{{2}, {2}}}}), {-1, 8});
  return softmax(matmul(rows, constant(x[0], random_floats({8, 300}))), 1);
}

TEST_CASE("a resumable run keeps to its budget inside each layer, and gives the same result") {
  const Tensor x = random_floats({1, 20, 20, 4});
  for (const Isa isa : {Isa::kPortable, best_isa()}) {
    Loaded loaded(compile_body({x}, network), isa);
    const Tensor expected = loaded.run({x})[0];
    for (const std::uint64_t budget : {std::uint64_t{0}, std::uint64_t{20'000}, UINT64_MAX}) {
      REQUIRE(loaded.runner().set_input(0, x.values<float>()));
      std::vector<std::uint64_t> calls(loaded.plan().step_count());
      for (Progress progress; !progress.is_done();) {
        ++calls.at(progress.step());
        REQUIRE(loaded.runner().resume(progress, budget));
      }
      CHECK(to_bytes(loaded.runner().output_bytes(0)) == expected.bytes);
      if (budget == UINT64_MAX) CHECK(std::ranges::count(calls, 0) == std::ssize(calls) - 1);
      for (std::size_t step = 0;
           step < calls.size() && isa == Isa::kPortable && budget != UINT64_MAX; ++step)
        CHECK(calls[step] + 1 >=
              loaded.plan().step_work(step) / std::max<std::uint64_t>(budget, 8192));
    }
  }
}

TEST_CASE("a failure ends a resumable run, and names its step") {
  const Tensor index = Tensor::of({1}, Integers{7});
  Loaded loaded(compile_body({index}, [](const Values& x) {
    return gather(constant(x[0], random_floats({3})), x[0], 0);
  }));
  REQUIRE(loaded.runner().set_input(0, index.values<std::int64_t>()));
  Progress progress;
  const Status status = loaded.runner().resume(progress, 1);
  CHECK(status.code == Code::kIndexOutOfRange);
  CHECK(status.step == 0);
  CHECK(progress.is_done());
}

}  // namespace
}  // namespace ingot::testing
