// Holds Ctrl-C and Ctrl-Break by noting them in a handler, and raising them again later.
#include "host/os/held_signals.h"

#include <atomic>
#include <csignal>

namespace ingot {
namespace {

std::atomic<int> noted_signal;

void note_signal(int signal) {
  std::signal(signal, note_signal);  // Windows removes a handler before it calls it.
  noted_signal = signal;
}

}  // namespace

struct HeldSignals::Before {
  void (*on_interrupt)(int) = std::signal(SIGINT, note_signal);
  void (*on_break)(int) = std::signal(SIGBREAK, note_signal);
};

HeldSignals::HeldSignals() : before_(std::make_unique<Before>()) {}

HeldSignals::~HeldSignals() {
  std::signal(SIGINT, before_->on_interrupt);
  std::signal(SIGBREAK, before_->on_break);
  if (const int signal = noted_signal.exchange(0)) std::raise(signal);
}

bool HeldSignals::one_has_come() { return noted_signal != 0; }

}  // namespace ingot
