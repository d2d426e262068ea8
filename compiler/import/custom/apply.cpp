// Matches a node with a custom operator's description, which gives the shapes of its results and
// the bytes of its C struct.
#include "compiler/import/custom/apply.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/rounding.h"
#include "compiler/import/custom/expression.h"
#include "compiler/ops/custom.h"

namespace ingot::custom {
namespace {

const Description& choose_overload(const Overloads& overloads, const Values& inputs) {
  std::vector<std::string_view> given;
  for (const Value input : inputs) {
    require(input != nullptr, "it omits input {}, which a custom operator may not", given.size());
    given.push_back(to_string(input->element()));
  }
  std::vector<std::string> lists;
  for (const Description* own : overloads) {
    std::vector<std::string_view> taken;
    taken.reserve(own->inputs.size());
    for (const Operand& input : own->inputs) taken.push_back(to_string(input.type));
    if (taken == given) return *own;
    lists.push_back(fmt::format("({})", fmt::join(taken, ", ")));
  }
  fail("its inputs are ({}), and its description takes {}", fmt::join(given, ", "),
       fmt::join(lists, " or "));
}

class Binder {
 public:
  Binder(const Description& description, const Use& use) : own_(description), use_(use) {
    for (const auto& [name, setting] : use.settings) {
      require(own_.ignored.contains(name) ||
                  std::ranges::count(own_.parameters, name, &Parameter::attribute) != 0,
              "its attribute '{}' is not in its description; make it a parameter, or list it under "
              "'ignore'",
              name);
    }
    // Shapes may depend on attributes, and the other parameters on shapes.
    for (const Parameter& parameter : own_.parameters) {
      if (parameter.value.empty()) set(parameter, from_attribute(parameter));
    }
    for (std::size_t i = 0; i < own_.inputs.size(); ++i)
      learn(own_.inputs[i], use.inputs[i]->shape());
    for (const Parameter& parameter : own_.parameters) {
      if (!parameter.value.empty()) set(parameter, from_value(parameter.value));
    }
    for (std::size_t i = 0; i < own_.inputs.size(); ++i) {
      const Shape shape = type_of(own_.inputs[i]).shape;
      require(use.inputs[i]->shape() == shape, "its input '{}' is {}, and its description needs {}",
              own_.inputs[i].name, to_string(use.inputs[i]->shape()), to_string(shape));
    }
  }

  TensorType type_of(const Operand& operand) const {
    TensorType type{operand.type};
    if (!operand.leading.empty()) {
      require(leading_.contains(operand.leading),
              "no input in its description has the axes '{}...'", operand.leading);
      type.shape = leading_.at(operand.leading);
    }
    for (const std::string& extent : operand.extents)
      type.shape.push_back(evaluate_expression(extent, symbols_));
    return type;
  }

  // Returns the parameters as C lays out their struct. With none, that struct is one `char`.
  Bytes pack() const {
    Bytes bytes;
    std::size_t alignment = 1;
    for (const Parameter& parameter : own_.parameters) {
      alignment = std::max(alignment, element_bytes(parameter.type));
      bytes.resize(round_up(bytes.size(), element_bytes(parameter.type)));
      const Bytes& member = members_.at(parameter.name);
      bytes.insert(bytes.end(), member.begin(), member.end());
    }
    bytes.resize(std::max<std::size_t>(round_up(bytes.size(), alignment), 1));
    return bytes;
  }

 private:
  // Gives each new name in `input` its extent in `shape`.
  void learn(const Operand& input, const Shape& shape) {
    const std::size_t named = input.extents.size();
    require(input.leading.empty() ? shape.size() == named : shape.size() >= named,
            "its input '{}' is {}, and its description needs a rank of {}{}", input.name,
            to_string(shape), input.leading.empty() ? "" : "at least ", named);
    auto extent = shape.end() - static_cast<std::ptrdiff_t>(named);
    if (!input.leading.empty() && leading_.try_emplace(input.leading, shape.begin(), extent).second)
      define(input.leading, count_elements(leading_.at(input.leading)));
    for (const std::string& text : input.extents) {
      if (is_identifier(text)) symbols_.emplace(text, *extent);
      ++extent;
    }
  }

  void define(const std::string& name, std::int64_t value) {
    const std::int64_t known = symbols_.emplace(name, value).first->second;
    require(known == value, "its description makes '{}' both {} and {}", name, known, value);
  }

