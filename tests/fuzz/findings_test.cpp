// Each file in findings/TARGET once made that target fail, and those in seeds/TARGET start it off.
#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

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
    std::ifstream file(path, std::ios::binary);
    const std::vector<char> data(std::istreambuf_iterator<char>(file), {});
    CHECK_NOTHROW(target->run(std::as_bytes(std::span(data))));
    ++count;
  }
  CHECK(count > 0);
}

}  // namespace
}  // namespace ingot::fuzz
