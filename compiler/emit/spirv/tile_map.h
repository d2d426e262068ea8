// The tile map says which invocation of a Vulkan dispatch writes which element of the output. It is
// used to check that every element is written exactly once.
#pragma once

#include <cstdint>

namespace ingot {
namespace fb {
struct DispatchT;
}

struct Cell {
  std::uint64_t row = 0;
  std::uint64_t column = 0;

  bool operator==(const Cell&) const = default;
};

// How a dispatch divides its output among workgroups and invocations. A tile is the part that one
// invocation writes, and a block is the part for one workgroup. Vulkan's x is the column index and
// y is the row index.
struct Geometry {
  enum class Order : std::uint8_t {
    kGrid,    // Workgroup (x, y) writes block (x, y).
    kBlocks,  // Workgroups are numbered linearly, and take the blocks in row-major order.
    kTiles,   // Invocations are numbered linearly, and take the tiles in row-major order.
  };

  Order order = Order::kGrid;
  // The output consists of `layers` matrices, each with the dimensions `size`.
  std::uint64_t layers = 1;
  Cell size;
  Cell tile{1, 1};   // The size of the tile that one invocation writes.
  Cell block{1, 1};  // The distance between the first elements of adjacent workgroups.
  Cell local{1, 1};  // The dimensions of a workgroup, in invocations.
  Cell groups{1, 1};
  // Whether an invocation skips the elements of its tile that are outside the output.
  bool is_guarded = false;

  std::uint64_t group_size() const { return local.row * local.column; }
  std::uint64_t invocations() const { return groups.row * groups.column * group_size(); }
  std::uint64_t elements() const { return layers * size.row * size.column; }
};

Geometry geometry_of(const fb::DispatchT& dispatch);

// The position of one invocation, and the tile that it writes. Invocations are numbered workgroup
// by workgroup, with both the workgroups and their invocations in row-major order.
struct Invocation {
  Cell group;
  Cell local;
  // The first element and the size of the tile. Rows are numbered consecutively through all layers.
  Cell first;
  Cell size;
};
Invocation locate(const Geometry& geometry, std::uint64_t invocation);

struct Coverage {
  std::uint64_t missed = 0;
  std::uint64_t repeated = 0;       // The number of elements that are written more than once.
  std::uint64_t out_of_bounds = 0;  // The number of writes outside the output.

  bool is_exact() const { return missed == 0 && repeated == 0 && out_of_bounds == 0; }
};
Coverage check_coverage(const Geometry& geometry);

}  // namespace ingot
