#include "compiler/passes/passes.h"

namespace ingot {

void optimize(Graph& graph) {
  merge_forests(graph);
  recognize_compare_and_sum(graph);
  recognize_bucket_search(graph);
  gather_one_hot_products(graph);
  halve_tables(graph);
  delay_dequantization(graph);
  use_integer_kernels(graph);
  sink_transposes(graph);
  absorb_transposes(graph);
  fold_padding(graph);
  fold_scale_and_bias(graph);
  fuse_activations(graph);
  fold_dead_channels(graph);
  expand_transposed_convolutions(graph);
  multiply_pointwise(graph);
  fuse_residuals(graph);
  fuse_activations(graph);
}

}  // namespace ingot
