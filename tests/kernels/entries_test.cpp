// Some families have an entry for each of many types, and their own suites try a few. This holds
// the variants and the shader of every such entry to the portable kernel.
#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/reduce/reduce_generated.h"
#include "kernels/scan/scan_generated.h"
#include "kernels/scatter/scatter_generated.h"
#include "kernels/topk/topk_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

// Empty for an entry with parameters of another kind.
Bytes plain_params(const Kernel& kernel) {
  const std::string_view family = kernel.family();
  for (const std::string_view other :
       {"chain", "lookup", "_qadd", "_qmul", "_qsub", "_qprelu", "_qsum", "accumulate"}) {
    if (kernel.name.find(other) != std::string_view::npos) return {};
  }
  if (kernel.name == "elementwise_qdiv_i8" || kernel.name == "elementwise_qsquared_difference_i8") {
    return serialize_params(
        fb::QuantizedElementwiseT{.axes = {{13, 1, 1, 0}},
                                  .a_zero_point = -9,
                                  .b_zero_point = 2,
                                  .multipliers = {1 << 30, 3 << 29, 5 << 28},
                                  .shifts = {0, -1, kernel.name.ends_with("div_i8") ? 3 : -11},
                                  .requantization = {fb::Rounding::Twice, false, 1, -128, 127}});
  }
  if (family == "elementwise") {
    // An input that the function lacks has no stride.
    for (const fb::Axis axis : {fb::Axis(13, 1, 1, 1), fb::Axis(13, 1, 1, 0)}) {
      Bytes params = serialize_params(fb::ElementwiseT{.axes = {axis}});
      if (Footprint footprint; kernel.measure(params, footprint)) return params;
    }
    return serialize_params(fb::ElementwiseT{.axes = {{13, 1, 0, 0}}});
  }
  if (family == "reduce") return serialize_params(fb::ReduceT{.outer = 2, .count = 3, .inner = 3});
  if (family == "scan") return serialize_params(fb::ScanT{.outer = 2, .count = 3, .inner = 2});
  if (family == "scatter")
    return serialize_params(fb::ScatterT{.extents = {8}, .count = 5, .inner = 2});
  if (family == "topk") return serialize_params(fb::TopKT{.lines = 2, .count = 6, .k = 3});
  return {};
}

// From -4 to 4 in the input's type, which the name tells, and never zero.
Bytes small_values(std::string_view name, std::size_t input, const Extent& extent, Dice& dice) {
  const auto has = [&](std::string_view word) { return name.find(word) != std::string_view::npos; };
  const std::size_t count = extent.elements.value();
  const bool is_bool =
      has("cast") ? has("cast_bool") : has("_bool") || (has("select") && input == 0);
  if (is_bool) return to_bytes(dice.integers<std::uint8_t>(count, 0, 1));
  const bool is_float = has("cast") ? has("cast_f32")
                                    : has("_f32") || (has("quantize") && input == 1) ||
                                          (has("_quantize") && input == 0);
  Bytes bytes;
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t value = dice.between(1, 4) * dice.one_of({1, 1, -1});
    const Bytes element = is_float && extent.element_bytes == 4
                              ? to_bytes(std::array{static_cast<float>(value) * 0.75F})
                              : to_bytes(std::array{value});
    bytes.insert(bytes.end(), element.begin(), element.begin() + extent.element_bytes);
  }
  return bytes;
}

TEST_CASE("each type's entry agrees with its variants") {
  Dice dice(9);
  for (const Kernel* kernel : kernels::all()) {
    KernelCase test{*kernel, plain_params(*kernel)};
    if (test.params.empty()) continue;
    CAPTURE(std::string(kernel->name));
    const Footprint footprint = measure(*kernel, test.params);
    for (std::size_t i = 0; footprint.inputs.at(i).used(); ++i)
      test.inputs.push_back(small_values(kernel->name, i, footprint.inputs[i], dice));
    const bool gives_floats = kernel->name.ends_with("_f32") && footprint.output.element_bytes == 4;
    test.tolerance = gives_floats ? 1e-5F : 0;
    CHECK(run_everywhere(test).status);
  }
}

}  // namespace
}  // namespace ingot::testing
