// Translates types, walks, layouts and requantisation parameters into shader constants.
#include "compiler/program/recipe.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/rounding.h"
#include "host/error.h"
#include "host/tensor.h"

namespace ingot::spirv {

bool Request::starts_at_quad(std::optional<std::size_t> input) const {
  const Extent& extent = input ? footprint.inputs.at(*input) : footprint.output;
  return extent.used() &&
         (input ? step.inputs.at(*input) : step.output).offset() % (4U * extent.element_bytes) == 0;
}

fb::Tiling words(const Request& request) {
  const Extent& output = request.footprint.output;
  return tiles(1, 1, static_cast<std::uint32_t>(output.elements.value()), 1,
               divide_up<std::uint32_t>(4, output.element_bytes));
}

Recipe each_result(const Request& request, std::string_view module, Constants constants,
                   std::uint64_t iterations) {
  const Extent& output = request.footprint.output;
  const auto count = static_cast<std::uint32_t>(output.elements.value());
  const std::uint32_t per_word = divide_up<std::uint32_t>(4, output.element_bytes);
  constants.insert({{"kResults", count}, {"kResultBytes", output.element_bytes}});
  return {std::string(module), std::move(constants), words(request),
          loop_of(per_word * (iterations + 1))};
}

void set(Constants& constants, std::string_view array, std::size_t index, Word value) {
  constants.emplace(fmt::format("{}{}", array, index), value);
}

std::uint32_t code_of(Type type) {
  constexpr std::uint32_t kSigned = 16;
  constexpr std::uint32_t kFloat = 32;
  constexpr std::uint32_t kBool = 64;
  const bool is_signed =
      type == Type::kInt8 || type == Type::kInt16 || type == Type::kInt32 || type == Type::kInt64;
  return static_cast<std::uint32_t>(element_bytes(type)) | (is_signed             ? kSigned
                                                            : is_float(type)      ? kFloat
                                                            : type == Type::kBool ? kBool
                                                                                  : 0);
}

std::uint32_t Request::type_of_input(std::size_t input) const {
  return code_of(entry.inputs.at(input).value());  // NOLINT(*-optional-access): it throws.
}

std::uint32_t operation_of(const Request& request) {
  static const std::map<std::string_view, std::uint32_t> kOperations{
      {"sum", 0}, {"add", 0},    {"mean", 1}, {"prod", 2},   {"mul", 2},
      {"min", 3}, {"argmin", 3}, {"max", 4},  {"argmax", 4}, {"replace", 5}};
  return kOperations.at(request.entry.function);
}

Constants line_constants(std::uint32_t outer, std::uint32_t count, std::uint32_t inner) {
  return {{"kLines", outer * inner}, {"kCount", count}, {"kInner", inner}};
}

Constants scaling_of(const fb::Requantization* p) {
  // The callers' kernels always use one multiplier, so `p->per_channel()` is overridden.
  return p != nullptr ? Constants{{"kPerChannel", false}} + constants_of(*p) : Constants();
}

Constants constants_of(const fb::Requantization& p) {
  return {{"kRoundsTwice", p.rounding() == fb::Rounding::Twice},
          {"kPerChannel", p.per_channel()},
          {"kZeroPoint", p.zero_point()},
          {"kLow", p.min() - p.zero_point()},
          {"kHigh", p.max() - p.zero_point()}};
}

Constants constants_of(Axes axes) {
  Constants constants{{"kWalkRank", axes.size()}};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const fb::Axis& axis = axes[axes.size() - 1 - i];
    set(constants, "kWalkCounts", i, axis.count());
    set(constants, "kWalkA", i, axis.a());
    set(constants, "kWalkB", i, axis.b());
    set(constants, "kWalkC", i, axis.c());
  }
  return constants;
}

Constants constants_of(const Layout& weights) {
  return {{"kWidth", weights.width},
          {"kDepth", weights.depth()},
          {"kPaddedRows", weights.padded_rows()}};
}

}  // namespace ingot::spirv
