// Tests the import of the ai.onnx.ml operators: trees, linear models and preprocessing.
// `./dev compare` also checks them against the libraries that export them.
#include <cmath>

#include "tests/compiler/onnx_text.h"

namespace ingot::testing {
namespace {

// Parses `graph` and moves every node except Add, Cast and Gather into the domain ai.onnx.ml.
// `change`, if given, can edit each node before the model is serialised.
Bytes ml_model(const std::string& graph,
               const std::function<void(::onnx::NodeProto&)>& change = {}) {
  ::onnx::ModelProto proto = parse(graph);
  auto& opset = *proto.add_opset_import();
  opset.set_domain("ai.onnx.ml");
  opset.set_version(5);
  for (auto& node : *proto.mutable_graph()->mutable_node()) {
    if (node.op_type() != "Add" && node.op_type() != "Cast" && node.op_type() != "Gather")
      node.set_domain("ai.onnx.ml");
    if (change) change(node);
  }
  return to_bytes(proto.SerializeAsString());
}

struct Stump {
  // Returns the ONNX text of a tree with one split. It predicts 1 if the split's comparison is
  // true, and 2 otherwise.
  std::string node(const std::string& input = "x") const {
    return fmt::format(
        R"(TreeEnsembleRegressor<nodes_treeids = [0, 0, 0], nodes_nodeids = [0, 1, 2], nodes_modes = ["{}", "{}", "LEAF"],
        nodes_featureids = [{}, 0, 0], nodes_truenodeids = [1, {}, 0], nodes_falsenodeids = [{}, 2, 0],
        nodes_missing_value_tracks_true = [{}, 0, 0], nodes_values_as_tensor = double[3] {{{}, 0.0, 0.0}},
        target_treeids = [0, 0], target_nodeids = [1, 2], target_ids = [0, 0], target_weights = [1.0, 2.0]>({}))",
        mode, second_mode, feature, second_child, if_false, nan_is_true, threshold, input);
  }
  Compiled compile() const {
    return compile_file(ml_model("g (float[4,1] x) => (float[4,1] y) { y = " + node() + "}"));
  }
  Floats on(const Floats& x) const {
    return Loaded(compile()).run({Tensor::of({4, 1}, x)})[0].to_vector<float>();
  }

