// Delays the signals that would end the program, so that the program can clean up first.
#pragma once

#include <algorithm>
#include <array>
#include <csignal>

namespace ingot {

// Blocks SIGHUP, SIGINT, SIGQUIT and SIGTERM in the calling thread for as long as this object
// exists. The program can then remove its temporary files before such a signal ends it.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : kSignals) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  static bool one_has_come() {
    sigset_t pending;
    sigpending(&pending);
    return std::ranges::any_of(kSignals, [&](int signal) {
      struct sigaction action{};
      return sigismember(&pending, signal) == 1 && sigaction(signal, nullptr, &action) == 0 &&
             action.sa_handler != SIG_IGN;
    });
  }

 private:
  static constexpr std::array kSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  sigset_t before_{};
};

}  // namespace ingot
