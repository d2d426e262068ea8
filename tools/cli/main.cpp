// The `ingot` command: its arguments and its exit status.
#include <ingot/threads.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdio>
#include <functional>
#include <memory>

#include "compiler/error.h"
#include "compiler/target.h"
#include "tools/cli/assignments.h"
#include "tools/cli/boards.h"
#include "tools/cli/commands.h"
#include "tools/cli/print.h"
#include "tools/cli/serial_port.h"

namespace ingot::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongCall = 2;

// Adds a subcommand, and returns it with the arguments that it will be executed with.
template <typename Command>
std::pair<CLI::App&, Command&> add_command(CLI::App& app, const char* name, const char* help) {
  const auto command = std::make_shared<Command>();
  CLI::App* subcommand = app.add_subcommand(name, help);
  subcommand->callback([command] { execute(*command); });
  return {*subcommand, *command};
}

// An empty word, as from a shell variable that is not set, must not pass for an absent option.
CLI::Validator not_empty() {
  return {[](const std::string& text) { return text.empty() ? "the value is empty" : ""; }, ""};
}

// Unlike CLI::Range, this refuses NaN and has a short message.
CLI::Validator between(double least, double most) {
  return {[=](const std::string& text) {
            double value = 0;
            if (CLI::detail::lexical_cast(text, value) && value >= least && value <= most)
              return std::string();
            return fmt::format("'{}' is not a number from {} to {}", text, least, most);
          },
          ""};
}

CLI::Option* add_path(CLI::App& app, const char* name, const char* kind,
                      std::filesystem::path& path, const char* help) {
  return app
      .add_option_function<std::string>(
          name, [&path](const std::string& text) { path = text; }, help)
      ->type_name(kind)
      ->check(not_empty());
}

// An option whose value is one of `names`. `choose` gets its position there.
CLI::Option* add_choice(CLI::App& app, const char* name, const std::vector<std::string>& names,
                        const std::function<void(std::size_t)>& choose, const char* help) {
  const auto find = [=](const std::string& text) {
    choose(static_cast<std::size_t>(std::ranges::find(names, text) - names.begin()));
  };
  return app.add_option_function<std::string>(name, find, help)
      ->type_name("NAME")
      ->check(CLI::IsMember(names));
}

