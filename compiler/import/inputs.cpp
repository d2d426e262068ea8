// Resolves the shapes of a model's inputs, and applies --shape, --constant and --camera to them.
#include "compiler/import/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>

#include "compiler/import/camera.h"
#include "compiler/ops/ops.h"

namespace ingot {
namespace {

using Symbols = std::map<std::string, std::int64_t>;

template <typename Option>
const Option* option_for(const DeclaredInput& input, const std::map<std::string, Option>& options) {
  auto found = options.find(input.name);
  if (found == options.end() && !input.alias.empty()) found = options.find(input.alias);
  return found != options.end() ? &found->second : nullptr;
}

template <typename Option>
void check_names(const std::vector<DeclaredInput>& inputs,
                 const std::map<std::string, Option>& options, std::string_view flag) {
  for (const auto& option : options) {
    const auto is_named = [&](const DeclaredInput& input) {
      return input.name == option.first || (!input.alias.empty() && input.alias == option.first);
    };
    if (std::ranges::any_of(inputs, is_named)) continue;
    std::vector<std::string> names;
    names.reserve(inputs.size());
    for (const DeclaredInput& input : inputs) names.push_back(fmt::format("'{}'", input.name));
    fail("{} names '{}', which is no input of the model; its inputs are {}", flag, option.first,
         fmt::join(names, ", "));
  }
}

// Returns the largest extent of each dimension that --dim names.
Symbols given_symbols(const ImportOptions& options) {
  Symbols symbols;
  for (const auto& [name, range] : options.dimensions) symbols[name] = range.second;
  return symbols;
}

void check_dimension_names(const std::vector<DeclaredInput>& inputs, const ImportOptions& options) {
  std::set<std::string> names;
  for (const DeclaredInput& input : inputs) {
    for (const Dimension& d : input.dimensions.value_or(std::vector<Dimension>()))
      names.insert(d.symbol);
  }
  names.erase("");
  for (const auto& [name, range] : options.dimensions) {
    require(names.contains(name), "--dim names '{}', which no input has; {}", name,
            names.empty() ? "no dimension has a name, so use --shape"
                          : fmt::format("the names are '{}'", fmt::join(names, "', '")));
  }
}

// The lengths of a model's inputs. Axes with the same symbol share one.
class InputLengths {
 public:
  InputLengths(const std::vector<DeclaredInput>& inputs, const ImportOptions& options)
      : options_(options), ranges_(options.dimensions) {
    for (const DeclaredInput& input : inputs) {
      const Shape* least = option_for(input, options.least_shapes);
      for (std::size_t axis = 0; least != nullptr && axis < least->size(); ++axis) {
        const std::pair range((*least)[axis], option_for(input, options.shapes)->at(axis));
        if (range.first == range.second) continue;
        require(!input.dimensions || axis >= input.dimensions->size() ||
                    !(*input.dimensions)[axis].extent,
                "axis {} of input '{}' is fixed, so --shape cannot bound it", axis, input.name);
        const auto [known, is_new] = ranges_.emplace(name_of(input, axis), range);
        require(known->second == range, "the options give '{}' two different ranges", known->first);
      }
    }
  }

  // Returns the input `value` with its bounded axes, and records them in its port.
  Value bound(const DeclaredInput& input, Value value) {
    Graph& graph = *value->graph;
    Sizes extents = extents_of(value);
    std::vector<std::uint8_t> numbers(extents.size());
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const auto range = ranges_.find(name_of(input, axis));
      if (range == ranges_.end() || range->second.first == range->second.second) continue;
      require_format_2(graph, "it has a bounded axis");
      require(value->is<op::Input>() && !options_.states.contains(input.name),
              "a bounded axis cannot go with --constant, --camera or --state");
      require(extents[axis] == range->second.second, "the options give '{}' two different ranges",
              range->first);
      auto port = std::ranges::find(ports_, range->first, &GraphPort::name);
      if (port == ports_.end())
        port = ports_.insert(port, add_length(graph, range->first, range->second));
      extents[axis] = Size::unknown(port->value, range->second.first, range->second.second);
      numbers[axis] = static_cast<std::uint8_t>(port - ports_.begin() + 1);
    }
    if (constants_in(extents)) return value;
    graph.inputs().back().lengths = numbers;
    return unpacked(value, extents);
  }

