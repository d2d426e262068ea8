// Implements `check_limits` by disassembling a SPIR-V module and reading its instructions.
#include "tests/vulkan/limits.h"

#include <doctest/doctest.h>

#include <map>
#include <spirv-tools/libspirv.hpp>
#include <sstream>

#include "format/schema.h"
#include "runtime/vulkan/interface.h"
#include "tests/vulkan/plan_builder.h"

namespace ingot::testing {
namespace {

using Words = std::vector<std::string>;

// A disassembled SPIR-V module. Each instruction is a list of words that starts with its opcode,
// and `definitions` maps each result id to its instruction.
struct Listing {
  explicit Listing(const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream stream(line);
      Words words{std::istream_iterator<std::string>(stream), {}};
      if (words.size() > 2 && words[1] == "=") {
        const std::string id = words[0];
        words.erase(words.begin(), words.begin() + 2);
        definitions[id] = words;
      }
      instructions.push_back(words);
    }
  }

  std::uint64_t number(const std::string& id) const {
    return std::stoull(definitions.at(id).at(2));
  }
  std::uint64_t bytes_of(const std::string& id) const {
    const Words& type = definitions.at(id);
    if (type[0] == "OpTypePointer") return bytes_of(type[2]);
    if (type[0] == "OpTypeArray") return bytes_of(type[1]) * number(type[2]);
    return type[0] == "OpTypeVector" ? 16 : 4;
  }

  std::vector<Words> instructions;
  std::map<std::string, Words> definitions;
};

}  // namespace

std::size_t check_limits(const Bytes& plan) {
  const fb::Plan& root = open_plan(plan).root();
  const fb::Dispatch& dispatch = *at(root.steps(), 0).dispatch();
  CHECK(std::max({dispatch.groups_x(), dispatch.groups_y(), dispatch.groups_z()}) <=
        vulkan::kMaxGroups);
  const auto& code = *at(root.shaders(), dispatch.shader()).code();
  const spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
  std::string text;
  REQUIRE(tools.Validate(code.data(), code.size()));
  REQUIRE(tools.Disassemble(code.data(), code.size(), &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER));
  CHECK(text.find("Spec") == std::string::npos);

  const Listing listing(text);
  std::uint64_t invocations = 0;
  std::uint64_t shared_bytes = 0;
  std::size_t loops = 0;
  for (const Words& words : listing.instructions) {
    const std::string& op = words[0];
    // The only capability allowed is Shader, with no extensions. A valid module can then have only
    // 32-bit types and no subgroup operations.
    if (op == "OpCapability" || op == "OpExtension") CHECK(words[1] == "Shader");
    if (op == "OpVariable" && words[2] == "Workgroup") shared_bytes += listing.bytes_of(words[1]);
    if (op == "OpDecorate" && words[2] == "Binding")
      CHECK(std::stoul(words[3]) < vulkan::kBindings);
    if (op == "OpDecorate" && words.back() == "WorkgroupSize") {
      const Words& size = listing.definitions.at(words[1]);
      invocations = listing.number(size[2]) * listing.number(size[3]) * listing.number(size[4]);
    }
    loops += op == "OpLoopMerge";
  }
  CHECK(invocations ==
        dispatch.tiling()->local_x() * std::max<std::uint64_t>(dispatch.tiling()->local_y(), 1));
  CHECK(invocations <= vulkan::kMaxInvocations);
  CHECK(shared_bytes <= vulkan::kMaxSharedBytes);
  return loops;
}

}  // namespace ingot::testing
