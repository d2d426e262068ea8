// Makes a program write its state tensors, which persist from one run to the next.
#pragma once

#include <vector>

#include "compiler/program/program.h"

namespace ingot {

// Says that by the end of a run, the state buffer `state` must hold the value in `next`.
struct StateUpdate {
  std::string name;
  Access state;
  Access next;
};

// Makes the program write each new state value: in place where that is safe, and otherwise with an
// extra copy step. Each write happens as early as possible, to free arena memory, but never before
// the last step that can fail. A failed run therefore leaves the state unchanged.
void update_state(Program& program, std::vector<StateUpdate> updates);

}  // namespace ingot
