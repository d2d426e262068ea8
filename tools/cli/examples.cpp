// Finds out which kind of collection a source is, and reads its examples one at a time.
#include "tools/cli/examples.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/rounding.h"
#include "compiler/ir/refusals.h"
#include "host/front_ends.h"
#include "host/lengths.h"
#include "host/print.h"
#include "tools/cli/data_sets.h"
#include "tools/cli/run_rows.h"
#include "tools/cli/series.h"
#include "tools/cli/table_batches.h"
#include "tools/files/npz.h"
#include "tools/files/plan_file.h"
#include "tools/files/sound.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

// Prints the notes on the first example, and drops the rest, which would say the same.
class FirstNotes {
 public:
  explicit FirstNotes(const ExampleSource& source) : tell_(source.tell) {}

  void operator()(const Notes& notes) const {
    if (std::exchange(*is_done_, true)) return;
    for (const std::string& text : notes) tell_(text);
  }

 private:
  std::function<void(std::string_view)> tell_;
  std::shared_ptr<bool> is_done_ = std::make_shared<bool>();
};

Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

// Returns the shape that `port` gets from rows of the shape `row`, if they suit it. Axes of one
// element change no order, so they may be missing.
std::optional<Shape> run_of_rows(const TensorInfo& port, const Shape& row, std::int64_t rows) {
  Shape given = row;
  given.insert(given.begin(), rows);
  for (const Shape& shape : {given, row}) {
    if (has_fixed_axes_of(port, shape) && count_elements(shape) == count_elements(given))
      return shape;
  }
  return without_ones(given) == without_ones(shape_of(port)) ? std::optional(shape_of(port))
                                                             : std::nullopt;
}

// An input takes the array of its name, or else that of its position as numpy.savez numbers them,
// or else the only one that has its shape.
Stack array_for(const Plan& plan, std::size_t index, const fs::path& file) {
  const TensorInfo port = plan.input(index);
  const std::vector<std::string> names = list_npz(file);
  for (const std::string& name :
       {std::string(port.name), std::string(port.alias), fmt::format("arr_{}", index)}) {
    if (!name.empty() && std::ranges::count(names, name) != 0) return open_npz(file, name);
  }
  std::vector<Stack> fitting;
  for (const std::string& name : plan.input_count() == 1 ? names : std::vector<std::string>()) {
    if (names.size() == 1) return open_npz(file, name);
    // Another array, such as the labels as text, need not be readable.
    succeeds([&] {
      Stack array = open_npz(file, name);
      const Shape row(array.shape.begin() + (array.shape.empty() ? 0 : 1), array.shape.end());
      if (run_of_rows(port, row, 1) || run_of_rows(port, array.shape, 1))
        fitting.push_back(std::move(array));
    });
  }
  require(fitting.size() == 1,
          "it is not clear which array of {} is for input '{}'; it has '{}', so save that array "
          "under the input's name",
          file.string(), printable(port.name), printable(fmt::to_string(fmt::join(names, "', '"))));
  return std::move(fitting[0]);
}

[[noreturn]] void refuse_layout(const Stack& stack, const TensorInfo& port) {
  const Shape row =
      without_ones({stack.shape.begin() + (stack.shape.empty() ? 0 : 1), stack.shape.end()});
  const bool is_reordered = std::ranges::is_permutation(row, without_ones(shape_of(port)));
  fail("{} is {}, which is no stack of examples for input '{}', {}; {}", stack.name,
       describe(stack.type, stack.shape), printable(port.name), describe(port),
       is_reordered ? "its axes are in another order, as with the channels last in place of first, "
                      "so transpose it"
                    : "put the examples along the first axis, each in the input's shape");
}

// Returns `count` rows from `first` on, with the last row of the stack in place of any beyond it.
Tensor take_rows(const Stack& stack, std::int64_t first, std::int64_t count) {
  Tensor rows = stack.rows(first, std::min(count, stack.shape[0] - first));
  for (; rows.shape[0] < count; ++rows.shape[0])
    std::ranges::copy(stack.rows(stack.shape[0] - 1, 1).bytes, std::back_inserter(rows.bytes));
  return rows;
}

// For a plan with state, a stack may have a second axis with the consecutive runs of each example.
Collection of_sequences(const std::vector<Stack>& stacks, const ExampleSource& source,
                        const Plan& plan, std::size_t warm_up) {
  const auto open = [stacks, &plan, warm_up, print_notes = FirstNotes(source)](std::size_t index) {
    std::vector<Stack> own;
    for (const Stack& stack : stacks) {
      Tensor sequence = stack.rows(static_cast<std::int64_t>(index), 1);
      sequence.shape.erase(sequence.shape.begin());
      own.push_back(Stack::of(stack.name, std::move(sequence)));
    }
    const auto inputs = [own, &plan, print_notes](std::size_t run) {
      Notes notes;
      std::vector<Tensor> all;
      for (const Stack& stack : own) {
        const TensorInfo port = plan.input(all.size());
        Tensor row = stack.rows(static_cast<std::int64_t>(run), 1);
        row.shape = shape_of(port);
        all.push_back(convert_for(port, all.size(), std::move(row), stack.name, notes));
      }
      print_notes(notes);
      return all;
    };
    return Example{static_cast<std::size_t>(own[0].shape[0]), inputs, warm_up};
  };
  const auto count = static_cast<std::size_t>(stacks[0].shape[0]);
  return {.examples = {count, open}, .items = count};
}

