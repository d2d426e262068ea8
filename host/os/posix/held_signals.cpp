// Holds signals by blocking them in the calling thread.
#include "host/os/held_signals.h"

#include <algorithm>
#include <array>
#include <csignal>

namespace ingot {
namespace {

constexpr std::array kHeldSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

}  // namespace

struct HeldSignals::Before {
  sigset_t mask;
};

HeldSignals::HeldSignals() : before_(std::make_unique<Before>()) {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : kHeldSignals) sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &before_->mask);
}

HeldSignals::~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_->mask, nullptr); }

bool HeldSignals::one_has_come() {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(kHeldSignals, [&](int signal) {
    struct sigaction action{};
    return sigismember(&pending, signal) == 1 && sigaction(signal, nullptr, &action) == 0 &&
           action.sa_handler != SIG_IGN;
  });
}

}  // namespace ingot
