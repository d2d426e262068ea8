// A model's variable tensors and resource variables, as the importer follows one run.
//
// A variable becomes state of the graph only if the run reads what the last one left in it. One
// that no run assigns is a constant, and one that each run assigns first is an ordinary value.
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
  // A resource variable's handle is its number as a constant, so it passes through subgraphs.
  Value handle_of(Id id) const;
  Id of_handle(Value handle) const;

  // A variable that has had no value holds real zeros of the declared type.
  Value read(Id id, const TensorType& declared);
  void assign(Id id, Value value);
  // What `work` assigns is what the variables hold before the first run.
  void initialize(const std::function<void()>& work);
  // Leaves the state's last values for the next run.
  void end_run();

 private:
  struct Variable {
    std::string name;
    bool may_change = true;
    Value initial = nullptr;
    Value first = nullptr;    // What the last run left, if this one reads it.
    Value current = nullptr;  // Null until the run uses it.
  };

  Graph& graph_;
  std::optional<std::set<ResourceName>> assigned_;
  std::deque<Variable> variables_;
  std::map<std::pair<std::int32_t, std::int32_t>, Id> by_tensor_;
  std::map<ResourceName, Id> by_name_;
  bool is_initializing_ = false;
};

}  // namespace ingot::tflite