  const std::vector<GraphPort>& ports() const { return ports_; }

 private:
  static std::string name_of(const DeclaredInput& input, std::size_t axis) {
    const bool has_symbol = input.dimensions && axis < input.dimensions->size() &&
                            !(*input.dimensions)[axis].symbol.empty();
    return has_symbol ? (*input.dimensions)[axis].symbol : fmt::format("{}:{}", input.name, axis);
  }

  GraphPort add_length(Graph& graph, const std::string& name,
                       std::pair<std::int64_t, std::int64_t> range) const {
    require(range.first >= 1 && range.second <= limits::kLength,
            "the range of '{}' must lie within 1..{}", name, limits::kLength);
    require(ports_.size() < UINT8_MAX, "a plan may have at most {} lengths", UINT8_MAX);
    const Value length = graph.add_stand_in({Type::kInt32});
    checked(graph, Size::unknown(length, -Size::kMost / 2, Size::kMost / 2), range.first,
            range.second);
    return {.name = name, .value = length, .range = range};
  }

  const ImportOptions& options_;
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> ranges_;
  std::vector<GraphPort> ports_;
};

// Returns the shape that the user gave for `input`, either with --shape or by pinning the input to
// a tensor. Records the extent of each of the input's named dimensions in `symbols`.
std::optional<Shape> given_shape(const DeclaredInput& input, const ImportOptions& options,
                                 Symbols& symbols) {
  const Shape* shape = option_for(input, options.shapes);
  if (const Tensor* pinned = std::get_if<Tensor>(option_for(input, options.constants));
      shape == nullptr && pinned != nullptr)
    shape = &pinned->shape;
  if (shape == nullptr) return std::nullopt;
  for (std::size_t axis = 0;
       input.dimensions && axis < std::max(shape->size(), input.dimensions->size()); ++axis) {
    require(shape->size() == input.dimensions->size() &&
                (*input.dimensions)[axis].extent.value_or((*shape)[axis]) == (*shape)[axis],
            "the shape {} does not fit input '{}', which is {}", ingot::to_string(*shape),
            input.name, to_string(*input.dimensions));
    if (const std::string& symbol = (*input.dimensions)[axis].symbol; !symbol.empty())
      symbols.emplace(symbol, (*shape)[axis]);
  }
  return *shape;
}

// Returns the shape that follows from the declaration of `input` and the known `symbols`, or
// nothing if a dimension is still free. A free first axis is assumed to have extent 1, and
// `BatchAxis` checks that this assumption is safe.
std::optional<Shape> implied_shape(const DeclaredInput& input, const Symbols& symbols) {
  if (!input.dimensions) return std::nullopt;
  Shape shape;
  for (const Dimension& dimension : *input.dimensions) {
    const auto settled = symbols.find(dimension.symbol);
    if (!dimension.extent && settled == symbols.end() && !shape.empty()) return std::nullopt;
    shape.push_back(dimension.extent.value_or(settled != symbols.end() ? settled->second : 1));
  }
  return shape;
}

std::string advice_for(const DeclaredInput& input) {
  if (!input.dimensions)
    return fmt::format("input '{0}' has no declared shape; fix it with --shape {0}=1x...",
                       input.name);
  std::vector<std::string> example;
  for (const Dimension& d : *input.dimensions)
    example.push_back(d.extent ? std::to_string(*d.extent) : example.empty() ? "1" : "N");
  return fmt::format(
      "input '{0}' has a free dimension in {1}; fix it with --shape {0}={2}, where N may be a "
      "range such as 1..64",
      input.name, to_string(*input.dimensions), fmt::join(example, "x"));
}

template <typename Number>
Number parse_number(std::string_view word) {
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  Number number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  require(error == std::errc() && end == word.end(), "'{}' is not {}", word,
          std::integral<Number> ? "an integer" : "a number");
  return number;
}

template <typename Number>
std::vector<Number> parse_list(std::string_view text) {
  std::vector<Number> numbers;
  for (const auto word : std::views::split(text, ','))
    numbers.push_back(parse_number<Number>({word.begin(), word.end()}));
  return numbers;
}

Value pin(const std::variant<std::string, Tensor>& given, const TensorType& type, Graph& graph) {
  if (const auto* tensor = std::get_if<Tensor>(&given)) {
    require(tensor->type == type.element && tensor->shape == type.shape, "it is {} {}, not {} {}",
            ingot::to_string(tensor->type), ingot::to_string(tensor->shape),
            ingot::to_string(type.element), ingot::to_string(type.shape));
    return graph.add_constant(*tensor, type.quantization);
  }
  const auto& text = std::get<std::string>(given);
  Tensor one_or_all = type.element == Type::kInt64
                          ? Tensor::of({}, parse_list<std::int64_t>(text))
                          : Tensor::from_numbers(type.element, {}, parse_list<double>(text));
  const std::size_t count = one_or_all.bytes.size() / element_bytes(type.element);
  require(count == 1 || std::cmp_equal(count, type.count()),
          "it has {} values, and the input has {}", count, type.count());
  if (count != 1) one_or_all.shape = type.shape;
  return with_quantization(broadcast_to(graph.add_constant(std::move(one_or_all)), type.shape),
                           type.quantization);
}

}  // namespace

