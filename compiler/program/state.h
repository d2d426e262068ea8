#pragma once

#include <vector>

#include "compiler/program/program.h"

namespace ingot {

// What a run must leave in a state buffer.
struct StateUpdate {
  std::string name;
  Access state;
  Access next;
};

// Makes the program write its state: in place where it can, and otherwise by a copy. That happens
// as early as it may, which frees the arena, but never before the last step that can fail. So a
// failed run leaves the state as it was.
void update_state(Program& program, std::vector<StateUpdate> updates);

}  // namespace ingot
