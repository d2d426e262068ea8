// Collects the embedded sources that an export needs, and rewrites their includes for a flat
// folder.
#include "tools/export/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/expect.h"
#include "host/custom_kernels.h"
#include "kernels/catalog/catalog.h"

// The embedded source files, as pairs of a name and a text. Each string ends in a zero byte, and an
// empty name ends the list. carried_sources.cmake generates this array.
extern "C" const char ingot_carried_sources[];  // NOLINT(*-c-arrays, readability-identifier-naming)

namespace ingot::tools {
namespace {

using Carried = std::map<std::string_view, std::string_view>;

const Carried& carried() {
  static const Carried kAll = [] {
    Carried all;
    for (const char* next = ingot_carried_sources; *next != '\0';) {
      const std::string_view name = next;
      const std::string_view text = next + name.size() + 1;
      all.emplace(name, text);
      next += name.size() + text.size() + 2;
    }
    return all;
  }();
  return kAll;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result(text);
  for (std::size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size())
    result.replace(at, from.size(), to);
  return result;
}

// Returns the part of `line` between the first two characters that are any of `marks`.
std::string_view between(std::string_view line, std::string_view marks) {
  line.remove_prefix(std::min(line.find_first_of(marks), line.size() - 1) + 1);
  return line.substr(0, line.find_first_of(marks));
}

class Collector {
 public:
  Collector(const KernelNames& kernels, const Target& target, const std::string& name)
      : kernels_(kernels), target_(target), name_(name) {
    std::string config = replaced(carried_source("tools/export/config.h.in"), "@NAME@", name);
    if (!target.simd_macro.empty()) {
      config += fmt::format("\n#if {}{}{}\n#define {}\n#endif\n", target.detect,
                            target.simd_condition.empty() ? "" : " && ", target.simd_condition,
                            target.simd_macro);
    }
    put(flattened("config.h"), config);
    for (const char* folder : {"base/", "format/", "runtime/"}) add_folder(folder);
    for (const std::string_view kernel : kernels) {
      if (const Entry* entry = find_entry(kernel)) {
        add_folder(fmt::format("kernels/{}/", entry->family));
        continue;
      }
      add_header("ingot/operator_kernel.h");
      units_["small"] +=
          fmt::format("#include \"{}\"\nINGOT_OPERATOR_KERNEL({})\nINGOT_SHARE_KERNEL({})\n",
                      flattened("ingot/operator_kernel.h"), custom_operator_of(kernel), kernel);
    }
    put_units();
  }

  Texts take() { return std::move(files_); }

 private:
  // Returns the exported file name for `path`, with underscores for slashes. It starts with the
  // export's name, so that the object files of several exports can share a build folder.
  std::string flattened(std::string_view path) const {
    std::string flat = fmt::format("{}_{}", name_, path);
    std::ranges::replace(flat, '/', '_');
    return flat;
  }

  void put(const std::string& file, std::string_view text) {
    files_[file] =
        fmt::format("{} {}, under the Apache License 2.0.\n{}", kBanner, INGOT_VERSION, text);
  }

  // Adds the sources under `folder` that the target needs. Each becomes a `.inc` file, which is
  // included by one of the translation units that `put_units` writes.
  void add_folder(const std::string& folder) {
    if (!seen_.insert(folder).second) return;
    for (const auto part : std::views::split(carried_source("units.txt"), '\n')) {
      const std::string_view line(part.begin(), part.end());
      const std::string_view unit = line.substr(0, line.find(' '));
      const std::string_view path = line.substr(line.find(' ') + 1);
      const bool is_simd = unit == "simd" || unit == "int8";
      const bool is_for_another_target = target_.simd_macro.empty() ? is_simd : unit == "mcu";
      if (!path.starts_with(folder) || is_for_another_target) continue;
      const std::string file = replaced(flattened(path), ".cpp", ".inc");
      put(file, adapt(path));
      units_[unit] += fmt::format("#include \"{}\"\n", file);
    }
  }

  // Writes the same unity-build translation units as cmake/device_units.cmake. Each may define a
  // macro from which config.h sets its compiler options by pragmas.
  void put_units() {
    const auto put_unit = [&](std::string_view unit, std::string_view option,
                              const std::string& text) {
      put(flattened(fmt::format("{}.cpp", unit)),
          fmt::format("{}#include \"{}\"\n\n{}", option, flattened("config.h"), text));
    };
    constexpr std::string_view kByHand = "#define INGOT_IS_SCHEDULED_BY_HAND\n";
    const auto put_simd = [&](std::string_view isa, const std::string& includes) {
      if (includes.empty()) return;
      put_unit(isa, kByHand,
               fmt::format("#ifdef {0}\n#define INGOT_ISA {1}\n#define INGOT_ISA_{1}\n{2}#endif\n",
                           target_.simd_macro, isa, includes));
    };
    put_unit("fast", "", units_["fast"]);
    put_unit("small", "#define INGOT_FAVOURS_SIZE\n", units_["small"]);
    if (target_.simd_macro.empty())
      return put_unit("mcu", fmt::format("{}#define INGOT_KEEPS_POINTERS\n", kByHand),
                      units_["mcu"]);
    for (const std::string_view isa : target_.isas) put_simd(isa, units_["simd"] + units_["int8"]);
    for (const std::string_view isa : target_.int8_product_isas) put_simd(isa, units_["int8"]);
  }

  // Adds a header. A header in a folder under kernels/ also brings in that folder's sources.
  void add_header(std::string_view name) {
    if (!seen_.emplace(name).second) return;
    put(flattened(name), adapt(name));
    if (name.starts_with("kernels/")) add_folder(std::string(name.substr(0, name.rfind('/') + 1)));
  }

  // Returns the text of the embedded file `name`, adapted for export. Its includes are renamed for
  // the flat folder and added to the export, and kernel entries that are not needed are dropped.
  std::string adapt(std::string_view name) {
    std::string text;
    for (const auto part : std::views::split(carried_source(name), '\n')) {
      const std::string_view line(part.begin(), part.end());
      if (line.starts_with("INGOT_KERNEL(")) {
        if (const std::string_view entry = between(line, "(,"); kernels_.contains(entry))
          text += fmt::format("{}\nINGOT_SHARE_KERNEL({})\n", line, entry);
      } else if (line.starts_with("#include") && carried().contains(between(line, "\"<>"))) {
        add_header(between(line, "\"<>"));
        text += fmt::format("#include \"{}\"\n", flattened(between(line, "\"<>")));
      } else {
        text.append(line).append("\n");
      }
    }
    text.pop_back();
    if (name != "ingot/kernels.h" && name != "ingot/operator_kernel.h") return text;
    // Give each kernel's symbol a name private to this export. config.h.in explains why.
    return replaced(text, "\"ingot_kernel_", fmt::format("\"ingot_for_{}_kernel_", name_));
  }

  const KernelNames& kernels_;
  const Target& target_;
  std::string name_;
  std::set<std::string> seen_;
  // The `#include` lines of each translation unit, keyed by the unit's name.
  std::map<std::string_view, std::string> units_;
  Texts files_;
};

}  // namespace

std::string_view carried_source(std::string_view name) {
  expect(carried().contains(name));
  return carried().at(name);
}

Texts runtime_sources(const KernelNames& kernels, const Target& target, const std::string& name) {
  return Collector(kernels, target, name).take();
}

}  // namespace ingot::tools
