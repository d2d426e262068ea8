// Puts each child in a process group of its own, so that one signal reaches its whole pipeline.
#include "host/os/process_tree.h"

#include <fcntl.h>
#include <unistd.h>
#include <uv.h>

#include <array>
#include <atomic>
#include <csignal>

#include "host/os/child.h"

namespace ingot {
namespace {

// The groups of the running children, with zero for a free slot. Signals from the terminal, such as
// Ctrl-C, miss these groups, so this program's signal handler must kill them.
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

}  // namespace

const unsigned process_tree::kSpawnFlags = UV_PROCESS_DETACHED;

// libuv aborts if it is given the descriptor of a standard stream that was closed. Writing to such
// a stream still fails after this.
void process_tree::prepare() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

void process_tree::start(const std::function<int()>& spawn) {
  sigset_t fatal;
  sigemptyset(&fatal);
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM}) {
    sigaddset(&fatal, signal);
    // A program with its own handler, such as Python, survives the signal, and the destructors then
    // end the children.
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
      std::signal(signal, kill_groups_and_die);
  }
  // The signals wait until the child is recorded, so that the handler cannot miss it.
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &fatal, &before);
  replace_group(0, spawn());
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void process_tree::kill(int child) {
  ::kill(-child, SIGKILL);
  replace_group(child, 0);
}

void process_tree::talk(const std::function<bool()>& transfer) {
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  const bool has_failed = transfer();
  sigset_t pending;
  sigpending(&pending);
  if (int taken = 0; has_failed && sigismember(&pending, SIGPIPE) == 1)
    sigwait(&broken_pipe, &taken);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

std::vector<std::string> words_to_run(const std::string& line) { return {"/bin/sh", "-c", line}; }

}  // namespace ingot
