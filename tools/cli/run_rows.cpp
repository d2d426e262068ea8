// Packs a table's rows into batches of inputs, and formats the outputs as CSV.
#include "tools/cli/run_rows.h"

#include <fmt/format.h>

#include "host/error.h"
#include "host/os/file.h"
#include "host/print.h"
#include "host/progress.h"
#include "tools/cli/compare.h"
#include "tools/cli/table_batches.h"
#include "tools/files/csv_records.h"
#include "tools/files/plan_file.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

std::size_t count_elements_of(const TensorInfo& port) {
  return port.bytes / element_bytes(port.type);
}

// Returns the `batch` rows of `all` from row `first` on, as a tensor for `input`. A short last
// batch is padded with copies of the last row, or with zeros if `fills_zeros` is set.
Tensor take_batch(const TensorInfo& input, const Tensor& all, std::size_t first, std::size_t batch,
                  bool fills_zeros) {
  Tensor tensor{input.type, shape_of(input)};
  const std::size_t row_bytes = input.bytes / batch;
  const auto rows = static_cast<std::size_t>(all.shape[0]);
  for (std::size_t row = first; row < first + batch && (row < rows || !fills_zeros); ++row) {
    const auto bytes = std::span(all.bytes).subspan(std::min(row, rows - 1) * row_bytes, row_bytes);
    tensor.bytes.insert(tensor.bytes.end(), bytes.begin(), bytes.end());
  }
  tensor.bytes.resize(input.bytes);
  return tensor;
}

// Returns the CSV lines for the first `count` rows of one batch's `results`.
std::string lines_of(const Plan& plan, const std::vector<Tensor>& results, std::size_t count,
                     std::size_t batch) {
  std::vector<std::vector<std::string>> outputs;
  outputs.reserve(results.size());
  for (const Tensor& tensor : results) outputs.push_back(cells_of(plan, outputs.size(), tensor));
  std::string text;
  for (std::size_t row = 0; row < count; ++row) {
    std::vector<std::string_view> cells;
    for (const std::span<const std::string> all : outputs) {
      const auto own = all.subspan(row * all.size() / batch, all.size() / batch);
      cells.insert(cells.end(), own.begin(), own.end());
    }
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace

CsvTable read_table(const Plan& plan, std::size_t batch, const std::filesystem::path& path,
                    const CsvOptions& options) {
  std::vector<CsvField> fields;
  for (std::size_t i = 0; i < plan.input_count(); ++i) {
    const TensorInfo input = plan.input(i);
    fields.push_back({std::string(input.name), count_elements_of(input) / batch,
                      input.scale != 0 ? Type::kFloat32 : input.type, input.type == Type::kFloat32,
                      std::string(input.alias)});
  }
  const Bytes file = read_file(path);
  Notes notes;
  CsvTable table;
  try {
    table = parse_csv(file, fields, options, notes);
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), error.what());
  }
  for (std::string& text : notes) text = fmt::format("{}: {}", path.string(), text);
  for (std::size_t i = 0; i < plan.input_count(); ++i) {
    TensorInfo all_rows = plan.input(i);
    const std::array shape{static_cast<std::uint32_t>(table.lines.size()),
                           static_cast<std::uint32_t>(fields[i].columns)};
    all_rows.shape = shape;
    table.fields[i] = convert_for(all_rows, i, std::move(table.fields[i]), path.string(), notes);
  }
  for (const std::string& text : notes) note(text);
  return table;
}

std::string header_of(const Plan& plan, std::size_t batch) {
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < plan.output_count(); ++i) {
    const TensorInfo output = plan.output(i);
    const std::string name = printable(output.alias.empty() ? output.name : output.alias);
    const std::size_t count = count_elements_of(output) / batch;
    for (std::size_t column = 0; column < count; ++column)
      cells.push_back(to_text_cell(count == 1 ? name : fmt::format("{}_{}", name, column)));
  }
  return fmt::format("{}\n", fmt::join(cells, ","));
}

std::vector<std::string> cells_of(const Plan& plan, std::size_t output, const Tensor& tensor) {
  const TensorInfo port = plan.output(output);
  std::vector<std::string> cells;
  for (const double number : tensor.numbers()) {
    cells.push_back(
        plan.label_count(output) != 0
            ? to_text_cell(printable(plan.label(output, static_cast<std::int64_t>(number))))
        : port.scale != 0
            ? fmt::format("{}", port.scale * static_cast<float>(number - port.zero_point))
            : element_text(tensor, cells.size()));
  }
  return cells;
}

bool is_table(const std::filesystem::path& file) {
  const std::string extension = extension_of(file);
  return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

std::string run_rows(Device& device, const Plan& plan, const std::filesystem::path& file,
                     const CsvOptions& options, bool resets, bool streams) {
  require(plan.input_count() != 0, "the plan has no inputs");
  const TableBatches batches(plan, {resets, streams});
  const std::size_t batch = batches.size();
  const CsvTable table = read_table(plan, batch, file, options);
  const std::size_t rows = table.lines.size();
  batches.check_fits(rows, file.string());

  const auto run_batch = [&](std::size_t first, bool fills_zeros) {
    const std::size_t count = std::min(batch, rows - first);
    std::vector<Tensor> inputs;
    inputs.reserve(plan.input_count());
    for (std::size_t i = 0; i < plan.input_count(); ++i)
      inputs.push_back(take_batch(plan.input(i), table.fields[i], first, batch, fills_zeros));
    if (resets || (streams && first == 0)) device.reset();
    device.write_inputs(inputs);
    try {
      device.run();
    } catch (const Error& error) {
      fail("the run on {} of {}{} failed: {}",
           count == 1
               ? fmt::format("line {}", table.lines[first])
               : fmt::format("lines {} to {}", table.lines[first], table.lines[first + count - 1]),
           file.string(),
           fills_zeros ? ", filled up with zeros since the plan must be compiled again to record "
                         "whether its rows interact,"
                       : "",
           error.what());
    }
    return lines_of(plan, device.read_outputs(), count, batch);
  };

  std::string text = header_of(plan, batch);
  ProgressLine progress;
  for (std::size_t first = 0; first < rows; first += batch) {
    progress.show(first, rows, "rows");
    const std::string lines = run_batch(first, false);
    // If the plan does not record whether its rows are independent, run a padded batch again with
    // different padding, and require the same results.
    require(first + batch <= rows || batches.knows_rows() || run_batch(first, true) == lines,
            "{} has {}, and the plan takes {} in a run. Its rows interact, so the last batch "
            "cannot be filled up; compile the model with a --shape whose first axis is {}",
            file.string(), count_of(rows, "row"), batch, rows);
    text += lines;
  }
  return text;
}

}  // namespace ingot::tools
