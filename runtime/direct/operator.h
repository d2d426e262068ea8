// Calls a custom operator from a direct export.
#pragma once

#include <ingot/operator_kernel.h>

namespace ingot::direct {

// The exporter never saw the operator's code, so each call checks that the code finds the sizes
// that the plan states.
template <const ingot_operator& kCode, std::size_t kParamsBytes>
Status run_operator(const Call& call) {
  Footprint footprint;
  if (!custom::measure(kCode, {call.params, kParamsBytes}, footprint))
    return {.code = Code::kBadParameters};
  return custom::run(kCode, call, {0, 1});
}

}  // namespace ingot::direct
