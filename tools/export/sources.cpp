#include "tools/export/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "kernels/common/expect.h"

// Pairs of a name and a text, each ending in a zero, and then an empty name. CMakeLists.txt lists
// them.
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

// What stands between the first two of these marks.
std::string_view between(std::string_view line, std::string_view marks) {
  line.remove_prefix(std::min(line.find_first_of(marks), line.size() - 1) + 1);
  return line.substr(0, line.find_first_of(marks));
}

struct Variants {
  std::string_view macro;
  std::string_view condition;
  std::vector<std::string_view> isas;
  std::vector<std::string_view> isas_for_int8_products;
};

Variants variants_for(std::string_view target) {
  if (target == "x86-64")
    return {"INGOT_SIMD_X86", "defined(__x86_64__)", {"sse", "avx2", "avx512"}};
  if (target == "aarch64")
    return {"INGOT_SIMD_AARCH64", "defined(__aarch64__)", {"neon"}, {"neondot", "neoni8mm"}};
  if (target == "armv7")
    return {"INGOT_SIMD_ARMV7",
            "defined(__arm__) && defined(__linux__) && defined(__ARM_FP) && "
            "(__ARM_ARCH >= 7 || (__ARM_ARCH == 6 && !defined(__clang__)))",
            {"neon"}};
  return {};
}

class Collector {
 public:
  Collector(const KernelNames& kernels, std::string_view target, const std::string& name)
      : kernels_(kernels), variants_(variants_for(target)), name_(name) {
    std::string config = replaced(carried_source("tools/export/config.h.in"), "@NAME@", name);
    if (!variants_.macro.empty())
      config += fmt::format("\n#if {}\n#define {}\n#endif\n", variants_.condition, variants_.macro);
    put(flattened("config.h"), config);
    add_folder("runtime/");
    for (const std::string_view kernel : kernels)
      add_folder(fmt::format("kernels/{}/", kernel.substr(0, kernel.find('_'))));
  }

  Texts take() { return std::move(files_); }

 private:
  // The export's name comes first, so that the objects of several exports can share a folder.
  std::string flattened(std::string_view path) const {
    std::string flat = fmt::format("{}_{}", name_, path);
    std::ranges::replace(flat, '/', '_');
    return flat;
  }

  void put(const std::string& file, std::string_view text) {
    files_[file] =
        fmt::format("{} {}, under the Apache License 2.0.\n{}", kBanner, INGOT_VERSION, text);
  }

  void add_folder(const std::string& folder) {
    if (!seen_.insert(folder).second) return;
    for (const std::string_view name : std::views::keys(carried())) {
      if (name.starts_with(folder) && name.ends_with(".cpp")) add_source(name);
    }
  }

  void add_source(std::string_view name) {
    const std::string_view base = name.substr(name.rfind('/') + 1);
    if (base.starts_with("simd")) return add_variants(name);
    if (base.starts_with("cortex_m") && !variants_.isas.empty()) return;
    const bool is_small = carried_source("small_sources.txt").find(fmt::format("/{}\n", name)) !=
                          std::string_view::npos;
    put(flattened(name),
        fmt::format("{}#include \"{}\"\n\n{}",
                    base.starts_with("cortex_m") ? "#define INGOT_IS_SCHEDULED_BY_HAND\n"
                    : is_small                   ? "#define INGOT_FAVOURS_SIZE\n"
                                                 : "",
                    flattened("config.h"), adapt(name)));
  }

  void add_variants(std::string_view name) {
    std::vector<std::string_view> isas = variants_.isas;
    if (isas.empty()) return;
    if (name == "kernels/matmul/simd_i8.cpp")
      std::ranges::copy(variants_.isas_for_int8_products, std::back_inserter(isas));
    const std::string stem = flattened(name.substr(0, name.rfind('.')));
    put(stem + ".inc", adapt(name));
    for (const std::string_view isa : isas) {
      put(fmt::format("{}_{}.cpp", stem, isa),
          fmt::format("#define INGOT_IS_SCHEDULED_BY_HAND\n#include \"{3}\"\n\n#ifdef "
                      "{0}\n#define INGOT_ISA {1}\n"
                      "#define INGOT_ISA_{1}\n#include \"{2}.inc\"\n#endif\n",
                      variants_.macro, isa, stem, flattened("config.h")));
    }
  }

  // A family's header brings the family's code.
  void add_header(std::string_view name) {
    if (!seen_.emplace(name).second) return;
    put(flattened(name), adapt(name));
    if (name.starts_with("kernels/")) add_folder(std::string(name.substr(0, name.rfind('/') + 1)));
  }

  // With its includes from this folder, and only the entries that are needed.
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
    if (name != "ingot/kernels.h") return text;
    // These are the private names that config.h.in describes.
    return replaced(text, "\"ingot_kernel_", fmt::format("\"ingot_for_{}_kernel_", name_));
  }

  const KernelNames& kernels_;
  Variants variants_;
  std::string name_;
  std::set<std::string> seen_;
  Texts files_;
};

}  // namespace

std::string_view carried_source(std::string_view name) {
  expect(carried().contains(name));
  return carried().at(name);
}

Texts runtime_sources(const KernelNames& kernels, std::string_view target,
                      const std::string& name) {
  return Collector(kernels, target, name).take();
}

}  // namespace ingot::tools
