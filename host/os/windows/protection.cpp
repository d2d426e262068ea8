// Protects files with access control lists, and marks them with a named stream.
#include "host/os/protection.h"

#include <uv.h>
// This needs the headers that libuv includes.
#include <sddl.h>

#include "host/error.h"
#include "host/os/file.h"

namespace ingot {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

bool volume_has(const fs::path& path, DWORD feature) {
  std::wstring volume(1 << 15, L'\0');
  DWORD features = 0;
  return GetVolumePathNameW(path.c_str(), volume.data(), static_cast<DWORD>(volume.size())) != 0 &&
         GetVolumeInformationW(volume.c_str(), nullptr, 0, nullptr, nullptr, &features, nullptr,
                               0) != 0 &&
         (features & feature) != 0;
}

// With a relative path of one letter, the stream's name would read as a drive.
fs::path stream_of(const fs::path& path) { return fs::absolute(path) += L":ingot.crc32"; }

}  // namespace

void write_private_file(const fs::path& path, std::span<const std::byte> bytes) {
  require(volume_has(fs::absolute(path), FILE_PERSISTENT_ACLS),
          "cannot write {}: its file system would let other users read it", path.string());
  // The file inherits no rights from its folder, and its owner has them all.
  SECURITY_ATTRIBUTES rights{.nLength = sizeof rights};
  if (ConvertStringSecurityDescriptorToSecurityDescriptorW(
          L"D:P(A;;FA;;;OW)", SDDL_REVISION_1, &rights.lpSecurityDescriptor, nullptr) == 0)
    fail("cannot write {}: {}", path.string(), last_error().message());
  const std::unique_ptr<void, decltype(&LocalFree)> owned(rights.lpSecurityDescriptor, LocalFree);
  const HANDLE file = CreateFileW(path.c_str(), GENERIC_WRITE, 0, &rights, CREATE_NEW,
                                  FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE)
    fail("cannot write {}: {}", path.string(), last_error().message());
  DWORD count = 0;
  const bool is_written =
      WriteFile(file, bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr) != 0 &&
      FlushFileBuffers(file) != 0;
  const std::error_code error = last_error();
  CloseHandle(file);
  if (is_written) return;
  DeleteFileW(path.c_str());
  fail("cannot write {}: {}", path.string(), error.message());
}

bool mode_lets_others_read(const fs::path& /*path*/) { return false; }

std::error_code replace_file(const fs::path& draft, const fs::path& place) {
  // `ReplaceFileW` would do all this, but can fail after it has removed the old file.
  DWORD size = 0;
  GetFileSecurityW(place.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  Bytes rights(size);
  if (GetFileSecurityW(place.c_str(), DACL_SECURITY_INFORMATION, rights.data(), size, &size) != 0)
    SetFileSecurityW(draft.c_str(), DACL_SECURITY_INFORMATION, rights.data());
  std::error_code error;
  fs::rename(draft, place, error);
  return error;
}

void set_mark(const fs::path& path, std::uint32_t mark) {
  if (can_have_mark(path)) overwrite_file(stream_of(path), std::as_bytes(std::span(&mark, 1)));
}

std::optional<std::uint32_t> mark_of(const fs::path& path) {
  std::uint32_t mark = 0;
  const File stream = open_file(stream_of(path), "rb");
  if (!stream || std::fread(&mark, sizeof mark, 1, stream.get()) != 1) return std::nullopt;
  return mark;
}

bool can_have_mark(const fs::path& path) {
  return volume_has(fs::absolute(path), FILE_NAMED_STREAMS);
}

}  // namespace ingot
