// The table of passes, in the order in which they run.
#include "compiler/passes/passes.h"

namespace ingot {

std::span<const Pass> all_passes() {
  using enum PassPhase;
  static constexpr Pass kPasses[] = {
      {kSimplify, "merge_forests", merge_forests},
      {kSimplify, "recognize_compare_and_sum", recognize_compare_and_sum},
      {kSimplify, "recognize_bucket_search", recognize_bucket_search},
      {kSimplify, "gather_one_hot_products", gather_one_hot_products},
      {kSimplify, "halve_tables", halve_tables},
      {kQuantize, "tabulate_pixels", tabulate_pixels},
      {kQuantize, "delay_dequantization", delay_dequantization},
      {kQuantize, "use_integer_kernels", use_integer_kernels},
      {kQuantize, "code_tables", code_tables},
      {kFuse, "sink_transposes", sink_transposes},
      {kFuse, "take_last_state", take_last_state},
      {kFuse, "recognize_spectra", recognize_spectra},
      {kFuse, "absorb_transposes", absorb_transposes},
      {kFuse, "fold_padding", fold_padding},
      {kFuse, "fold_scale_and_bias", fold_scale_and_bias},
      {kFuse, "fuse_activations", fuse_activations},
      {kFuse, "fold_dead_channels", fold_dead_channels},
      {kFuse, "expand_transposed_convolutions", expand_transposed_convolutions},
      {kFuse, "multiply_pointwise", multiply_pointwise},
      {kFuse, "fuse_residuals", fuse_residuals},
      {kFuse, "fuse_activations", fuse_activations},
      {kFuse, "shrink_repeated_constants", shrink_repeated_constants},
      {kFuse, "vet_state_scatters", vet_state_scatters},
      {kTune, "pad_channels", pad_channels,
       [](const Target& target, bool /*for_shaders*/) { return !target.is_bare_metal(); }},
      {kTune, "fuse_micro_stages", fuse_micro_stages,
       [](const Target& target, bool /*for_shaders*/) { return target.is_bare_metal(); }},
      {kTune, "fuse_chains", fuse_chains,
       [](const Target& target, bool for_shaders) { return target.has_caches() && !for_shaders; }},
  };
  return kPasses;
}

void optimize(Graph& graph, const Target& target, bool for_shaders,
              const std::function<void(const Pass&)>& after_each) {
  for (const Pass& pass : all_passes()) {
    if (pass.suits == nullptr || pass.suits(target, for_shaders)) pass.run(graph);
    if (after_each) after_each(pass);
  }
}

}  // namespace ingot
