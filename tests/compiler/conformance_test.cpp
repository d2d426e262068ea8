// Runs ONNX's own test cases for single operators. Each must pass or be refused, and none may give
// a wrong result. conformance.txt lists those that pass, so that none can drop out unnoticed.
#include <fmt/ranges.h>
#include <ingot/self_test.h>
#include <onnx/onnx_pb.h>

#include <fstream>
#include <set>

#include "compiler/import/onnx/tensors.h"
#include "compiler/import/operator_info.h"
#include "host/os/file.h"
#include "tests/compiler/support.h"

namespace ingot::testing {
namespace {

namespace fs = std::filesystem;

template <typename Message>
Message read_message(const fs::path& path) {
  const Bytes bytes = read_file(path);
  Message message;
  require(message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())), "it is no tensor");
  return message;
}

std::vector<Tensor> read_tensors(const fs::path& folder, std::string_view kind) {
  std::vector<Tensor> tensors;
  for (fs::path path;
       fs::exists(path = folder / fmt::format("test_data_set_0/{}_{}.pb", kind, tensors.size()));) {
    Tensor& tensor =
        tensors.emplace_back(onnx::read_tensor(read_message<::onnx::TensorProto>(path), folder));
    if (tensor.type != Type::kFloat64) continue;
    const std::vector<double> exact = tensor.numbers();
    tensor = Tensor::from_numbers(Type::kFloat32, tensor.shape, exact);
    // A tree's thresholds stay exact, so a rounded input would make it another case.
    const bool is_tree = folder.filename().string().find("tree_ensemble") != std::string::npos;
    require(!is_tree || tensor.numbers() == exact, "its numbers are no float32");
  }
  return tensors;
}

// Compiles and runs a case, and throws if it is refused. The inputs from `first_pinned` on become
// constants, because an input may decide a shape.
void run_case(const fs::path& folder, const ::onnx::ModelProto& model, std::size_t first_pinned) {
  std::vector<Tensor> inputs = read_tensors(folder, "input");
  CompileOptions options{.import = {.computes_in_float32 = true}};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::string& name = model.graph().input(static_cast<int>(i)).name();
    options.import.shapes[name] = inputs[i].shape;
    if (i >= first_pinned) options.import.constants[name] = inputs[i];
  }
  inputs.resize(std::min(first_pinned, inputs.size()));
  Loaded loaded(compile(folder / "model.onnx", options));
  const std::vector<Tensor> expected = read_tensors(folder, "output");
  CHECK(self_test(loaded.runner()));
  std::vector<Tensor> outputs;
  REQUIRE_NOTHROW(outputs = loaded.run(inputs));
  REQUIRE(outputs.size() == expected.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) check_close(outputs[i], expected[i], 1e-5, 1e-3);
}

// Turns more and more inputs into constants until the case compiles. Returns the last refusal, or
// an empty string if the case compiled.
std::string try_case(const fs::path& folder, const ::onnx::ModelProto& model) {
  std::string refusal;
  for (const std::size_t first_pinned : {SIZE_MAX, std::size_t{1}, std::size_t{0}}) {
    try {
      run_case(folder, model, first_pinned);
      return {};
    } catch (const Error& error) {
      refusal = error.what();
      CHECK(!refusal.empty());
    }
  }
  return refusal;
}

// Returns whether a case has fixed shapes and only float32, uint8, int8, int32, int64 and bool
// ports. An "expanded" case, which defines an operator in terms of others, does not count.
bool is_plain(const fs::path& folder, const ::onnx::GraphProto& graph) {
  const auto is_usual = [](const ::onnx::ValueInfoProto& port) {
    const auto& type = port.type().tensor_type();
    return std::set{1, 2, 3, 6, 7, 9}.contains(type.elem_type()) && type.has_shape() &&
           std::ranges::all_of(type.shape().dim(), [](const auto& d) { return d.has_dim_value(); });
  };
  return folder.filename().string().find("expanded") == std::string::npos &&
         std::ranges::all_of(graph.input(), is_usual) &&
         std::ranges::all_of(graph.output(), is_usual);
}

