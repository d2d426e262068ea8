// Gathers the errors of many nodes into one error message.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/error.h"

namespace ingot {

// Collects the nodes that cannot be compiled, so that one error can report them all to the user.
class Refusals {
 public:
  void add(std::string_view kind, std::string_view name, std::string_view reason) {
    lines_.push_back(fmt::format("\n  {} '{}': {}", kind, printable(name), printable(reason)));
  }

  // Runs `work` and returns true if it succeeds. If it throws an `Error`, records the message
  // against the node called `name` and returns false.
  template <typename Work>
  bool attempt(std::string_view kind, std::string_view name, Work work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      add(kind, name, error.what());
      return false;
    }
  }

  void throw_if_any() const {
    if (lines_.empty()) return;
    std::string message = fmt::format("{} {} not supported", lines_.size(),
                                      lines_.size() == 1 ? "node is" : "nodes are");
    for (const std::string& line : lines_) message += line;
    throw Error(message);
  }

 private:
  // Replaces control characters with '?', so that a name from a model cannot add lines to the
  // message.
  static std::string printable(std::string_view text) {
    std::string result(text);
    for (char& character : result)
      character = static_cast<unsigned char>(character) < ' ' ? '?' : character;
    return result;
  }

  std::vector<std::string> lines_;
};

}  // namespace ingot
