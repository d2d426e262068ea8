// Implements `Call`, which gives an operator's import function checked access to a node's inputs
// and attributes.
#include <cmath>

#include "compiler/import/onnx/operators.h"

namespace ingot::onnx {

Value Call::operator[](std::size_t index) const {
  require(optional(index) != nullptr, "it lacks input {}", index);
  return inputs_[index];
}

Values Call::inputs() const {
  Values all{(*this)[0]};
  for (std::size_t i = 1; i < inputs_.size(); ++i) all.push_back((*this)[i]);
  return all;
}

Tensor Call::constant(std::size_t index) const {
  const Value input = (*this)[index];
  require(input->is_constant(),
          "its input '{}' must be known at compile time; if it comes from an input of the model, "
          "pin that with --constant",
          node_.inputs[index]);
  return input->tensor();
}

double Call::number(std::size_t index) const {
  const std::vector<double> numbers = constant(index).numbers();
  require(numbers.size() == 1, "its input '{}' must be one number", node_.inputs[index]);
  return numbers[0];
}

std::int64_t Call::whole_number(std::size_t index) const {
  const double value = number(index);
  require(std::abs(value) <= 0x1p53, "its input '{}' is out of range", node_.inputs[index]);
  return static_cast<std::int64_t>(value);
}

std::optional<Shape> Call::list(std::string_view name, std::size_t index) {
  return optional(index) != nullptr ? constant(index).integers() : find<Shape>(name);
}

Shape Call::required_list(std::string_view name, std::size_t index) {
  if (std::optional<Shape> found = list(name, index)) return *std::move(found);
  fail("it lacks '{}'", name);
}

const Attribute* Call::take(std::string_view name) {
  const auto found = node_.attributes.find(name);
  if (found == node_.attributes.end()) return nullptr;
  if (const auto* unreadable = std::get_if<Unreadable>(&found->second))
    fail("its attribute '{}': {}", name, unreadable->reason);
  taken_.emplace(name);
  return &found->second;
}

void Call::check_all_attributes_taken() const {
  for (const auto& attribute : node_.attributes) {
    require(taken_.contains(attribute.first), "its attribute '{}' is not supported",
            attribute.first);
  }
}

}  // namespace ingot::onnx
