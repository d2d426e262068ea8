// What `Child` needs of the system beyond libuv.
#pragma once

#include <functional>

namespace ingot::process_tree {

// The flags of `uv_spawn` that let `kill` reach what a child starts.
extern const unsigned kSpawnFlags;

// Call this before libuv opens anything for a child.
void prepare();
// Calls `spawn`, which returns a new child's ID or zero. That child will not outlive this program.
void start(const std::function<int()>& spawn);
// Kills the child and its descendants, and forgets it.
void kill(int child);
// Calls `transfer`, in which writing to a child that has exited is an error and no signal. It
// returns whether a write has failed.
void talk(const std::function<bool()>& transfer);

}  // namespace ingot::process_tree
