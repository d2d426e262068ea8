// Tests the format version that the compiler gives a plan, which decides the firmware that can run
// it.
#include "format/versions.h"

#include <ingot/kernels.h>

#include <set>

#include "base/rounding.h"
#include "format/header.h"
#include "host/describe.h"
#include "kernels/catalog/catalog.h"
#include "tests/compiler/support.h"
#include "tests/frozen/files.h"

namespace ingot::testing {
namespace {

TEST_CASE("the kernels of format 1 are those that its first release froze") {
  std::set<const Kernel*> released;
  const Bytes file = contents_of(INGOT_SOURCE_DIR "/tests/frozen/v1/kernels.plans");
  for (std::size_t offset = 0; offset < file.size();) {
    const Result<Plan> plan = Plan::open(std::span(file).subspan(offset), kernels::all());
    REQUIRE(plan);
    released.insert(plan->step(0).kernel);
    offset += round_up(plan->bytes().size(), kAlignment);
  }
  for (const Kernel* kernel : kernels::all()) {
    CHECK_MESSAGE((entry_of(*kernel).group.format == 1) == released.contains(kernel),
                  std::string(kernel->name));
  }
}

TEST_CASE("a plan has the lowest format that it needs, and an unknown format is refused") {
  const std::vector inputs{random_floats({4})};
  const Body twice = [](const Values& x) { return add(x[0], x[0]); };
  const Bytes plan = compile_body(inputs, twice).plan;
  CHECK(read_header(plan.data()).format_version == 1);
  CHECK(compile_body(inputs, twice, {.format = 1}).plan == plan);
  for (const std::uint32_t format : {0U, kFormatVersion + 1}) {
    check_mentions(error_of([&] { compile_body(inputs, twice, {.format = format}); }),
                   {fmt::format("there is no format {}", format)});
  }
}

}  // namespace
}  // namespace ingot::testing
