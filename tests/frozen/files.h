// Finds and reads the files in tests/frozen, which were written when a format version was released
// and never change.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "host/bytes.h"

namespace ingot::testing {

inline Bytes contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  REQUIRE(file);
  return to_bytes(std::vector<char>(std::istreambuf_iterator<char>(file), {}));
}

// Returns the frozen files, of all format versions, whose names end in `ending`. Fails the test if
// there are none.
inline std::vector<std::filesystem::path> frozen(std::string_view ending) {
  std::vector<std::filesystem::path> paths;
  for (const std::filesystem::path& path :
       std::filesystem::recursive_directory_iterator(INGOT_SOURCE_DIR "/tests/frozen")) {
    if (path.string().ends_with(ending)) paths.push_back(path);
  }
  REQUIRE(!paths.empty());
  return paths;
}

}  // namespace ingot::testing
