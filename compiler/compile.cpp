// Runs the compiler's stages in order: import, passes, lowering, scheduling, assembly, self-test
// and shaders.
#include "compiler/compile.h"

#include <fmt/ranges.h>
#include <ingot/threads.h>

#if defined(__GLIBC__)
#include <malloc.h>
#endif

#include <cstdlib>
#include "compiler/emit/plan/assemble.h"
#include "compiler/emit/plan/outline.h"
#include "compiler/emit/spirv/shaders.h"
#include "compiler/import.h"
#include "compiler/ir/check.h"
#include "compiler/ir/print.h"
#include "compiler/memory/check.h"
#include "compiler/memory/schedule.h"
#include "compiler/passes/passes.h"
#include "compiler/program/evaluate.h"
#include "compiler/program/lower.h"
#include "compiler/program/print.h"
#include "compiler/self_test/self_test.h"
#include "compiler/weight_notes.h"
#include "format/versions.h"
#include "format/write.h"
#include "host/describe.h"
#include "host/os/file.h"
#include "kernels/catalog/catalog.h"

namespace ingot {
namespace {

// Returns freed memory to the operating system. Each stage frees a copy of the weights. The
// allocator would otherwise hold on to that memory, although it cannot reuse it for the single
// large block that the next stage allocates.
void return_free_memory() {
#if defined(__GLIBC__)
  malloc_trim(0);
#endif
}

void begin_stage(const CompileOptions& options, std::string_view stage) {
  return_free_memory();
  if (options.on_stage) options.on_stage(stage);
}

// Prints `subject`, a graph or a program, if `options.print_after` asks for this stage.
template <typename Subject>
void print_after(const CompileOptions& options, std::string_view stage, const Subject& subject) {
  const auto is_wanted = [&](const std::string& name) { return name == stage || name == "all"; };
  if (options.on_print && std::ranges::any_of(options.print_after, is_wanted))
    options.on_print(fmt::format("# after {}\n{}\n", stage, to_string(subject)));
}

// Prints the graph if asked to, and checks it if any stage is being printed or INGOT_CHECK_GRAPHS
// is set. The tests and CI set that variable, so all their graphs are checked after each pass.
void end_pass(const CompileOptions& options, std::string_view pass, const Graph& graph) {
  print_after(options, pass, graph);
  if (!options.print_after.empty() || std::getenv("INGOT_CHECK_GRAPHS") != nullptr)
    check_graph(graph, pass);
}

bool rounds_weights(const CompileOptions& options) {
  return options.weights != WeightType::kAsInModel && options.weights != WeightType::kFloat32;
}

void check_options(const CompileOptions& options) {
  find_target(options.target);
  for (const std::string& stage : options.print_after) {
    const std::vector<std::string> stages = printable_stages();
    require(std::ranges::count(stages, stage) != 0,
            "there is no pass '{}' to print after; choose one of {}", stage,
            fmt::join(stages, ", "));
  }
  require(options.threads >= 1 && options.threads <= Threads::kMost,
          "a plan can use 1 to {} threads", Threads::kMost);
  require(options.winograd_tile == 2 || options.winograd_tile == 4,
          "a tile of Winograd's method has 2 or 4 outputs a side, not {}", options.winograd_tile);
  if (const std::uint32_t format = options.format.value_or(1);
      format < 1 || format > kFormatVersion)
    fail("there is no format {}; the newest that this release writes is {}", format,
         kFormatVersion);
}

// Returns the tile size for Winograd's method, or zero if convolutions must be computed directly.
// Format 1 has the kernels for a tile of 4 only.
std::uint32_t choose_winograd_tile(const CompileOptions& options, const Target& target) {
  const bool has_kernels = options.format != 1 || options.winograd_tile == 4;
  const bool is_wanted =
      options.winograd && target.has_caches() && !options.vulkan && !options.memory.ram_bytes;
  return is_wanted && has_kernels ? options.winograd_tile : 0;
}

Compiled import_and_compile(Bytes model, const std::filesystem::path& folder,
                            const CompileOptions& options) {
  begin_stage(options, "importing");
  Graph graph(evaluate);
  if (options.format) graph.limit_format(*options.format);
  const RowFacts rows = import_model(std::move(model), folder, options.import, graph);
  return compile(graph, options, rows);
}

void check_format(const fb::PlanT& plan, std::uint32_t format) {
  require(lowest_format(plan) <= format, "it needs format {}, and --format is {}",
          lowest_format(plan), format);
  for (const std::string& kernel : plan.kernels) {
    require(find_entry(kernel)->group.format <= format,
            "it needs the kernel {}, which firmware of --format {} may lack", kernel, format);
  }
}

}  // namespace

std::vector<std::string> printable_stages() {
  std::vector<std::string> stages{"import"};
  for (const Pass& pass : all_passes()) {
    if (std::ranges::count(stages, pass.name) == 0) stages.emplace_back(pass.name);
  }
  stages.insert(stages.end(), {"lower", "schedule", "all"});
  return stages;
}

Compiled compile(const std::filesystem::path& model, const CompileOptions& options) {
  check_options(options);
  Bytes bytes = read_file(model);
  try {
    return compile(std::move(bytes), model.parent_path(), options);
  } catch (const Error& error) {
    fail("{} cannot be compiled: {}", model.string(), error.what());
  }
}

Compiled compile(Bytes model, const std::filesystem::path& folder, const CompileOptions& options) {
  if (!rounds_weights(options)) return import_and_compile(std::move(model), folder, options);
  Compiled compiled = import_and_compile(model, folder, options);
  begin_stage(options, "measuring the error");
  const CompileOptions exact{
      .import = options.import, .self_test = false, .winograd = false, .outline = false};
  compiled.notes.push_back(describe_rounding_error(
      compiled.plan, import_and_compile(std::move(model), folder, exact).plan));
  return compiled;
}

Compiled compile(Graph& graph, const CompileOptions& options, const RowFacts& rows) {
  check_options(options);
  const Target& target = find_target(options.target);
  begin_stage(options, "optimising");
  graph.stored_weights().wanted = options.weights;
  end_pass(options, "import", graph);
  optimize(graph, target, options.vulkan.has_value(),
           [&](const Pass& pass) { end_pass(options, pass.name, graph); });
  const LowerOptions lowering{options.threads, choose_winograd_tile(options, target), true,
                              options.vulkan.has_value()};
  begin_stage(options, "scheduling");
  const std::vector<Suggestion> suggestions =
      options.self_test ? suggest_inputs(graph) : std::vector<Suggestion>();
  Program lowered = lower(graph, target, lowering);
  print_after(options, "lower", lowered);
  const std::optional<std::string> growth = describe_growth(graph, lowered);
  graph.clear();
  Schedule scheduled =
      schedule(std::move(lowered), target, options.memory, options.vulkan.has_value());
  Program& program = scheduled.program;
  print_after(options, "schedule", program);
  const Placement& placement = scheduled.placement;
  for (Step& step : program.steps) step.rows.reset();
  begin_stage(options, "assembling");
  fb::PlanT plan = assemble(program, placement, target);
  if (options.format) check_format(plan, *options.format);

  Compiled result{.live_bytes = placement.live_bytes, .fullest_step = placement.fullest_step};
  const auto note = [&](const std::vector<std::string>& notes) {
    result.notes.insert(result.notes.end(), notes.begin(), notes.end());
  };
  if (growth) note({*growth});
  plan.outline = outline_of(program, rows, options.outline);
  // The plan now holds its own copy of the packed weights, so the program's copy can be freed.
  for (Buffer& buffer : program.buffers) {
    if (buffer.constant) buffer.constant = std::make_shared<const Bytes>();
  }
  begin_stage(options, "making the self-test");
  if (options.self_test) {
    check_self_test_work(program, graph.allowance().self_test_work);
    try {
      note(add_self_test(plan, program, suggestions, options.test_inputs, options.format == 1));
    } catch (const std::bad_alloc&) {
      fail("this machine lacks the memory to run it in an arena of {} bytes; give --no-self-test",
           plan.arena_bytes);
    }
  }
  begin_stage(options, options.vulkan ? "making the shaders" : "checking");
  if (options.vulkan) note(add_shaders(plan, *options.vulkan));
  check_overwrites(program, plan);
  for (const auto& [key, value] : options.metadata) {
    plan.metadata.push_back(
        std::make_unique<fb::MetadataT>(fb::MetadataT{.key = key, .value = value}));
  }
  program = {};
  return_free_memory();
  result.plan = serialize_plan(plan);
  open_own_plan(result.plan);
  return result;
}

}  // namespace ingot
