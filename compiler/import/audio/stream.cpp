// Builds the state that holds a signal's past.
#include "compiler/import/audio/stream.h"

#include "compiler/ops/ops.h"

namespace ingot::audio {

Value with_history(Value x, std::size_t axis, std::int64_t count, const std::string& name) {
  if (count == 0) return x;
  Graph& graph = *x->graph;
  TensorType type = x->type;
  type.shape[axis] = count;
  const Value past = graph.add_state(name, type);
  const Value joined = concat({past, x}, static_cast<std::int64_t>(axis));
  const std::int64_t fresh = x->shape()[axis];
  graph.set_next(past, count <= fresh ? slice(x, axis, fresh - count, count)
                                      : slice(joined, axis, fresh, count));
  return joined;
}

Value true_after(Graph& graph, std::int64_t runs, const std::string& name) {
  // A delay line of bools needs only the copy kernel, which is there anyway.
  const Value flag = reshape(scalar(graph, Type::kBool, 1), {1});
  return reshape(slice(with_history(flag, 0, runs, name), 0, 0, 1), {});
}

}  // namespace ingot::audio