// An option that may be repeated, with one value each time. An `Error` from `add` is a wrong call.
void add_repeated(CLI::App& app, const char* name, const char* form, CompileOptions& options,
                  void (*add)(CompileOptions&, std::string_view), const char* help) {
  const auto add_all = [name, add, &options](const std::vector<std::string>& arguments) {
    try {
      for (const std::string& argument : arguments) add(options, argument);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  app.add_option_function<std::vector<std::string>>(name, add_all, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

// An option such as 8x4. One number stands for both.
CLI::Option* add_pair(CLI::App& app, const char* name, const char* form, std::uint32_t least,
                      const std::function<void(std::uint32_t, std::uint32_t)>& take,
                      const char* help) {
  const auto parse = [=](const std::string& text) {
    const auto number = [&](std::string_view digits) {
      std::uint32_t value = 0;
      const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
      if (error == std::errc() && end == digits.end() && value >= least) return value;
      throw CLI::ValidationError(
          name, fmt::format("'{}' is not {} in whole numbers from {} on", text, form, least));
    };
    const std::size_t cross = text.find('x');
    take(number(text.substr(0, cross)), number(text.substr(cross + 1)));
  };
  return app.add_option_function<std::string>(name, parse, help)->type_name(form);
}

// --port and --via go into `ways`, and exclude each other and `rival`.
void add_link_options(CLI::App& app, CLI::App& ways, DeviceOptions& device,
                      CLI::Option* rival = nullptr) {
  auto* port = ways.add_option("--port", device.port, "The monitor at a serial port: /dev/ttyACM0")
                   ->type_name("DEVICE")
                   ->check(not_empty());
  auto* via =
      ways.add_option("--via", device.via, "The monitor behind a command: 'ssh pi ingot-monitor'")
          ->type_name("COMMAND")
          ->check(not_empty())
          ->excludes(port);
  if (rival != nullptr) rival->excludes(port)->excludes(via);
  app.add_option("--baud", device.baud, "The port's speed")
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::IsMember(SerialPort::baud_rates()))
      ->needs(port);
  app.add_option("--timeout", device.timeout_seconds,
                 "How long to wait for a silent monitor (default 10, at a port 5)")
      ->type_name("SECONDS")
      ->check(between(0.001, 1e6));
}

void add_device_options(CLI::App& app, DeviceOptions& device) {
  app.option_defaults()->group("Where to run");
  add_choice(
      app, "--backend", {"auto", "cpu", "vulkan"},
      [&](std::size_t i) { device.backend = static_cast<monitor::Backend>(i); },
      "auto: a hardware GPU if the plan has shaders, else the CPU. vulkan: any device, or an "
      "error");
  const auto choose_gpu = [&device](const std::string& text) {
    if (device.backend == monitor::Backend::kCpu)
      throw CLI::ValidationError("--device", "it excludes --backend cpu");
    device.gpu = text;
  };
  app.add_option_function<std::string>(
         "--device", choose_gpu,
         "Run on this Vulkan device: its position from 0, or part of its name")
      ->type_name("GPU")
      ->check(not_empty());
  std::vector<std::string> isas(kIsas.size());
  std::ranges::transform(kIsas, isas.begin(), [](Isa isa) { return to_string(isa); });
  add_choice(
      app, "--isa", isas, [&](std::size_t i) { device.isa = kIsas[i]; },
      "The highest instruction set to use");
  app.add_option("--threads", device.threads,
                 "How many to use (default: as many as the plan and the machine can)")
      ->type_name("N")
      ->check(between(1, Threads::kMost));
  auto* board = add_choice(
      app, "--board", board_names(), [&](std::size_t i) { device.board = board_names()[i]; },
      "Run on this board's emulator");
  app.add_option("--cpu", device.cpu, "The CPU to emulate, such as cortex-a76")
      ->type_name("NAME")
      ->needs(board);
  add_link_options(app, app, device, board);
}

void add_compile(CLI::App& parent) {
  const auto [app, command] =
      add_command<CompileCommand>(parent, "compile", "Compile an ONNX or TFLite model into a plan");
  CompileOptions& options = command.options;
  add_path(app, "model", "FILE", command.model, "The model")->required();
  add_path(app, "-o", "PLAN", command.plan, "The plan to write")->required();

  std::vector<std::string> targets{"host"};
  for (const Target& target : all_targets()) targets.emplace_back(target.name);
  add_choice(
      app, "--target", targets, [&options, targets](std::size_t i) { options.target = targets[i]; },
      "The machine to pack the weights for; the plan still runs anywhere");
  auto* vulkan = app.add_flag_callback(
      "--vulkan", [&] { options.vulkan.emplace(); }, "Also embed a shader for each step");
  const auto shaders = [&]() -> VulkanOptions& {
    return options.vulkan ? *options.vulkan : options.vulkan.emplace();
  };
  add_pair(
      app, "--vulkan-tile", "ROWSxCOLUMNS", 1,
      [shaders](std::uint32_t rows, std::uint32_t columns) {
        shaders().tile_rows = rows;
        shaders().tile_columns = columns;
      },
      "What an invocation computes of a matmul or convolution: up to 8x16 (default 4x8)")
      ->needs(vulkan);
  add_choice(
      app, "--vulkan-group", {"1", "2", "4", "8", "16", "32", "64", "128"},
      [shaders](std::size_t i) { shaders().group_size = 1U << i; },
      "The invocations in a workgroup (default 64)")
      ->type_name("N")
      ->needs(vulkan);
  app.add_flag_callback(
         "--vulkan-shared", [shaders] { shaders().uses_shared_memory = true; },
         "Pass a matmul's operands through shared memory, which suits desktop GPUs")
      ->needs(vulkan);

  add_repeated(app, "--shape", "NAME=1x3x224x224", options, add_shape, "Fix an input's shape");
  add_repeated(app, "--constant", "NAME=VALUE|FILE", options, add_constant,
               "Pin an input to a number, a list such as 1,2,3, or a .npy file");
  add_repeated(
      app, "--output", "TENSOR", options,
      [](CompileOptions& to, std::string_view name) { to.import.outputs.emplace_back(name); },
      "Make these tensors the outputs and drop what follows");
  add_repeated(app, "--state", "OUTPUT=INPUT", options, add_state,
               "Feed an output back as state; neither is then an input or output of the plan");
  add_repeated(app, "--meta", "KEY=VALUE", options, add_metadata,
               "Store text that firmware can read");

  add_repeated(app, "--ram", "SIZE|min", options, set_ram,
               "Fit in SIZE (20000, 64K, 1M) with the fastest schedule that does, or be smallest");
  add_repeated(
      app, "--external", "NAME", options,
      [](CompileOptions& to, std::string_view name) { to.memory.external.emplace(name); },
      "Keep this input or output in the caller's own buffer, not in the arena");
  app.add_flag("--external-io", options.memory.are_all_external, "The same for all of them");
  app.add_option("--threads", options.threads, "The most threads that a run may use (default 1)")
      ->type_name("N")
      ->check(between(1, Threads::kMost));
  app.add_flag_callback(
      "--no-winograd", [&] { options.winograd = false; },
      "Keep large 3x3 float convolutions direct: slower, with smaller weights and less rounding");
  app.add_flag("--float32", options.import.computes_in_float32,
               "Compute a float64 ONNX model in float32, and make its inputs and outputs that too");
  app.add_flag_callback("--no-self-test", [&] { options.self_test = false; }, "Embed no self-test");
  auto* test_data = add_path(app, "--test-data", "DIR", command.test_data,
                             "Check the plan against DIR/K/input_N.npy and output_N.npy, and make "
                             "the first set its self-test");
  app.option_defaults()->always_capture_default();
  app.add_option("--atol", command.tolerance.absolute, "The absolute tolerance for floats")
      ->check(between(0, 1e30))
      ->needs(test_data);
  app.add_option("--rtol", command.tolerance.relative, "The relative tolerance for floats")
      ->check(between(0, 1e30))
      ->needs(test_data);
}

void add_inspect(CLI::App& parent) {
  const auto [app, command] = add_command<InspectCommand>(
      parent, "inspect", "Show a plan's sizes, inputs, outputs and steps");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  app.add_flag("--json", command.json, "Print JSON");
}

void add_run(CLI::App& parent) {
  const auto [app, command] = add_command<RunCommand>(parent, "run", "Run a plan on .npy files");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  auto* inputs = app.add_option("-i", command.inputs, "A file for each input, in the model's order")
                     ->type_name("FILE");
  auto* data = add_path(app, "--data", "DIR", command.data,
                        "Run DIR/K/input_N.npy for K = 0, 1, 2, ... on one runner")
                   ->excludes(inputs);
  add_path(app, "-o", "OUT", command.out,
           "Write OUT/output_N.npy, or OUT/K/output_N.npy, in place of a summary");
  app.add_flag("--reset", command.reset, "Clear the state before each set")->needs(data);
  add_device_options(app, command.device);
}

void add_self_test(CLI::App& parent) {
  const auto [app, command] =
      add_command<SelfTestCommand>(parent, "selftest", "Run a plan's self-test and print TAP");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_device_options(app, command.device);
}

void add_bench(CLI::App& parent) {
  const auto [app, command] =
      add_command<BenchCommand>(parent, "bench", "Time a plan and its steps");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  app.add_flag("--json", command.json, "Print JSON");
  add_path(app, "--data", "DIR", command.data,
           "Take the sets DIR/K/input_N.npy in turn, in place of the self-test's inputs");
  auto* runs = app.add_option("--runs", command.runs, "Time this many runs")
                   ->type_name("N")
                   ->check(between(1, 1e8));
  app.add_option("--seconds", command.seconds, "Time as many runs as fit in this long")
      ->capture_default_str()
      ->check(between(0, 1e6))
      ->excludes(runs);
  app.add_flag("--no-steps", command.skips_steps, "Time only whole runs");
  add_device_options(app, command.device);
}

CLI::App& add_ways(CLI::App& app) { return *app.add_option_group("Where to")->require_option(1); }

void add_flash(CLI::App& parent) {
  const auto [app, command] = add_command<FlashCommand>(
      parent, "flash", "Write a firmware image with a plan, or update a running monitor");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  auto* board = add_choice(
      app, "--board", board_names(),
      [&name = command.board](std::size_t i) { name = board_names()[i]; },
      "The board, whose monitor goes into an image");
  CLI::App& ways = add_ways(app);
  const auto check_image = [board, &flash = app](const std::string& text) {
    if (!text.ends_with(".hex") && !text.ends_with(".bin"))
      return "the name must end in .hex or .bin";
    return board->empty() && flash.count("--monitor") == 0 ? "an image needs --board or --monitor"
                                                           : "";
  };
  auto* image = add_path(ways, "-o,--output", "IMAGE", command.image,
                         "Write the monitor and the plan as one .hex or .bin file")
                    ->check(CLI::Validator(check_image, ""));
  add_path(app, "--monitor", "ELF", command.monitor, "A monitor of your own for the image")
      ->needs(image);
  add_link_options(app, ways, command.device);
}

void add_roll_back(CLI::App& parent) {
  const auto [app, command] = add_command<RollBackCommand>(
      parent, "rollback", "Return a board to the plan that it had before its last update");
  add_link_options(app, add_ways(app), command.device);
}

void add_header(CLI::App& parent) {
  const auto [app, command] = add_command<HeaderCommand>(
      parent, "header", "Write a C++ header with a plan's sizes, shapes and kernel table");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_path(app, "-o", "HEADER", command.header, "The header to write")->required();
  app.add_option("--name", command.name, "What its names start with (default: the plan's name)")
      ->type_name("NAME");
  app.add_option("--kernels", command.kernel_sets,
                 "Add kernels for later plans: all, int8, float32, a family or an entry")
      ->type_name("SET")
      ->allow_extra_args(false);
  app.add_flag("--embed", command.embeds, "Include the plan's bytes");
}

void add_tiles(CLI::App& parent) {
  const auto [app, command] = add_command<TilesCommand>(
      parent, "tiles", "Show which workgroup and invocation writes each element");
  Geometry& geometry = command.geometry;
  const auto rows_first = [](auto& to) {
    return [&to](std::uint32_t rows, std::uint32_t columns) { to = Cell{rows, columns}; };
  };
  const auto x_first = [](Cell& to) {
    return [&to](std::uint32_t x, std::uint32_t y) { to = {y, x}; };
  };
  CLI::App& subjects = *app.add_option_group("What to map")->require_option(1);
  auto* plan = add_path(subjects, "plan", "FILE", command.plan, "A plan with shaders");
  plan->needs(app.add_option("--step", command.step, "The step to map")
                  ->type_name("N")
                  ->check(between(0, 1e9))
                  ->needs(plan));
  auto* size = add_pair(subjects, "--size", "MxN", 1, rows_first(geometry.size),
                        "The rows and columns of an output, to try a geometry");
  for (CLI::Option* option :
       {add_pair(app, "--tile", "T", 1, rows_first(geometry.block),
                 "How far apart the workgroups start; also ROWSxCOLUMNS"),
        add_pair(app, "--local", "XxY", 1, x_first(geometry.local),
                 "A workgroup's invocations; X runs along a row"),
        add_pair(app, "--groups", "XxY", 1, x_first(geometry.groups), "The workgroups")})
    size->needs(option->needs(size));
  add_pair(app, "--each", "ROWSxCOLUMNS", 1, rows_first(geometry.tile),
           "What an invocation writes (default 1x1)")
      ->needs(size);
  app.add_flag("--guarded", geometry.is_guarded, "Invocations skip what lies outside the output")
      ->needs(size);
  add_pair(app, "--from", "ROWxCOLUMN", 0, rows_first(command.from), "The first element to show");
  add_pair(app, "--show", "ROWSxCOLUMNS", 1, rows_first(command.show),
           "How much to show (default 64x32, on a page 256x256)");
  auto* html = add_path(app, "--html", "FILE", command.html,
                        "Write a page that steps through the invocations");
  app.add_flag("--list", command.lists,
               "Add a line for each element, with local and global row and column")
      ->excludes(html);
  add_choice(
      app, "--color", {"never", "always"},
      [&has = command.has_colour](std::size_t i) { has = i != 0; }, "By default, on a terminal");
}

int parse_and_execute(int argc, char** argv) {
  CLI::App app("Ingot compiles a model into a plan, and runs plans here or on a board.", "ingot");
  app.set_version_flag("--version", "ingot " INGOT_VERSION);
  app.require_subcommand(0, 1);
  for (const auto add : {add_compile, add_inspect, add_run, add_self_test, add_bench, add_flash,
                         add_roll_back, add_header, add_tiles})
    add(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    write_lines(stderr,
                fmt::format("error: {}\nRun `ingot {}--help` for the usage.\n", error.what(),
                            chosen.empty() ? "" : chosen.front()->get_name() + " "));
    return kWrongCall;
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kWrongCall;
  }
  require(std::ferror(stdout) == 0, "cannot write to standard output");
  return 0;
}

}  // namespace
}  // namespace ingot::cli

int main(int argc, char** argv) {
  using namespace ingot::cli;
  try {
    return parse_and_execute(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    write_lines(stderr, std::string("error: ") + error.what() + "\n");
  }
  return kFailure;
}
