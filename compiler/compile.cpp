// Runs the compiler's stages in order: import, passes, lowering, scheduling, assembly, self-test
// and shaders.
#include "compiler/compile.h"

#include <fmt/ranges.h>
#include <ingot/threads.h>

#include <ingot/runner.h>
#include <cstdlib>
#include "compiler/emit/plan/assemble.h"
#include "compiler/emit/plan/outline.h"
#include "compiler/emit/spirv/shaders.h"
#include "compiler/entry_points.h"
#include "compiler/import.h"
#include "compiler/ir/check.h"
#include "compiler/ir/print.h"
#include "compiler/ir/refusals.h"
#include "compiler/memory/check.h"
#include "compiler/memory/fold_bands.h"
#include "compiler/memory/join_entry_points.h"
#include "compiler/memory/schedule.h"
#include "compiler/passes/passes.h"
#include "compiler/program/evaluate.h"
#include "compiler/program/lower.h"
#include "compiler/program/print.h"
#include "compiler/program/repeats.h"
#include "compiler/quantized_plan.h"
#include "compiler/self_test/self_test.h"
#include "compiler/weight_notes.h"
#include "format/versions.h"
#include "format/write.h"
#include "host/describe.h"
#include "host/os/file.h"
#include "host/os/process.h"
#include "kernels/catalog/catalog.h"

