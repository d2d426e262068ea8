// Tracks a model's variable tensors and resource variables while the importer steps through one
// run.
//
// A variable becomes state of the graph only if a run reads the value that the previous run left in
// it. A variable that no run assigns becomes a constant. A variable that every run assigns before
// reading it becomes an ordinary value.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "compiler/import/tflite/effects.h"
#include "compiler/ir/graph.h"

namespace ingot::tflite {

class Variables {
 public:
  using Id = std::size_t;

  Variables(const File& file, Graph& graph) : graph_(graph), assigned_(assigned_resources(file)) {}

  Id of_tensor(const File& file, std::int32_t tensor);
  Id of_resource(const ResourceName& name);
  // Returns the handle of a resource variable, which is its `id` as an int32 constant. A handle can
  // therefore be passed to a subgraph like any other value.
  Value handle_of(Id id) const;
  Id of_handle(Value handle) const;

  // Returns the variable's current value. A variable that was never given a value holds real zeros
  // of the `declared` type, which means the zero point if that type is quantised.
  Value read(Id id, const TensorType& declared);
  void assign(Id id, Value value);
  // Returns the value of each variable, for `restore`.
  Values save() const;
  // Undoes the assignments since `saved` was taken. Returns for each variable the value that it had
  // been assigned last, or null if none.
  Values restore(const Values& saved);

  // Calls `work`. The values that it assigns become the variables' initial values before the first
  // run.
  void initialize(const std::function<void()>& work);
  // Makes the final value of each state variable the value that the next run starts with.
  void end_run();

 private:
  struct Variable {
    std::string name;
    bool may_change = true;
    bool is_resource = false;
    Value initial = nullptr;
    // The value left by the previous run. Null unless this run reads that value.
    Value first = nullptr;
    // The latest value. Null until this run first reads or assigns the variable.
    Value current = nullptr;
  };

  Graph& graph_;
  std::optional<std::set<ResourceName>> assigned_;
  std::deque<Variable> variables_;
  std::map<std::pair<std::int32_t, std::int32_t>, Id> by_tensor_;
  std::map<ResourceName, Id> by_name_;
  bool is_initializing_ = false;
};

}  // namespace ingot::tflite
