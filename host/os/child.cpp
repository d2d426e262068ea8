// Starts child processes, and makes sure that they do not outlive this program.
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

// The process groups of the running children, with zero for a free slot. Each child leads its own
// group, so that one signal reaches its whole pipeline. Signals from the terminal, such as Ctrl-C,
// then miss the child, so this program's signal handler must kill these groups.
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

// Installs `kill_groups_and_die` for each fatal signal that still has its default action. A program
// with its own handler, such as Python, survives the signal, and the destructors then end the
// children.
void catch_fatal_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
      std::signal(signal, kill_groups_and_die);
  }
}

// Starts `command` in a new process group, with the descriptor `streams` as its standard input and
// output. Returns zero on success, and otherwise an `errno` value.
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
  // Use a socket pair instead of pipes, because a socket can be written without the risk of
  // SIGPIPE.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot start {}: {}", command[0], std::strerror(errno));
  catch_fatal_signals();
  // Block all signals until the child is recorded in `child_groups`, so that the signal handler
  // cannot miss it.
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
  // With no child, the `kill` below would hit this program's own process group.
  if (pid_ == 0) return "has already ended";
  shutdown(descriptor_, SHUT_WR);
  // Wait without reaping the child (WNOWAIT). Until the child is reaped, no other process group can
  // reuse its ID, so the `kill` below cannot hit an unrelated group.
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
