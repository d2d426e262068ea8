// Replays saved inputs through the fuzz targets as a regression test. Each file in findings/TARGET
// once made that target fail. The files in seeds/TARGET are the fuzzer's starting inputs.
#include <doctest/doctest.h>

#include <algorithm>

#include "tests/frozen/files.h"
#include "tests/fuzz/targets.h"

namespace ingot::fuzz {
namespace {

TEST_CASE("what the fuzzers found stays mended") {
  std::size_t count = 0;
  for (const std::filesystem::path& path :
       std::filesystem::recursive_directory_iterator(INGOT_SOURCE_DIR "/tests/fuzz")) {
    const auto* target =
        std::ranges::find(kTargets, path.parent_path().filename().string(), &Target::name);
    if (target == std::end(kTargets)) continue;
    CAPTURE(path.string());
    CHECK_NOTHROW(target->run(testing::contents_of(path)));
    ++count;
  }
  CHECK(count > 0);
}

}  // namespace
}  // namespace ingot::fuzz