// Makes one example of each run, or for a stream one example of all.
Examples of_runs(std::size_t runs, const std::function<std::vector<Tensor>(std::size_t)>& inputs,
                 bool is_stream, std::size_t warm_up) {
  require(warm_up == 0 || (is_stream && warm_up < runs),
          "the plan keeps its frames as state, so give it sound files or a longer --stream");
  if (is_stream) return {1, [=](std::size_t /*index*/) { return Example{runs, inputs, warm_up}; }};
  return {runs, [=](std::size_t index) {
            return Example{1, [=](std::size_t /*run*/) { return inputs(index); }};
          }};
}

std::size_t warm_up_of(const Plan& plan) {
  return static_cast<std::size_t>(AudioFacts::of(plan).value_or(AudioFacts()).warm_up.value_or(0));
}

Collection of_stacks(const std::vector<Stack>& stacks, const ExampleSource& source,
                     const Plan& plan, bool is_table) {
  require(stacks.size() == plan.input_count(),
          "the model has {}, so give a stack for each, or one .npz file",
          count_of(plan.input_count(), "input"));
  bool are_sequences = plan.state_bytes() != 0 && !is_table;
  for (std::size_t i = 0; const Stack& stack : stacks) {
    const TensorInfo port = plan.input(i++);
    if (stack.shape.empty()) refuse_layout(stack, port);
    require(stack.shape[0] != 0, "{} has no examples", stack.name);
    require(stack.shape[0] == stacks[0].shape[0], "{} has {} examples, and {} has {}", stack.name,
            stack.shape[0], stacks[0].name, stacks[0].shape[0]);
    are_sequences =
        are_sequences && stack.shape.size() >= 2 && stack.shape[1] == stacks[0].shape[1] &&
        std::cmp_greater(stack.shape[1], std::max<std::size_t>(warm_up_of(plan), 1)) &&
        without_ones({stack.shape.begin() + 2, stack.shape.end()}) == without_ones(shape_of(port));
  }
  if (are_sequences) return of_sequences(stacks, source, plan, warm_up_of(plan));

  const TableBatches batches(plan, {source.reset, source.stream});
  const auto fits = [&](std::size_t i, std::int64_t rows) {
    return is_table ? shape_of(plan.input(i))
                    : run_of_rows(plan.input(i),
                                  {stacks[i].shape.begin() + 1, stacks[i].shape.end()}, rows);
  };
  const std::int64_t rows = is_table || !fits(0, 1) ? static_cast<std::int64_t>(batches.size()) : 1;
  std::vector<Shape> shapes;
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    const std::optional<Shape> shape = fits(i, rows);
    if (!shape) refuse_layout(stacks[i], plan.input(i));
    shapes.push_back(*shape);
  }
  const auto items = static_cast<std::size_t>(stacks[0].shape[0]),
             in_a_run = static_cast<std::size_t>(rows);
  if (rows > 1) batches.check_fits(items, stacks[0].name);
  const auto inputs = [stacks, shapes, rows, &plan,
                       print_notes = FirstNotes(source)](std::size_t run) {
    Notes notes;
    std::vector<Tensor> all;
    for (std::size_t i = 0; i < stacks.size(); ++i) {
      Tensor tensor = take_rows(stacks[i], static_cast<std::int64_t>(run) * rows, rows);
      tensor.shape = shapes[i];
      all.push_back(convert_for(plan.input(i), i, std::move(tensor), stacks[i].name, notes));
    }
    // What the first row lost to clamping says nothing about the rest.
    for (std::string& text : notes) text.resize(std::min(text.size(), text.rfind("; ")));
    print_notes(notes);
    return all;
  };
  return {of_runs(divide_up(items, in_a_run), inputs, source.stream && plan.state_bytes() != 0,
                  warm_up_of(plan)),
          in_a_run, items, true};
}

Collection of_table(const ExampleSource& source, const Plan& plan) {
  CsvTable table = read_table(plan, TableBatches(plan, {source.reset, source.stream}).size(),
                              source.paths[0], source.table);
  std::vector<Stack> stacks;
  stacks.reserve(table.fields.size());
  for (Tensor& field : table.fields)
    stacks.push_back(Stack::of(source.paths[0].string(), std::move(field)));
  return of_stacks(stacks, source, plan, true);
}

Collection of_sets(const ExampleSource& source, const Plan& plan) {
  const std::vector<fs::path> sets = find_sets(source.paths[0]);
  const auto inputs = [sets, images = source.images, &plan,
                       print_notes = FirstNotes(source)](std::size_t run) {
    const std::vector<fs::path> files = files_in_set(sets[run], Side::kInput);
    require(files.size() == plan.input_count(), "{} has {}, and the model has {}",
            sets[run].string(), count_of(files.size(), "input"), plan.input_count());
    Notes notes;
    std::vector<Tensor> all(files.size());
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = read_input_file(files[i], plan, i, images, notes);
    print_notes(notes);
    return all;
  };
  return {of_runs(sets.size(), inputs, plan.state_bytes() != 0 && !source.reset, warm_up_of(plan)),
          1, sets.size(), true};
}

