// Reads and checks the JSON files that describe custom operators.
#include "compiler/import/custom/description.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/import/custom/expression.h"
#include "compiler/import/word_list.h"
#include "host/error.h"
#include "host/os/file.h"
#include "host/os/library.h"
#include "host/print.h"

namespace ingot::custom {
namespace {

using Json = nlohmann::json;

// A value of the file, with the way to it for errors, such as "operators[0].inputs".
class Field {
 public:
  Field(const Json& json, std::string place) : json_(json), place_(std::move(place)) {}

  const Json& json() const { return json_; }
  void check(bool condition, std::string_view demand) const {
    require(condition, "{} {}", place_.empty() ? "it" : place_, demand);
  }
  // Throws unless this is an object whose keys are all in the space-separated list `keys`.
  void allow(std::string_view keys) const {
    check(json_.is_object(), "must be an object");
    for (const auto& item : json_.items()) {
      check(lists_word(keys, item.key()),
            fmt::format("has the unknown key '{}'; it may have: {}", printable(item.key()), keys));
    }
  }
  bool has(const char* key) const { return json_.contains(key); }
  Field operator[](const char* key) const {
    check(has(key), fmt::format("lacks the key '{}'", key));
    return {json_.at(key), place_.empty() ? key : fmt::format("{}.{}", place_, key)};
  }
  std::vector<Field> items() const {
    check(json_.is_array(), "must be a list");
    std::vector<Field> all;
    for (const Json& item : json_)
      all.emplace_back(item, fmt::format("{}[{}]", place_, all.size()));
    return all;
  }
  // Returns the items of the list `key`, which may be absent.
  std::vector<Field> items(const char* key) const {
    return has(key) ? (*this)[key].items() : std::vector<Field>();
  }
  std::string text() const {
    check(json_.is_string() && !json_.get<std::string>().empty(),
          "must be a string, and not empty");
    return json_.get<std::string>();
  }
  std::string text(const char* key, const std::string& otherwise = {}) const {
    return has(key) ? (*this)[key].text() : otherwise;
  }
  std::string identifier() const {
    check(is_identifier(text()), "must be a name of letters, digits and underscores");
    return text();
  }

