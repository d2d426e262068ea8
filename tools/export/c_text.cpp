// Formats a plan's sizes, kernel table and bytes as C source text.
#include "tools/export/c_text.h"

#include <fmt/format.h>
#include <ingot/kernels.h>

#include <algorithm>
#include <cctype>

#include <map>
#include "host/custom_kernels.h"
#include "host/error.h"
#include "host/print.h"
#include "kernels/catalog/catalog.h"
#include "tools/device/capacity.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {
namespace {

std::string describe_port(const std::string& prefix, const TensorInfo& port) {
  // The name is quoted so that a trailing backslash cannot continue the generated comment.
  std::string text = fmt::format("\n// '{}': {}\n", printable(port.name), describe(port));
  text += fmt::format("#define {}_SHAPE {{{}}}\n", prefix, fmt::join(port.shape, ", "));
  text += fmt::format("#define {}_TYPE INGOT_{}\n", prefix,
                      in_capitals(std::string(to_string(port.type))));
  text += fmt::format("#define {}_COUNT {}\n", prefix, port.bytes / element_bytes(port.type));
  text += fmt::format("#define {}_BYTES {}\n", prefix, port.bytes);
  if (port.scale == 0) return text;
  return text + fmt::format("#define {0}_SCALE {1:.8e}F\n#define {0}_ZERO_POINT ({2})\n", prefix,
                            port.scale, port.zero_point);
}

std::string describe_ports(const std::string& prefix, const Plan& plan) {
  std::string text;
  for (std::size_t i = 0; i < plan.length_count(); ++i) {
    const LengthInfo length = plan.length(i);
    text += fmt::format(
        "\n// The length '{0}' must be set before a run.\n#define {1}_LENGTH_{2}_LEAST {3}\n"
        "#define {1}_LENGTH_{2}_MOST {4}\n",
        printable(length.name), prefix, i, length.least, length.most);
  }
  for (std::size_t i = 0; i < plan.input_count(); ++i)
    text += describe_port(fmt::format("{}_INPUT_{}", prefix, i), plan.input(i));
  for (std::size_t i = 0; i < plan.output_count(); ++i) {
    text += describe_port(fmt::format("{}_OUTPUT_{}", prefix, i), plan.output(i));
    for (std::int64_t label = 0; std::cmp_less(label, plan.label_count(i)); ++label)
      text += fmt::format("// {} is '{}'\n", label, printable(plan.label(i, label)));
  }
  return text;
}

std::string list_each(std::span<const std::byte> bytes, std::string_view before,
                      std::string_view after) {
  std::string text = "{";
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{}{}{}{}", i % 24 == 0 ? "\n    " : "", before,
                   std::to_integer<int>(bytes[i]), after);
  }
  return text + "}";
}

}  // namespace

KernelNames table_for(const Plan& plan, const std::vector<std::string>& sets) {
  KernelNames names = kernels_of(plan);
  for (const std::string& set : sets) {
    if (!custom_operator_of(set).empty()) {
      names.insert(set);
      continue;
    }
    static const std::map<std::string_view, Sets> kSets{{"int8", Sets::kInt8},
                                                        {"int16", Sets::kInt16},
                                                        {"float32", Sets::kFloat32},
                                                        {"coded", Sets::kCoded},
                                                        {"sound", Sets::kSound}};
    const auto named = kSets.find(set);
    const auto is_member = [&](const Entry& entry) {
      return set == "all" || set == entry.family || set == entry.kernel->name ||
             (named != kSets.end() && (entry.sets == named->second || entry.sets == Sets::kCommon));
    };
    require(
        std::ranges::any_of(all_entries(), is_member),
        "there are no kernels '{}'; give all, int8, int16, float32, coded, sound, a family such as "
        "conv, or an entry such as conv_i8",
        set);
    for (const Entry& entry : all_entries()) {
      if (is_member(entry)) names.insert(entry.kernel->name);
    }
  }
  return names;
}

std::vector<std::string> operators_among(const KernelNames& kernels) {
  std::vector<std::string> names;
  for (const std::string_view kernel : kernels) {
    if (!custom_operator_of(kernel).empty()) names.emplace_back(custom_operator_of(kernel));
  }
  return names;
}

std::string identifier_from(std::string_view name) {
  std::string text;
  for (const char character : name) {
    const auto code = static_cast<unsigned char>(character);
    // Non-ASCII bytes become hex digits, so that names in other scripts give distinct identifiers.
    text += code >= 0x80 ? fmt::format("{:02x}", code)
                         : std::string(1, std::isalnum(code) != 0 ? character : '_');
  }
  return text.empty() || std::isalpha(static_cast<unsigned char>(text[0])) == 0 ? "model_" + text
                                                                                : text;
}

std::string in_capitals(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

std::string define_sizes(const Plan& plan, const std::string& name) {
  const std::string prefix = in_capitals(name);
  std::string text = fmt::format(
      "#define {0}_PLAN_BYTES {1}\n#define {0}_ARENA_BYTES {2}\n#define {0}_STATE_BYTES {3}\n"
      "#define {0}_BINDINGS {4}\n#define {0}_EXTERNAL_BYTES {5}\n",
      prefix, plan.bytes().size(), plan.arena_bytes(), plan.state_bytes(), plan.binding_count(),
      plan.external_bytes());
  for (std::size_t i = 0; i < plan.pool_count(); ++i) {
    text += fmt::format("#define {}_POOL_{}_BYTES {}\n", prefix,
                        in_capitals(identifier_from(plan.pool(i).name)), plan.pool(i).bytes);
  }
  text += fmt::format("\n// {}\n#define {}_CONSUMES_INPUTS {:d}\n",
                      plan.consumes_inputs()
                          ? "A run consumes its inputs: write all of them again before each run."
                          : "A run leaves its inputs as they are.",
                      prefix, plan.consumes_inputs());
  text += describe_ports(prefix, plan);
  for (std::size_t i = 1; i < plan.entry_point_count(); ++i) {
    text += fmt::format("\n// Entry point {} is '{}'.\n", i, printable(plan.entry_point_name(i))) +
            describe_ports(fmt::format("{}_ENTRY_{}", prefix, i), *plan.entry_point(i));
  }
  return text;
}

std::string declare_kernels(const KernelNames& kernels) {
  std::string text = "#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
  for (const std::string_view kernel : kernels)
    text += fmt::format("extern const ingot_kernel ingot_kernel_{};\n", kernel);
  return text + "#ifdef __cplusplus\n}\n#endif\n";
}

std::string define_kernels(const KernelNames& kernels, const std::string& name,
                           std::string_view specifier) {
  std::string entries;
  for (const std::string_view kernel : kernels)
    entries += fmt::format("    &ingot_kernel_{},\n", kernel);
  return fmt::format(
      "static const ingot_kernel* const {0}_entries[] = {{\n{1}}};\n"
      "{2}const ingot_kernel_table {0}_kernels = {{{0}_entries, {3}}};\n",
      name, kernels.empty() ? "NULL" : entries, specifier, kernels.size());
}

std::string list_bytes(std::span<const std::byte> bytes) { return list_each(bytes, "", ","); }

std::string list_std_bytes(std::span<const std::byte> bytes) {
  return bytes.empty() ? "{B{}}" : list_each(bytes, "B{", "},");
}

}  // namespace ingot::tools
