// Declares the subcommands of `ingot` and their options to the CLI11 parser.
#include "tools/cli/command_line.h"

#include <cstdio>

#include "host/print.h"
#include "host/target.h"
#include "tools/cli/compile_options.h"
#include "tools/cli/completion.h"
#include "tools/cli/manual.h"
#include "tools/cli/option_kinds.h"
#include "tools/cli/signing_options.h"
#include "tools/cli/syntax_of_parser.h"
#include "tools/cli/version.h"

namespace ingot::tools {
namespace {

constexpr int kWrongCall = 2;

void add_entry(CLI::App& app, std::string& entry) {
  app.add_option("--entry", entry, "Take this entry point of the plan (default: the first)")
      ->type_name("NAME")
      ->check(not_empty());
}

void add_inspect(CLI::App& parent) {
  const auto [app, command] = add_command<InspectCommand>(
      parent, "inspect",
      "Show a plan's sizes and steps, or a model's operators and what stops it compiling",
      "ingot inspect model.plan --board netduinoplus2 --html report.html\n  ingot inspect "
      "model.onnx");
  add_path(app, "file", "FILE", command.file, "The plan, or an ONNX or TFLite model")->required();
  add_entry(app, command.entry);
  app.add_flag("--json", command.json, "Print JSON");
  add_path(app, "--html", "FILE", command.html,
           "Also write a page with the arena, the flash and the tile maps");
  add_choice(
      app, "--board", board_names(),
      [&name = command.board](std::size_t i) { name = board_names()[i]; },
      "Tell whether it fits this board, and fail if not");
  CLI::App& for_models = *app.add_option_group("For a model");
  add_model_options(for_models, command.options);
  for_models.callback([&for_models, &is_given = command.has_model_options] {
    is_given = for_models.count_all() != 0;
  });
}

void add_run(CLI::App& parent) {
  const auto [app, command] = add_command<RunCommand>(
      parent, "run", "Run a plan on arrays, images, a sound or a table",
      "ingot run model.plan -i input.npy -o out\n  ingot run model.plan -i cat.jpg --resize crop "
      "--scale 1/255\n  ingot run model.plan -i rows.csv -o scores.csv");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_entry(app, command.entry);
  auto* inputs =
      app.add_option("-i", command.inputs,
                     "A .npy, .pb, .bin, PNG, JPEG, WAV or FLAC file for each input, in the "
                     "model's order; or one .npz, or one .csv of rows")
          ->type_name("FILE");
  auto* data = add_path(app, "--data", "DIR", command.data,
                        "Run DIR/K/input_N.npy for K = 0, 1, 2, ... on one runner")
                   ->excludes(inputs);
  add_path(app, "-o", "OUT", command.out,
           "Write OUT/output_N.npy, or OUT/K/output_N.npy, or a .csv, in place of a summary");
  auto* reset = app.add_flag("--reset", command.reset,
                             "Clear the state before each set, example or batch of rows");
  app.add_flag(
         "--stream", command.stream,
         "The rows or examples are one stream, and the state carries on from each to the next")
      ->excludes(reset);
  add_path(app, "--dump", "DIR", command.dump, "Write each layer's result under its tensor's name")
      ->excludes(data);
  add_path(app, "--draw", "FILE.png", command.drawing,
           "Draw a detector's boxes on the input's picture, and list them")
      ->needs(inputs);
  add_rate(app, command.rate);
  add_image_options(app, command.images);
  add_table_options(app, command.table);
  add_device_options(app, command.device);
}

void add_evaluate(CLI::App& parent) {
  const auto [app, command] = add_command<EvaluateCommand>(
      parent, "evaluate",
      "Measure a plan's accuracy, or its agreement with another plan or a model",
      "ingot evaluate model.plan -i test.npy --labels labels.npy\n  ingot evaluate model.plan -i "
      "pictures --scale 1/255 "
      "--against model.onnx --html report.html");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_entry(app, command.entry);
  app.add_option("-i", command.examples.paths,
                 "A stacked .npy for each input, a .npz, a table, or a folder of sets, pictures or "
                 "sounds. Its subfolders name their classes")
      ->type_name("FILE|DIR")
      ->required();
  auto* labels = add_path(app, "--labels", "FILE", command.labels,
                          "Each example's class, as a .npy file or a line of text");
  app.add_option("--label-column", command.label_column,
                 "Or the table's column, or the .npz file's array, that has the classes")
      ->type_name("NAME")
      ->check(not_empty())
      ->excludes(labels);
  add_path(app, "--against", "FILE", command.against,
           "Compare the outputs with those of this plan or model");
  app.add_flag("--json", command.json, "Print JSON");
  add_path(app, "--html", "FILE", command.html,
           "Also write a page with the confusion matrix and, with --against, each layer's error");
  auto* reset =
      app.add_flag("--reset", command.examples.reset, "Clear the state before each example");
  app.add_flag("--stream", command.examples.stream,
               "The examples are one stream, and the state carries on")
      ->excludes(reset);
  add_rate(app, command.examples.rate);
  add_image_options(app, command.examples.images);
  add_table_options(app, command.examples.table);
  add_device_options(app, command.device);
}

void add_self_test(CLI::App& parent) {
  const auto [app, command] =
      add_command<SelfTestCommand>(parent, "selftest", "Run a plan's self-test and print TAP",
                                   "ingot selftest model.plan --board mps2-an386");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_entry(app, command.entry);
  add_device_options(app, command.device);
}

void add_bench(CLI::App& parent) {
  const auto [app, command] =
      add_command<BenchCommand>(parent, "bench", "Time a plan and its steps",
                                "ingot bench model.plan --via 'ssh pi ingot-monitor'");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_entry(app, command.entry);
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
      parent, "flash", "Write a firmware image with a plan, or update a running monitor",
      "ingot flash model.plan --board netduinoplus2 --output image.hex");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  auto* board = add_choice(
      app, "--board", board_names(),
      [&name = command.board](std::size_t i) { name = board_names()[i]; },
      "The board, whose monitor goes into an image");
  app.add_flag("--allow-unchecked", command.allows_unchecked,
               "Keep the plan even if its self-test cannot check every step");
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
      parent, "rollback", "Return a board to the plan that it had before its last update",
      "ingot rollback --port /dev/ttyACM0");
  add_link_options(app, add_ways(app), command.device);
}

