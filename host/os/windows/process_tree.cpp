// libuv puts each child in a job that Windows ends with this program, so little is left to do.
#include "host/os/process_tree.h"

#include <uv.h>
// This needs the headers that libuv includes.
#include <shellapi.h>

#include <span>

#include "host/os/child.h"

namespace ingot {

const unsigned process_tree::kSpawnFlags = 0;

void process_tree::start(const std::function<int()>& spawn) { spawn(); }

// libuv's handle keeps the ID from being used again.
void process_tree::kill(int child) { uv_kill(child, SIGKILL); }

void process_tree::talk(const std::function<void()>& transfer) { transfer(); }

std::vector<std::string> words_to_run(const std::string& line) {
  const std::size_t first = line.find_first_not_of(" \t");
  require(first != std::string::npos, "the command to run is empty");
  int count = 0;
  const std::unique_ptr<wchar_t*[], decltype(&LocalFree)> wide(
      CommandLineToArgvW(std::filesystem::path(line.substr(first)).c_str(), &count), LocalFree);
  std::vector<std::string> words;
  for (const wchar_t* word : std::span(wide.get(), static_cast<std::size_t>(count)))
    words.push_back(std::filesystem::path(word).string());
  return words;
}

}  // namespace ingot
