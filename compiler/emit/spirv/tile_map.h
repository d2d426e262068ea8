// Which invocation of a dispatch writes which element of its output.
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

// X runs along a row, and Y down a column.
struct Geometry {
  enum class Order : std::uint8_t {
    kGrid,    // Workgroup (x, y) has block (x, y).
    kBlocks,  // The workgroups, in one row, take the blocks in row-major order.
    kTiles,   // The invocations, in one row, take the tiles in row-major order.
  };

  Order order = Order::kGrid;
  // The output: so many matrices of this size.
  std::uint64_t layers = 1;
  Cell size;
  Cell tile{1, 1};   // What an invocation writes.
  Cell block{1, 1};  // How far apart the workgroups start.
  Cell local{1, 1};  // A workgroup's invocations.
  Cell groups{1, 1};
  // Whether an invocation skips what lies outside the output.
  bool is_guarded = false;

  std::uint64_t group_size() const { return local.row * local.column; }
  std::uint64_t invocations() const { return groups.row * groups.column * group_size(); }
  std::uint64_t elements() const { return layers * size.row * size.column; }
};

Geometry geometry_of(const fb::DispatchT& dispatch);

// Invocations are numbered through the workgroups, both in row-major order.
struct Invocation {
  Cell group;
  Cell local;
  // What it writes. Rows count through the layers.
  Cell first;
  Cell size;
};
Invocation locate(const Geometry& geometry, std::uint64_t invocation);

struct Coverage {
  std::uint64_t missed = 0;
  std::uint64_t repeated = 0;       // Elements with more than one writer.
  std::uint64_t out_of_bounds = 0;  // Writes.

  bool is_exact() const { return missed == 0 && repeated == 0 && out_of_bounds == 0; }
};
Coverage check_coverage(const Geometry& geometry);

}  // namespace ingot
