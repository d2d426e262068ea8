// Measures how close a quantised graph is to the float one.
#pragma once

#include <string>

#include "compiler/quantize/interpreter.h"
#include "compiler/quantize/roles.h"

namespace ingot::quant {

// The float tensors at which a model is judged. They are its outputs, unless it ends by picking
// among values, as an arg-max or a detector's suppression does. Then they are the values that it
// picks among.
class Ends {
 public:
  using Reals = std::vector<std::vector<float>>;

  Ends(const Graph& graph, Outliers outliers);

  const Values& nodes() const { return nodes_; }
  bool judges(const Run& run) const { return run.counts && !outliers_.include(run); }
  // `twins`, unless it is empty, has the node of the interpreter's graph for each id.
  Reals read(Interpreter& interpreter, const Values& twins = {}) const;
  // Learns from a run of the float graph how much each end varies from example to example.
  void learn(const Reals& reals);
  bool vary() const;
  // Adds each end's squared error over its variance to `sums`.
  void add_errors(const Reals& expected, const Reals& got, std::vector<double>& sums) const;

 private:
  Outliers outliers_;
  Values nodes_;
  double runs_ = 0;
  // For each end, the mean of each element and the sum of the squared deviations of all.
  std::vector<std::vector<double>> means_;
  std::vector<double> deviations_;
};

struct Closeness {
  std::size_t runs = 0;
  // The root mean square of the error at the worst end, over that end's standard deviation.
  double error = 0;
  // If the first end is a list of scores, the number of runs in which the same one is the largest.
  std::optional<std::size_t> agreeing;
  // The layers at which most error enters, the worst first, with the share of their result that it
  // is.
  std::vector<std::pair<std::string, double>> worst_layers;
};

// Runs both graphs on the examples that are held out.
Closeness measure(const QuantizeOptions& options, const Roles& roles, const Ends& ends,
                  Interpreter& floats, const Graph& integers, const Values& twins);

}  // namespace ingot::quant
