// Puts each child in a job of its own, which ends with its last handle. The job of libuv would let
// the child's own children go.
#include "host/os/process_tree.h"

#include <uv.h>
// This needs the headers that libuv includes.
#include <shellapi.h>

#include <map>
#include <mutex>
#include <span>

#include "host/os/child.h"

namespace ingot {

namespace {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

std::mutex jobs_mutex;
std::map<int, Handle> jobs;

}  // namespace

const unsigned process_tree::kSpawnFlags = 0;

void process_tree::prepare() {}

void process_tree::start(const std::function<int()>& spawn) {
  Handle job(CreateJobObjectW(nullptr, nullptr), CloseHandle);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  const int child = spawn();
  if (child == 0) return;
  const Handle process(
      OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, static_cast<DWORD>(child)),
      CloseHandle);
  AssignProcessToJobObject(job.get(), process.get());
  const std::scoped_lock lock(jobs_mutex);
  jobs.emplace(child, std::move(job));
}

void process_tree::kill(int child) {
  uv_kill(child, SIGKILL);  // libuv's handle keeps the ID from being used again.
  const std::scoped_lock lock(jobs_mutex);
  jobs.erase(child);
}

void process_tree::talk(const std::function<bool()>& transfer) { transfer(); }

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
