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

using namespace portable;

Axes axes_of(const Call& call) { return span_of(params_of<fb::Elementwise>(call).axes()); }

// There are over a hundred of these kernels, so they share all that they can.
[[gnu::noinline]] bool measure_plain(std::span<const std::byte> params, Footprint& footprint,
                                     Widths widths) {
  const auto* p = verified<fb::Elementwise>(params);
  return p != nullptr && measure_rows(span_of(p->axes()), widths, footprint);
}
std::uint32_t count_plain_tiles(const Call& call) { return count_row_tiles(axes_of(call)); }
[[gnu::noinline]] Status run_plain(const Call& call, Range tiles, Widths widths, RowFunction row) {
  return run_rows(call, axes_of(call), widths, row, tiles);
}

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
  [[gnu::noinline]] static bool portable_row(const Row& row) {
    return apply(row, std::index_sequence_for<Inputs...>());
  }

  // A faster loop for a microcontroller, if only the first input varies along the row. The others,
  // and the function's constants, then stay in registers.
  template <typename First, typename... Others, std::size_t... kAt>
  static bool apply_to_first(const Row& row, std::index_sequence<kAt...> /*positions*/) {
    if (row.strides[0] == 0 || ((row.strides[kAt + 1] != 0) || ...)) return portable_row(row);
    const auto* x = reinterpret_cast<const First*>(row.inputs[0]);
    auto* output = reinterpret_cast<Result*>(row.output);
    [&](Others... others) {
      for (const First* const end = x + row.count; x != end; ++x, ++output)
        *output = kFunction(*x, others...);
    }(*reinterpret_cast<const Others*>(row.inputs[kAt + 1])...);
    return true;
  }
  [[gnu::flatten]] static bool mcu_row(const Row& row) {
    return apply_to_first<Inputs...>(row, std::make_index_sequence<sizeof...(Inputs) - 1>());
  }

  static bool measure(std::span<const std::byte> params, Footprint& footprint) {
    return measure_plain(params, footprint, kWidths);
  }
  static constexpr auto count_tiles = count_plain_tiles;  // NOLINT(readability-identifier-naming)
  static Status run(const Call& call, Range tiles) {
    return run_plain(call, tiles, kWidths, portable_row);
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
    return run_plain(call, tiles, Vectorized::kWidths, row);
  }
};

// The kernel that applies `kFunction`, with the SIMD loop of `kConversion` where that takes the
// row.
template <auto kFunction, Conversion kConversion>
struct Converting : Map<kFunction> {
  static bool simd_row(const Row& row) {
    const Loops& loops = *static_cast<const Loops*>(row.context);
    return loops.conversion_rows[static_cast<std::size_t>(kConversion)](row) ||
           Converting::portable_row(row);
  }
  static Status run(const Call& call, Range tiles) {
    if (const Loops* loops = loops_for(call.isa))
      return run_rows(call, axes_of(call), Converting::kWidths, simd_row, tiles, loops);
    return Map<kFunction>::run(call, tiles);
  }
};

struct SelectWords : Map<either<std::uint32_t>> {
  static Status run(const Call& call, Range tiles) {
    const Loops* loops = loops_for(call.isa);
    return run_plain(call, tiles, kWidths, loops != nullptr ? loops->select_row : portable_row);
  }
};

// The kernel `Base`, which on a microcontroller computes its rows with `kMcuRow`.
template <typename Base, RowFunction kMcuRow = Base::mcu_row>
struct WithMcu : Base {
  static Status run(const Call& call, Range tiles) {
    if constexpr (mcu::kHasVariant) {
      if (call.isa == mcu::kIsa) return run_plain(call, tiles, Base::kWidths, kMcuRow);
    }
    return Base::run(call, tiles);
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
