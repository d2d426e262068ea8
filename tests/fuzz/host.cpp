// The fuzz targets for host code: the ONNX and TFLite importers with the compiler, and the .npy and
// CSV readers.
#include <ingot/crc32.h>

#include "base/expect.h"
#include "compiler/compile.h"
#include "compiler/import.h"
#include "compiler/ir/graph.h"
#include "compiler/program/evaluate.h"
#include "host/error.h"
#include "tests/fuzz/targets.h"
#include "tools/files/csv.h"
#include "tools/files/npy.h"

namespace ingot::fuzz {
namespace {

// Calls `work` and ignores any `Error`, which is the proper response to bad input. Any other
// exception escapes, and the fuzzer reports it as a bug.
template <typename Work>
void unless_refused(Work work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

// Imports `file`. If the graph is small, it also goes through the rest of the compiler, with
// options chosen by the file's checksum. The larger the graph is, the less likely it is to be
// compiled.
void compile_model(Bytes file) {
  const std::size_t choice = crc32(file);
  unless_refused([&] {
    Graph graph(evaluate, {.nodes = 2000, .constant_bytes = 1 << 20, .folding_work = 1 << 20});
    import_model(std::move(file), "/nonexistent", {}, graph);
    std::int64_t elements = 0;
    for (const Value node : graph.live_nodes()) elements += node->count();
    if (elements > 20'000 >> (choice >> 8) % 8) return;
    CompileOptions options{.target = std::array{"x86-64", "cortex-m4", "aarch64"}[choice % 3]};
    if (choice % 4 == 0) options.memory.ram_bytes = MemoryOptions::kLeastRam;
    options.self_test = elements < 500 && choice % 5 == 0;
    compile(graph, options);
  });
}

bool is_tflite(std::span<const std::byte> data) {
  return data.size() >= 8 && std::memcmp(&data[4], "TFL3", 4) == 0;
}

}  // namespace

void compile_onnx(std::span<const std::byte> data) {
  if (!is_tflite(data)) compile_model(to_bytes(data));
}

void compile_tflite(std::span<const std::byte> data) {
  if (is_tflite(data)) compile_model(to_bytes(data));
}

void read_npy(std::span<const std::byte> data) {
  unless_refused([&] {
    const Tensor tensor = tools::parse_npy(data);
    const Tensor again = tools::parse_npy(tools::to_npy(tensor));
    expect(again.type == tensor.type && again.shape == tensor.shape && again.bytes == tensor.bytes);
  });
}

// Parses `data` as a CSV file, except for the first byte, whose bits choose the expected fields and
// the parser's options.
void read_csv(std::span<const std::byte> data) {
  if (data.empty()) return;
  const auto choice = static_cast<std::size_t>(data[0]);
  std::vector<tools::CsvField> fields{{"x", 1 + choice % 4, Type::kFloat32, (choice & 4) != 0}};
  if ((choice & 8) != 0) fields.push_back({"id", 1, Type::kInt8, false});
  tools::CsvOptions options{.skipped_lines = choice >> 7};
  if ((choice & 16) != 0) options.decimal_mark = ',';
  if ((choice & 32) != 0) options.has_header = true;
  if ((choice & 64) != 0) options.columns = {"a", "2-3"};
  unless_refused([&] {
    tools::Notes notes;
    const tools::CsvTable table = tools::parse_csv(data.subspan(1), fields, options, notes);
    for (std::size_t i = 0; i < fields.size(); ++i)
      expect(table.fields.at(i).bytes.size() ==
             table.lines.size() * fields[i].columns * element_bytes(fields[i].type));
  });
}

}  // namespace ingot::fuzz
