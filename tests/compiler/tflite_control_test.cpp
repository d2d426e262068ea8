// Tests the import of TFLite's WHILE and IF, which are unrolled or resolved at compile time.
#include <algorithm>
#include <optional>

#include "tests/compiler/tflite_model.h"

namespace ingot::testing {
namespace {

int integer(TfliteModel& m, std::int32_t value) {
  return m.constant(m.tensor(INT32, {}), std::vector{value});
}

std::string refusal(const TfliteModel& m) {
  return error_of([&] { compile_file(m.bytes()); });
}

struct Loop {
  // The loop's trip count. If it is empty, the count is the model's second input, "t1".
  std::optional<std::int32_t> trips;
  std::int32_t step = 1;
  int width = 2;
  Builtin layer = Builtin::FULLY_CONNECTED;
};

// Returns a model with a WHILE loop. Each iteration uses a dense layer to rotate a row by one place
// and double it. Subgraph 1 is the condition and subgraph 2 is the body. Both take the counter, the
// trip count and the row.
TfliteModel model_of(const Loop& loop) {
  TfliteModel m;
  const auto row = [&] { return m.tensor(FLOAT32, {1, loop.width}); };
  const auto carried = [&] { return std::vector{m.tensor(INT32, {}), m.tensor(INT32, {}), row()}; };
  const auto parameters = [&] {
    std::vector<int> tensors = carried();
    for (const int tensor : tensors) m.input(tensor);
    return tensors;
  };
  const int condition = m.subgraph([&] {
    const std::vector<int> in = parameters();
    m.op(Builtin::LESS, {in[0], in[1]}, m.tensor(BOOL, {}));
  });
  const int body = m.subgraph([&] {
    const std::vector<int> in = parameters();
    const auto width = static_cast<std::size_t>(loop.width);
    Floats rotation(width * width);
    for (std::size_t i = 0; i < width; ++i) rotation[i * width + (i + 1) % width] = 2;
    const int weights = m.constant(m.tensor(FLOAT32, {loop.width, loop.width}), rotation);
    const int y = m.op(loop.layer, {in[2], weights, -1}, row());
    const int next = m.op(Builtin::ADD, {in[0], integer(m, loop.step)}, m.tensor(INT32, {}));
    m.outputs({next, in[1], y});
  });
  const int x = m.input(row());
  const int trips = loop.trips ? integer(m, *loop.trips) : m.input(m.tensor(INT32, {}));
  const std::vector<int> results = carried();
  m.add(Builtin::WHILE, {integer(m, 0), trips, x}, results,
        tflite::WhileOptionsT{.condition_subgraph = condition, .body_subgraph = body});
  m.outputs({results[2]});
  return m;
}

Tensor row_of(float first, float second) { return Tensor::of({1, 2}, Floats{first, second}); }

TEST_CASE("WHILE leaves its body once for each trip, and nothing of its counter") {
  Loaded loaded(compile_file(model_of({3}).bytes()));
  CHECK(loaded.kernels() == Names(3, "matmul_f32"));
  CHECK(loaded.run({row_of(1, 2)})[0] == row_of(16, 8));
  CHECK(Loaded(compile_file(model_of({0}).bytes())).run({row_of(1, 2)})[0] == row_of(1, 2));
}

TEST_CASE("the trips of a WHILE share their weights") {
  constexpr int kWidth = 128;
  const auto plan_bytes = [](std::int32_t trips) {
    return compile_file(model_of({.trips = trips, .width = kWidth}).bytes()).plan.size();
  };
  CHECK(plan_bytes(20) - plan_bytes(1) < sizeof(float) * kWidth * kWidth / 4);
}

TEST_CASE("a trip count that is an input must be bounded or pinned") {
  const TfliteModel m = model_of({});
  check_mentions(refusal(m), {"WHILE 't2'", "--max-turns", "--constant"});
  CHECK(Loaded(compile_file(m.bytes(), {.import = {.max_turns = 3}}))
            .run({row_of(1, 2), Tensor::of<std::int32_t>({}, {2})})[0] == row_of(4, 8));
  Loaded loaded(compile_file(m.bytes(), {.import = {.constants = {{"t1", "2"}}}}));
  CHECK(loaded.run({row_of(1, 2)})[0] == row_of(4, 8));
}

TEST_CASE("an endless WHILE is refused") {
  check_mentions(refusal(model_of({.trips = 1, .step = 0})), {"WHILE 't2'", "cannot be unrolled"});
}

TEST_CASE("an unsupported operator in a loop is named once") {
  check_mentions(refusal(model_of({.trips = 5, .layer = Builtin::RFFT2D})),
                 {"2 nodes are", "RFFT2D 't4':", "WHILE 't2': it holds"});
}

TEST_CASE("a WHILE whose body the file lacks is refused") {
  TfliteModel m = model_of({3});
  m.model.subgraphs.pop_back();
  check_mentions(refusal(m), {"no subgraph 2"});
}

TEST_CASE("a WHILE that does not fit its subgraphs is refused") {
  TfliteModel m = model_of({3});
  std::string reason;
  SUBCASE("a body that is the main subgraph") {
    m.main().operators[0]->options.AsWhileOptions()->body_subgraph = 0;
    reason = "calls itself";
  }
  SUBCASE("a condition that is no bool") {
    m.model.subgraphs[1]->outputs = {0};
    reason = "must be one bool";
  }
  SUBCASE("a body that drops a value") {
    m.model.subgraphs[2]->outputs.pop_back();
    reason = "gives 2 values for 3";
  }
  SUBCASE("a body that changes a type") {
    std::ranges::reverse(m.model.subgraphs[2]->outputs);
    reason = "is int32, not float32";
  }
  check_mentions(refusal(m), {"WHILE 't2'", reason});
}

// Returns a model with an IF, whose inputs are the condition, "t0", and a row. The then-branch
// squares the row, and the else-branch applies the operator `otherwise` to it.
TfliteModel branches(Builtin otherwise) {
  TfliteModel m;
  const auto branch = [&](Builtin builtin) {
    return m.subgraph([&] {
      const int x = m.input(m.tensor(FLOAT32, {1, 2}));
      m.op(builtin, {x}, m.tensor(FLOAT32, {1, 2}));
    });
  };
  const tflite::IfOptionsT options{.then_subgraph = branch(Builtin::SQUARE),
                                   .else_subgraph = branch(otherwise)};
  const std::vector inputs{m.input(m.tensor(BOOL, {})), m.input(m.tensor(FLOAT32, {1, 2}))};
  m.op(Builtin::IF, inputs, m.tensor(FLOAT32, {1, 2}), options);
  return m;
}

Compiled pinned(const TfliteModel& m, const std::string& condition) {
  return compile_file(m.bytes(), {.import = {.constants = {{"t0", condition}}}});
}

TEST_CASE("IF on a live input is a branch, and folds away once that is pinned") {
  const TfliteModel m = branches(Builtin::ABS);
  Loaded live(compile_file(m.bytes()));
  CHECK(live.run({Tensor{Type::kBool, {}, {std::byte{1}}}, row_of(-3, 2)})[0] == row_of(9, 4));
  CHECK(live.run({Tensor{Type::kBool, {}, {std::byte{0}}}, row_of(-3, 2)})[0] == row_of(3, 2));
  Loaded taken(pinned(m, "1"));
  CHECK(taken.kernels().size() == 1);
  CHECK(taken.run({row_of(-3, 2)})[0] == row_of(9, 4));
  CHECK(Loaded(pinned(m, "0")).run({row_of(-3, 2)})[0] == row_of(3, 2));
}

TEST_CASE("only the branch that is taken must be supported") {
  const TfliteModel m = branches(Builtin::RFFT2D);
  CHECK(Loaded(pinned(m, "1")).run({row_of(-3, 2)})[0] == row_of(9, 4));
  check_mentions(error_of([&] { pinned(m, "0"); }), {"1 node is", "RFFT2D"});
}

TEST_CASE("an IF that does not fit its subgraphs is refused") {
  TfliteModel m = branches(Builtin::ABS);
  std::string reason;
  SUBCASE("a condition of several elements") {
    m.main().tensors[0]->shape = {2};
    reason = "must be one bool";
  }
  SUBCASE("a branch with too many outputs") {
    m.model.subgraphs[1]->outputs.push_back(0);
    reason = "declares 1 outputs, and computes 2";
  }
  SUBCASE("a branch that calls the main subgraph") {
    m.main().operators[0]->options.AsIfOptions()->then_subgraph = 0;
    reason = "calls itself";
  }
  check_mentions(error_of([&] { pinned(m, "1"); }), {"IF 't2'", reason});
}

TEST_CASE("a damaged model with a branch is refused or compiled, and never crashes") {
  TfliteModel m = branches(Builtin::ABS);
  m.main().inputs = {1};
  m.constant(0, std::vector<std::uint8_t>{1});
  const Bytes file = m.bytes();
  CHECK(count_refused_flips(file) > file.size());
}

}  // namespace
}  // namespace ingot::testing
