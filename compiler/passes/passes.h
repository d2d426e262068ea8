// The passes that optimise a graph. Each pass preserves what the graph computes, and also drops
// dead nodes.
#pragma once

#include "compiler/ir/graph.h"
#include "host/target.h"

namespace ingot {

enum class PassPhase : std::uint8_t {
  kSimplify,  // Replaces a pattern of nodes with the single operation that it computes.
  kQuantize,  // Replaces dequantise, compute, quantise with integer operations.
  kFuse,      // Chooses layouts, and merges nodes into their neighbours.
  kTune,      // Applies optimisations that depend on the target.
};

struct Pass {
  PassPhase phase;
  std::string_view name;
  void (*run)(Graph& graph);
  // Returns whether the pass should run for this target. Only passes in `PassPhase::kTune` set it,
  // and a pass without it always runs.
  bool (*suits)(const Target& target, bool for_shaders) = nullptr;
};

// Returns the passes in the order in which they run. A pass may appear more than once.
std::span<const Pass> all_passes();

// Runs all the passes on `graph`. `after_each` is called for every entry of `all_passes`, even one
// that was skipped because it does not suit the target.
void optimize(Graph& graph, const Target& target, bool for_shaders = false,
              const std::function<void(const Pass&)>& after_each = {});

// Folds any calculation that depends only on the leaf reached in one tree into that tree's leaf
// values, and merges a sum of forests into one forest.
void merge_forests(Graph& graph);

// Replaces a sum of comparisons against a list of constants with one bucketize.
void recognize_compare_and_sum(Graph& graph);

// Replaces any elementwise calculation that counts the constants below its one input, such as an
// unrolled binary search, with one bucketize.
void recognize_bucket_search(Graph& graph);

// Replaces the product of a one-hot encoding and constant weights with a gather of the weights'
// rows.
void gather_one_hot_products(Graph& graph);

// Stores a float32 embedding table as float16 if every element is exactly representable. This
// undoes the constant folding of a cast from float16.
void halve_tables(Graph& graph);

// Takes the last time step of a recurrent layer from its state, and not from the list of all its
// outputs, which a loop then need not keep.
void take_last_state(Graph& graph);

// Replaces the float arithmetic between uint8 pixels and their quantisation with a table for each
// channel.
void tabulate_pixels(Graph& graph);

// Moves each `op::Dequantize` past the operations that only pick elements, such as slices, so that
// those operations work on integers.
void delay_dequantization(Graph& graph);

// Replaces the pattern "dequantise, compute in float, quantise" with integer operations. Any
// `op::Dequantize` that is left becomes ordinary elementwise arithmetic.
void use_integer_kernels(Graph& graph);

// Stores an embedding table as the integers that its file had, or as --weights asks.
void code_tables(Graph& graph);

// Moves transposes towards the outputs until they cancel. Importers wrap each channels-first
// operator in two transposes, so this pass is what makes a whole network channels-last.
void sink_transposes(Graph& graph);

// Replaces the arithmetic for the power of a spectrum with one operation, and a product with a
// dense mel matrix with a sparse filter bank.
void recognize_spectra(Graph& graph);

// Makes a matmul read the input of a transpose directly, instead of a transposed copy.
void absorb_transposes(Graph& graph);

// Makes a convolution apply zero padding itself, instead of reading a padded copy of its input.
void fold_padding(Graph& graph);

// Folds a constant per-channel scale or offset, such as a bias, a batch normalisation or Gemm's
// alpha, into the weights and bias of the matmul or convolution before it.
void fold_scale_and_bias(Graph& graph);

// Fuses a clamp, such as a ReLU, into the matmul, convolution or pooling before it.
void fuse_activations(Graph& graph);

// Removes the output channels of int8 convolutions that are constant because their weights are all
// zero, as after pruning. The 1 x 1 convolution that reads those channels adds their contribution
// to its bias, so the result is exactly the same.
void fold_dead_channels(Graph& graph);

// Replaces a transposed convolution with ordinary convolutions and a copy that interleaves them.
void expand_transposed_convolutions(Graph& graph);

// Replaces a convolution with a matmul if its patches are already contiguous rows in memory, as
// they are for a 1 x 1 convolution.
void multiply_pointwise(Graph& graph);

// Fuses the addition of a float tensor into a matmul or convolution, as its fourth input. Other
// passes do not expect that input, so `fuse_activations` is the only pass that rebuilds those
// operations and may run after this one.
void fuse_residuals(Graph& graph);

// Replaces a large constant that repeats itself along some axes with one copy and a broadcast.
void shrink_repeated_constants(Graph& graph);

// Checks the indices of a scatter into state beforehand, so that it can run in place.
void vet_state_scatters(Graph& graph);

// Fuses the stages of TFLite Micro's front end from samples to levels.
void fuse_micro_stages(Graph& graph);

// Pads the input channels of an int8 convolution to a multiple of four, if its SIMD variant would
// otherwise need many more taps.
void pad_channels(Graph& graph);

// Joins consecutive float elementwise functions of large tensors into one pass over memory. It runs
// last, and only for CPUs with caches, because a chain has no shader and its kernel links the code
// of every function that a chain can hold.
void fuse_chains(Graph& graph);

}  // namespace ingot
