// The device's sources, which are embedded in this program.
#pragma once

#include <string_view>

namespace ingot::tools {

// `name` is a source's path as an `#include` writes it.
bool is_carried(std::string_view name);
std::string_view carried_source(std::string_view name);

}  // namespace ingot::tools
