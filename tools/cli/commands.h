// The subcommands of `ingot`. Each throws `Error` when it fails.
#pragma once

#include <filesystem>
#include <vector>

#include "compiler/compile.h"
#include "compiler/emit/spirv/tile_map.h"
#include "tools/cli/compare.h"
#include "tools/device/device_options.h"
#include "tools/export/export.h"
#include "tools/files/csv.h"
#include "tools/files/image.h"

namespace ingot::tools {

struct CompileCommand {
  std::filesystem::path model;
  std::filesystem::path plan;
  CompileOptions options;
  std::filesystem::path test_data;
  Tolerance tolerance;
  bool reset = false;  // Before each set of the test data.
  std::vector<std::string> cameras;
  StatedScaling scaling;
};

struct InspectCommand {
  std::filesystem::path plan;
  std::filesystem::path html;
  std::string board;
  bool json = false;
};

struct RunCommand {
  std::filesystem::path plan;
  DeviceOptions device;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path data;
  std::filesystem::path out;
  std::filesystem::path dump;
  ImageOptions images;
  CsvOptions table;
  bool reset = false;
  bool stream = false;  // The rows of a table are one stream.
};

struct SelfTestCommand {
  std::filesystem::path plan;
  DeviceOptions device;
};

struct BenchCommand {
  std::filesystem::path plan;
  DeviceOptions device;
  std::filesystem::path data;
  std::size_t runs = 0;  // If zero, as many as fit in `seconds`.
  double seconds = 1;
  bool skips_steps = false;
  bool json = false;
};

// To an image if that is set, and otherwise to the device.
struct FlashCommand {
  std::filesystem::path plan;
  std::string board;
  std::filesystem::path monitor;  // In place of the board's own.
  std::filesystem::path image;
  bool allows_unchecked = false;
  DeviceOptions device;
};

struct RollBackCommand {
  DeviceOptions device;
};

struct HeaderCommand {
  std::filesystem::path plan;
  std::filesystem::path header;
  std::string name;
  std::vector<std::string> kernel_sets;
  bool embeds = false;
};

struct ExportCommand {
  std::filesystem::path plan;
  std::filesystem::path folder;
  ExportOptions options;
};

// For a step of a plan if that is set, and otherwise for the geometry.
struct TilesCommand {
  std::filesystem::path plan;
  std::size_t step = 0;
  Geometry geometry;
  Cell from;
  std::optional<Cell> show;
  std::filesystem::path html;
  std::optional<bool> has_colour;
  bool lists = false;
};

void execute(CompileCommand command);
void execute(const InspectCommand& command);
void execute(const RunCommand& command);
void execute(const SelfTestCommand& command);
void execute(const BenchCommand& command);
void execute(const FlashCommand& command);
void execute(const RollBackCommand& command);
void execute(const HeaderCommand& command);
void execute(const ExportCommand& command);
void execute(const TilesCommand& command);

}  // namespace ingot::tools
