// Unpacks the arrays of a .npz file with minizip.
#include "tools/files/npz.h"

#include <minizip/unzip.h>

#include <array>
#include <memory>

#include "host/error.h"
#include "tools/files/npy.h"

namespace ingot::tools {
namespace {

constexpr std::string_view kArraySuffix = ".npy";

std::unique_ptr<void, int (*)(unzFile)> open_archive(const std::filesystem::path& file) {
  std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen64(file.c_str()), unzClose);
  require(archive != nullptr, "cannot read {}: {}", file.string(),
          std::filesystem::exists(file) ? "it is no .npz file, or is empty or cut short"
                                        : "there is no such file");
  return archive;
}

}  // namespace

std::vector<std::string> list_npz(const std::filesystem::path& file) {
  const auto archive = open_archive(file);
  std::vector<std::string> names;
  for (int status = unzGoToFirstFile(archive.get()); status == UNZ_OK;
       status = unzGoToNextFile(archive.get())) {
    std::array<char, 1024> text{};
    unzGetCurrentFileInfo64(archive.get(), nullptr, text.data(), text.size() - 1, nullptr, 0,
                            nullptr, 0);
    const std::string_view name = text.data();
    if (name.ends_with(kArraySuffix))
      names.emplace_back(name.substr(0, name.size() - kArraySuffix.size()));
  }
  return names;
}

Tensor read_npz(const std::filesystem::path& file, const std::string& name) {
  const auto archive = open_archive(file);
  try {
    unz_file_info64 info{};
    require(unzLocateFile(archive.get(), (name + std::string(kArraySuffix)).c_str(), 1) == UNZ_OK &&
                unzGetCurrentFileInfo64(archive.get(), &info, nullptr, 0, nullptr, 0, nullptr, 0) ==
                    UNZ_OK &&
                unzOpenCurrentFile(archive.get()) == UNZ_OK,
            "it cannot be unpacked");
    require(info.uncompressed_size <= INT32_MAX, "it is larger than 2 GiB");
    Bytes bytes(info.uncompressed_size);
    // Closing it compares the checksum.
    require(unzReadCurrentFile(archive.get(), bytes.data(), static_cast<unsigned>(bytes.size())) ==
                    std::ssize(bytes) &&
                unzCloseCurrentFile(archive.get()) == UNZ_OK,
            "it is damaged");
    return parse_npy(bytes);
  } catch (const Error& error) {
    fail("cannot read '{}' in {}: {}", name, file.string(), error.what());
  }
}

}  // namespace ingot::tools
