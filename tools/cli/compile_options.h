// Declares the options of `ingot compile`. Only command_line.cpp includes this header, since CLI11
// is slow to compile.
#pragma once

#include "compiler/ir/limits.h"
#include "compiler/ops/pixels.h"
#include "host/target.h"
#include "tools/cli/option_kinds.h"

namespace ingot::tools {

// Adds the options that say how to read a model, which `ingot inspect` takes too.
inline void add_model_options(CLI::App& app, CompileOptions& options) {
  app.add_option("--signature", options.import.signature,
                 "Take this signature of a TFLite file (default: each, as an entry point)")
      ->type_name("NAME")
      ->check(not_empty());
  add_repeated(app, "--shape", "NAME=1x3x224x224", options, add_shape,
               "Fix an input's shape, or bound an axis as in 1x1..64x8");
  add_repeated(app, "--dim", "NAME=N|LOW..HIGH", options, add_dimension,
               "Fix or bound a named dimension, in every input that has it");
  app.add_option("--max-turns", options.import.max_turns,
                 "Bound a loop whose count depends on the data")
      ->type_name("N")
      ->check(between(1, limits::kRepeatTurns));
  add_repeated(app, "--constant", "NAME=VALUE|FILE", options, add_constant,
               "Pin an input to a number, a list such as 1,2,3, or a .npy file");
  add_repeated(
      app, "--input", "TENSOR", options,
      [](CompileOptions& to, std::string_view name) { to.import.inputs.emplace_back(name); },
      "Make these tensors inputs and drop what precedes them");
  add_repeated(
      app, "--output", "TENSOR", options,
      [](CompileOptions& to, std::string_view name) { to.import.outputs.emplace_back(name); },
      "Make these tensors the outputs and drop what follows");
  add_repeated(
      app, "--operators", "FILE", options,
      [](CompileOptions& to, std::string_view path) {
        to.import.operator_files.emplace_back(path);
      },
      "Custom operators: a JSON file that describes them, or a shared library of their C code");
  app.add_flag("--float32", options.import.computes_in_float32,
               "Compute a float64 ONNX model in float32, and make its inputs and outputs that too");
}

inline void add_sensor_options(CLI::App& app, CompileCommand& command) {
  app.option_defaults()->group("Sensors");
  auto* audio =
      app.add_option("--audio", command.audio, "Make this input of features take 16-bit samples")
          ->type_name("NAME")
          ->check(not_empty());
  audio->needs(
      app.add_option("--features", command.features,
                     "micro, fbank, mfcc or whisper, with any settings: fbank,bands=80,hop=20")
          ->type_name("KIND[,NAME=VALUE...]")
          ->needs(audio));

  CameraOptions& options = command.camera;
  auto* camera =
      app.add_option("--camera", command.cameras, "Make this image input take a camera's pixels")
          ->type_name("NAME")
          ->allow_extra_args(false);
  for (auto* option : {add_factors(app, "--mean", command.scaling.mean,
                                   "A pixel p becomes (p - mean) * scale (default 0)"),
                       add_factors(app, "--scale", command.scaling.scale,
                                   "For all channels or for each (default 1/255)"),
                       add_pixel_range(app, command.scaling)})
    option->each([&command](const std::string& /*text*/) { command.has_scaling = true; });
  add_choice(
      app, "--pixels", {kPixelFormats.begin(), kPixelFormats.end()},
      [&](std::size_t i) { options.pixels = kPixelFormats.at(i); },
      "The camera's format (default: a byte for each of the model's channels)")
      ->needs(camera);
  auto* frame =
      add_pair(
          app, "--frame", "WIDTHxHEIGHT", 1,
          [&](std::uint32_t width, std::uint32_t height) { options.frame = {height, width}; },
          "The camera's size. The plan resizes the frame, straight from your buffer")
          ->needs(camera);
  add_choice(
      app, "--resize", {"stretch", "crop", "pad"},
      [&](std::size_t i) { command.calibration.images.resize = options.fit = static_cast<Fit>(i); },
      "How a frame, or a picture of --calibrate, of another aspect ratio is made to fit (default "
      "crop)");
  app.add_option_function<std::array<std::int64_t, 4>>(
         "--crop", [&](const auto& box) { options.crop = {box[1], box[0], box[3], box[2]}; },
         "Use only this part of the frame")
      ->type_name("X,Y,WIDTH,HEIGHT")
      ->delimiter(',')
      ->needs(frame);
  app.add_flag("--bgr", options.is_bgr, "The model takes blue first");
}

inline void add_quantizer_options(CLI::App& app, CompileCommand& command) {
  app.option_defaults()->group("Quantisation");
  const auto wanted = [&options = command.options]() -> QuantizeOptions& {
    return options.quantize ? *options.quantize : options.quantize.emplace();
  };
  auto* quantize = add_choice(
      app, "--quantize", {"int8", "int16"},
      [=](std::size_t i) { wanted().type = i == 0 ? Type::kInt8 : Type::kInt16; },
      "Make a float model integer. This is the type of its activations; the weights are int8");
  quantize->needs(app.add_option("--calibrate", command.calibration.paths,
                                 "Examples for that: a stacked .npy (repeat it for each input), a "
                                 ".npz, a table, or a folder of sets, pictures or sounds")
                      ->type_name("FILE|DIR")
                      ->allow_extra_args(false)
                      ->check(not_empty())
                      ->needs(quantize));
  app.add_flag("--stream", command.calibration.stream,
               "For a model with state, the examples are one stream")
      ->needs(quantize);
  app.add_flag_callback(
         "--float-io", [=] { wanted().keeps_float_ends = true; }, "Keep float32 inputs and outputs")
      ->needs(quantize);
  app.add_option_function<double>(
         "--max-error", [=](double percent) { wanted().most_error = percent / 100; },
         "Refuse a plan whose outputs are off by more than this share of their spread (default 30)")
      ->type_name("PERCENT")
      ->check(between(0.01, 1e9))
      ->needs(quantize);
  app.add_option("--label-column", command.label_column, "Leave this column of the table out")
      ->type_name("NAME")
      ->needs(quantize);
  add_rate(app, command.calibration.rate)->needs(quantize);
  add_table_options(app, command.calibration.table);
}

// Some options serve either of two others, which CLI11 cannot express.
inline void check_companions(const CLI::App& app) {
  const auto needs_either = [&](const std::string& option, const std::string& first,
                                const std::string& second) {
    if (app.count(option) != 0 && app.count(first) + app.count(second) == 0)
      throw CLI::RequiresError(option, first == second ? first : first + " or " + second);
  };
  for (const char* option : {"--mean", "--scale", "--pixel-range", "--bgr"})
    needs_either(option, "--camera", "--calibrate");
  for (const char* option : {"--columns", "--header", "--skip-lines", "--delimiter", "--decimal"})
    needs_either(option, "--calibrate", "--calibrate");
  needs_either("--resize", "--frame", "--calibrate");
  needs_either("--reset", "--test-data", "--calibrate");
}

inline void add_compile(CLI::App& parent) {
  const auto [app, command] = add_command<CompileCommand>(
      parent, "compile", "Compile an ONNX or TFLite model into a plan",
      "ingot compile model.tflite -o model.plan --target cortex-m4 --ram 64K");
  CompileOptions& options = command.options;
  app.add_option("model", command.models,
                 "The model, or several for a plan with an entry point for each")
      ->type_name("FILE")
      ->check(not_empty())
      ->required();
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

  add_model_options(app, options);
  add_repeated(app, "--state", "OUTPUT=INPUT", options, add_state,
               "Feed an output back as state; neither is then an input or output of the plan");
  add_repeated(app, "--meta", "KEY=VALUE", options, add_metadata,
               "Store text that firmware can read");

  add_repeated(app, "--ram", "SIZE|min", options, set_ram,
               "Fit in SIZE (20000, 64K, 1M) with the fastest schedule that does, or be smallest");
  add_repeated(
      app, "--flash", "SIZE", options, set_flash,
      "Fit the plan in SIZE. With --quantize, the layers that suffer least get int4 weights");
  add_repeated(app, "--pool", "NAME=SIZE", options, add_pool,
               "Name a bank of RAM and its size. Give the fastest first");
  app.add_flag("--prefetch", options.memory.prefetches,
               "Copy weights from slow flash into a pool ahead of their use");
  add_repeated(
      app, "--external", "NAME", options,
      [](CompileOptions& to, std::string_view name) { to.memory.external.emplace(name); },
      "Keep this input or output in the caller's own buffer, not in the arena");
  app.add_flag("--external-io", options.memory.are_all_external, "The same for all of them");
  app.add_option("--threads", options.threads, "The most threads that a run may use (default 1)")
      ->type_name("N")
      ->check(between(1, Threads::kMost));
  auto* no_winograd = app.add_flag_callback(
      "--no-winograd", [&] { options.winograd = false; },
      "Keep large 3x3 float convolutions direct: slower, with smaller weights and less rounding");
  add_choice(
      app, "--winograd-tile", {"2", "4"}, [&](std::size_t i) { options.winograd_tile = 2U << i; },
      "Winograd's outputs a side (default 2). 4 is faster, but its weights are larger and one NaN "
      "or huge input spoils all 4x4 outputs around it")
      ->excludes(no_winograd);
  add_choice(
      app, "--weights", {"float32", "float16", "int8", "int4"},
      [&](std::size_t i) { options.weights = static_cast<WeightType>(i + 1); },
      "Store the weights of float layers in this type (default: as the model has them)");
  app.add_option("--format", options.format,
                 "Use only the format and the kernels that all firmware of this format has")
      ->type_name("N")
      ->check(between(1, 1e9));
  app.add_flag("--integer-io", options.import.has_integer_ends,
               "Make a quantised model's float inputs and outputs its integers");
  app.add_flag_callback(
      "--strip", [&] { options.outline = false; },
      "Leave out the layers' shapes, which only inspect and run --dump use");
  app.add_option(
         "--print-after", options.print_after,
         "Print the graph after import or a pass, or the steps after lower or schedule, or all")
      ->type_name("PASS")
      ->allow_extra_args(false);
  app.add_flag_callback("--no-self-test", [&] { options.self_test = false; }, "Embed no self-test");
  auto* test_data = add_path(app, "--test-data", "DIR", command.test_data,
                             "Check the plan against DIR/K/input_N.npy and output_N.npy, and make "
                             "the first set its self-test");
  app.add_flag("--reset", command.reset,
               "Clear the state before each set of the test data, or each example of --calibrate");
  app.add_option("--atol", command.tolerance.absolute,
                 "The absolute tolerance for floats (default: a thousandth of each output's "
                 "largest value, and at most 0.0001)")
      ->check(between(0, 1e30))
      ->needs(test_data);
  app.option_defaults()->always_capture_default();
  app.add_option("--rtol", command.tolerance.relative, "The relative tolerance for floats")
      ->check(between(0, 1e30))
      ->needs(test_data);
  app.add_option("--steps", command.tolerance.steps, "How far a quantised output may be off")
      ->type_name("N")
      ->check(between(0, 65535))
      ->needs(test_data);
  app.option_defaults()->always_capture_default(false);
  add_sensor_options(app, command);
  add_quantizer_options(app, command);
  app.parse_complete_callback([&compile = app] { check_companions(compile); });
}

}  // namespace ingot::tools
