// Some kernel families have an entry for each of many types, and their own tests cover only a few.
// This test checks the SIMD variants and the shader of every such entry against the portable
// kernel.
#include "kernels/catalog/catalog.h"
#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/reduce/reduce_generated.h"
#include "kernels/scan/scan_generated.h"
#include "kernels/scatter/scatter_generated.h"
#include "kernels/topk/topk_generated.h"
#include "tests/kernels/harness.h"

namespace ingot::testing {
namespace {

// Returns a small, valid parameter block for `entry`. The result is empty if this test does not
// cover the entry's kind of parameters.
Bytes plain_params(const Entry& entry) {
  const Kernel& kernel = *entry.kernel;
  const ParamsId table = entry.group.params;
  if (&kernel == &kernels::elementwise_qdiv_i8 ||
      &kernel == &kernels::elementwise_qsquared_difference_i8) {
    return serialize_params(
        fb::QuantizedElementwiseT{.axes = {{13, 1, 1, 0}},
                                  .a_zero_point = -9,
                                  .b_zero_point = 2,
                                  .multipliers = {1 << 30, 3 << 29, 5 << 28},
                                  .shifts = {0, -1, entry.function == "div" ? 3 : -11},
                                  .requantization = {fb::Rounding::Twice, false, 1, -128, 127}});
  }
  if (table == params_id<fb::Elementwise>()) {
    // `measure` rejects a non-zero stride for an input that the function does not have. So try
    // strides for three inputs, then for two, and fall back to one.
    for (const fb::Axis axis : {fb::Axis(13, 1, 1, 1), fb::Axis(13, 1, 1, 0)}) {
      Bytes params = serialize_params(fb::ElementwiseT{.axes = {axis}});
      if (Footprint footprint; kernel.measure(params, footprint)) return params;
    }
    return serialize_params(fb::ElementwiseT{.axes = {{13, 1, 0, 0}}});
  }
  if (table == params_id<fb::Reduce>() && entry.result != Type::kInt8)
    return serialize_params(fb::ReduceT{.outer = 2, .count = 3, .inner = 3});
  if (table == params_id<fb::Scan>())
    return serialize_params(fb::ScanT{.outer = 2, .count = 3, .inner = 2});
  if (table == params_id<fb::Scatter>())
    return serialize_params(fb::ScatterT{.extents = {8}, .count = 5, .inner = 2});
  if (table == params_id<fb::TopK>())
    return serialize_params(fb::TopKT{.lines = 2, .count = 6, .k = 3});
  return {};
}

// Returns random data for an input of this `type` and `extent`: bools, or non-zero numbers between
// -4 and 4.
Bytes small_values(std::optional<Type> type, const Extent& extent, Dice& dice) {
  const std::size_t count = extent.elements.value();
  if (type == Type::kBool) return to_bytes(dice.integers<std::uint8_t>(count, 0, 1));
  Bytes bytes;
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t value = dice.between(1, 4) * dice.one_of({1, 1, -1});
    const Bytes element = type == Type::kFloat32
                              ? to_bytes(std::array{static_cast<float>(value) * 0.75F})
                              : to_bytes(std::array{value});
    bytes.insert(bytes.end(), element.begin(), element.begin() + extent.element_bytes);
  }
  return bytes;
}

TEST_CASE("each type's entry agrees with its variants") {
  Dice dice(9);
  for (const Entry& entry : all_entries()) {
    const Kernel* kernel = entry.kernel;
    KernelCase test{*kernel, plain_params(entry)};
    if (test.params.empty()) continue;
    CAPTURE(std::string(kernel->name));
    const Footprint footprint = measure(*kernel, test.params);
    // The types that entries.def declares must have the element sizes that the kernel's footprint
    // reports.
    CHECK(element_bytes(entry.result.value_or(Type::kBool)) == footprint.output.element_bytes);
    for (std::size_t i = 0; footprint.inputs.at(i).used(); ++i) {
      CHECK(element_bytes(entry.inputs.at(i).value_or(Type::kBool)) ==
            footprint.inputs[i].element_bytes);
      test.inputs.push_back(small_values(entry.inputs.at(i), footprint.inputs[i], dice));
    }
    test.tolerance = entry.result == Type::kFloat32 ? 1e-5F : 0;
    CHECK(run_everywhere(test).status);
  }
}

}  // namespace
}  // namespace ingot::testing
