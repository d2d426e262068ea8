// Words an evaluation, and draws its confusion matrix and its layers' errors.
#include "tools/report/evaluation.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "host/print.h"
#include "tools/report/report.h"

namespace ingot::tools {
namespace {

using Confusion = std::pair<std::pair<std::size_t, std::size_t>, std::size_t>;

double percent(std::size_t part, std::size_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

std::vector<Confusion> commonest_mistakes(const Evaluation& evaluation, std::size_t most) {
  std::vector<Confusion> mistakes;
  std::ranges::copy_if(evaluation.confusion, std::back_inserter(mistakes),
                       [](const auto& cell) { return cell.first.first != cell.first.second; });
  std::ranges::stable_sort(mistakes, std::greater(), &Confusion::second);
  mistakes.resize(std::min(mistakes.size(), most));
  return mistakes;
}

std::string draw_confusion(const Evaluation& evaluation) {
  // Of very many classes, the matrix has those in the commonest mistakes.
  constexpr std::size_t kMostClasses = 50;
  std::set<std::size_t> shown;
  std::map<std::size_t, std::size_t> totals;
  for (const auto& [cell, count] : evaluation.confusion)
    shown.insert({cell.first, cell.second}), totals[cell.first] += count;
  const bool is_cut = shown.size() > kMostClasses;
  if (is_cut) shown.clear();
  for (const auto& [cell, count] : commonest_mistakes(evaluation, is_cut ? kMostClasses / 2 : 0))
    shown.insert({cell.first, cell.second});

  const auto name = [&](std::size_t number) {
    return escape_html(printable(evaluation.name_of(number)));
  };
  std::string text = fmt::format(
      "<h2>Confusion</h2>\n<p>A row is {}, and a column is the plan's class.{}\n<table>\n<tr><th>",
      evaluation.right ? "a label" : "the other's class",
      is_cut ? " Only the classes of the commonest mistakes are shown." : "");
  for (const std::size_t column : shown)
    text += fmt::format("<th class=\"number\">{}", name(column));
  for (const std::size_t row : shown) {
    text += fmt::format("\n<tr><th>{}", name(row));
    for (const std::size_t column : shown) {
      const auto found = evaluation.confusion.find({row, column});
      text += found == evaluation.confusion.end()
                  ? "<td>"
                  : fmt::format(
                        R"html(<td class="number" style="background: hsl({} 60% {:.0f}%)">{})html",
                        row == column ? 140 : 0,
                        97 - 3.5 * std::sqrt(percent(found->second, totals[row])), found->second);
    }
  }
  return text + "\n</table>\n";
}

std::string draw_layers(const Evaluation& evaluation) {
  const double most = std::max(
      std::ranges::max(evaluation.layers, {}, &std::pair<std::string, double>::second).second,
      0.01);
  std::string text =
      "<h2>Each layer's error</h2>\n<p>It is a share of the tensor's spread, once each channel has "
      "the gain and the offset that fit best. "
      "It includes what earlier layers passed on, so look for where it jumps.\n<table>\n";
  for (const auto& [name, error] : evaluation.layers) {
    text += fmt::format(
        R"(<tr><td class="number">{:.1f}%<td><div style="width: {:.1f}em; height: 1em; background: #d9774b"></div><td>{})"
        "\n",
        100 * error, 24 * error / most, escape_html(printable(name)));
  }
  return text + "</table>\n";
}

}  // namespace

std::string to_text(const Evaluation& evaluation) {
  std::vector<Row> rows;
  const auto add = [&](std::string_view name, const std::optional<std::size_t>& count,
                       std::string_view meaning) {
    if (count)
      rows.push_back({std::string(name),
                      fmt::format("{:.2f}%", percent(*count, evaluation.examples)),
                      fmt::format("{} {}", with_commas(*count), meaning)});
  };
  add("accuracy", evaluation.right, "have the class of their label");
  add("the other's", evaluation.others_right, "do so in the other");
  add("agreement", evaluation.agreeing, "have the same class in both");
  if (evaluation.error)
    rows.push_back({"error", fmt::format("{:.2f}%", 100 * *evaluation.error),
                    "of the spread of the other's outputs"});
  std::string text = fmt::format("{}\n{}", count_of(evaluation.examples, "example"),
                                 format_table("<><", std::move(rows)));
  std::string_view lead = "The commonest mistakes:\n";
  for (const auto& [cell, count] : commonest_mistakes(evaluation, 3)) {
    text += fmt::format("{}  '{}' was taken for '{}' in {}\n", std::exchange(lead, ""),
                        printable(evaluation.name_of(cell.first)),
                        printable(evaluation.name_of(cell.second)), with_commas(count));
  }
  return text;
}

std::string to_html(const Evaluation& evaluation, std::string_view title) {
  return fmt::format("{}<pre>{}</pre>\n{}{}", begin_page(title), escape_html(to_text(evaluation)),
                     evaluation.confusion.empty() ? "" : draw_confusion(evaluation),
                     evaluation.layers.empty() ? "" : draw_layers(evaluation));
}

}  // namespace ingot::tools
