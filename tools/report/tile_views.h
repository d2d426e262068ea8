// Renders a tile map as text or HTML. A tile map shows which shader invocation writes each element
// of a step's output.
#pragma once

#include <ingot/plan.h>

#include <string>
#include <string_view>

#include "compiler/emit/spirv/tile_map.h"

namespace ingot::tools {

// The rectangle of the output to show. It may extend past the output, to show out-of-bounds writes.
struct Viewport {
  Cell first;
  Cell size;
};

// Throws if `geometry` is empty, or if its number of elements or writes exceeds `kMaxRegionBytes`.
void check_size(const Geometry& geometry);
// Returns the dispatch geometry of `step`, which must have a shader.
Geometry geometry_of(const Plan& plan, std::size_t step);
// Returns a one-line summary of the output's size, the workgroups and the tile of each invocation.
std::string describe(const Geometry& geometry);

// Returns the rows and columns needed to show the whole output and any out-of-bounds writes.
Cell extent_of(const Geometry& geometry);

// Returns a text grid that labels each element with its writer, as `workgroup.invocation`, followed
// by a legend. If `lists` is set, a line for each element follows. The text may hold terminal
// colour codes, and is safe to print unescaped because it holds no text from a model.
std::string to_text(const Geometry& geometry, const Viewport& view, bool has_colour, bool lists);

// Returns a self-contained HTML page on which the user can step through the invocations.
std::string to_html(const Geometry& geometry, const Viewport& view, std::string_view title,
                    std::string_view summary);

}  // namespace ingot::tools
