// What `ingot evaluate` found, and its text, JSON and page.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ingot::tools {

struct Evaluation {
  std::size_t examples = 0;
  // The examples whose class is their label, for the plan and for what it is compared against.
  std::optional<std::size_t> right;
  std::optional<std::size_t> others_right;
  // The examples to which both give the same class.
  std::optional<std::size_t> agreeing;
  // The error of the worst output, over the spread of the other's.
  std::optional<double> error;
  std::vector<std::string> classes;
  // How often each class, the label or else the other's, was taken for each.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> confusion;
  // The error of each tensor that both compute, in the plan's order.
  std::vector<std::pair<std::string, double>> layers;

  std::string name_of(std::size_t number) const {
    return number < classes.size() ? classes[number] : std::to_string(number);
  }
};

std::string to_text(const Evaluation& evaluation);
std::string to_json(const Evaluation& evaluation);
std::string to_html(const Evaluation& evaluation, std::string_view title);

}  // namespace ingot::tools
