// Starts another program, such as an emulator or a compiler, and talks to it as a `Channel`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/error.h"
#include "host/os/channel.h"

namespace ingot {

// The program of a `Child` is not installed.
class NoSuchProgram : public Error {
 public:
  using Error::Error;
};

// A child process whose standard input and output are connected to this channel. The child and all
// the processes that it starts are ended when this object is destroyed, or when a signal kills this
// program.
class Child : public Channel {
 public:
  // How the destructor ends the child: by closing its input first, or by killing it at once. A
  // system emulator needs kKill, because it ignores the end of its input.
  enum class Ending : std::uint8_t { kEndOfInput, kKill };

  // Starts `command` in `folder`, or in the current folder if that is empty.
  explicit Child(std::vector<std::string> command, Ending ending = Ending::kEndOfInput,
                 const std::filesystem::path& folder = {});
  ~Child() override;

  void write(std::string_view bytes, Deadline deadline) override;
  std::string read(Deadline deadline) override;
  // Closes the child's input, waits up to a second for the child to exit, and then kills it.
  // Returns how the child ended, such as "exited with status 1".
  std::string stop() override;

  // Waits for the child to exit. Returns its output, or nothing if it failed. Throws if one of the
  // `HeldSignals` comes first.
  std::optional<std::string> finish();

 private:
  struct Process;

  std::unique_ptr<Process> process_;
  Ending ending_;
};

// Returns the words of a `Child` that runs a line which the user wrote. On Windows the line is one
// program with its arguments. Elsewhere the shell reads it.
std::vector<std::string> words_to_run(const std::string& line);

}  // namespace ingot
