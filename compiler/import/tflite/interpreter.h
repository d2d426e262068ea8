// Builds the graph by stepping through one run of a TFLite model, with graph values in place of
// tensors. A branch or a loop imports its subgraphs as often as it needs them.
#pragma once

#include <map>
#include <set>

#include <optional>
#include "compiler/import/custom/description.h"
#include "compiler/import/cuts.h"
#include "compiler/import/tflite/variables.h"
#include "compiler/ir/refusals.h"

namespace ingot::tflite {

class Interpreter {
 public:
  Interpreter(const File& file, const ImportOptions& options, Graph& graph)
      : file_(file),
        options_(options),
        graph_(graph),
        variables_(file, graph),
        described_(custom::read_descriptions(options.operator_files)) {}

  // Imports the main subgraph and returns the values of its tensors `outputs`. If any operators
  // were refused, throws one error that lists them all.
  Values run_model(const Indices& outputs);
  // Imports subgraph `number` with `inputs` and returns its outputs. Returns nothing if one of its
  // operators was refused, in which case the refusal has been recorded.
  std::optional<Values> run_subgraph(std::int32_t number, const Values& inputs);
  // Runs subgraph `number` to give variables their initial values. Later calls for the same
  // subgraph do nothing.
  void run_once(std::int32_t number);

  // Calls `work` and returns whether it succeeds. If not, its refusals and assignments are
  // forgotten.
  bool attempt(const std::function<void()>& work);

  // Returns whether the operator being imported is in the main subgraph, and runs once in each run.
  bool is_at_top() const { return depth_ == 1 && !is_copy_; }

  Graph& graph() { return graph_; }
  Variables& variables() { return variables_; }

 private:
  // The data that all calls of one subgraph share. Because `constants` is cached here, every
  // iteration of a loop uses the same weights.
  struct Routine {
    File file;
    Indices outputs;
    Definitions operators;
    std::map<std::int32_t, Value> constants;
    // The current call's values, by tensor index. An output of a refused operator is null unless it
    // has a placeholder.
    std::map<std::int32_t, Value> values;
    bool is_running = false;
  };

  Routine& routine_for(std::int32_t number, const Indices& outputs);
  std::optional<Values> run(Routine& routine, const Values& inputs);
  // Imports one operator and returns its outputs. An output is null if an earlier refusal means
  // that it cannot be computed.
  Values import_operator(Routine& routine, const OperatorDefinition& definition);
  // Logs an operator of the main subgraph, and records which of the model's tensors its results
  // are.
  void record(const Routine& routine, const OperatorDefinition& definition,
              ImportLog::Outcome outcome);
  Value value_of(Routine& routine, std::int32_t tensor);
  Value stand_in_for(const File& file, std::int32_t tensor);

  const File& file_;
  const ImportOptions& options_;
  Graph& graph_;
  Variables variables_;
  std::vector<custom::Description> described_;
  std::map<std::int32_t, Routine> routines_;
  std::set<std::int32_t> initializers_;
  std::string input_problems_;
  Refusals refusals_;
  ImportLog log_;
  std::int64_t refused_ = 0;
  std::int64_t depth_ = 0;
  // Whether the model is being imported again, for shorter lengths.
  bool is_copy_ = false;
  std::int64_t operators_called_ = 0;
};

}  // namespace ingot::tflite
