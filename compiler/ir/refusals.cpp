// Groups refused nodes by their cause, and words the error that lists them.
#include "compiler/ir/refusals.h"

#include "host/print.h"

namespace ingot {
namespace {

// Returns `reason` without its shapes and the names of its tensors. Other quoted words, such as an
// attribute's name or value, stay, because they tell causes apart.
std::string without_particulars(std::string_view reason) {
  std::string general;
  for (std::size_t at = 0; at < reason.size(); ++at) {
    const bool names_tensor =
        reason[at] == '\'' && (at == 0 || general.ends_with("input ") ||
                               general.ends_with("tensor ") || general.ends_with("condition "));
    general += reason[at];
    if (names_tensor || reason[at] == '[')
      at = std::min(reason.find(names_tensor ? '\'' : ']', at + 1), reason.size());
  }
  return general;
}

}  // namespace

void Refusals::add(std::string_view kind, std::string_view name, std::string_view reason) {
  const auto [position, is_new] = position_of_cause_.try_emplace(
      fmt::format("{}: {}", kind, without_particulars(reason)), causes_.size());
  // A name from a model must not be able to add lines to the message.
  if (is_new) causes_.push_back({printable(kind), printable(name), printable(reason)});
  causes_[position->second].names.emplace(name);
}

std::string Refusals::message() const {
  std::size_t nodes = 0;
  std::string lines;
  for (const Cause& cause : causes_) {
    const std::size_t others = cause.names.size() - 1;
    nodes += cause.names.size();
    lines += fmt::format("\n  {} '{}'{}: {}", cause.kind, cause.first_name,
                         others != 0 ? fmt::format(" and {} more", with_commas(others)) : "",
                         cause.reason);
  }
  return fmt::format("{} {} not supported{}", count_of(nodes, "node"), nodes == 1 ? "is" : "are",
                     lines);
}

}  // namespace ingot
