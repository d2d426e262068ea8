#include "host/os/child.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "host/error.h"

namespace ingot {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// The child leads a process group, so that one signal reaches a whole pipeline. The terminal's
// signals then miss it, and must be passed on.
std::array<std::atomic<pid_t>, 64> child_groups;

void replace_group(pid_t from, pid_t to) {
  for (std::atomic<pid_t>& group : child_groups) {
    if (pid_t expected = from; group.compare_exchange_strong(expected, to)) return;
  }
}

void kill_groups_and_die(int signal) {
  for (const pid_t group : child_groups) {
    if (group != 0) kill(-group, SIGKILL);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// A program that has a handler of its own, as Python has, goes on to run the destructors.
void catch_fatal_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
      std::signal(signal, kill_groups_and_die);
  }
}

// Returns an `errno`.
int spawn(std::vector<std::string>& command, int streams, const sigset_t& mask, pid_t& pid) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, streams, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, streams, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  const int error =
      posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

Child::Child(std::vector<std::string> command, Ending ending) : ending_(ending) {
  // Unlike a pipe, a socket can be written without the risk of SIGPIPE.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot start {}: {}", command[0], std::strerror(errno));
  catch_fatal_signals();
  // A signal must wait until its handler knows of the child.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const int error = spawn(command, ends[1], before, pid_);
  if (error == 0) replace_group(0, pid_);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    fail("cannot start {}: {}", command[0], std::strerror(error));
  }
  descriptor_ = ends[0];
}

Child::~Child() {
  if (pid_ == 0) return;
  if (ending_ == Ending::kKill) kill(-pid_, SIGKILL);
  Child::stop();
}

std::string Child::stop() {
  shutdown(descriptor_, SHUT_WR);
  // The child is reaped last, because until then no other group can take its number.
  siginfo_t end{};
  const Deadline patience = steady_clock::now() + 1s;
  while (waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         end.si_pid == 0 && steady_clock::now() < patience) {
    std::this_thread::sleep_for(1ms);
  }
  kill(-pid_, SIGKILL);
  replace_group(pid_, 0);
  waitpid(std::exchange(pid_, 0), nullptr, 0);
  if (end.si_pid == 0) return "closed its output";
  if (end.si_code == CLD_EXITED) return fmt::format("exited with status {}", end.si_status);
  return fmt::format("was ended by signal {} ({})", end.si_status, strsignal(end.si_status));
}

}  // namespace ingot