  std::vector<double> from_attribute(const Parameter& parameter) const {
    const std::string& name = parameter.attribute;
    const auto given = use_.settings.find(name);
    if (given == use_.settings.end() && !parameter.otherwise)
      fail("it lacks the attribute '{}', for which its description has no default", name);
    const Setting setting =
        given != use_.settings.end() ? given->second : parameter.otherwise.value_or(Setting());
    if (parameter.choices.empty()) {
      require(std::holds_alternative<std::vector<double>>(setting),
              "its attribute '{}' must be numbers; for a string, list the 'choices'", name);
      return std::get<std::vector<double>>(setting);
    }
    const auto* text = std::get_if<std::string>(&setting);
    const auto choice = std::ranges::find(parameter.choices, text != nullptr ? *text : "");
    require(choice != parameter.choices.end(), "its attribute '{}' must be one of '{}'", name,
            fmt::join(parameter.choices, "', '"));
    return {static_cast<double>(choice - parameter.choices.begin())};
  }

  std::vector<double> from_value(const std::string& value) const {
    const std::size_t dot = value.find('.');
    if (dot == std::string::npos)
      return {static_cast<double>(evaluate_expression(value, symbols_))};
    const std::string fact = value.substr(dot + 1);
    const TensorType* type = find_operand(value.substr(0, dot));
    require(type != nullptr && (fact == "scale" || fact == "zero_point") && type->quantization,
            "its description asks for \"{}\", which is not the scale or the zero_point of a "
            "quantised operand",
            value);
    const Quantization& quantization = quantization_of(*type);
    if (fact == "scale") return {quantization.scales.begin(), quantization.scales.end()};
    return {quantization.zero_points.begin(), quantization.zero_points.end()};
  }

  const TensorType* find_operand(const std::string& name) const {
    for (std::size_t i = 0; i < own_.inputs.size(); ++i) {
      if (own_.inputs[i].name == name) return &use_.inputs[i]->type;
    }
    for (std::size_t i = 0; i < use_.declared_outputs.size(); ++i) {
      if (own_.outputs[i].name == name) return &use_.declared_outputs[i];
    }
    return nullptr;
  }

  void set(const Parameter& parameter, const std::vector<double>& numbers) {
    require(numbers.size() == parameter.count, "its parameter '{}' has a count of {}, and gets {}",
            parameter.name, parameter.count, numbers.size());
    try {
      // A double has already rounded any larger integer.
      const auto is_exact = [](double number) { return !(std::abs(number) >= 0x1p53); };
      require(is_float(parameter.type) || std::ranges::all_of(numbers, is_exact),
              "an integer must be below 2^53");
      members_[parameter.name] =
          Tensor::from_numbers(parameter.type, {std::ssize(numbers)}, numbers).bytes;
    } catch (const Error& error) {
      fail("its parameter '{}': {}", parameter.name, error.what());
    }
    if (parameter.count == 1 && !is_float(parameter.type))
      define(parameter.name, static_cast<std::int64_t>(numbers[0]));
  }

  const Description& own_;
  const Use& use_;
  Symbols symbols_;
  // The axes that each name with '...' stands for. `symbols_` has their product.
  std::map<std::string, Shape> leading_;
  std::map<std::string, Bytes> members_;
};

void check_declared_outputs(const Description& own, const std::vector<TensorType>& declared) {
  if (declared.empty()) return;
  require(declared.size() == own.outputs.size(), "it has {} outputs, and its description {}",
          declared.size(), own.outputs.size());
  for (std::size_t i = 0; i < declared.size(); ++i) {
    require(declared[i].element == own.outputs[i].type,
            "its output '{}' is {} in the model, and {} in its description", own.outputs[i].name,
            to_string(declared[i].element), to_string(own.outputs[i].type));
  }
}

}  // namespace

Values import_use(const Overloads& overloads, const Use& use) {
  const Description& own = choose_overload(overloads, use.inputs);
  require(own.state.empty() || use.runs_once,
          "it has state, and is not supported in a branch, a loop or a call");
  check_declared_outputs(own, use.declared_outputs);
  const Binder binder(own, use);
  Graph& graph = *use.inputs[0]->graph;
  Values inputs = use.inputs;
  std::vector<TensorType> types;
  types.reserve(own.outputs.size() + own.state.size());
  for (const Operand& output : own.outputs) types.push_back(binder.type_of(output));
  for (const Operand& state : own.state) {
    types.push_back(binder.type_of(state));
    inputs.push_back(graph.add_state(fmt::format("{}/{}", use.name, state.name), types.back()));
  }
  Values results = call_custom(own.name, own.host_build, binder.pack(), inputs, types);
  for (std::size_t i = 0; i < own.state.size(); ++i)
    graph.set_next(inputs[use.inputs.size() + i], results[own.outputs.size() + i]);
  results.resize(own.outputs.size());
  return results;
}

}  // namespace ingot::custom
