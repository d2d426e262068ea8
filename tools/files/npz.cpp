// Unpacks the arrays of a .npz file with minizip.
#include "tools/files/npz.h"

#include <minizip/unzip.h>

#include <array>
#include <memory>

#include "host/error.h"
#include "host/print.h"

namespace ingot::tools {
namespace {

constexpr std::string_view kArraySuffix = ".npy";

std::unique_ptr<void, int (*)(unzFile)> open_archive(const std::filesystem::path& file) {
  std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen64(file.string().c_str()), unzClose);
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

Stack open_npz(const std::filesystem::path& file, const std::string& name) {
  const auto archive = open_archive(file);
  const std::string title = fmt::format("'{}' in {}", printable(name), file.string());
  require(unzLocateFile(archive.get(), (name + std::string(kArraySuffix)).c_str(), 1) == UNZ_OK &&
              unzOpenCurrentFile(archive.get()) == UNZ_OK,
          "cannot read {}: it cannot be unpacked", title);
  std::FILE* const temporary = std::tmpfile();
  require(temporary != nullptr, "cannot unpack {}: no temporary file can be made", title);
  const std::shared_ptr<std::FILE> unpacked(temporary, std::fclose);
  Bytes piece(1 << 16);
  int size = 0;
  while ((size = unzReadCurrentFile(archive.get(), piece.data(),
                                    static_cast<unsigned>(piece.size()))) > 0) {
    require(std::fwrite(piece.data(), static_cast<std::size_t>(size), 1, temporary) == 1,
            "cannot unpack {}: the folder for temporary files is full", title);
  }
  // Closing it compares the checksum.
  require(size == 0 && unzCloseCurrentFile(archive.get()) == UNZ_OK,
          "cannot read {}: it is damaged", title);
  return open_npy(title, unpacked);
}

}  // namespace ingot::tools
