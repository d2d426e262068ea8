// Follows one run of a model, with the graph's values in place of tensors. Control flow is decided
// here and now, so a branch that is not taken leaves nothing, and a loop leaves its body once for
// each trip.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "compiler/import/tflite/variables.h"
#include "compiler/ir/refusals.h"

namespace ingot::tflite {

class Interpreter {
 public:
  Interpreter(const File& file, Graph& graph)
      : file_(file), graph_(graph), variables_(file, graph) {}

  // The values of these tensors of the main subgraph. Throws with all that was refused.
  Values run_model(const Values& inputs, const Indices& outputs);
  // Absent if one of the subgraph's operators was refused, which is then on record.
  std::optional<Values> run_subgraph(std::int32_t number, const Values& inputs);
  // Gives variables their initial values, unless this subgraph has already done so.
  void run_once(std::int32_t number);

  Graph& graph() { return graph_; }
  Variables& variables() { return variables_; }

 private:
  // What all calls of a subgraph share. A loop's trips thus read the same weights.
  struct Routine {
    File file;
    Indices outputs;
    Definitions operators;
    std::map<std::int32_t, Value> constants;
    // Null for a result of a refused operator that has no stand-in.
    std::map<std::int32_t, Value> values;
    bool is_running = false;
  };

  Routine& routine_for(std::int32_t number, const Indices& outputs);
  std::optional<Values> run(Routine& routine, const Values& inputs);
  // With a null for each result that cannot be had because of an earlier refusal.
  Values import_operator(Routine& routine, const OperatorDefinition& definition);
  Value value_of(Routine& routine, std::int32_t tensor);
  Value stand_in_for(const File& file, std::int32_t tensor);

  const File& file_;
  Graph& graph_;
  Variables variables_;
  std::map<std::int32_t, Routine> routines_;
  std::set<std::int32_t> initializers_;
  Refusals refusals_;
  std::int64_t refused_ = 0;
  std::int64_t depth_ = 0;
  std::int64_t operators_called_ = 0;
};

}  // namespace ingot::tflite
