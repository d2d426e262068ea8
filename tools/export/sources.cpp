// Joins the embedded sources that an export needs. The text has the standard headers first, then
// Ingot's headers, each after those that it includes, and then the sources. Last come the SIMD
// loops, once for each instruction set.
#include "tools/export/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "host/custom_kernels.h"
#include "kernels/catalog/catalog.h"
#include "tools/export/carried.h"

namespace ingot::tools {
namespace {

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

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const auto part : std::views::split(text, '\n'))
    lines.emplace_back(part.begin(), part.end());
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::string folder_of(std::string_view path) {
  return std::string(path.substr(0, path.rfind('/') + 1));
}

// Returns the macro of config.h.in that sets the compiler's options for a file, if any. `unit` is
// that of cmake/device_units.cmake, and is empty for a header.
std::string_view options_for(std::string_view path, std::string_view unit) {
  const bool is_plumbing = path.ends_with("_generated.h") || path.starts_with("kernels/entry/") ||
                           path.starts_with("kernels/control/");
  if (path.starts_with("kernels/") && !is_plumbing) return "INGOT_KERNEL_OPTIONS";
  return unit == "small" ? "INGOT_SMALL_OPTIONS" : "";
}

// Returns the text that stands in for the C++ library if the compiler has none.
std::string own_cxx_library() {
  std::string text = "\n#if !__has_include(<algorithm>)\n#define INGOT_OWN_CXX_LIBRARY\n";
  for (const char* part : {"types", "numbers", "containers", "algorithms", "for_flatbuffers"}) {
    const std::string path = fmt::format("tools/export/std/{}.h", part);
    text += fmt::format("\n// ---- {}\n{}", path, carried_source(path));
  }
  return text + "#endif\n";
}

class Amalgam {
 public:
  Amalgam(const RuntimeChoice& choice, const Target& target) : choice_(choice), target_(target) {
    for (const char* folder : {"base/", "format/", "runtime/"}) add_folder(folder);
    for (const std::string_view kernel : choice.kernels) {
      if (const Entry* entry = find_entry(kernel)) {
        add_folder(fmt::format("kernels/{}/", entry->family));
      } else if (choice.is_direct) {
        add_header("runtime/direct/operator.h");
      } else {
        add_header("ingot/operator_kernel.h");
        operators_ += fmt::format("INGOT_OPERATOR_KERNEL({})\nINGOT_SHARE_KERNEL({})\n",
                                  custom_operator_of(kernel), kernel);
      }
    }
    if (target.simd_macro.empty()) return;
    for (const std::string_view isa : target.isas) add_simd(isa, true);
    for (const std::string_view isa : target.int8_product_isas) add_simd(isa, false);
  }

  std::string text() const {
    std::string text = replaced(carried_source("tools/export/config.h.in"), "@NAME@", choice_.name);
    if (!target_.simd_macro.empty()) {
      text += fmt::format("\n#if {}{}{}\n#define {}\n#endif\n", target_.detect,
                          target_.simd_condition.empty() ? "" : " && ", target_.simd_condition,
                          target_.simd_macro);
    }
    if (may_lack_cxx_library()) text += own_cxx_library();
    text += fmt::format("\n{}{}", fmt::join(standard_includes_, ""), headers_);
    for (const auto& [position, source] : sources_) text += source;
    return text + operators_ + simd_;
  }

 private:
  struct SimdSource {
    std::string_view path;
    bool is_int8_product = false;
  };
  // The state of the text for one instruction set.
  struct SimdPass {
    std::set<std::string_view> included;
    std::set<std::string_view> macros;
  };

  bool may_lack_cxx_library() const { return !target_.c_library_flags.empty(); }

  // Returns the include of a system's header. One of the C++ library may be replaced by Ingot's
  // own.
  std::string system_include(std::string_view line, std::string_view name) const {
    return may_lack_cxx_library() && !name.ends_with(".h")
               ? fmt::format("#ifndef INGOT_OWN_CXX_LIBRARY\n{}\n#endif\n", line)
               : fmt::format("{}\n", line);
  }

  bool wants(std::string_view path) const {
    constexpr std::array kForBoth{"runtime/c/status.cpp", "runtime/checks.cpp",
                                  "runtime/fingerprint.cpp", "runtime/test_input.cpp"};
    return !path.starts_with("runtime/") || std::ranges::count(kForBoth, path) != 0 ||
           path.starts_with("runtime/direct/") == choice_.is_direct;
  }

  void add_folder(const std::string& folder) {
    if (!seen_.insert(folder).second) return;
    if (folder == "runtime/" && choice_.is_direct) add_header("runtime/direct/ports.h");
    for (std::size_t position = 0;
         const std::string_view line : lines_of(carried_source("units.txt"))) {
      const std::string_view unit = line.substr(0, line.find(' '));
      const std::string_view path = line.substr(line.find(' ') + 1);
      const bool is_simd = unit == "simd" || unit == "int8";
      const bool is_for_another_target = target_.simd_macro.empty() ? is_simd : unit == "mcu";
      ++position;
      if (!path.starts_with(folder) || !wants(path) || is_for_another_target) continue;
      if (is_simd) {
        simd_sources_[position] = {path, unit == "int8"};
        SimdPass only_for_includes;
        body_of(path, &only_for_includes);
      } else {
        sources_[position] = section(path, unit, nullptr);
      }
    }
    while (!pending_folders_.empty())
      add_folder(pending_folders_.extract(pending_folders_.begin()).value());
  }

