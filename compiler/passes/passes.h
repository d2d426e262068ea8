// The rewrites of a graph. Each keeps what the graph computes, and drops the nodes that nothing
// reads.
#pragma once

#include "compiler/ir/graph.h"
#include "host/target.h"

namespace ingot {

enum class Phase : std::uint8_t {
  kSimplify,  // Finds the one operation that a pattern of nodes stands for.
  kQuantize,  // Finds the integer arithmetic.
  kFuse,      // Chooses layouts, and merges nodes into their neighbours.
  kTune,      // Does what depends on the target.
};

struct Pass {
  Phase phase;
  std::string_view name;
  void (*run)(Graph& graph);
  // Only a pass that tunes has this. It says whether the pass should run.
  bool (*suits)(const Target& target, bool for_shaders) = nullptr;
};

// The passes in order. One may be listed twice.
std::span<const Pass> all_passes();

// Runs them all. `after_each` is called for every row of the table, also if the pass did not suit.
void optimize(Graph& graph, const Target& target, bool for_shaders = false,
              const std::function<void(const Pass&)>& after_each = {});

// Folds whatever depends only on the leaf of one tree into that leaf, and a sum of forests into
// one.
void merge_forests(Graph& graph);

// Turns a sum of comparisons with a list of constants into one bucketize.
void recognize_compare_and_sum(Graph& graph);

// Turns any elementwise calculation that counts the constants below its one input, such as an
// unrolled binary search, into one bucketize.
void recognize_bucket_search(Graph& graph);

// Turns the product of a one-hot and constant weights into a gather of their rows.
void gather_one_hot_products(Graph& graph);

// Stores as float16 an embedding table whose every number is one. That undoes the folding of a cast
// from float16.
void halve_tables(Graph& graph);

// Moves each op::Dequantize past the operations that only pick elements, which then work on
// integers.
void delay_dequantization(Graph& graph);

// Turns dequantise, compute, quantise into integer operations. Any op::Dequantize that is left
// becomes ordinary arithmetic.
void use_integer_kernels(Graph& graph);

// Moves transposes towards the outputs, until they cancel. Importers wrap each channels-first
// operator in two, so this is what makes a whole network channels-last.
void sink_transposes(Graph& graph);

// Lets a matmul read an operand as it was before a transpose, instead of a transposed copy.
void absorb_transposes(Graph& graph);

// Lets a convolution pad its input itself, instead of reading a padded copy.
void fold_padding(Graph& graph);

// Folds a constant scale and offset for each channel into the product before them: a bias, a batch
// normalisation, or Gemm's alpha.
void fold_scale_and_bias(Graph& graph);

// Fuses a clamp, such as a ReLU, into the product or pooling before it.
void fuse_activations(Graph& graph);

// Drops the channels of int8 convolutions that are constant because their weights are zero, as
// pruning leaves them. The 1 x 1 convolution that reads them takes their share into its bias,
// exactly.
void fold_dead_channels(Graph& graph);

// Turns a transposed convolution into an ordinary one and a copy.
void expand_transposed_convolutions(Graph& graph);

// Turns a convolution whose patches already lie in memory as rows, such as a 1 x 1, into a matmul.
void multiply_pointwise(Graph& graph);

// Makes a float tensor that is added to a matmul or a convolution its fourth input. No pass
// that rebuilds products may come after this, but `fuse_activations`.
void fuse_residuals(Graph& graph);

// Joins float elementwise functions of large tensors, so that memory is passed over once. It comes
// last, and only for CPUs with caches: a chain has no shader, and links every function.
void fuse_chains(Graph& graph);

}  // namespace ingot
