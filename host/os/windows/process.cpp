// Implements the questions about this process for Windows. ingot.manifest makes every narrow string
// UTF-8, in arguments and paths alike.
#include "host/os/process.h"

#include <fcntl.h>
#include <io.h>
#include <uv.h>

#include <cstdlib>

namespace ingot {

void prepare_process() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    if (DWORD mode = 0; GetConsoleMode(GetStdHandle(stream), &mode) != 0)
      SetConsoleMode(GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  static const UINT code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] {
    std::fflush(nullptr);
    SetConsoleOutputCP(code_page);
  });
}

bool is_terminal(std::FILE* stream) { return uv_guess_handle(_fileno(stream)) == UV_TTY; }

std::filesystem::path this_binary() {
  std::string name(1 << 16, '\0');
  std::size_t size = name.size();
  uv_exepath(name.data(), &size);
  return name.substr(0, size);
}

void return_free_memory() {}

}  // namespace ingot
