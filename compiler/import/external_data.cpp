// Checks where a model's external weights are, and reads them.
#include "compiler/import/external_data.h"

#include <fstream>

#include "host/error.h"

namespace ingot {
namespace {

namespace fs = std::filesystem;

fs::path locate_inside(const fs::path& folder, const std::string& location) {
  std::error_code error;
  const fs::path root = fs::weakly_canonical(fs::absolute(folder.empty() ? "." : folder), error);
  const fs::path path = fs::weakly_canonical(root / location, error);
  const fs::path relative = path.lexically_relative(root);
  require(
      !error && !fs::path(location).is_absolute() && !relative.empty() && *relative.begin() != "..",
      "its external data '{}' is outside the model's folder; if it is a link, copy the file there",
      location);
  require(fs::is_regular_file(path, error),
          "its external data '{}' is missing; it must lie beside the model", location);
  return path;
}

}  // namespace

Bytes read_external_data(const fs::path& folder, const std::string& location, std::uint64_t offset,
                         std::uint64_t size) {
  const fs::path path = locate_inside(folder, location);
  std::error_code error;
  const std::uint64_t available = fs::file_size(path, error);
  require(!error && offset <= available && size <= available - offset,
          "its external data '{}' is too short: it has {} bytes, and {} are needed from offset {}",
          location, available, size, offset);
  Bytes bytes(size);
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size));
  require(file.good(), "its external data '{}' cannot be read", location);
  return bytes;
}

}  // namespace ingot
