// Tests the import of state from TFLite: variable tensors, resource variables and CALL_ONCE.
#include <ingot/self_test.h>

#include "tests/compiler/tflite_model.h"

namespace ingot::testing {
namespace {

Tensor pair(float first, float second) { return Tensor::of({2}, Floats{first, second}); }

struct Stateful : TfliteModel {
  int floats() { return tensor(FLOAT32, {2}); }
  int sum(int a, int b) { return op(Builtin::ADD, {a, b}, floats()); }

  int handle(const std::string& name, const std::string& container = "") {
    return op(Builtin::VAR_HANDLE, {}, tensor(RESOURCE, {}),
              tflite::VarHandleOptionsT{.container = container, .shared_name = name});
  }
  int read(const std::string& name) { return op(Builtin::READ_VARIABLE, {handle(name)}, floats()); }
  void assign(const std::string& name, int value) {
    add(Builtin::ASSIGN_VARIABLE, {handle(name), value}, {});
  }

  void call_once(int number) {
    add(Builtin::CALL_ONCE, {}, {}, tflite::CallOnceOptionsT{.subgraph = number});
  }
  void initialize(const std::string& name, const Floats& values) {
    call_once(subgraph([&] {
      assign(name, constant(floats(), values));
      outputs({});
    }));
  }

  // Builds a model that adds its input to the resource variable "total", and outputs the new total.
  void accumulate() {
    const int total = read("total");
    const int next = sum(input(floats()), total);
    assign("total", next);
    outputs({next});
  }

