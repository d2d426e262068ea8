// Finds an embedded source by its name.
#include "tools/export/carried.h"

#include <map>

#include "base/expect.h"

// The embedded source files, as pairs of a name and a text. Each string ends in a zero byte, and an
// empty name ends the list. carried_sources.cmake generates this array.
extern "C" const char ingot_carried_sources[];  // NOLINT(*-c-arrays, readability-identifier-naming)

namespace ingot::tools {
namespace {

using Carried = std::map<std::string_view, std::string_view>;

const Carried& carried() {
  static const Carried kAll = [] {
    Carried all;
    for (const char* next = ingot_carried_sources; *next != '\0';) {
      const std::string_view name = next;
      const std::string_view text = next + name.size() + 1;
      all.emplace(name, text);
      next += name.size() + text.size() + 2;
    }
    return all;
  }();
  return kAll;
}

}  // namespace

bool is_carried(std::string_view name) { return carried().contains(name); }

std::string_view carried_source(std::string_view name) {
  expect(is_carried(name));
  return carried().at(name);
}

}  // namespace ingot::tools
