// CLI11 helpers for the kinds of option that several subcommands share. Only command_line.cpp
// includes this header, since CLI11 is slow to compile.
#pragma once

#include <ingot/threads.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <functional>
#include <memory>

#include "host/error.h"
#include "host/os/serial_port.h"
#include "tools/cli/assignments.h"
#include "tools/cli/commands.h"
#include "tools/device/boards.h"

namespace ingot::tools {

inline CLI::App& add_subcommand(CLI::App& app, const char* name, const char* help,
                                std::string_view examples) {
  return *app.add_subcommand(name, help)->footer(fmt::format("For example:\n  {}", examples));
}

// Adds a subcommand to `app`. Returns the subcommand's parser and the `Command` struct that its
// options should fill. That struct is passed to `execute` after parsing.
template <typename Command>
std::pair<CLI::App&, Command&> add_command(CLI::App& app, const char* name, const char* help,
                                           std::string_view examples) {
  const auto command = std::make_shared<Command>();
  CLI::App& subcommand = add_subcommand(app, name, help, examples);
  subcommand.callback([command] { execute(*command); });
  return {subcommand, *command};
}

// Returns a validator that rejects an empty value, such as one from an unset shell variable, which
// would otherwise be treated as an absent option.
inline CLI::Validator not_empty() {
  return {[](const std::string& text) { return text.empty() ? "the value is empty" : ""; }, ""};
}

// Returns a validator for a number from `least` to `most`. Unlike CLI::Range, it rejects NaN and
// has a short message.
inline CLI::Validator between(double least, double most) {
  return {[=](const std::string& text) {
            double value = 0;
            if (CLI::detail::lexical_cast(text, value) && value >= least && value <= most)
              return std::string();
            return fmt::format("'{}' is not a number from {} to {}", text, least, most);
          },
          ""};
}

inline CLI::Option* add_path(CLI::App& app, const char* name, const char* kind,
                             std::filesystem::path& path, const char* help) {
  return app
      .add_option_function<std::string>(
          name, [&path](const std::string& text) { path = text; }, help)
      ->type_name(kind)
      ->check(not_empty());
}

// Adds an option whose value must be one of `names`. `choose` receives the value's index in
// `names`.
inline CLI::Option* add_choice(CLI::App& app, const char* name,
                               const std::vector<std::string>& names,
                               const std::function<void(std::size_t)>& choose, const char* help) {
  const auto find = [=](const std::string& text) {
    choose(static_cast<std::size_t>(std::ranges::find(names, text) - names.begin()));
  };
  return app.add_option_function<std::string>(name, find, help)
      ->type_name("NAME")
      ->check(CLI::IsMember(names));
}

// Adds an option that may be repeated, with one value each time, and calls `add` for each value. An
// `Error` from `add` is reported as a usage error.
inline void add_repeated(CLI::App& app, const char* name, const char* form, CompileOptions& options,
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

// Adds an option whose value is a pair such as 8x4, and passes both numbers to `take`. A single
// number, such as 8, means 8x8.
inline CLI::Option* add_pair(CLI::App& app, const char* name, const char* form, std::uint32_t least,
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

// Adds the options for reaching a monitor. --port and --via are added to the option group `ways`,
// and exclude each other and the option `rival`, if there is one.
inline void add_link_options(CLI::App& app, CLI::App& ways, DeviceOptions& device,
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
      ->check(CLI::IsMember(kBaudRates))
      ->needs(port);
  app.add_option("--timeout", device.timeout_seconds,
                 "How long to wait for a silent monitor (default 10, at a port 5)")
      ->type_name("SECONDS")
      ->check(between(0.001, 1e6));
}

inline void add_device_options(CLI::App& app, DeviceOptions& device) {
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
  app.add_option(
         "--operators", device.operator_files,
         "A shared library with the C code of the plan's custom operators, for this machine")
      ->type_name("FILE")
      ->allow_extra_args(false);
  auto* board = add_choice(
      app, "--board", board_names(), [&](std::size_t i) { device.board = board_names()[i]; },
      "Run on this board's emulator");
  app.add_option("--cpu", device.cpu, "The CPU to emulate, such as cortex-a76")
      ->type_name("NAME")
      ->needs(board);
  add_link_options(app, app, device, board);
  app.add_flag(
      "--erase-rollback", device.may_erase_rollback,
      "If the board has no other room for this plan, erase the one that rollback returns to");
}

inline CLI::Option* add_factors(CLI::App& app, const char* name, std::vector<double>& factors,
                                const char* help) {
  const auto parse = [name, &factors](const std::string& text) {
    try {
      factors = parse_factors(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return app.add_option_function<std::string>(name, parse, help)->type_name("X[,Y,Z]");
}

inline CLI::Option* add_pixel_range(CLI::App& app, StatedScaling& scaling) {
  return app
      .add_option(
          "--pixel-range", scaling.range,
          "The p of white that --mean and --scale are for: 1 for torchvision's (default 255)")
      ->type_name("N")
      ->check(between(1, 65535));
}

inline void add_image_options(CLI::App& app, ImageOptions& images) {
  app.option_defaults()->group("Images");
  add_choice(
      app, "--resize", {"stretch", "crop", "pad"},
      [&](std::size_t i) { images.resize = static_cast<Fit>(i); },
      "How an image of another size is made to fit");
  auto* scale = add_factors(app, "--scale", images.scaling.scale,
                            "A pixel p becomes (p - mean) * scale; such as 1/255");
  add_factors(app, "--mean", images.scaling.mean, "For all channels or for each (default 0)")
      ->needs(scale);
  add_pixel_range(app, images.scaling)->needs(scale);
  add_choice(
      app, "--background", {"white", "black"},
      [&](std::size_t i) { images.background = static_cast<Background>(i); },
      "What shows through transparent pixels (default white)");
  app.add_flag("--bgr", images.is_bgr, "Put blue first");
}

inline CLI::Option* add_rate(CLI::App& app, std::optional<std::int64_t>& rate) {
  return app
      .add_option("--rate", rate, "The sample rate of a model that takes sound without --audio")
      ->type_name("HZ")
      ->check(between(1000, 384'000));
}

inline void add_table_options(CLI::App& app, CsvOptions& table) {
  app.option_defaults()->group("Tables");
  app.add_option("--columns", table.columns,
                 "The features' columns: names, numbers from 1, or ranges such as 2-14")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_choice(
      app, "--header", {"no", "yes"}, [&](std::size_t i) { table.has_header = i != 0; },
      "Whether the first line names the columns");
  app.add_option("--skip-lines", table.skipped_lines, "Ignore so many lines at the top")
      ->type_name("N")
      ->check(between(0, 1e9));
  add_choice(
      app, "--delimiter", {",", ";", "|", "tab", "space"},
      [&](std::size_t i) { table.delimiter = ",;|\t "[i]; }, "What stands between cells");
  add_choice(
      app, "--decimal", {".", ","}, [&](std::size_t i) { table.decimal_mark = ".,"[i]; },
      "The decimal mark");
}

}  // namespace ingot::tools