  std::string refusal() const {
    return error_of([&] { compile_file(bytes()); });
  }
};

TEST_CASE("a resource variable starts as CALL_ONCE leaves it, and returns to that on a reset") {
  Stateful m;
  m.initialize("total", {10, 20});
  m.accumulate();
  Loaded loaded(compile_file(m.bytes()));
  CHECK(loaded.plan().input_count() == 1);
  CHECK(loaded.run({pair(1, 2)})[0] == pair(11, 22));
  CHECK(loaded.run({pair(3, 4)})[0] == pair(14, 26));
  loaded.runner().reset();
  CHECK(loaded.run({pair(3, 4)})[0] == pair(13, 24));
  CHECK(self_test(loaded.runner()));
  CHECK(loaded.run({pair(0, 0)})[0] == pair(10, 20));
}

TEST_CASE("a quantised variable that nothing initialises starts at its zero point") {
  Stateful m;
  const auto quantized = [&] { return m.tensor(INT8, {2}, {0.5F}, -7); };
  const int previous = m.op(Builtin::READ_VARIABLE, {m.handle("last")}, quantized());
  m.assign("last", m.input(quantized()));
  m.outputs({previous});
  Loaded loaded(compile_file(m.bytes()));
  const Tensor x = Tensor::of<std::int8_t>({2}, {3, 100});
  CHECK(loaded.run({x})[0] == Tensor::of<std::int8_t>({2}, {-7, -7}));
  CHECK(loaded.run({x})[0] == x);
}

TEST_CASE("two variables can swap") {
  Stateful m;
  m.initialize("a", {1, 2});
  m.initialize("b", {3, 4});
  const int a = m.read("a");
  m.assign("a", m.read("b"));
  m.assign("b", a);
  m.sum(m.input(m.floats()), a);
  Loaded loaded(compile_file(m.bytes()));
  for (int round = 0; round < 2; ++round) {
    CHECK(loaded.run({pair(0, 0)})[0] == pair(1, 2));
    CHECK(loaded.run({pair(0, 0)})[0] == pair(3, 4));
  }
}

TEST_CASE("variables of one name in two containers are two variables") {
  Stateful m;
  m.initialize("total", {1, 2});
  const int x = m.input(m.floats());
  m.add(Builtin::ASSIGN_VARIABLE, {m.handle("total", "other"), x}, {});
  m.sum(x, m.read("total"));
  CHECK(Loaded(compile_file(m.bytes())).run({pair(10, 10)})[0] == pair(11, 12));
}

TEST_CASE("a variable takes no state unless a run reads what the last one assigned") {
  Stateful m;
  m.initialize("fixed", {1, 2});
  m.assign("passing", m.input(m.floats()));
  const int passing = m.read("passing");
  m.sum(passing, m.read("fixed"));
  Loaded loaded(compile_file(m.bytes()));
  CHECK(loaded.plan().state_bytes() == 0);
  CHECK(loaded.run({pair(10, 20)})[0] == pair(11, 22));
}

// Returns an RNN whose next state is the input plus half of the previous state. If `keeps_state` is
// false, the state tensor is a constant and not a variable, which is invalid.
Stateful decaying_rnn(bool keeps_state) {
  Stateful m;
  const int x = m.input(m.tensor(FLOAT32, {1, 2}));
  const int weights = m.constant(m.tensor(FLOAT32, {2, 2}), Floats{1, 0, 0, 1});
  const int recurrent = m.constant(m.tensor(FLOAT32, {2, 2}), Floats{0.5, 0, 0, 0.5});
  const int bias = m.constant(m.floats(), Floats{0, 0});
  const int state = m.tensor(FLOAT32, {1, 2});
  keeps_state ? m.variable(state) : m.constant(state, Floats{0, 0});
  m.op(Builtin::RNN, {x, weights, recurrent, bias, state}, m.tensor(FLOAT32, {1, 2}),
       tflite::RNNOptionsT{.activation = tflite::FusedActivation::RELU});
  return m;
}

TEST_CASE("a variable tensor carries a recurrent layer's state from run to run") {
  Loaded loaded(compile_file(decaying_rnn(true).bytes()));
  const Tensor x = Tensor::of({1, 2}, Floats{4, 8});
  CHECK(loaded.run({x})[0] == x);
  CHECK(loaded.run({x})[0] == Tensor::of({1, 2}, Floats{6, 12}));
  loaded.runner().reset();
  CHECK(loaded.run({x})[0] == x);
}

TEST_CASE("a recurrent layer's state must be a variable tensor that fits it") {
  check_mentions(decaying_rnn(false).refusal(), {"RNN 't5'", "no variable tensor"});
  Stateful m = decaying_rnn(true);
  SUBCASE("with another size") {
    m.main().tensors[4]->shape = {1, 3};
    check_mentions(m.refusal(), {"RNN 't5'", "its state of shape"});
  }
  SUBCASE("with data") {
    m.constant(4, Floats{1, 1});
    check_mentions(m.refusal(), {"'t4' has constant data"});
  }
  SUBCASE("as an input") {
    m.input(4);
    check_mentions(m.refusal(), {"'t4' is also a variable tensor"});
  }
}

// With no activation, TensorFlow Lite's output gate multiplies the candidate and not the cell
// state. So `./dev compare` cannot cover this case.
TEST_CASE("an LSTM with no activation passes its cell through the output gate") {
  TfliteModel m;
  const auto single = [&] { return m.tensor(FLOAT32, {1, 1}); };
  std::vector<int> inputs(24, -1);
  inputs[0] = m.input(single());
  // All weights are zero except the candidate's input weight. So every gate is sigmoid(0) = 0.5,
  // and the candidate equals the input.
  for (int i = 1; i <= 8; ++i) inputs[i] = m.constant(single(), Floats{i == 3 ? 1.0F : 0.0F});
  for (int i = 12; i <= 15; ++i) inputs[i] = m.constant(m.tensor(FLOAT32, {1}), Floats{0});
  inputs[18] = m.variable(single());
  inputs[19] = m.variable(single());
  m.op(Builtin::LSTM, inputs, single());
  Loaded loaded(compile_file(m.bytes()));
  for (const float expected : {2.0F, 3.0F})
    check_close(loaded.run({Tensor::of({1, 1}, Floats{8})})[0],
                Tensor::of({1, 1}, Floats{expected}));
}

TEST_CASE("misused resource variables are refused") {
  Stateful m;
  SUBCASE("a change of shape") {
    const int previous = m.read("total");
    m.assign("total", m.input(m.tensor(FLOAT32, {3})));
    m.outputs({previous});
    check_mentions(m.refusal(), {"'total'", "state keeps its type and shape"});
  }
  SUBCASE("a handle that is an input") {
    m.op(Builtin::READ_VARIABLE, {m.input(m.tensor(RESOURCE, {}))}, m.floats());
    check_mentions(m.refusal(), {"READ_VARIABLE", "must come from a VAR_HANDLE"});
  }
  SUBCASE("an initial value after the first use") {
    const int early = m.read("total");
    m.initialize("total", {1, 2});
    m.sum(m.input(m.floats()), early);
    check_mentions(m.refusal(), {"ASSIGN_VARIABLE", "'total' after the model has used it"});
  }
  SUBCASE("CALL_ONCE of a subgraph that the file lacks") {
    m.call_once(7);
    m.accumulate();
    check_mentions(m.refusal(), {"CALL_ONCE", "no subgraph 7"});
  }
  SUBCASE("CALL_ONCE of the main subgraph") {
    m.call_once(0);
    m.accumulate();
    check_mentions(m.refusal(), {"CALL_ONCE", "calls itself"});
  }
  SUBCASE("CALL_ONCE inside CALL_ONCE") {
    m.call_once(m.subgraph([&] { m.initialize("total", {1, 2}); }));
    m.accumulate();
    check_mentions(m.refusal(), {"inside another CALL_ONCE"});
  }
}

TEST_CASE("a damaged model with variables is refused or compiled, and never crashes") {
  Stateful m;
  m.initialize("total", {10, 20});
  m.accumulate();
  for (const Bytes& file : {m.bytes(), decaying_rnn(true).bytes()})
    CHECK(count_refused_flips(file) > file.size());
}

}  // namespace
}  // namespace ingot::testing
