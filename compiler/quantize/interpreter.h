// Runs a graph node by node and keeps every result, so that the quantiser can look at each tensor
// and change it. The results are the same on every host.
#pragma once

#include <map>

#include "compiler/program/lowering.h"
#include "compiler/quantize/layer.h"
#include "compiler/quantize/runs.h"

namespace ingot::quant {

class Interpreter {
 public:
  // Is called as soon as a node has its value, and in a loop once for each turn.
  using Observer = std::function<void(Value node)>;

  explicit Interpreter(const Graph& graph);

  // Float inputs are quantised if the graph takes integers. The state then moves on only when the
  // next run starts, so every tensor can still be read.
  void run(const Run& run, const Observer& observer = {});

  // Returns the elements of a float32 node, which for a node that is no constant may be changed.
  std::span<float> floats(Value node);
  // Returns the real numbers of a float32 or a quantised node.
  std::vector<float> reals(Value node);
  // Returns the products and elements of a run, with every turn of every loop.
  double work() const { return work_; }

  // Makes the layers that read `weights` use other filters, and add `shift` to their bias.
  void replace_filters(const Layer& layer, std::span<const float> filters,
                       std::vector<float> shift);

 private:
  struct Filters {
    std::vector<float> packed;
    std::vector<float> shift;
  };

  void lower(Value node, double turns);
  std::span<std::byte> bytes(const Access& access);
  std::span<std::byte> bytes(Value node) { return bytes(lowering_.access(node)); }
  void begin_run(const Run& run);
  void run_body(Value turn, const Observer& observer);
  void run_repeat(Value end, const Observer& observer);
  void run_layer(const Layer& layer);
  void run_steps(Value node);

  const Graph& graph_;
  Lowering lowering_;
  // The nodes of each repeat by its turn, and those of the top level under null.
  std::map<Value, Values> bodies_;
  std::vector<Range> steps_;  // By the node's id.
  std::map<Value, Filters> filters_;
  std::vector<Bytes> memory_;  // By the buffer's index.
  double work_ = 0;
};

}  // namespace ingot::quant