namespace ingot {
namespace {

void begin_stage(const CompileOptions& options, std::string_view stage) {
  // Each stage frees a copy of the weights, which the allocator cannot reuse for the single large
  // block of the next stage.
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
  require(!options.quantize || options.weights == WeightType::kAsInModel,
          "--quantize chooses the weights' types itself, so leave out --weights; --flash asks for "
          "int4");
  require(!options.quantize || options.quantize->type == Type::kInt8 || options.format != 1,
          "format 1 has no int16 layers; leave out --format");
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

// A small target keeps loops rolled and holds few time steps at once, to save flash and RAM. With
// shaders, every turn of a repeat is a submission and every copy of the model has its own shaders.
ControlPolicy choose_policy(const CompileOptions& options, const Target& target) {
  ControlPolicy policy{.is_allowed = options.format != 1};
  if (options.vulkan) policy.steps_for_lengths = 256;
  // The time steps of a loop share their scales. With one policy, every target gets the same
  // integers.
  if (options.quantize) {
    policy.unrolled_steps = 32;
    policy.unrolled_time_steps = 1;
    policy.bytes_ahead = 0;
    return policy;
  }
  if (!target.is_bare_metal() && !options.memory.ram_bytes) return policy;
  policy.unrolled_steps = 32;
  policy.unrolled_time_steps = options.memory.ram_bytes ? 8 : 32;
  policy.bytes_ahead = options.memory.ram_bytes ? 0 : 2048;
  if (target.is_bare_metal()) policy.steps_for_lengths = 64;
  return policy;
}

void check_format(const fb::PlanT& plan, std::uint32_t format) {
  require(lowest_format(plan) <= format, "it needs format {}, and --format is {}",
          lowest_format(plan), format);
  for (const std::string& kernel : plan.kernels) {
    const Entry* entry = find_entry(kernel);  // Firmware of any format can have custom operators.
    require(entry == nullptr || entry->group.format <= format,
            "it needs the kernel {}, which firmware of --format {} may lack", kernel, format);
  }
}

// An entry point whose steps and memory are planned.
struct Planned {
  std::string name;
  Schedule schedule;
  RowFacts rows;
  std::vector<Suggestion> suggestions;
  std::uint64_t most_self_test_work = 0;
  std::vector<std::string> notes;
  std::map<std::string, std::string> metadata;
};

Planned plan_graph(Graph& graph, const CompileOptions& options, const RowFacts& rows) {
  const Target& target = find_target(options.target);
  begin_stage(options, "optimising");
  graph.stored_weights().wanted = options.weights;
  end_pass(options, "import", graph);
  optimize(graph, target, options.vulkan.has_value(),
           [&](const Pass& pass) { end_pass(options, pass.name, graph); });
  const LowerOptions lowering{options.threads, choose_winograd_tile(options, target), true,
                              options.vulkan.has_value()};
  begin_stage(options, "scheduling");
  Planned planned{.rows = rows,
                  .most_self_test_work = graph.allowance().self_test_work,
                  .notes = graph.remarks().notes,
                  .metadata = graph.remarks().metadata};
  if (options.self_test) planned.suggestions = suggest_inputs(graph);
  Program lowered = lower(graph, target, lowering);
  print_after(options, "lower", lowered);
  if (const std::optional<std::string> growth = describe_growth(graph, lowered))
    planned.notes.push_back(*growth);
  MemoryOptions memory = options.memory;
  memory.external.merge(graph.remarks().external);
  graph.clear();
  planned.schedule = schedule(std::move(lowered), target, memory, options.vulkan.has_value());
  Program& program = planned.schedule.program;
  for (Step& step : program.steps) step.rows.reset();
  print_after(options, "schedule", program);
  if (options.memory.has_budget() && options.format != 1 && !options.vulkan)
    fold_bands(planned.schedule);
  link_repeats(program);
  return planned;
}

// Adds the self-test and the shaders to `plan`, which is `entry` assembled, and checks it.
void complete(fb::PlanT& plan, Planned& entry, const CompileOptions& options,
              const std::vector<Tensor>& test_inputs) {
  Program& program = entry.schedule.program;
  const auto note = [&](const std::vector<std::string>& notes) {
    entry.notes.insert(entry.notes.end(), notes.begin(), notes.end());
  };
  if (options.format) check_format(plan, *options.format);
  plan.outline = outline_of(program, entry.rows, options.outline);
  // The plan now holds its own copy of the packed weights, so the program's copy can be freed.
  for (Buffer& buffer : program.buffers) {
    if (buffer.constant) buffer.constant = std::make_shared<const Bytes>();
  }
  begin_stage(options, "making the self-test");
  if (options.self_test) {
    check_self_test_work(program, entry.most_self_test_work);
    try {
      note(add_self_test(plan, program, entry.suggestions, test_inputs, options.format == 1));
    } catch (const std::bad_alloc&) {
      fail("this machine lacks the memory to run it in an arena of {} bytes; give --no-self-test",
           plan.arena_bytes);
    }
  }
  begin_stage(options, options.vulkan ? "making the shaders" : "checking");
  if (options.vulkan) note(add_shaders(plan, *options.vulkan));
  check_overwrites(program, plan);
  for (const auto& [key, value] : options.metadata) {
    require(entry.metadata.emplace(key, value).second,
            "--meta cannot set '{}', which the front end sets", key);
  }
  for (const auto& [key, value] : entry.metadata) {
    plan.metadata.push_back(
        std::make_unique<fb::MetadataT>(fb::MetadataT{.key = key, .value = value}));
  }
  program = {};
}

void share_memory(std::vector<Planned>& entries, const CompileOptions& options) {
  std::vector<Schedule*> schedules;
  schedules.reserve(entries.size());
  for (Planned& entry : entries) schedules.push_back(&entry.schedule);
  join_entry_points(schedules);
  const Placement& joint = schedules[0]->placement;
  const std::size_t pointer_bytes = find_target(options.target).pointer_bytes;
  const std::size_t bytes = joint.arena_bytes + joint.state_bytes +
                            Runner::size_bytes(pointer_bytes) +
                            joint.pools.size() * Binding::size_bytes(pointer_bytes);
  require(bytes <= options.memory.ram_bytes.value_or(bytes),
          "each entry point fits in --ram alone, but with the state of all they take {} bytes",
          bytes);
}

Compiled emit(std::vector<Planned> entries, const CompileOptions& options) {
  const Target& target = find_target(options.target);
  if (entries.size() > 1) share_memory(entries, options);
  Compiled result;
  std::vector<std::uint8_t> constants;
  ConstantPool pool(constants, target);
  std::vector<fb::PlanT> plans;
  for (Planned& entry : entries) {
    begin_stage(options, "assembling");
    const Placement& placement = entry.schedule.placement;
    if (plans.empty() || placement.live_bytes > result.live_bytes)
      std::tie(result.live_bytes, result.fullest_step) =
          std::tie(placement.live_bytes, placement.fullest_step);
    fb::PlanT plan = assemble(entry.schedule.program, placement, target, pool,
                              plans.empty() ? std::vector<std::string>() : plans.back().kernels);
    plan.constants.swap(constants);
    complete(plan, entry, options, plans.empty() ? options.test_inputs : std::vector<Tensor>());
    plan.constants.swap(constants);
    plans.push_back(std::move(plan));
    for (const std::string& note : entry.notes)
      result.notes.push_back(entries.size() > 1 ? fmt::format("in '{}', {}", entry.name, note)
                                                : note);
  }
  for (std::size_t i = 0; entries.size() > 1 && i < entries.size(); ++i) {
    plans[i].kernels = plans.back().kernels;
    plans[0].entry_points.push_back(
        std::make_unique<fb::EntryPointT>(fb::EntryPointT{.name = entries[i].name}));
  }
  plans[0].constants = std::move(constants);
  return_free_memory();
  result.plan = serialize_plan(plans[0], std::span(plans).subspan(1));
  open_own_plan(result.plan);
  return result;
}

Compiled import_and_compile(std::vector<ModelFile> models, const CompileOptions& options) {
  const std::vector<EntrySource> sources = list_entry_points(models, options);
  require(!options.quantize || sources.size() == 1,
          "--quantize takes one model, and of a TFLite file one --signature");
  std::vector<Planned> entries;
  std::vector<std::string> left_out;
  for (const EntrySource& source : sources) {
    ModelFile& model = models[source.model];
    begin_stage(options, "importing");
    try {
      Graph graph(evaluate);
      if (options.format) graph.limit_format(*options.format);
      graph.control().policy = choose_policy(options, find_target(options.target));
      if (sources.size() > 1) graph.share_state(model.name + "/");
      const RowFacts rows =
          import_model(sources.size() > 1 ? model.bytes : std::exchange(model.bytes, {}),
                       model.folder, source.options, graph);
      if (options.quantize) return compile_quantized(graph, options, rows);
      entries.push_back(plan_graph(graph, options, rows));
      entries.back().name = source.name;
    } catch (const Error& error) {
      if (sources.size() == 1) throw;
      require(source.is_optional, "in '{}', {}", source.name, error.what());
      left_out.push_back(
          fmt::format("the signature '{0}' is left out; --signature {0} shows why", source.name));
    }
  }
  Compiled compiled = emit(std::move(entries), options);
  compiled.notes.insert(compiled.notes.end(), left_out.begin(), left_out.end());
  require(compiled.plan.size() <= options.flash_bytes.value_or(SIZE_MAX),
          "it does not fit in --flash {}: it takes {} bytes. --quantize, --weights and --strip can "
          "make it smaller",
          options.flash_bytes.value_or(0), compiled.plan.size());
  return compiled;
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
  return compile(std::vector{model}, options);
}

Compiled compile(const std::vector<std::filesystem::path>& models, const CompileOptions& options) {
  check_options(options);
  std::vector<ModelFile> files;
  std::vector<std::string> paths;
  for (const std::filesystem::path& path : models) {
    files.push_back({path.stem().string(), read_file(path), path.parent_path()});
    paths.push_back(path.string());
  }
  try {
    return compile(std::move(files), options);
  } catch (const Error& error) {
    fail("{} cannot be compiled: {}", fmt::join(paths, " and "), error.what());
  }
}

Compiled compile(std::vector<ModelFile> models, const CompileOptions& options) {
  check_options(options);
  if (!rounds_weights(options)) return import_and_compile(std::move(models), options);
  Compiled compiled = import_and_compile(models, options);
  begin_stage(options, "measuring the error");
  const CompileOptions exact{
      .import = options.import, .self_test = false, .winograd = false, .outline = false};
  compiled.notes.push_back(
      describe_rounding_error(compiled.plan, import_and_compile(std::move(models), exact).plan,
                              options.import.operator_files));
  return compiled;
}

Compiled compile(Graph& graph, const CompileOptions& options, const RowFacts& rows) {
  check_options(options);
  std::vector<Planned> entries;
  entries.push_back(plan_graph(graph, options, rows));
  return emit(std::move(entries), options);
}

}  // namespace ingot
