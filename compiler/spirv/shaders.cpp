#include "compiler/spirv/shaders.h"

#include <fmt/format.h>
#include <ingot/kernels.h>

#include <set>

#include "compiler/spirv/recipes.h"
#include "kernels/common/tiling.h"
#include "runtime/vulkan/interface.h"

namespace ingot {
namespace {

using spirv::Recipe;

// The plan's modules, each frozen once however many steps share it.
class Modules {
 public:
  explicit Modules(fb::PlanT& plan) : shaders_(plan.shaders) {}

  std::uint32_t index_of(const Recipe& recipe) {
    const auto [entry, is_new] = indices_.try_emplace({recipe.module.data(), recipe.constants},
                                                      static_cast<std::uint32_t>(shaders_.size()));
    if (is_new) {
      shaders_.push_back(std::make_unique<fb::ShaderT>(
          fb::ShaderT{.code = spirv::freeze(recipe.module, recipe.constants)}));
    }
    return entry->second;
  }

 private:
  std::vector<std::unique_ptr<fb::ShaderT>>& shaders_;
  std::map<std::pair<const std::uint32_t*, spirv::Constants>, std::uint32_t> indices_;
};

// kRegions of operands.glsl.
std::uint32_t regions_of(const fb::StepT& step) {
  const auto binding = [](const fb::Operand& x) { return vulkan::binding_of(x.region()); };
  std::uint32_t regions = (binding(step.output) | binding(step.params) << 2) << 2 * kMaxInputs;
  for (std::size_t i = 0; i < step.inputs.size(); ++i) regions |= binding(step.inputs[i]) << 2 * i;
  return regions;
}

// Why the recipe would break a limit, or nothing.
std::string find_obstacle(const fb::StepT& step, const Recipe& recipe) {
  if (recipe.owns_words && step.output.offset() % 4 != 0)
    return "its output does not start at a whole word";
  if (recipe.iterations < vulkan::kMaxIterations) return {};
  return fmt::format("its shader would loop {} times, and some drivers stop at {}",
                     recipe.iterations, vulkan::kMaxIterations);
}

fb::DispatchT fold(std::uint32_t shader, std::uint32_t groups) {
  const std::uint32_t folds = divide_up(groups, vulkan::kMaxGroups);
  return {.shader = shader, .groups_x = divide_up(groups, folds), .groups_y = folds};
}

}  // namespace

std::vector<std::string> add_shaders(fb::PlanT& plan, const VulkanOptions& options) {
  plan.for_vulkan = true;
  std::vector<std::string> notes;
  std::set<std::string_view> kernels_without;
  Modules modules(plan);
  for (const auto& step : plan.steps) {
    const std::string_view kernel = plan.kernels[step->kernel];
    spirv::Request request{kernel, *step, &plan.constants[step->params.offset()], {}, options};
    const Kernel* known = find_kernel(kernels::all(), kernel);
    const bool is_measured =
        known != nullptr &&
        known->measure(std::as_bytes(std::span(request.params, step->params.bytes())),
                       request.footprint);
    std::optional<Recipe> recipe = is_measured ? spirv::find_recipe(request) : std::nullopt;
    if (!recipe) {
      kernels_without.insert(kernel);
    } else if (const std::string obstacle = find_obstacle(*step, *recipe); !obstacle.empty()) {
      notes.push_back(fmt::format("step '{}' runs on the CPU: {}", step->name, obstacle));
    } else {
      recipe->constants.emplace("kRegions", regions_of(*step));
      step->dispatch =
          std::make_unique<fb::DispatchT>(fold(modules.index_of(*recipe), recipe->groups));
    }
  }
  if (!kernels_without.empty()) {
    notes.push_back(fmt::format("these kinds of step have no shader and run on the CPU: {}",
                                fmt::join(kernels_without, ", ")));
  }
  return notes;
}

}  // namespace ingot