std::string to_string(const std::vector<Dimension>& dimensions) {
  std::vector<std::string> parts;
  parts.reserve(dimensions.size());
  for (const Dimension& d : dimensions)
    parts.push_back(d.extent ? std::to_string(*d.extent) : d.symbol.empty() ? "?" : d.symbol);
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

Values declare_inputs(const std::vector<DeclaredInput>& inputs, const ImportOptions& options,
                      Graph& graph) {
  check_names(inputs, options.shapes, "--shape");
  check_names(inputs, options.constants, "--constant");
  check_names(inputs, options.cameras, "--camera");
  check_names(inputs, options.microphones, "--audio");
  check_dimension_names(inputs, options);
  Symbols symbols = given_symbols(options);
  std::vector<std::optional<Shape>> shapes;
  shapes.reserve(inputs.size());
  for (const DeclaredInput& input : inputs) shapes.push_back(given_shape(input, options, symbols));

  InputLengths lengths(inputs, options);
  Values values;
  std::vector<std::string> problems;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const DeclaredInput& input = inputs[i];
    const std::optional<Shape> shape = shapes[i] ? shapes[i] : implied_shape(input, symbols);
    if (!shape) {
      problems.push_back(advice_for(input));
      continue;
    }
    const TensorType type{input.type, *shape, input.quantization};
    const auto* constant = option_for(input, options.constants);
    const auto* camera = option_for(input, options.cameras);
    try {
      require(constant == nullptr || camera == nullptr, "it cannot be a camera too");
      require(option_for(input, options.microphones) == nullptr ||
                  (constant == nullptr && camera == nullptr &&
                   option_for(input, options.states) == nullptr),
              "--audio cannot go with --constant, --camera or --state");
      values.push_back(constant != nullptr ? pin(*constant, type, graph)
                       : camera != nullptr
                           ? add_camera(graph, input.name, input.alias, type, *camera)
                           : graph.add_input(input.name, type, input.alias));
      values.back() = lengths.bound(input, values.back());
    } catch (const Error& error) {
      problems.push_back(fmt::format("{} '{}': {}",
                                     constant != nullptr ? "the constant for input" : "input",
                                     input.name, error.what()));
    }
  }
  require(problems.empty(), "{}", fmt::join(problems, "\n  "));
  std::ranges::copy(lengths.ports(), std::back_inserter(graph.inputs()));
  return values;
}

