// Finds the invocations that write each element in view, and formats them as a grid or a page.
#include "tools/report/tile_views.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "format/schema.h"
#include "host/error.h"
#include "host/print.h"

namespace ingot::tools {
namespace {

bool overlaps(const Invocation& writer, const Viewport& view) {
  const auto meet = [&](std::uint64_t Cell::* axis) {
    return std::max(writer.first.*axis, view.first.*axis) <
           std::min(writer.first.*axis + writer.size.*axis, view.first.*axis + view.size.*axis);
  };
  return meet(&Cell::row) && meet(&Cell::column);
}

// Returns the invocations that write each element of `view`, with the elements in row-major order.
std::vector<std::vector<std::uint64_t>> find_writers(const Geometry& geometry,
                                                     const Viewport& view) {
  std::vector<std::vector<std::uint64_t>> writers(view.size.row * view.size.column);
  for (std::uint64_t i = 0; i < geometry.invocations(); ++i) {
    const Invocation writer = locate(geometry, i);
    if (!overlaps(writer, view)) continue;
    for (std::uint64_t at = 0; at < writer.size.row * writer.size.column; ++at) {
      // For an element above or left of the view, the unsigned subtraction wraps around, so the
      // bounds check below rejects that element too.
      const std::uint64_t row = writer.first.row + at / writer.size.column - view.first.row;
      const std::uint64_t column =
          writer.first.column + at % writer.size.column - view.first.column;
      if (row < view.size.row && column < view.size.column)
        writers[row * view.size.column + column].push_back(i);
    }
  }
  return writers;
}

bool is_inside(const Geometry& geometry, const Cell& cell) {
  return cell.row < geometry.layers * geometry.size.row && cell.column < geometry.size.column;
}

struct Label {
  std::string text;
  int colour = 0;  // The background, as an index into a terminal's 256 colours. Zero means none.
};

Label label_of(const Geometry& geometry, const Cell& cell,
               const std::vector<std::uint64_t>& writers) {
  constexpr int kRed = 203;
  constexpr std::array kPastels{153, 157, 229, 183, 223, 159, 189};
  if (writers.empty()) return is_inside(geometry, cell) ? Label{"--", kRed} : Label{};
  const std::uint64_t group = writers[0] / geometry.group_size();
  const std::string text = fmt::format("{}.{}", group, writers[0] % geometry.group_size());
  if (!is_inside(geometry, cell)) return {"!" + text, kRed};
  if (writers.size() > 1) return {"*" + text, kRed};
  const Cell place = locate(geometry, writers[0]).group;
  return {text, kPastels[(place.column + 3 * place.row) % kPastels.size()]};
}

std::string list_writers(const Geometry& geometry, const Cell& cell,
                         const std::vector<std::uint64_t>& writers) {
  const std::string element = fmt::format("row {}, column {}: ", cell.row, cell.column);
  std::string lines = writers.empty() && is_inside(geometry, cell) ? element + "missed\n" : "";
  for (const std::uint64_t i : writers) {
    const Invocation w = locate(geometry, i);
    lines += fmt::format(
        "{}workgroup {} (row {}, column {}), invocation {} (local row {}, column {}){}\n", element,
        i / geometry.group_size(), w.group.row, w.group.column, i % geometry.group_size(),
        w.local.row, w.local.column,
        !is_inside(geometry, cell) ? ": out of bounds"
        : writers.size() > 1       ? ": written twice"
                                   : "");
  }
  return lines;
}

constexpr std::string_view kPage =
#include "tools/report/tile_page.html.inc"
    ;

}  // namespace

void check_size(const Geometry& g) {
  const auto area = [](const Cell& size) { return Count(size.row) * size.column; };
  const Count elements = area(g.size) * g.layers;
  const Count invocations = area(g.groups) * area(g.local);
  const Count writes = invocations * area(g.tile);
  require(elements.value() != 0 && writes.value() != 0, "the geometry is empty");
  const bool is_exact_order = g.order != Geometry::Order::kGrid;
  require(std::max(elements.value(), (is_exact_order ? invocations : writes).value()) <=
              kMaxRegionBytes,
          "the geometry has more than {} elements or writes", with_commas(kMaxRegionBytes));
}

Geometry geometry_of(const Plan& plan, std::size_t step) {
  fb::DispatchT dispatch;
  at(plan.root().steps(), step).dispatch()->UnPackTo(&dispatch);
  const Geometry geometry = ingot::geometry_of(dispatch);
  check_size(geometry);
  return geometry;
}

std::string describe(const Geometry& g) {
  return fmt::format(
      "{}{} rows x {} columns; {}x{} workgroups of {}x{} invocations, which each write {} x {}\n",
      g.layers == 1 ? "" : fmt::format("{} matrices, one below another, of ", g.layers), g.size.row,
      g.size.column, g.groups.column, g.groups.row, g.local.column, g.local.row, g.tile.row,
      g.tile.column);
}

Cell extent_of(const Geometry& geometry) {
  Cell extent{geometry.layers * geometry.size.row, geometry.size.column};
  if (geometry.is_guarded) return extent;
  const Invocation last = locate(geometry, geometry.invocations() - 1);
  return {std::max(extent.row, last.first.row + last.size.row),
          std::max(extent.column, last.first.column + last.size.column)};
}

std::string to_text(const Geometry& geometry, const Viewport& view, bool has_colour, bool lists) {
  const auto writers = find_writers(geometry, view);
  std::vector<Label> labels;
  std::string list;
  std::size_t width = fmt::formatted_size("{}", view.first.column + view.size.column - 1);
  for (std::size_t i = 0; i < writers.size(); ++i) {
    const Cell cell{view.first.row + i / view.size.column,
                    view.first.column + i % view.size.column};
    width = std::max(width, labels.emplace_back(label_of(geometry, cell, writers[i])).text.size());
    if (lists) list += list_writers(geometry, cell, writers[i]);
  }
  const std::size_t margin = fmt::formatted_size("{}", view.first.row + view.size.row - 1);
  std::string text(margin + 1, ' ');
  for (std::uint64_t i = 0; i < view.size.column; ++i)
    text += fmt::format(" {:>{}}", view.first.column + i, width);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (i % view.size.column == 0)
      text += fmt::format("\n{:>{}} ", view.first.row + i / view.size.column, margin);
    const std::string cell = fmt::format(" {:>{}}", labels[i].text, width);
    text += has_colour && labels[i].colour != 0
                ? fmt::format("\033[30;48;5;{}m{}\033[0m", labels[i].colour, cell)
                : cell;
  }
  return fmt::format(
      "{}\n\nG.I is invocation I of workgroup G, at local row I / {} and column I % {}; the axes "
      "are the global row and column.\n"
      "-- is missed, * written twice, and ! out of bounds.\n{}",
      text, geometry.local.column, geometry.local.column, list);
}

std::string to_html(const Geometry& geometry, const Viewport& view, std::string_view title,
                    std::string_view summary) {
  std::string writers;
  for (std::uint64_t i = 0; i < geometry.invocations(); ++i) {
    const Invocation w = locate(geometry, i);
    if (!overlaps(w, view)) continue;
    writers += fmt::format("[{},{},{},{},{},{},{},{}],", w.group.row, w.group.column, w.local.row,
                           w.local.column, w.first.row, w.first.column, w.size.row, w.size.column);
  }
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta "
      "charset=\"utf-8\">\n<title>{0}</title>\n<h1>{0}</h1>\n<pre>{1}</pre>\n"
      "<script>const map = {{rows: {2}, columns: {3}, top: {4}, left: {5}, height: {6}, width: "
      "{7}, writers: [{8}]}};</script>{9}",
      escape_html(title), escape_html(summary), geometry.layers * geometry.size.row,
      geometry.size.column, view.first.row, view.first.column, view.size.row, view.size.column,
      writers, kPage);
}

}  // namespace ingot::tools
