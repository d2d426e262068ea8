// Starts another program, such as an emulator or a compiler, and talks to it as a `Channel`.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "host/os/channel.h"

namespace ingot {

// A child process whose standard input and output are connected to this channel. The child and all
// the processes that it starts are ended when this object is destroyed, or when a signal kills this
// program.
class Child final : public Channel {
 public:
  // How the destructor ends the child: by closing its input first, or by killing it at once. A
  // system emulator needs kKill, because it ignores the end of its input.
  enum class Ending : std::uint8_t { kEndOfInput, kKill };

  explicit Child(std::vector<std::string> command, Ending ending = Ending::kEndOfInput);
  ~Child() override;

  // Closes the child's input, waits up to a second for the child to exit, and then kills its
  // process group. Returns how the child ended, such as "exited with status 1".
  std::string stop() override;

 private:
  pid_t pid_ = 0;
  Ending ending_;
};

}  // namespace ingot
