// Asks Windows which names are devices, since its versions differ in that.
#include "host/os/devices.h"

#include <uv.h>

#include <array>
#include <string_view>

namespace ingot {

bool is_reserved_name([[maybe_unused]] const std::filesystem::path& path) {
#ifdef _WIN32
  std::array<wchar_t, MAX_PATH> whole{};
  GetFullPathNameW(path.c_str(), MAX_PATH, whole.data(), nullptr);
  return std::wstring_view(whole.data()).starts_with(LR"(\\.\)");
#else
  return false;
#endif
}

bool is_special_file(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  return is_reserved_name(path) || (exists(status) && !is_regular_file(status));
}

}  // namespace ingot
