#include "compiler/spirv/families.h"
#include "kernels/common/entry.h"
#include "kernels/copy/copy_generated.h"
#include "kernels/elementwise/elementwise_generated.h"
#include "kernels/elementwise/quantized_generated.h"
#include "kernels/recurrent/integer_lstm_generated.h"
#include "kernels/recurrent/recurrent_generated.h"

namespace ingot::spirv {
namespace {

// The kernel's name between its family and its types.
std::string_view function_of(const Request& request) {
  std::string_view name = request.kernel.substr(request.kernel.find('_') + 1);
  for (std::size_t left = types_of(request).size(); left > 0; --left)
    name = name.substr(0, name.rfind('_'));
  return name;
}

Recipe quantized(const Request& request, std::size_t function) {
  const auto& p = request.params_as<fb::QuantizedElementwise>();
  const std::uint32_t count = count_positions(span_of(p.axes()));
  return {module_named("quantized"),
          constants_of(span_of(p.axes())) + constants_of(*p.requantization()) +
              Constants{{"kFunction", function},
                        {"kCount", count},
                        {"kZeroPointOfA", p.a_zero_point()},
                        {"kZeroPointOfB", p.b_zero_point()},
                        {"kMultipliersAt", request.word_of(p.multipliers()->Data())},
                        {"kShiftsAt", request.word_of(p.shifts()->Data())}},
          words(request)};
}

MaybeRecipe integer_lstm(const Request& request) {
  const auto& p = request.params_as<fb::IntegerLstm>();
  if (p.has_norm()) return std::nullopt;
  return each_result(request, "integer_lstm",
                     {{"kWidth", p.width()},
                      {"kGates", p.gates()->size()},
                      {"kHasPeepholes", p.has_peepholes()},
                      {"kCellBits", p.cell_integer_bits()},
                      {"kCellLimit", p.cell_limit()},
                      {"kHiddenZeroPoint", p.hidden_zero_point()},
                      {"kGatesAt", request.word_of(p.gates()->Data())},
                      {"kWordsPerGate", sizeof(fb::IntegerGate) / 4},
                      {"kHiddenAt", request.word_of(p.hidden())}},
                     64);
}

}  // namespace

MaybeRecipe copy_recipe(const Request& request) {
  const auto& p = request.params_as<fb::Copy>();
  const Axes axes = span_of(p.axes());
  const std::uint32_t count = count_positions(axes);
  const Constants constants =
      constants_of(axes) + Constants{{"kType", p.element_bytes()}, {"kOrigin", p.origin()}};
  const bool fills_words =
      axes.back().b() == 1 && request.footprint.output.elements.value() == count &&
      std::ranges::is_sorted(axes, std::greater(), &fb::Axis::b) &&
      (request.step.output.offset() | request.footprint.output.bytes()) % 4 == 0;
  if (fills_words) return each_result(request, "dense_copy", constants);
  return Recipe{module_named("copy"), constants + Constants{{"kCount", count}}, scattered(count), 0,
                false};
}

MaybeRecipe elementwise_recipe(const Request& request) {
  const std::string_view function = function_of(request);
  if (function == "lookup") {
    const std::uint32_t table = request.word_of(request.params_as<fb::Lookup>().table()->Data());
    return each_result(request, "lookup", {{"kTableAt", 4 * table}});
  }
  constexpr std::array<std::string_view, 5> kQuantized{"qadd", "qsub", "qmul", "qprelu",
                                                       "qsquared_difference"};
  if (const auto* found = std::ranges::find(kQuantized, function); found != kQuantized.end())
    return quantized(request, static_cast<std::size_t>(found - kQuantized.begin()));

  const std::string module = "elementwise_" + std::string(function);
  const bool is_for_integers = function == "rem" || function == "mod";
  if (module_named(module).empty() || (request.names("f32") ? is_for_integers : function == "pow"))
    return std::nullopt;
  const std::vector<std::uint32_t> types = types_of(request);
  return each_result(request, module,
                     constants_of(span_of(request.params_as<fb::Elementwise>().axes())) +
                         Constants{{"kType", types.front()}, {"kLastType", types.back()}},
                     loop_of(64));
}

MaybeRecipe recurrent_recipe(const Request& request) {
  if (!request.names("f32")) return integer_lstm(request);
  const int cell = request.names("cell") ? 0 : request.names("hidden") ? 1 : 2;
  return each_result(request, "recurrent",
                     {{"kCell", cell}, {"kWidth", request.params_as<fb::Recurrent>().width()}});
}

}  // namespace ingot::spirv
