// Finds each step's shader recipe, checks it against Vulkan's limits, and builds its dispatch.
#include "compiler/emit/spirv/shaders.h"

#include <fmt/format.h>

#include <bit>
#include <set>

#include "base/rounding.h"
#include "compiler/emit/spirv/freeze.h"
#include "compiler/emit/spirv/modules.h"
#include "compiler/emit/spirv/tile_map.h"
#include "compiler/ops/shaders.h"
#include "host/error.h"
#include "runtime/vulkan/interface.h"

namespace ingot {
namespace {

using spirv::Recipe;

fb::DispatchT dispatch_of(const fb::Tiling& t, std::uint32_t group_size) {
  const std::uint32_t down = divide_up(t.rows(), t.each_rows());
  const std::uint32_t across = divide_up(t.columns(), t.each_columns());
  const bool has_blocks = t.local_y() != 0;
  const std::uint32_t groups =
      has_blocks ? t.layers() * divide_up(down, t.local_y()) * divide_up(across, t.local_x())
                 : divide_up(t.layers() * down * across, group_size);
  const std::uint32_t folds = divide_up(groups, vulkan::kMaxGroups);
  return {.groups_x = divide_up(groups, folds),
          .groups_y = folds,
          .tiling = {t.layers(), t.rows(), t.columns(), t.each_rows(), t.each_columns(),
                     has_blocks ? t.local_x() : static_cast<std::uint16_t>(group_size), t.local_y(),
                     t.is_scattered()}};
}

// Adds shader modules to a plan. Each distinct module is specialised and checked only once, however
// many steps share it.
class Modules {
 public:
  Modules(fb::PlanT& plan, const VulkanOptions& options)
      : shaders_(plan.shaders), options_(options) {}

  fb::DispatchT add(const fb::StepT& step, Recipe recipe, std::uint64_t output_bytes) {
    recipe.constants.insert(
        {{"kGroupSize", options_.group_size}, {"kMarksWriters", options_.marks_writers}});
    const auto [entry, is_new] = indices_.try_emplace({recipe.module, recipe.constants},
                                                      static_cast<std::uint32_t>(shaders_.size()));
    fb::DispatchT dispatch = dispatch_of(recipe.tiling, options_.group_size);
    dispatch.shader = entry->second;
    if (!is_new) return dispatch;
    const Geometry geometry = geometry_of(dispatch);
    ensure(check_coverage(geometry).is_exact() &&
               (recipe.tiling.is_scattered() || gives_whole_words(geometry, output_bytes)),
           "the shader of step '{}' would not write each word once", step.name);
    shaders_.push_back(std::make_unique<fb::ShaderT>(
        fb::ShaderT{.code = spirv::freeze(spirv::module_named(recipe.module), recipe.constants)}));
    return dispatch;
  }

 private:
  static bool gives_whole_words(const Geometry& g, std::uint64_t output_bytes) {
    const std::uint64_t bytes = output_bytes / g.elements();
    return output_bytes % g.elements() == 0 && g.tile.column * bytes % 4 == 0 &&
           (g.layers * g.size.row == 1 || g.size.column * bytes % 4 == 0);
  }

  std::vector<std::unique_ptr<fb::ShaderT>>& shaders_;
  const VulkanOptions& options_;
  std::map<std::pair<std::string, spirv::Constants>, std::uint32_t> indices_;
};

// Returns the constant `kRegions` of operands.glsl, which packs the memory region of each operand
// into two bits.
std::uint32_t regions_of(const fb::StepT& step) {
  const auto binding = [](const fb::Operand& x) { return vulkan::binding_of(x.region()); };
  std::uint32_t regions = (binding(step.output) | binding(step.params) << 2) << 2 * kMaxInputs;
  for (std::size_t i = 0; i < step.inputs.size(); ++i) regions |= binding(step.inputs[i]) << 2 * i;
  return regions;
}

// Returns the reason why `recipe` cannot be used for `step`, or an empty string if it can.
std::string find_obstacle(const fb::StepT& step, const Recipe& recipe) {
  if (recipe.owns_words && step.output.offset() % 4 != 0)
    return "its output does not start at a whole word";
  if (recipe.iterations < vulkan::kMaxIterations) return {};
  return fmt::format("its shader would loop {} times, and some drivers stop at {}",
                     recipe.iterations, vulkan::kMaxIterations);
}

void check_options(const VulkanOptions& options) {
  require(std::has_single_bit(options.group_size) && options.group_size <= vulkan::kMaxInvocations,
          "a workgroup of {} is not a power of two up to {}", options.group_size,
          vulkan::kMaxInvocations);
  require(options.tile_rows >= 1 && options.tile_rows <= 8 && options.tile_columns >= 4 &&
              options.tile_columns <= 16 && options.tile_columns % 4 == 0,
          "a tile of {}x{} does not have 1 to 8 rows and 4, 8, 12 or 16 columns", options.tile_rows,
          options.tile_columns);
}

}  // namespace

std::vector<std::string> add_shaders(fb::PlanT& plan, const VulkanOptions& options) {
  check_options(options);
  plan.for_vulkan = true;
  std::vector<std::string> notes;
  std::set<std::string_view> kernels_without;
  Modules modules(plan, options);
  for (const auto& step : plan.steps) {
    const std::string_view kernel = plan.kernels[step->kernel];
    const Entry* entry = find_entry(kernel);
    if (entry == nullptr) {
      kernels_without.insert(kernel);
      continue;
    }
    if (entry->family == "control") continue;  // Only the CPU can steer a run.
    spirv::Request request{*entry, *step, &plan.constants[step->params.offset()], {}, options};
    const bool is_measured = entry->kernel->measure(
        std::as_bytes(std::span(request.params, step->params.bytes())), request.footprint);
    std::optional<Recipe> recipe = is_measured ? spirv::find_recipe(request) : std::nullopt;
    if (!recipe || spirv::module_named(recipe->module).empty()) {
      kernels_without.insert(kernel);
    } else if (const std::string obstacle = find_obstacle(*step, *recipe); !obstacle.empty()) {
      notes.push_back(fmt::format("step '{}' runs on the CPU: {}", step->name, obstacle));
    } else {
      recipe->constants.emplace("kRegions", regions_of(*step));
      step->dispatch = std::make_unique<fb::DispatchT>(
          modules.add(*step, *recipe, request.footprint.output.bytes()));
    }
  }
  if (!kernels_without.empty()) {
    notes.push_back(fmt::format("these kinds of step have no shader and run on the CPU: {}",
                                fmt::join(kernels_without, ", ")));
  }
  return notes;
}

}  // namespace ingot