std::vector<FreeAxis> find_free_axes(const std::vector<DeclaredInput>& inputs,
                                     const ImportOptions& options) {
  Symbols symbols = given_symbols(options);
  std::vector<std::optional<Shape>> given;
  given.reserve(inputs.size());
  for (const DeclaredInput& input : inputs) given.push_back(given_shape(input, options, symbols));

  std::vector<FreeAxis> axes;
  const auto dimension_of = [&](const FreeAxis& free) {
    return inputs[free.input].dimensions.value_or(std::vector<Dimension>()).at(free.axis);
  };
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::optional<Shape> shape = given[i] ? given[i] : implied_shape(inputs[i], symbols);
    if (!shape) return {};
    const auto& dimensions = inputs[i].dimensions;
    for (std::size_t axis = 0; dimensions && axis < dimensions->size(); ++axis) {
      const Dimension& dimension = (*dimensions)[axis];
      if (!dimension.extent)
        axes.push_back({i, axis, *shape, !given[i] && !symbols.contains(dimension.symbol)});
    }
  }
  const auto may_lead = [&](const FreeAxis& free) {
    return free.axis == 0 && option_for(inputs[free.input], options.constants) == nullptr;
  };
  auto leader = std::ranges::find_if(
      axes, [&](const FreeAxis& free) { return may_lead(free) && free.is_assumed; });
  if (leader == axes.end()) leader = std::ranges::find_if(axes, may_lead);
  if (leader == axes.end()) return {};
  const std::int64_t rows = leader->shape[0];

  std::set<std::string> batch_symbols;
  for (const FreeAxis& free : axes) {
    if (free.axis == 0 && free.shape[0] == rows) batch_symbols.insert(dimension_of(free).symbol);
  }
  batch_symbols.erase("");
  std::erase_if(axes, [&](const FreeAxis& free) {
    return free.shape[free.axis] != rows ||
           (free.axis != 0 && !batch_symbols.contains(dimension_of(free).symbol));
  });
  return axes;
}

namespace {

// Returns the --constant flags that would make `x` a constant, or nothing if there are none.
std::string pinning_flags(Value x) {
  std::set<Value> sources{x};
  for (Values pending{x}; !pending.empty();) {
    const Value node = pending.back();
    pending.pop_back();
    std::ranges::copy_if(node->inputs, std::back_inserter(pending),
                         [&](Value input) { return sources.insert(input).second; });
  }
  std::vector<std::string> flags;
  for (const GraphPort& port : x->graph->inputs()) {
    const Value input = port.value;
    const bool is_data = input->count() > 64 && (is_float(input->element()) || input->rank() > 2);
    if (!is_data && !port.range && sources.erase(input) != 0)
      flags.push_back(fmt::format("--constant {}=VALUE", port.name));
  }
  // Any source that is left is the model's data, its state or the result of a refused node.
  if (flags.size() == x->graph->inputs().size() ||
      std::ranges::any_of(sources, [](Value source) { return source->is<op::Input>(); }))
    return {};
  return fmt::to_string(fmt::join(flags, " "));
}

}  // namespace

std::string advise_pinning(Value x) {
  const std::string flags = pinning_flags(x);
  return flags.empty() ? "export the model with a fixed value there"
                       : "if that is fixed, pin it with " + flags;
}

Values build_or_advise_pinning(Value x, const std::function<Values()>& build) {
  try {
    return build();
  } catch (const Error& error) {
    const std::string flags = pinning_flags(x);
    if (flags.empty()) throw;
    fail("{}; or, if its condition or count is fixed, pin that with {}", error.what(), flags);
  }
}

}  // namespace ingot