// Holds the cases that passed to conformance.txt, which is for the cases of Debian 12. Another
// release of ONNX has other cases, so only CI insists that the list is complete.
void check_against_list(const fs::path& root, const std::set<std::string>& passing) {
  const char* path = INGOT_SOURCE_DIR "/tests/compiler/conformance.txt";
  if (std::getenv("INGOT_WRITE_DOCS") != nullptr)
    std::ofstream(path) << fmt::format("{}\n", fmt::join(passing, "\n"));
  std::ifstream file(path);
  const std::set<std::string> listed{std::istream_iterator<std::string>(file), {}};
  REQUIRE(!listed.empty());
  for (const std::string& name : listed) {
    if (fs::exists(root / name)) CHECK_MESSAGE(passing.contains(name), name, " no longer passes");
  }
  if (std::getenv("CI") != nullptr)
    CHECK_MESSAGE((passing == listed),
                  "run this test with INGOT_WRITE_DOCS=1 to list the cases that pass");
}

// If INGOT_ONNX_REFUSALS is set, this prints each refusal.
TEST_CASE("ONNX's node cases pass or are refused, and every operator passes one") {
  const char* elsewhere = std::getenv("INGOT_ONNX_CASES");
  const fs::path root = elsewhere != nullptr ? elsewhere : "/usr/share/libonnx-testdata/data/node";
  REQUIRE_MESSAGE(fs::is_directory(root), "install libonnx-testdata, or set INGOT_ONNX_CASES");
  std::set<std::string> passing;
  std::set<std::string> passed_ops;
  std::set<std::string> tried_ops;
  std::map<bool, std::size_t> tried;
  std::map<bool, std::size_t> passed;
  for (const fs::directory_entry& entry : fs::directory_iterator(root)) {
    const fs::path& folder = entry.path();
    // These cases miss the last corner. ONNX has since corrected the linear one to what ONNX
    // Runtime and PyTorch give, and onnx_images_test.cpp holds Ingot to that in both modes.
    if (folder.filename() == "test_resize_downsample_scales_linear_align_corners" ||
        folder.filename() == "test_resize_downsample_scales_cubic_align_corners")
      continue;
    INFO(folder.filename().string());
    const auto model = read_message<::onnx::ModelProto>(folder / "model.onnx");
    for (const auto& node : model.graph().node()) tried_ops.insert(node.op_type());
    const std::string refusal = try_case(folder, model);
    const bool plain = is_plain(folder, model.graph());
    ++tried[plain];
    if (refusal.empty()) {
      ++passed[plain];
      passing.insert(folder.filename().string());
      for (const auto& node : model.graph().node()) passed_ops.insert(node.op_type());
    } else if (std::getenv("INGOT_ONNX_REFUSALS") != nullptr) {
      fmt::print("{} {}: {}\n", plain ? "plain" : "other", folder.filename().string(), refusal);
    }
  }
  MESSAGE(fmt::format("{} of {} cases pass, and {} of the {} plain ones",
                      passed[false] + passed[true], tried[false] + tried[true], passed[true],
                      tried[true]));
  if (elsewhere == nullptr) check_against_list(root, passing);
  // ONNX's cases for these have sequences or optional values as inputs or outputs.
  // tests/python/onnx_operators_test.py uses sequences inside a model.
  passed_ops.insert({"ConcatFromSequence", "SequenceAt", "SequenceConstruct", "SequenceEmpty",
                     "SequenceErase", "SequenceInsert", "SequenceLength", "SequenceMap",
                     "SplitToSequence", "Optional", "OptionalGetElement", "OptionalHasElement"});
  for (const OperatorInfo& op : onnx_operators()) {
    if (tried_ops.contains(std::string(op.name)))
      CHECK_MESSAGE(passed_ops.contains(std::string(op.name)), std::string(op.name));
  }
}

}  // namespace
}  // namespace ingot::testing
