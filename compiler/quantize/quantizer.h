// Post-training quantisation. The constructor learns from the examples, and the compiler then asks
// for integer graphs until one fits its budgets.
#pragma once

#include <memory>
#include <set>

#include "compiler/quantize/closeness.h"
#include "compiler/quantize/integer_graph.h"

namespace ingot::quant {

// If int8 alone gives more error than this at the outputs, some tensors get more bits.
inline constexpr double kTolerableError = 0.1;

class Quantizer {
 public:
  // `graph` must have been prepared and equalised. `Roles` explains `starts_in_float`.
  Quantizer(const Graph& graph, const QuantizeOptions& options, const Outliers& outliers,
            bool starts_in_float);

  // Returns whether any integer step comes before the first layers.
  bool has_preprocessing() const;

  // Builds the present choice of types into the empty graph `to`.
  Values build(Graph& to);
  // Gives half of the tensors that got int16 for accuracy int8 again. Returns false if there are
  // none.
  bool use_less_int16();
  // Gives int4 weights to the layers that suffer least, until they should save `bytes` more.
  // Returns false if all have them already.
  bool save_flash(std::uint64_t bytes);

  Closeness measure_closeness();
  // Returns a sentence that counts the layers of each type.
  std::string describe_types() const;

 private:
  // The weights that one or more layers read.
  struct Weights {
    Values layers;
    std::unique_ptr<Moments> moments;
    RoundedWeights int8;
    RoundedWeights int4;
    double harm_of_int4 = 0;
  };

  void calibrate();
  void observe(Value node);
  void choose_ranges();
  RoundedWeights round(const Weights& weights, int bits) const;
  void choose_int16();
  void rank_for_int4();
  void take_sample(std::size_t trials);
  double harm_of(const Interpreter::Observer& change);
  bool is_wide(std::size_t group) const;
  bool is_wide(Value layer) const;

  const Graph& graph_;
  const QuantizeOptions& options_;
  Roles roles_;
  Ends ends_;
  Interpreter interpreter_;
  // These have an entry for each group.
  std::vector<Histogram> histograms_;
  std::vector<Format> narrow_;
  std::vector<Format> wide_;
  // The largest magnitude of each node, by its id.
  std::vector<float> largest_;
  std::vector<Weights> weights_;
  std::map<Value, std::size_t> index_of_weights_;
  // The few runs on which choices are tried, with their float results.
  std::vector<std::pair<Run, Ends::Reals>> sample_;
  // The groups that have int16, those that gain most from it first.
  std::vector<std::size_t> widened_;
  std::set<std::size_t> with_int4_;
  std::uint64_t saved_bytes_ = 0;
};

}  // namespace ingot::quant
