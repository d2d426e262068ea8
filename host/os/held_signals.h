// Delays the signals that would end the program, so that the program can clean up first.
#pragma once

#include <memory>

namespace ingot {

// Holds back Ctrl-C and the other requests to end for as long as this object exists. The program
// can then remove its temporary files before such a signal ends it.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  static bool one_has_come();

 private:
  struct Before;

  std::unique_ptr<Before> before_;
};

}  // namespace ingot
