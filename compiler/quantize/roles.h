// Decides which nodes of a float graph become integer steps, and which tensors share a scale.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace ingot::quant {

enum class Role : std::uint8_t {
  kUnchanged,   // It computes as before. If it reads integers, they are dequantised for it.
  kPick,        // It only moves or selects elements, so it shares their scale.
  kClamp,       // The step before it clamps in its place.
  kCurve,       // It is a function of one element of `source`, and becomes a table.
  kInCurve,     // Only such functions read it, so it is never stored.
  kArithmetic,  // It has an integer kernel with a requantisation.
};

// Tensors that have one type, scale and zero point.
struct Group {
  Values members;
  // If the only reader is one curve, or softmaxes, then that node. It shows which values matter.
  Value lens = nullptr;
  bool has_output = false;
};

struct Casting {
  Role role = Role::kUnchanged;
  // The index of its group, if it is stored as integers.
  std::optional<std::size_t> group;
  Value source = nullptr;
  // For arithmetic, the clamp that it applies in place of the nodes after it.
  Activation bounds;
  // Whether its float values are other than those that are stored, since a clamp follows.
  bool is_before_clamp = false;
};

class Roles {
 public:
  // With `starts_in_float`, what the model does to its inputs before its first layers stays float.
  Roles(const Graph& graph, bool starts_in_float);

  const Casting& operator[](Value node) const { return castings_[node->id]; }
  // Returns whether `node` rounds its result to the scale of a group. A pick does not.
  bool rounds(Value node) const;

  const Values nodes;
  std::vector<Group> groups;

 private:
  void find_forms();
  void fuse_clamp(Value node, Activation bounds);
  void keep_floats_apart(bool starts_in_float);
  void form_groups();
  void find_lenses();
  Values operands_of(Value node) const;

  const Graph& graph_;
  std::vector<Casting> castings_;
  // The nodes that read each node. A null stands for a port or for the state.
  std::vector<Values> readers_;
};

// Returns the inputs whose elements `node` only moves or selects.
Values picked_by(Value node);

// Returns the results of the curve `node` where its source has the values `points`.
std::vector<float> sample_curve(Value node, Value source, const std::vector<float>& points);

}  // namespace ingot::quant
