// Slices and flattens concatenations, so that an unrolled loop copies each row of its result once.
#include "compiler/import/tflite/parts.h"

#include <set>

namespace ingot::tflite {
namespace {

bool is_joined_along(Value x, std::size_t axis) {
  return x->is<op::Concat>() && x->as<op::Concat>()->axis == axis;
}

}  // namespace

Value slice_parts(Value x, std::size_t axis, std::int64_t start, std::int64_t count) {
  const std::int64_t extent = x->shape()[axis];
  if (!is_joined_along(x, axis) || start < 0 || count <= 0 || count >= extent ||
      count > extent - start)
    return slice(x, axis, start, count);
  Values whole_parts;
  std::int64_t covered = 0;
  std::int64_t first = 0;
  for (const Value part : x->inputs) {
    const std::int64_t end = first + part->shape()[axis];
    if (start <= first && end <= start + count) {
      whole_parts.push_back(part);
      covered += end - first;
    }
    first = end;
  }
  return covered == count ? concat(whole_parts, static_cast<std::int64_t>(axis))
                          : slice(x, axis, start, count);
}

Value join_parts(Value x) {
  if (!x->is<op::Concat>()) return x;
  const std::size_t axis = x->as<op::Concat>()->axis;
  Values parts;
  // Each concatenation is expanded only once. Otherwise a loop that concatenates a tensor with
  // itself would double the number of parts in every iteration.
  std::set<Value> opened;
  for (Values pending{x}; !pending.empty();) {
    const Value part = pending.back();
    pending.pop_back();
    if (is_joined_along(part, axis) && opened.insert(part).second) {
      pending.insert(pending.end(), part->inputs.rbegin(), part->inputs.rend());
    } else {
      parts.push_back(part);
    }
  }
  return concat(parts, static_cast<std::int64_t>(axis));
}

}  // namespace ingot::tflite
