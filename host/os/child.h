#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "host/os/channel.h"

namespace ingot {

// Another program, with its standard input and output joined to this one. It and all that it starts
// end with this object, or with this program if a signal comes first.
class Child final : public Channel {
 public:
  // A system emulator takes no notice of the end of its input.
  enum class Ending : std::uint8_t { kEndOfInput, kKill };

  explicit Child(std::vector<std::string> command, Ending ending = Ending::kEndOfInput);
  ~Child() override;

  // Ends the child's input, lets it finish if it is quick, and kills what remains. Returns how it
  // ended, such as "exited with status 1".
  std::string stop() override;

 private:
  pid_t pid_ = 0;
  Ending ending_;
};

}  // namespace ingot
