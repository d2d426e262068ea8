// Freezes a shader with the SPIRV-Tools optimiser, and validates the result.
#include "compiler/emit/spirv/freeze.h"

#include <spirv-tools/optimizer.hpp>
#include <string_view>
#include <unordered_map>

#include "host/error.h"

namespace ingot::spirv {
namespace {

constexpr spv_target_env kEnvironment = SPV_ENV_VULKAN_1_1;

// Drivers optimise shaders themselves, so these passes only propagate the constants, unroll the
// loops that are marked for unrolling, and remove dead code. The full `-O` pipeline takes several
// times as long.
constexpr const char* kPasses[] = {"--freeze-spec-const",
                                   "--fold-spec-const-op-composite",
                                   "--strip-debug",
                                   "--eliminate-dead-branches",
                                   "--merge-return",
                                   "--eliminate-local-single-store",
                                   "--inline-entry-points-exhaustive",
                                   "--eliminate-dead-functions",
                                   "--private-to-local",
                                   "--ssa-rewrite",
                                   "--ccp",
                                   "--eliminate-dead-branches",
                                   "--merge-blocks",
                                   "--eliminate-dead-code-aggressive",
                                   "--loop-unroll",
                                   "--eliminate-dead-branches",
                                   "--simplify-instructions",
                                   "--scalar-replacement",
                                   "--ssa-rewrite",
                                   "--simplify-instructions",
                                   "--eliminate-dead-code-aggressive",
                                   "--merge-blocks",
                                   "--compact-ids"};

// The few parts of SPIR-V's binary encoding that are needed to find constants by name.
constexpr std::size_t kHeaderWords = 5;
constexpr std::uint32_t kOpName = 5;
constexpr std::uint32_t kOpDecorate = 71;
constexpr std::uint32_t kSpecId = 1;

std::map<std::string_view, std::uint32_t> find_constant_ids(std::span<const std::uint32_t> module) {
  std::map<std::uint32_t, std::string_view> names;
  std::map<std::string_view, std::uint32_t> ids;
  for (std::size_t at = kHeaderWords; at < module.size(); at += module[at] >> 16) {
    const std::uint32_t op = module[at] & 0xFFFF;
    const auto operands = module.subspan(at + 1);
    if (op == kOpName) names[operands[0]] = reinterpret_cast<const char*>(&operands[1]);
    if (op == kOpDecorate && operands[1] == kSpecId) ids[names[operands[0]]] = operands[2];
  }
  return ids;
}

using ValuesById = std::unordered_map<std::uint32_t, std::vector<std::uint32_t>>;

ValuesById resolve(std::span<const std::uint32_t> module, const Constants& constants) {
  const auto ids = find_constant_ids(module);
  ValuesById values;
  for (const auto& [name, value] : constants) {
    ensure(ids.contains(name), "a shader has no constant {}", name);
    values[ids.at(name)] = {value.bits};
  }
  return values;
}

}  // namespace

std::vector<std::uint32_t> freeze(std::span<const std::uint32_t> module,
                                  const Constants& constants) {
  std::string messages;
  const auto collect = [&](spv_message_level_t, const char*, const spv_position_t&,
                           const char* message) { messages += fmt::format("\n  {}", message); };

  spvtools::Optimizer optimizer(kEnvironment);
  optimizer.SetMessageConsumer(collect);
  optimizer.RegisterPass(
      spvtools::CreateSetSpecConstantDefaultValuePass(resolve(module, constants)));
  ensure(optimizer.RegisterPassesFromFlags({std::begin(kPasses), std::end(kPasses)}),
         "SPIRV-Tools lacks a pass{}", messages);
  spvtools::OptimizerOptions options;
  // Skip the validation of the input module, because the frozen output is validated below.
  options.set_run_validator(false);
  spvtools::SpirvTools validator(kEnvironment);
  validator.SetMessageConsumer(collect);

  std::vector<std::uint32_t> frozen;
  const bool is_valid =
      optimizer.Run(module.data(), module.size(), &frozen, options) && validator.Validate(frozen);
  ensure(is_valid, "SPIRV-Tools rejects a shader{}", messages);
  return frozen;
}

}  // namespace ingot::spirv