  std::string mode = "BRANCH_LEQ";
  std::string threshold = "0.5";
  int nan_is_true = 0;
  int feature = 0;
  int if_false = 2;
  std::string second_mode = "LEAF";
  int second_child = 0;
};

TEST_CASE("every comparison holds at its threshold, and NaN follows its flag") {
  const Floats x{std::nextafter(0.5F, 0.0F), 0.5F, std::nextafter(0.5F, 1.0F), NAN};
  const std::pair<const char*, Floats> modes[] = {
      {"BRANCH_LEQ", {1, 1, 2}}, {"BRANCH_LT", {1, 2, 2}}, {"BRANCH_GTE", {2, 1, 1}},
      {"BRANCH_GT", {2, 2, 1}},  {"BRANCH_EQ", {2, 1, 2}}, {"BRANCH_NEQ", {1, 2, 1}}};
  for (auto [mode, expected] : modes) {
    INFO(mode);
    expected.push_back(2);
    CHECK(Stump{mode}.on(x) == expected);
    expected.back() = 1;
    CHECK(Stump{mode, "0.5", 1}.on(x) == expected);
  }
}

TEST_CASE("a float64 threshold sends every float32 where it would have") {
  // 0.1F is slightly greater than the float64 threshold 0.1.
  const Floats x{std::nextafter(0.1F, 0.0F), 0.1F, INFINITY, -INFINITY};
  CHECK(Stump{"BRANCH_LEQ", "0.1"}.on(x) == Floats{1, 2, 2, 1});
  CHECK(Stump{"BRANCH_GTE", "0.1"}.on(x) == Floats{2, 1, 1, 2});
  CHECK(Stump{"BRANCH_EQ", "0.1"}.on(x) == Floats{2, 2, 2, 2});
  CHECK(Stump{"BRANCH_LT", "1.0e300"}.on(x) == Floats{1, 1, 2, 1});
}

TEST_CASE("a tree with a cycle, a missing child or a feature out of range is refused") {
  const auto error = [](const Stump& stump) { return error_of([&] { stump.compile(); }); };
  check_mentions(error({.feature = 1}), {"TreeEnsembleRegressor 'y'", "feature 1 of 1"});
  check_mentions(error({.if_false = 7}), {"tree 0 lacks node 7"});
  check_mentions(error({.second_mode = "BRANCH_LT", .second_child = 0}), {"cycle"});
  check_mentions(error({.second_mode = "BRANCH_LT", .second_child = 1}), {"cycle"});
  // The root is made its own child, so no link reaches node 1. The importer must report the cycle,
  // and not mistake node 1 for the root.
  const Bytes orphaned =
      ml_model("g (float[4,1] x) => (float[4,1] y) { y = " +
                   Stump{.second_mode = "BRANCH_LT", .second_child = 2}.node() + "}",
               [](::onnx::NodeProto& node) {
                 for (auto& list : *node.mutable_attribute()) {
                   if (list.name() == "nodes_truenodeids") list.set_ints(0, 0);
                 }
               });
  check_mentions(error_of([&] { compile_file(orphaned); }), {"cycle"});
}

TEST_CASE("look-ups of a leaf fold into it, and a sum of trees is one forest") {
  Loaded loaded(
      compile_file(ml_model("g (float[2,2] x) => (float[2,1] y) <int64[1] last = {1}> { p = "
                            "Gather<axis = 1>(x, last) a = " +
                            Stump().node("p") + " b = " + Stump().node() + R"( i = Cast<to = 7>(a)
      e = LabelEncoder<keys_int64s = [9, 1], values_floats = [70.0, 30.0], default_float = 50.0>(i) y = Add(e, b) })")));
  CHECK(loaded.kernels() == Names{"forest_f32"});
  CHECK(loaded.run({Tensor::of({2, 2}, Floats{0, 1, 1, 0})})[0].to_vector<float>() ==
        Floats{51, 32});
}

TEST_CASE("TreeEnsemble tests sets, and takes a maximum") {
  const Bytes file = ml_model(
      R"(g (float[5,1] x) => (float[5,1] y) { y = TreeEnsemble<aggregate_function = 3, n_targets = 1, tree_roots = [0, 1],
      nodes_modes = uint8[2] {6, 0}, nodes_splits = float[2] {0.0, 2.5}, nodes_featureids = [0, 0], nodes_missing_value_tracks_true = [1, 1],
      nodes_trueleafs = [1, 1], nodes_truenodeids = [0, 1], nodes_falseleafs = [1, 1], nodes_falsenodeids = [1, 2],
      leaf_targetids = [0, 0, 0], leaf_weights = float[3] {9.0, 1.0, 4.0}, membership_values = float[4] {7.0, 0.0, 3.0, 0.0}>(x) })",
      [](::onnx::NodeProto& node) {
        node.mutable_attribute()->rbegin()->mutable_t()->set_float_data(3, NAN);
      });
  CHECK(Loaded(compile_file(file))
            .run({Tensor::of({5, 1}, Floats{0, 2, 3, 5, NAN})})[0]
            .to_vector<float>() == Floats{9, 1, 9, 4, 9});
}

TEST_CASE("a leaf that repeats one weight for the only target counts it once") {
  const Bytes file =
      ml_model(R"(g (float[2,1] x) => (float[2,1] y) { y = TreeEnsembleRegressor<n_targets = 1,
      nodes_treeids = [0, 0, 0], nodes_nodeids = [0, 1, 2], nodes_modes = ["BRANCH_LEQ", "LEAF", "LEAF"], nodes_featureids = [0, 0, 0],
      nodes_truenodeids = [1, 0, 0], nodes_falsenodeids = [2, 0, 0], nodes_values = [0.5, 0.0, 0.0], target_treeids = [0, 0, 0, 0, 0],
      target_nodeids = [1, 1, 1, 2, 2], target_ids = [0, 0, 0, 0, 0], target_weights = [7.0, 7.0, 7.0, 3.0, 5.0]>(x) })");
  CHECK(Loaded(compile_file(file)).run({Tensor::of({2, 1}, Floats{0, 1})})[0].to_vector<float>() ==
        Floats{7, 8});
}