Collection of_files(std::vector<fs::path> files, const ExampleSource& source, const Plan& plan) {
  require(plan.input_count() == 1,
          "the model has {}, so give a stack or sets, and not single files",
          count_of(plan.input_count(), "input"));
  const std::size_t count = files.size();
  const auto open = [files = std::move(files), source, &plan,
                     print_notes = FirstNotes(source)](std::size_t index) {
    Notes notes;
    Example example;
    if (std::optional<Series> sound =
            read_sound_series({.inputs = {files[index]}, .rate = source.rate}, plan, notes)) {
      example = {sound->runs, std::move(sound->inputs), sound->warm_up};
    } else {
      example.inputs = [tensor = read_input_file(files[index], plan, 0, source.images, notes)](
                           std::size_t /*run*/) { return std::vector{tensor}; };
    }
    print_notes(notes);
    return example;
  };
  return {.examples = {count, open}, .items = count};
}

Collection of_folder(const ExampleSource& source, const Plan& plan) {
  const fs::path& folder = source.paths[0];
  std::vector<fs::path> files;
  std::size_t others = 0;
  for (auto entry = fs::recursive_directory_iterator(
           folder, fs::directory_options::follow_directory_symlink);
       entry != end(entry); ++entry) {
    const std::string name = entry->path().filename().string(), extension = extension_of(name);
    if (name.starts_with('.') || name == "__MACOSX") {
      entry.disable_recursion_pending();
    } else if (entry->is_directory()) {
      if (entry.depth() == 0 && number_of_set(*entry) &&
          !files_in_set(entry->path(), Side::kInput).empty())
        return of_sets(source, plan);
    } else if (is_sound(name) || extension == ".png" || extension == ".jpg" ||
               extension == ".jpeg" || extension == ".npy") {
      files.push_back(entry->path());
    } else {
      ++others;
    }
  }
  require(!files.empty(), "{} has no sets, and no PNG, JPEG, sound or .npy files", folder.string());
  if (others != 0)
    source.tell(fmt::format("of {}, {} no example and left out", folder.string(),
                            count_of(others, "file") + (others == 1 ? " is" : " are")));
  std::ranges::sort(files);
  Collection collection = of_files(files, source, plan);
  for (const fs::path& file : files) {
    const fs::path inside = file.lexically_relative(folder);
    collection.folders.push_back(inside.has_parent_path() ? inside.begin()->string() : "");
  }
  if (std::ranges::all_of(collection.folders, &std::string::empty)) collection.folders.clear();
  return collection;
}

}  // namespace

std::vector<Stack> open_stacks(std::span<const fs::path> files, const Plan& plan) {
  const bool is_archive = files.size() == 1 && extension_of(files[0]) == ".npz";
  std::vector<Stack> stacks;
  while (stacks.size() < (is_archive ? plan.input_count() : files.size()))
    stacks.push_back(is_archive ? array_for(plan, stacks.size(), files[0])
                                : open_npy(files[stacks.size()]));
  return stacks;
}

Collection open_examples(const ExampleSource& source, const Plan& plan) {
  require(plan.input_count() != 0, "the model has no inputs");
  const std::vector<fs::path>& paths = source.paths;
  if (paths.empty()) return of_stacks(source.stacks, source, plan, false);
  if (paths.size() == 1 && fs::is_directory(paths[0])) return of_folder(source, plan);
  if (paths.size() == 1 && is_table(paths[0])) return of_table(source, plan);
  const auto is_array = [](const fs::path& path) {
    return extension_of(path) == ".npy" || extension_of(path) == ".npz";
  };
  if (std::ranges::all_of(paths, is_array))
    return of_stacks(open_stacks(paths, plan), source, plan, false);
  for (const fs::path& path : paths)
    require(fs::is_regular_file(path), "cannot read {}: there is no such file", path.string());
  return of_files(paths, source, plan);
}

void calibrate_with(const ExampleSource& source, CompileOptions& options,
                    const std::function<Compiled(const CompileOptions&)>& compile) {
  if (!options.quantize) return;
  const CompileOptions plain{.import = options.import,
                             .self_test = false,
                             .winograd = false,
                             .on_stage = options.on_stage};
  const auto plan = std::make_shared<const PlanFile>("the float plan", compile(plain).plan);
  for (std::size_t i = 0; i < (*plan)->input_count(); ++i) {
    require((*plan)->input(i).lengths.empty(),
            "--quantize needs inputs of a fixed shape; give --dim or --shape one extent and not a "
            "range");
  }
  const Examples examples = open_examples(source, **plan).examples;
  options.quantize->examples = {
      examples.count, [plan, open = examples.open](std::size_t index) { return open(index); }};
}

}  // namespace ingot::tools
