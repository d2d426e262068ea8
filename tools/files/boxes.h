// Reads a detector's outputs as labelled boxes, and draws them on the picture.
#pragma once

#include <span>
#include <string>

#include "tools/files/image.h"

namespace ingot::tools {

struct Detection {
  // The first and the last row, and likewise the columns, in the picture's pixels.
  std::array<std::int64_t, 2> rows;
  std::array<std::int64_t, 2> columns;
  double score;
  std::int64_t kind;
  std::string label;
};

// Returns the boxes in `outputs` that have a positive score. `names` are those of the classes, as
// far as they are known. Throws unless the outputs have one of the forms that docs/command.md
// lists.
std::vector<Detection> find_boxes(std::span<const Tensor> outputs, const Picture& picture,
                                  std::span<const std::string> names);

// Returns a PNG file of the picture with the boxes on it.
Bytes draw_boxes(Picture picture, std::span<const Detection> boxes);

}  // namespace ingot::tools