TEST_CASE("the one score of two classes starts from the base value of its own id") {
  const Bytes file =
      ml_model(R"(g (float[1,1] x) => (int64[1] y, float[1,2] p) { y, p = TreeEnsembleClassifier<
      classlabels_int64s = [0, 1], base_values = [0.25, 4.0], nodes_treeids = [0], nodes_nodeids = [0], nodes_modes = ["LEAF"],
      nodes_featureids = [0], nodes_truenodeids = [0], nodes_falsenodeids = [0], nodes_values = [0.0], class_treeids = [0],
      class_nodeids = [0], class_ids = [0], class_weights = [-1.0]>(x) })");
  const std::vector<Tensor> outputs =
      Loaded(compile_file(file)).run({Tensor::of({1, 1}, Floats{0})});
  CHECK(outputs[0].integers() == Integers{0});
  CHECK(outputs[1].to_vector<float>() == Floats{0.75, -0.75});
}

TEST_CASE("string labels become numbers, and the plan keeps their names") {
  Loaded loaded(compile_file(ml_model(R"(g (float[2,1] x) => (string[2] y, float[2,2] p) {
      label, p = LinearClassifier<classlabels_strings = ["cold", "hot"], coefficients = [2.0], intercepts = [-2.0], post_transform = "LOGISTIC">(x)
      y = Cast<to = 8>(label) })")));
  const std::vector<Tensor> outputs = loaded.run({Tensor::of({2, 1}, Floats{1, 3})});
  CHECK(outputs[0] == Tensor::of({2}, Integers{0, 1}));
  check_close(outputs[1], Tensor::of({2, 2}, Floats{0.5, 0.5, 0.01798621F, 0.98201379F}));
  CHECK(loaded.plan().label(0, 1) == "hot");
  CHECK(loaded.plan().label(0, 2).empty());
  CHECK(loaded.plan().label_count(1) == 0);
}

TEST_CASE("features are imputed, binarised, normalised and encoded") {
  const auto run = [](const std::string& node, const Floats& x) {
    Loaded loaded(
        compile_file(ml_model("g (float[1,3] x) => (float[1] y) { y = " + node + "(x) }")));
    return loaded.run({Tensor::of({1, 3}, x)})[0].to_vector<float>();
  };
  CHECK(run("Imputer<imputed_value_floats = [7.0, 8.0, 9.0], replaced_value_float = -1.0>",
            {0, -1, 2}) == Floats{0, 8, 2});
  CHECK(run("Binarizer<threshold = 1.0>", {0, 1, 2}) == Floats{0, 0, 1});
  CHECK(run(R"(Normalizer<norm = "L1">)", {1, -2, 1}) == Floats{0.25, -0.5, 0.25});
  CHECK(run(R"(Normalizer<norm = "L2">)", {0, 0, 0}) == Floats{0, 0, 0});
  CHECK(run("OneHotEncoder<cats_int64s = [0, 2]>", {2, 0, NAN}) == Floats{0, 1, 1, 0, 0, 0});
  check_mentions(
      error_of([&] { run("OneHotEncoder<cats_int64s = [5, 2], zeros = 0>", {2, 5, 3}); }),
      {"out of range"});
}

TEST_CASE("float64 is refused with the flag that narrows it") {
  const Bytes file =
      model("g (double[2] x) => (double[2] y) <double[1] w = {0.5}> { y = Mul(x, w) }");
  check_mentions(error_of([&] { compile_file(file); }), {"input 'x' is float64", "--float32"});
  Loaded loaded(compile_file(file, {.import = {.computes_in_float32 = true}}));
  CHECK(loaded.run({Tensor::of({2}, Floats{2, 3})})[0] == Tensor::of({2}, Floats{1, 1.5}));
}

}  // namespace
}  // namespace ingot::testing
