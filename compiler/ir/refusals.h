// Gathers the errors of many nodes into one error message, with one line for each cause.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "host/error.h"

namespace ingot {

// Collects the nodes that cannot be compiled, so that one error can report them all to the user.
class Refusals {
 public:
  // Nodes of one `kind` have the same cause if their reasons differ only in shapes and in the names
  // of tensors. A node that is refused in every turn of a loop counts once.
  void add(std::string_view kind, std::string_view name, std::string_view reason);

  // Runs `work` and returns true if it succeeds. If it throws an `Error`, records the message
  // against the node called `name` and returns false.
  template <typename Work>
  bool attempt(std::string_view kind, std::string_view name, const Work& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      add(kind, name, error.what());
      return false;
    }
  }

  bool empty() const { return causes_.empty(); }
  // Returns a line that counts the nodes, and an indented line for each cause.
  std::string message() const;
  void throw_if_any() const {
    if (!empty()) throw Error(message());
  }

 private:
  struct Cause {
    std::string kind;
    std::string first_name;
    std::string reason;
    std::set<std::string, std::less<>> names;
  };

  std::vector<Cause> causes_;
  std::map<std::string, std::size_t> position_of_cause_;
};

// Runs `work`, and returns false if it throws an `Error`.
template <typename Work>
bool succeeds(const Work& work) {
  return Refusals().attempt("", "", work);
}

}  // namespace ingot
