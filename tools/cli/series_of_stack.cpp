// Reads a stack of examples from .npy files or from one .npz file. The examples lie along the first
// axis.
#include <algorithm>

#include "host/error.h"
#include "host/front_ends.h"
#include "host/lengths.h"
#include "host/print.h"
#include "tools/cli/examples.h"
#include "tools/cli/series.h"
#include "tools/cli/table_batches.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

struct NamedArray {
  std::string name;
  Tensor tensor;
};

// Returns `shape` as the port's own, with a batch axis of one if that is missing.
std::optional<Shape> as_one_example(const TensorInfo& port, Shape shape) {
  if (has_fixed_axes_of(port, shape)) return shape;
  shape.insert(shape.begin(), 1);
  return has_fixed_axes_of(port, shape) ? std::optional(shape) : std::nullopt;
}

// If `shape` is that of a stack, returns the shape of each example.
std::optional<Shape> example_in(const TensorInfo& port, const Shape& shape) {
  if (shape.empty() || shape[0] <= 1 || as_one_example(port, shape)) return std::nullopt;
  return as_one_example(port, {shape.begin() + 1, shape.end()});
}

// Returns nothing if the files are not all arrays.
std::vector<NamedArray> read_arrays(const RunCommand& command, const Plan& plan, bool is_archive) {
  std::vector<NamedArray> arrays;
  const auto is_npy = [](const std::filesystem::path& file) {
    return extension_of(file) == ".npy";
  };
  if (!is_archive &&
      (command.inputs.size() != plan.input_count() || !std::ranges::all_of(command.inputs, is_npy)))
    return arrays;
  for (const Stack& stack : open_stacks(command.inputs, plan))
    arrays.push_back({stack.name, stack.whole()});
  return arrays;
}

}  // namespace

std::optional<Series> read_stack_series(const RunCommand& command, const Plan& plan) {
  const bool is_archive = command.inputs.size() == 1 && extension_of(command.inputs[0]) == ".npz";
  std::vector<NamedArray> arrays = read_arrays(command, plan, is_archive);
  std::vector<std::optional<Shape>> examples;
  std::optional<std::int64_t> count;
  for (const NamedArray& array : arrays) {
    if (!examples.emplace_back(example_in(plan.input(examples.size()), array.tensor.shape)))
      continue;
    require(count.value_or(array.tensor.shape[0]) == array.tensor.shape[0],
            "{} has {} examples, and an earlier input has {}", array.name, array.tensor.shape[0],
            count.value_or(0));
    count = array.tensor.shape[0];
  }
  if (!count && !is_archive) return std::nullopt;
  const auto runs = static_cast<std::size_t>(count.value_or(1));
  const std::optional<AudioFacts> audio = AudioFacts::of(plan);
  const auto warm_up = static_cast<std::size_t>(audio && runs > 1 ? audio->warm_up.value_or(0) : 0);
  require(warm_up == 0 || !command.reset,
          "the plan keeps its frames as state, so --reset would spoil them");
  require(warm_up < runs, "the plan's first {} only fill its state, and there are no more",
          count_of(warm_up, "run"));
  if (runs > 1 && warm_up == 0) {
    const TableBatches batches(plan, {command.reset, command.stream});
    batches.check_fits(runs * batches.size(), arrays[0].name);
  }

  Notes notes;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    TensorInfo port = plan.input(i);
    const std::vector<std::uint32_t> whole(arrays[i].tensor.shape.begin(),
                                           arrays[i].tensor.shape.end());
    if (examples[i])
      std::tie(port.shape, port.lengths) = std::pair(std::span(whole), decltype(port.lengths)());
    arrays[i].tensor = convert_for(port, i, std::move(arrays[i].tensor), arrays[i].name, notes);
    if (count && !examples[i])
      notes.push_back(fmt::format("{} is one example, and goes into every run", arrays[i].name));
  }
  for (const std::string& text : notes) note(text);

  auto inputs = [arrays = std::move(arrays), examples, runs](std::size_t run) {
    std::vector<Tensor> all;
    for (const std::optional<Shape>& example : examples) {
      const Tensor& stack = arrays[all.size()].tensor;
      const std::size_t size = stack.bytes.size() / runs;
      all.push_back(example ? Tensor{stack.type, *example,
                                     to_bytes(std::span(stack.bytes).subspan(run * size, size))}
                            : stack);
    }
    return all;
  };
  return Series{runs,
                std::move(inputs),
                warm_up,
                "example",
                [](std::size_t run) { return std::to_string(run); },
                count.has_value()};
}

}  // namespace ingot::tools
