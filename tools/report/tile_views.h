// A tile map for people to look at.
#pragma once

#include <ingot/plan.h>

#include <string>
#include <string_view>

#include "compiler/emit/spirv/tile_map.h"

namespace ingot::tools {

// The part of the output to show. It may reach beyond the output, as stray writes do.
struct Viewport {
  Cell first;
  Cell size;
};

// Throws if it is empty, or has more elements or writes than any region.
void check_size(const Geometry& geometry);
// Requires a step that has a shader.
Geometry geometry_of(const Plan& plan, std::size_t step);
// One line.
std::string describe(const Geometry& geometry);

// The output and all that is written outside it.
Cell extent_of(const Geometry& geometry);

// A grid of `workgroup.invocation` with a key, and a line for each element if `lists`. It holds no
// text from a model, and may hold a terminal's colour codes.
std::string to_text(const Geometry& geometry, const Viewport& view, bool has_colour, bool lists);

// A page that needs no other file, and steps through the invocations.
std::string to_html(const Geometry& geometry, const Viewport& view, std::string_view title,
                    std::string_view summary);

}  // namespace ingot::tools
