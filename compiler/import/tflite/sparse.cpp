// Walks the levels of a sparse tensor from the outermost in, keeping the dense offset of each
// entry. For a matrix in compressed rows, the first level lists the rows and the second their
// columns.
#include "compiler/import/tflite/sparse.h"

#include <algorithm>
#include <cstring>
#include "compiler/ir/shapes.h"

namespace ingot::tflite {
namespace {

Shape numbers_in(IndexList kind, const void* table) {
  if (table == nullptr) return {};
  switch (kind) {
    case IndexList::Int32List:
      return list_of<std::int64_t>(static_cast<const Int32List*>(table)->values());
    case IndexList::Uint16List:
      return list_of<std::int64_t>(static_cast<const Uint16List*>(table)->values());
    case IndexList::Uint8List:
      return list_of<std::int64_t>(static_cast<const Uint8List*>(table)->values());
    default: return {};
  }
}

void require_sound(bool condition) { require(condition, "its description of sparsity is damaged"); }

// Returns the offsets of the entries of `level`, given those of the level above. A sound file has
// at most `most` of them.
Shape descend(const SparseLevel& level, const Shape& above, std::int64_t extent,
              std::int64_t stride, std::size_t most) {
  const Shape segments = numbers_in(level.segments_type(), level.segments());
  const Shape indices = numbers_in(level.indices_type(), level.indices());
  require_sound(level.is_compressed()
                    ? segments.size() > above.size() && segments[0] == 0 &&
                          std::ranges::is_sorted(segments) && segments.back() <= std::ssize(indices)
                    : level.dense_size() == extent);
  Shape offsets;
  for (std::size_t i = 0; i < above.size(); ++i) {
    const std::int64_t count = level.is_compressed() ? segments[i + 1] - segments[i] : extent;
    require_sound(count <= extent && offsets.size() + static_cast<std::size_t>(count) <= most);
    for (std::int64_t at = 0; at < count; ++at) {
      const std::int64_t position =
          level.is_compressed() ? indices[static_cast<std::size_t>(segments[i] + at)] : at;
      require_sound(position >= 0 && position < extent);
      offsets.push_back(above[i] + position * stride);
    }
  }
  return offsets;
}

}  // namespace

Bytes densify(const Sparsity& sparsity, const TensorType& type, std::span<const std::byte> values) {
  // The zeros take no room in the file, so only this limit stops a tiny file from filling memory.
  require(type.bytes() <= (1 << 24) + 1024 * values.size(),
          "it has {} bytes, and stores only {} of them", type.bytes(), values.size());
  const Shape order = list_of<std::int64_t>(sparsity.order());
  const Shape block_axes = list_of<std::int64_t>(sparsity.block_axes());
  const std::size_t rank = type.shape.size();
  require_sound(order.size() == rank + block_axes.size() &&
                order.size() == flatbuffers::VectorLength(sparsity.levels()) &&
                order.size() <= limits::kRank &&
                std::ranges::is_permutation(order, all_axes(order.size())));
  const auto level = [&](std::size_t i) {
    return sparsity.levels()->Get(static_cast<flatbuffers::uoffset_t>(i));
  };

  Shape extents = type.shape;
  Shape strides;
  for (std::size_t axis = 0; axis < rank; ++axis)
    strides.push_back(count_between(extents, axis + 1, rank));
  for (const std::int64_t blocked : block_axes) {
    const std::size_t axis = resolve_axis(blocked, rank);
    const auto at = std::ranges::find(order, std::ssize(extents)) - order.begin();
    const std::int64_t size = level(static_cast<std::size_t>(at))->dense_size();
    require_sound(size >= 1 && extents[axis] % size == 0);
    extents[axis] /= size;
    extents.push_back(size);
    strides.push_back(std::exchange(strides[axis], strides[axis] * size));
  }
  if (type.count() == 0) return {};
  // Each entry of a level needs a value, or a segment in a compressed level below it.
  std::size_t most = values.size();
  for (std::size_t i = 0; i < order.size(); ++i)
    most += numbers_in(level(i)->segments_type(), level(i)->segments()).size();
  Shape offsets{0};
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto axis = static_cast<std::size_t>(order[i]);
    offsets = descend(*level(i), offsets, extents[axis], strides[axis], most);
  }
  const std::size_t size = element_bytes(type.element);
  require(values.size() == offsets.size() * size,
          "it has {} bytes of data for {} elements that are not zero", values.size(),
          offsets.size());
  Bytes dense(type.bytes());
  for (std::size_t i = 0; i < offsets.size(); ++i)
    std::memcpy(&dense[static_cast<std::size_t>(offsets[i]) * size], &values[i * size], size);
  return dense;
}

}  // namespace ingot::tflite