void add_linking_options(CLI::App& app, std::string& name, std::vector<std::string>& kernel_sets) {
  app.add_option("--name", name, "What its names start with (default: the plan's name)")
      ->type_name("NAME");
  app.add_option("--kernels", kernel_sets,
                 "Add kernels for later plans: all, int8, float32, a family or an entry")
      ->type_name("SET")
      ->allow_extra_args(false);
}

void add_header(CLI::App& parent) {
  const auto [app, command] = add_command<HeaderCommand>(
      parent, "header", "Write a C and C++ header with a plan's sizes, shapes and kernel table",
      "ingot header model.plan -o model.h --embed");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_path(app, "-o", "HEADER", command.header, "The header to write")->required();
  add_linking_options(app, command.name, command.kernel_sets);
  app.add_flag("--embed", command.embeds, "Include the plan's bytes");
}

void add_export(CLI::App& parent) {
  const auto [app, command] = add_command<ExportCommand>(
      parent, "export",
      "Write a folder with a plan and all the code that it needs, for a firmware project",
      "ingot export model.plan -o firmware/model\n  ingot export model.plan -o firmware/model "
      "--library --float-abi softfp");
  ExportOptions& options = command.options;
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_path(app, "-o", "DIR", command.folder, "The folder to write")->required();
  add_linking_options(app, options.name, options.kernel_sets);
  add_choice(
      app, "--for", {"zephyr", "esp-idf", "arduino", "platformio"},
      [&options](std::size_t i) { options.ecosystem = static_cast<Ecosystem>(i + 1); },
      "Write that ecosystem's package, with an example");
  app.add_flag("--direct", options.is_direct,
               "Straight calls of the kernels, for firmware that never changes its model")
      ->excludes("--kernels");
  auto* library =
      app.add_flag("--library", options.is_library, "A static library in place of the C++ source");
  std::vector<std::string> cores;
  for (const Target& target : all_targets()) cores.emplace_back(target.name);
  add_choice(
      app, "--core", cores, [&options, cores](std::size_t i) { options.core = cores[i]; },
      "What the library is for (default: the plan's target)")
      ->needs(library);
  const std::vector<std::string> abis{"hard", "softfp", "soft"};
  add_choice(
      app, "--float-abi", abis, [&options, abis](std::size_t i) { options.float_abi = abis[i]; },
      "As the firmware's -mfloat-abi (default: hard if the core has an FPU)")
      ->needs(library);
  app.add_option("--compiler", options.compiler, "The GCC or Clang that builds the library")
      ->type_name("PROGRAM")
      ->needs(library);
}

void add_tiles(CLI::App& parent) {
  const auto [app, command] = add_command<TilesCommand>(
      parent, "tiles", "Show which workgroup and invocation writes each element",
      "ingot tiles --size 10x12 --tile 4 --local 4x4 --groups 3x3 --guarded");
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

void add_completion(CLI::App& parent) {
  CLI::App& app = add_subcommand(
      parent, "completion", "Print a script with which a shell completes this command's arguments",
      "ingot completion fish > ~/.config/fish/completions/ingot.fish");
  const CLI::Option* shell = app.add_option("shell", "The shell")
                                 ->type_name("SHELL")
                                 ->check(CLI::IsMember(completion_shells()))
                                 ->required();
  app.callback([shell] { print("{}", completion_script(shell->as<std::string>())); });
}

void add_manual(CLI::App& parent) {
  add_subcommand(parent, "manual", "Print the manual page, in roff", "ingot manual | man -l -")
      .callback([&parent] { print("{}", manual_page(syntax_of(parent))); });
}

}  // namespace

int parse_and_execute(int argc, char** argv) {
  CLI::App app("Ingot compiles a model into a plan, and runs plans here or on a board.", "ingot");
  app.allow_windows_style_options(false);  // A path may start with a slash there too.
  app.set_version_flag("--version", describe_version(),
                       "Print the release, and the formats that it reads and writes");
  app.require_subcommand(0, 1);
  for (const auto add : {add_compile, add_inspect, add_run, add_evaluate, add_self_test, add_bench,
                         add_flash, add_roll_back, add_keygen, add_pubkey, add_sign, add_verify,
                         add_header, add_export, add_tiles, add_completion, add_manual})
    add(app);
  // A half-typed command line would not parse, so this request bypasses the parser.
  if (argc > 2 && argv[1] == kCompletionRequest) {
    print("{}", complete(syntax_of(app), std::vector<std::string>(argv + 2, argv + argc)));
    return 0;
  }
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

}  // namespace ingot::tools