  void add_simd(std::string_view isa, bool has_all_loops) {
    SimdPass pass;
    std::string text;
    for (const auto& [position, source] : simd_sources_) {
      if (has_all_loops || source.is_int8_product) text += section(source.path, "simd", &pass);
    }
    if (text.empty()) return;
    for (const std::string_view macro : pass.macros) text += fmt::format("#undef {}\n", macro);
    simd_ += fmt::format(
        "\n#ifdef {0}\n#undef INGOT_ISA\n#define INGOT_ISA {1}\n#define INGOT_ISA_{1}\n{2}"
        "#undef INGOT_ISA_{1}\n#endif\n",
        target_.simd_macro, isa, text);
  }

  void add_header(std::string_view name) {
    if (name == "ingot/ingot.h" || !seen_.emplace(name).second) return;
    if (name.starts_with("kernels/") && !name.ends_with("_generated.h"))
      pending_folders_.insert(folder_of(name));
    // Give each kernel's symbol a name private to this export. config.h.in explains why.
    headers_ += replaced(section(name, "", nullptr), "__asm__(\"ingot_kernel_",
                         fmt::format("__asm__(\"ingot_for_{}_kernel_", choice_.name));
  }

  std::string section(std::string_view path, std::string_view unit, SimdPass* pass) {
    const std::string text = body_of(path, pass);
    const std::string_view options = options_for(path, unit);
    return options.empty()
               ? fmt::format("\n// ---- {}\n{}", path, text)
               : fmt::format("\n// ---- {}\n{}\n{}INGOT_END_OPTIONS\n", path, options, text);
  }

  // Returns the text of the file `path` without the includes of Ingot's files, and without the
  // kernels that the export does not need.
  std::string body_of(std::string_view path, SimdPass* pass) {
    std::string text;
    int depth = 0;  // The number of open conditions.
    for (const std::string_view line : lines_of(carried_source(path))) {
      depth += line.starts_with("#if") ? 1 : line.starts_with("#endif") ? -1 : 0;
      if (pass != nullptr && line.starts_with("#define INGOT_"))
        pass->macros.insert(between(line, " ("));
      if (line.starts_with("INGOT_KERNEL(")) {
        text += kernel_line(line);
      } else if (line.starts_with("#include")) {
        text += include_line(line, depth != 0, pass);
      } else if (line.starts_with(' ') && line.find(" #include <") != std::string_view::npos) {
        text += system_include(line, between(line, "<>"));  // FlatBuffers indents some.
      } else if (line != "#pragma once") {
        text.append(line).append("\n");
      }
    }
    return text;
  }

  std::string kernel_line(std::string_view line) const {
    const std::string_view entry = between(line, "(,");
    if (!choice_.kernels.contains(entry)) return "";
    return choice_.is_direct ? replaced(line, "INGOT_KERNEL", "INGOT_DIRECT_KERNEL") + "\n"
                             : fmt::format("{}\nINGOT_SHARE_KERNEL({})\n", line, entry);
  }

  std::string include_line(std::string_view line, bool is_conditional, SimdPass* pass) {
    const std::string_view name = between(line, "\"<>");
    if (!is_carried(name)) {
      if (is_conditional) return system_include(line, name);
      standard_includes_.insert(system_include(line, name));
      return "";
    }
    if (name.ends_with(".def")) return body_of(name, pass);
    const std::string_view source = carried_source(name);
    const bool depends_on_isa = is_conditional ||
                                source.find("::INGOT_ISA") != std::string_view::npos ||
                                source.find("defined(INGOT_ISA_") != std::string_view::npos;
    if (pass == nullptr || !depends_on_isa) {
      add_header(name);
      return "";
    }
    pending_folders_.insert(folder_of(name));
    const bool is_once = std::ranges::count(lines_of(source), "#pragma once") != 0;
    return is_once && !pass->included.insert(name).second ? "" : body_of(name, pass);
  }

  const RuntimeChoice& choice_;
  const Target& target_;
  std::set<std::string> seen_;
  // The folders whose headers have been included, and whose sources must follow.
  std::set<std::string> pending_folders_;
  // The sources keep their order in units.txt. A private name then means the same in every export.
  std::map<std::size_t, std::string> sources_;
  std::map<std::size_t, SimdSource> simd_sources_;
  std::set<std::string> standard_includes_;
  std::string headers_;
  std::string operators_;
  std::string simd_;
};

}  // namespace

std::string runtime_source(const RuntimeChoice& choice, const Target& target) {
  return Amalgam(choice, target).text();
}

}  // namespace ingot::tools
