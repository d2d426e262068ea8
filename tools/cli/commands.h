// The subcommands of `ingot`. Each has a struct for its parsed arguments, and an overload of
// `execute` that throws `Error` on failure.
#pragma once

#include <filesystem>
#include <vector>

#include "compiler/compile.h"
#include "compiler/emit/spirv/tile_map.h"
#include "host/print.h"
#include "tools/cli/compare.h"
#include "tools/device/device_options.h"
#include "tools/export/export.h"
#include "tools/files/csv.h"
#include "tools/files/image.h"
#include "tools/files/stack.h"

namespace ingot::tools {

// Where examples are, and how to read them.
struct ExampleSource {
  // A folder, a table, a .npz file, sound files, or a .npy file for each input.
  std::vector<std::filesystem::path> paths;
  // In place of those, an array for each input.
  std::vector<Stack> stacks;
  ImageOptions images;
  CsvOptions table;
  std::optional<std::int64_t> rate;
  bool reset = false;
  bool stream = false;
  std::function<void(std::string_view)> tell = note;
};

struct CompileCommand {
  std::vector<std::filesystem::path> models;
  std::filesystem::path plan;
  CompileOptions options;
  std::filesystem::path test_data;
  Tolerance tolerance;
  bool reset = false;  // Whether to clear the plan's state before each set of `test_data`.
  std::vector<std::string> cameras;
  CameraOptions camera;  // For each of them, apart from its scaling.
  StatedScaling scaling;
  bool has_scaling = false;
  std::string audio;
  std::string features;
  ExampleSource calibration;
  std::string label_column;
};

struct InspectCommand {
  std::filesystem::path file;  // A plan or a model.
  std::string entry;
  CompileOptions options;
  bool has_model_options = false;
  std::filesystem::path html;
  std::string board;
  bool json = false;
};

struct RunCommand {
  std::filesystem::path plan;
  std::string entry;
  DeviceOptions device;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path data;
  std::filesystem::path out;
  std::filesystem::path dump;
  std::filesystem::path drawing;
  ImageOptions images;
  CsvOptions table;
  std::optional<std::int64_t> rate;
  bool reset = false;
  // Whether a table's rows form one sequence, with state carried from each row to the next.
  bool stream = false;
};

struct EvaluateCommand {
  std::filesystem::path plan;
  std::string entry;
  DeviceOptions device;
  ExampleSource examples;
  std::filesystem::path labels;
  std::string label_column;
  std::filesystem::path against;  // A plan or a model.
  std::filesystem::path html;
  bool json = false;
};

struct SelfTestCommand {
  std::filesystem::path plan;
  std::string entry;
  DeviceOptions device;
};

struct BenchCommand {
  std::filesystem::path plan;
  std::string entry;
  DeviceOptions device;
  std::filesystem::path data;
  std::size_t runs = 0;  // The number of timed runs. Zero means as many as fit in `seconds`.
  double seconds = 1;
  bool skips_steps = false;
  bool json = false;
};

// `ingot flash` writes a firmware image file if `image` is set, and otherwise updates `device`.
struct FlashCommand {
  std::filesystem::path plan;
  std::string board;
  std::filesystem::path monitor;  // A custom monitor's ELF file, used instead of the board's own.
  std::filesystem::path image;
  bool allows_unchecked = false;
  DeviceOptions device;
};

struct RollBackCommand {
  DeviceOptions device;
};

struct KeygenCommand {
  std::filesystem::path key = "ingot-key.pem";
};

struct PubkeyCommand {
  std::filesystem::path key;
  std::filesystem::path output;
};

struct SignCommand {
  std::filesystem::path plan;
  std::filesystem::path key;
  std::filesystem::path output;  // Empty to sign the plan in place.
  std::optional<std::uint32_t> counter;
};

struct VerifyCommand {
  std::filesystem::path plan;
  std::filesystem::path key;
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

// `ingot tiles` maps `step` of `plan` if `plan` is set, and otherwise maps the given `geometry`.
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
void execute(RunCommand command);
void execute(const EvaluateCommand& command);
void execute(SelfTestCommand command);
void execute(BenchCommand command);
void execute(FlashCommand command);
void execute(const RollBackCommand& command);
void execute(const KeygenCommand& command);
void execute(const PubkeyCommand& command);
void execute(const SignCommand& command);
void execute(const VerifyCommand& command);
void execute(const HeaderCommand& command);
void execute(const ExportCommand& command);
void execute(const TilesCommand& command);

}  // namespace ingot::tools