 private:
  const Json& json_;
  std::string place_;
};

Type read_type(const Field& field) {
  std::vector<std::string_view> names(kTypeCount);
  for (std::size_t i = 0; i < kTypeCount; ++i) names[i] = to_string(static_cast<Type>(i));
  const auto found = std::ranges::find(names, field.text());
  field.check(found != names.end(), fmt::format("must be one of {}", fmt::join(names, ", ")));
  return static_cast<Type>(found - names.begin());
}

Operand read_operand(const Field& field) {
  field.allow("name type shape");
  Operand operand{field["name"].identifier(), read_type(field["type"])};
  for (const Field& axis : field["shape"].items()) {
    axis.check(axis.json().is_string() || axis.json().is_number_unsigned(),
               "must be a whole number or a string");
    const std::string text = axis.json().is_string() ? axis.text() : axis.json().dump();
    if (text.ends_with("...")) {
      axis.check(operand.leading.empty() && operand.extents.empty(),
                 "has '...', which only the first axis may have");
      operand.leading = text.substr(0, text.size() - 3);
      axis.check(is_identifier(operand.leading), "must have a name before '...'");
    } else {
      operand.extents.push_back(text);
    }
  }
  return operand;
}

std::vector<Operand> read_operands(const std::vector<Field>& fields) {
  std::vector<Operand> operands(fields.size());
  std::ranges::transform(fields, operands.begin(), read_operand);
  return operands;
}

Setting read_default(const Field& field) {
  if (field.json().is_string()) return field.text();
  std::vector<double> numbers;
  for (const Field& item : field.json().is_array() ? field.items() : std::vector{field}) {
    const Json& json = item.json();
    item.check(json.is_number() || json.is_boolean(), "must be a number");
    numbers.push_back(json.is_boolean() ? (json.get<bool>() ? 1 : 0) : json.get<double>());
  }
  return numbers;
}

bool names_axis(const std::vector<Operand>& inputs, const std::string& name) {
  return std::ranges::any_of(inputs, [&](const Operand& input) {
    return input.leading == name || std::ranges::count(input.extents, name) != 0;
  });
}

Parameter read_parameter(const Field& field, const std::vector<Operand>& inputs) {
  constexpr std::size_t kMostCount = 1 << 16;
  field.allow("name type count value attribute default choices");
  Parameter parameter{field["name"].identifier(), read_type(field["type"])};
  field["type"].check(parameter.type != Type::kFloat16, "cannot be float16, which C lacks");
  if (field.has("count")) {
    const Json& count = field["count"].json();
    parameter.count = count.is_number_unsigned() ? count.get<std::size_t>() : 0;
    field["count"].check(parameter.count >= 1 && parameter.count <= kMostCount,
                         fmt::format("must be a whole number from 1 to {}", kMostCount));
  }
  const bool is_attribute = field.has("attribute") || field.has("default") || field.has("choices");
  field.check(!is_attribute || !field.has("value"),
              "has a 'value', and so cannot have 'attribute', 'default' or 'choices'");
  parameter.value = field.text(
      "value", !is_attribute && names_axis(inputs, parameter.name) ? parameter.name : "");
  if (parameter.value.empty()) parameter.attribute = field.text("attribute", parameter.name);
  if (field.has("default")) parameter.otherwise = read_default(field["default"]);
  for (const Field& choice : field.items("choices")) parameter.choices.push_back(choice.text());
  return parameter;
}

template <typename Named>
void check_distinct(const Field& field, const std::vector<Named>& list,
                    std::set<std::string>& seen) {
  for (const Named& item : list)
    field.check(seen.insert(item.name).second, fmt::format("uses the name '{}' twice", item.name));
}

Description read_operator(const Field& field) {
  field.allow("name onnx tflite inputs outputs state parameters ignore");
  Description own{.name = field["name"].text(),
                  .onnx = field.text("onnx"),
                  .tflite = field.text("tflite"),
                  .inputs = read_operands(field["inputs"].items()),
                  .outputs = read_operands(field["outputs"].items()),
                  .state = read_operands(field.items("state"))};
  field["name"].check(is_operator_name(own.name),
                      "must be a lower-case letter and up to 47 more, digits or underscores");
  field.check(!own.onnx.empty() || !own.tflite.empty(), "needs the key 'onnx' or 'tflite'");
  for (const char* side : {"inputs", "outputs"}) {
    const std::size_t count = field[side].json().size();
    field[side].check(count != 0, "must not be empty");
    field[side].check(count + own.state.size() <= kMaxInputs,
                      fmt::format("and the state may have {} operands together", kMaxInputs));
  }
  for (const Field& item : field.items("parameters"))
    own.parameters.push_back(read_parameter(item, own.inputs));
  for (const Field& item : field.items("ignore")) own.ignored.insert(item.text());
  std::set<std::string> operands;
  std::set<std::string> members;
  for (const auto* list : {&own.inputs, &own.outputs, &own.state})
    check_distinct(field, *list, operands);
  check_distinct(field, own.parameters, members);
  return own;
}

Json parse_json(const Bytes& file) {
  // The library would keep only the last value of a repeated key.
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    constexpr int kMostDepth = 16;
    require(depth <= kMostDepth, "it is nested more than {} deep", kMostDepth);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key) {
      require(keys.back().insert(parsed.get<std::string>()).second,
              "an object has the key '{}' twice", printable(parsed.get<std::string>()));
    }
    return true;
  };
  try {
    return Json::parse(std::string_view(reinterpret_cast<const char*>(file.data()), file.size()),
                       watch);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();  // It starts with a code in brackets.
    fail("it is neither JSON nor a shared library: {}",
         printable(cause.substr(cause.find(' ') + 1)));
  }
}

void read_file_into(const std::filesystem::path& path, std::vector<Description>& all) {
  const Bytes file = read_file(path);
  try {
    const Json json = parse_json(file);
    const Field root(json, "");
    root.allow("operators");
    for (const Field& field : root["operators"].items()) {
      Description own = read_operator(field);
      field.check(std::ranges::count(all, own.name, &Description::name) == 0,
                  fmt::format("describes '{}' a second time", own.name));
      all.push_back(std::move(own));
    }
  } catch (const Error& error) {
    fail("in {}, {}", path.string(), error.what());
  }
}

}  // namespace

std::vector<Description> read_descriptions(const OperatorFiles& files) {
  std::vector<Description> all;
  OperatorFiles libraries;
  for (const std::filesystem::path& path : files) {
    if (is_machine_code(path)) {
      libraries.push_back(path);
    } else {
      read_file_into(path, all);
    }
  }
  for (const std::filesystem::path& library : libraries) {
    require(!all.empty(),
            "{} is only the code; also give --operators the JSON file that describes it",
            library.string());
    const auto is_in_it = [&](const Description& own) {
      return find_host_build({library}, own.name) != nullptr;
    };
    require(std::ranges::any_of(all, is_in_it),
            "{} has none of the operators that are described; its C code needs a line such as "
            "INGOT_OPERATOR({}, ...)",
            library.string(), all[0].name);
  }
  for (Description& own : all) own.host_build = find_host_build(libraries, own.name);
  return all;
}

Overloads overloads_of(const std::vector<Description>& all, std::string Description::* format,
                       std::string_view name) {
  Overloads found;
  for (const Description& own : all) {
    if (!name.empty() && own.*format == name) found.push_back(&own);
  }
  return found;
}

}  // namespace ingot::custom
