// Renders a `Report` as the HTML page of `ingot inspect --html`.
#include <fmt/format.h>

#include <map>

#include "format/schema.h"
#include "tools/files/plan_file.h"
#include "tools/report/tables.h"
#include "tools/report/tile_views.h"

namespace ingot::tools {
namespace {

constexpr std::string_view kHead = R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<style>
  body { font: 15px system-ui, sans-serif; margin: 2em auto; padding: 0 1em; max-width: 76em; color: #222; background: #fff; }
  h1 { font-size: 1.4em; overflow-wrap: anywhere; }
  h2 { font-size: 1.1em; margin-top: 1.8em; }
  h2::first-letter { text-transform: uppercase; }
  pre { white-space: pre-wrap; overflow-wrap: anywhere; }
  table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
  td, th { padding: 0.2em 0.7em; text-align: left; vertical-align: top; border-bottom: 1px solid #eee; }
  td:not(:last-child) { white-space: nowrap; }
  p, td:last-child { overflow-wrap: anywhere; }
  .number { text-align: right; white-space: nowrap; }
  .peak { background: #fde8e8; }
  svg { width: 100%; font-size: 12px; }
  svg rect:hover { stroke: #000; }
  summary { cursor: pointer; overflow-wrap: anywhere; }
  iframe { width: 100%; height: 46em; border: 1px solid #ccc; }
</style>
<script>
function show(details, number) {
  details.lastElementChild.srcdoc ||= document.getElementById("map" + number).content.textContent;
}
</script>
)html";

std::string as_text(std::string_view name) { return escape_html(printable(name)); }

// The horizontal extent of the drawings that have a column for each step.
constexpr double kPlotLeft = 80;
constexpr double kPlotWidth = 1000;

double x_of_step(const Report& report, std::int64_t step) {
  return kPlotLeft +
         kPlotWidth * static_cast<double>(step + 1) / static_cast<double>(report.steps.size() + 2);
}

// Draws the lifetimes in `part`, which is one pool or the whole arena.
std::string draw_arena(const Report& report, const PoolInfo& part) {
  constexpr double kTop = 24;
  constexpr double kHeight = 400;
  const auto steps = static_cast<std::int64_t>(report.steps.size());
  const std::size_t arena_bytes = std::max<std::size_t>(part.bytes, 1);
  const auto x = [&](std::int64_t step) { return x_of_step(report, step); };
  const auto y = [&](std::size_t address) {
    return kTop + kHeight * (1 - static_cast<double>(address) / static_cast<double>(arena_bytes));
  };
  std::string svg = fmt::format(
      R"(<svg viewBox="0 0 1100 470" role="img" aria-label="lifetimes against addresses">)"
      R"(<rect x="{}" y="{}" width="{}" height="{}" fill="#f6f6f6"/>)",
      kPlotLeft, kTop, kPlotWidth, kHeight);
  for (Lifetime life : report.lifetimes) {
    life.begin = std::clamp(life.begin, part.offset, part.offset + part.bytes) - part.offset;
    life.end = std::clamp(life.end, part.offset, part.offset + part.bytes) - part.offset;
    if (life.begin == life.end) continue;
    const std::string owner =
        life.first < 0
            ? "an input"
            : fmt::format("{}step {} '{}'", life.is_scratch ? "the scratch of " : "", life.first,
                          as_text(report.plan.step(static_cast<std::size_t>(life.first)).name));
    const std::string colour =
        life.is_scratch ? "#999" : fmt::format("hsl({} 55% 68%)", 40 + (life.first + 1) * 67 % 280);
    svg += fmt::format(
        R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}"><title>{}: {} bytes from {}</title></rect>)"
        "\n",
        x(life.first), y(life.end), x(life.last + 1) - x(life.first),
        std::max(y(life.begin) - y(life.end), 0.5), colour, owner,
        with_commas(life.end - life.begin), with_commas(life.begin));
  }
  const auto label = [&](double at_x, double at_y, std::string_view anchor, std::string_view text) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", at_x, at_y,
                       anchor, text);
  };
  const auto middle = [&](std::int64_t step) { return (x(step) + x(step + 1)) / 2; };
  for (std::size_t i = 0; i <= 4; ++i)
    label(kPlotLeft - 6, y(arena_bytes * i / 4) + 4, "end", with_commas(arena_bytes * i / 4));
  for (std::int64_t i = 0; i < steps; i += (steps + 24) / 25)
    label(middle(i), y(0) + 16, "middle", std::to_string(i));
  label(kPlotLeft - 6, kTop - 14, "end", "address");
  label(kPlotLeft + kPlotWidth / 2, y(0) + 36, "middle", "step");
  if (steps == 0 || part.bytes != report.plan.arena_bytes()) return svg + "</svg>\n";
  const double peak = middle(static_cast<std::int64_t>(report.peak_step));
  svg += fmt::format(
      R"(<path d="M{:.1f} {}v{}" stroke="#c00" stroke-width="2" stroke-dasharray="6 4"/>)", peak,
      kTop - 6, kHeight + 6);
  label(peak, kTop - 10, peak < kPlotLeft + kPlotWidth / 2 ? "start" : "end",
        fmt::format("peak: {} bytes", with_commas(report.steps[report.peak_step].live_bytes)));
  return svg + "</svg>\n";
}

// Draws a bar for each step's accesses to `pool`. The bars of all pools have the same scale.
std::string draw_traffic(const Report& report, const PoolReport& pool) {
  constexpr double kHeight = 80;
  std::uint64_t most = 1;
  for (const PoolReport& each : report.pools) {
    for (const std::uint64_t count : each.accesses_of_steps) most = std::max(most, count);
  }
  std::string svg =
      fmt::format(R"(<svg viewBox="0 0 1100 {0}" role="img" aria-label="accesses in each step">)"
                  R"(<rect x="{1}" width="{2}" height="{0}" fill="#f6f6f6"/>)"
                  R"(<text x="{3}" y="12" text-anchor="end">accesses</text>)",
                  kHeight, kPlotLeft, kPlotWidth, kPlotLeft - 6);
  for (std::int64_t step = 0; const std::uint64_t count : pool.accesses_of_steps) {
    const double x = x_of_step(report, step);
    const double height = kHeight * static_cast<double>(count) / static_cast<double>(most);
    svg += fmt::format(
        R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="#58a"><title>step {}: about {}</title></rect>)"
        "\n",
        x, kHeight - height, x_of_step(report, step + 1) - x, height, step, with_commas(count));
    ++step;
  }
  return svg + "</svg>\n";
}

std::string draw_pools(const Report& report) {
  std::string text;
  for (const PoolReport& pool : report.pools) {
    text += fmt::format("<p>{}\n", escape_html(describe(pool)));
    if (pool.info.bytes != 0) text += draw_arena(report, pool.info) + draw_traffic(report, pool);
  }
  return text;
}

std::string draw_flash(const Report& report) {
  std::string svg = R"(<svg viewBox="0 0 1000 24" role="img" aria-label="shares of the flash">)";
  double x = 0;
  int hue = 200;
  for (const auto& [what, bytes] : report.flash) {
    const double width =
        1000 * static_cast<double>(bytes) / static_cast<double>(report.plan.bytes().size());
    svg += fmt::format(
        R"svg(<rect x="{:.1f}" width="{:.1f}" height="24" fill="hsl({} 55% 72%)"><title>{}</title></rect>)svg",
        x, width, hue, what);
    if (width > 7.0 * static_cast<double>(what.size()))
      svg += fmt::format(R"(<text x="{:.1f}" y="16">{}</text>)", x + 6, what);
    x += width;
    hue += 67;
  }
  return svg + "</svg>\n";
}

std::string draw_table(const Table& table, std::optional<std::size_t> marked) {
  const auto draw_row = [&](const Row& row, std::string_view tag, bool is_marked) {
    std::string text = is_marked ? R"(<tr class="peak">)" : "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i)
      text += fmt::format("<{}{}>{}", tag, table.alignment[i] == '>' ? R"( class="number")" : "",
                          as_text(row[i]));
    return text + "\n";
  };
  std::string text = "<table>" + draw_row(table.heads, "th", false);
  for (std::size_t i = 0; i < table.rows.size(); ++i)
    text += draw_row(table.rows[i], "td", i == marked);
  return text + "</table>\n";
}

// Returns the HTML section with a tile map for each shader step. Each map is an embedded page that
// loads when the user expands it. Steps whose maps are identical share one page.
std::string draw_tile_maps(const Plan& plan) {
  std::string text =
      "<h2>Tile maps</h2>\n<p>Each shows its output's first rows and columns; <code>ingot "
      "tiles</code> shows any.\n";
  std::map<std::string, std::size_t> pages;
  for (std::size_t i = 0; i < plan.step_count(); ++i) {
    if (!plan.step(i).has_shader) continue;
    const Geometry geometry = geometry_of(plan, i);
    const Cell extent = extent_of(geometry);
    const Viewport view{
        {}, {std::min<std::uint64_t>(extent.row, 12), std::min<std::uint64_t>(extent.column, 32)}};
    const auto [page, is_new] =
        pages.try_emplace(to_html(geometry, view, "tile map", describe(geometry)), pages.size());
    if (is_new)
      text += fmt::format(R"(<template id="map{}">{}</template>)", page->second,
                          escape_html(page->first));
    text += fmt::format(
        R"html(<details ontoggle="show(this, {})"><summary>step {} '{}' ({})</summary><iframe title="tile map"></iframe></details>)html"
        "\n",
        page->second, i, as_text(plan.step(i).name), plan.step(i).kernel->name);
  }
  return text;
}

}  // namespace

std::string begin_page(std::string_view title) {
  return fmt::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n", kHead, as_text(title));
}

std::string to_html(const Report& report, std::string_view title) {
  std::string page = fmt::format("{}<pre>{}{}</pre>\n", begin_page(title),
                                 escape_html(describe_costs(title, report.plan)),
                                 report.fit ? escape_html(report.fit->summary) : "");
  page +=
      fmt::format("<h2>The arena</h2>\n<p>{} Point at a block for its owner; grey is scratch.\n{}",
                  escape_html(describe_peak(report)),
                  report.pools.empty() ? draw_arena(report, {.bytes = report.plan.arena_bytes()})
                                       : draw_pools(report));
  for (const Table& table : tables_of(report)) {
    page += fmt::format("<h2>{}</h2>\n{}", table.title,
                        table.title.starts_with("flash") ? draw_flash(report) : "");
    page +=
        draw_table(table, table.title == "steps" ? std::optional(report.peak_step) : std::nullopt);
  }
  return page + (report.plan.has_shaders() ? draw_tile_maps(report.plan) : "") + "</html>\n";
}

}  // namespace ingot::tools
