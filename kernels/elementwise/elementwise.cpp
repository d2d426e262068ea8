// Turns scalar and vector functions into elementwise kernels, and defines the family's entries.
#include "kernels/elementwise/chain.h"
#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/elementwise/float_functions.h"
#include "kernels/elementwise/quantized.h"
#include "kernels/elementwise/rows.h"
#include "kernels/elementwise/scalar_functions.h"
#include "kernels/elementwise/trigonometry.h"
#include "kernels/entry/entry.h"

namespace ingot::kernels::elementwise {
namespace {

Axes axes_of(const Call& call) { return span_of(params_of<fb::Elementwise>(call).axes()); }

// Gives `T` for a `Result` of either `T` or `std::optional<T>`. A function returns an optional if
// some inputs are outside its domain, as in integer division by zero.
template <typename Result>
using Defined = typename decltype(std::optional(std::declval<Result>()))::value_type;

// The kernel that applies the scalar function `kFunction` to every element.
template <auto kFunction>
struct Map;

template <typename Result, typename... Inputs, Result (*kFunction)(Inputs...)>
struct Map<kFunction> {
  static constexpr Widths kWidths{{sizeof(Inputs)...}, sizeof(Defined<Result>)};

  template <std::size_t... kAt>
  static bool apply(const Row& shared, std::index_sequence<kAt...> /*positions*/) {
    const Row row = shared;  // A local copy, which the output stores cannot alias.
    auto* output = reinterpret_cast<Defined<Result>*>(row.output);
    for (std::size_t i = 0; i < row.count; ++i) {
      const std::optional result =
          kFunction(reinterpret_cast<const Inputs*>(row.inputs[kAt])[i * row.strides[kAt]]...);
      if (!result) return false;
      output[i] = *result;
    }
    return true;
  }
  static bool portable_row(const Row& row) {
    return apply(row, std::index_sequence_for<Inputs...>());
  }

  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    const auto* p = verified<fb::Elementwise>(params);
    return p != nullptr && measure_rows(span_of(p->axes()), kWidths, footprint);
  }
  static std::uint32_t count_tiles(const Call& call) { return count_row_tiles(axes_of(call)); }
  static Status run(const Call& call, Range tiles) {
    return run_rows(call, axes_of(call), kWidths, portable_row, tiles);
  }
};

template <typename Function, typename... Floats>
float on_floats(Floats... values) {
  return Function::apply(values...);
}

template <typename Function>
consteval auto scalar_form() {
  if constexpr (Function::kArity == 1) {
    return &on_floats<Function, float>;
  } else if constexpr (Function::kArity == 2) {
    return &on_floats<Function, float, float>;
  } else {
    return &on_floats<Function, float, float, float>;
  }
}

// The kernel that applies one of `VectorFunctions` to every element, with SIMD where available.
template <typename Function>
struct Vectorized : Map<scalar_form<Function>()> {
  static Status run(const Call& call, Range tiles) {
    const Loops* loops = loops_for(call.isa);
    const RowFunction row = loops != nullptr
                                ? loops->float_rows[VectorFunctions::position<Function>()]
                                : Vectorized::portable_row;
    return run_rows(call, axes_of(call), Vectorized::kWidths, row, tiles);
  }
};

template <typename... Functions>
consteval auto portable_rows_of(FunctionList<Functions...> /*list*/) {
  return std::array<RowFunction, sizeof...(Functions)>{Vectorized<Functions>::portable_row...};
}

}  // namespace

const RowFunction* portable_float_rows() {
  static constexpr auto kRows = portable_rows_of(VectorFunctions{});
  return kRows.data();
}

}  // namespace ingot::kernels::elementwise

#include "kernels/elementwise/entries.def"
