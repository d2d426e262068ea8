// Implements the helpers in support.h, which compile and run models for the compiler's tests.
#include "tests/compiler/support.h"

#include <ingot/self_test.h>

#include <algorithm>
#include <cmath>

#include "compiler/import.h"
#include "host/describe.h"
#include "runtime/test_input.h"

namespace ingot::testing {

Loaded::Loaded(Compiled compiled, Isa isa)
    : compiled_(std::move(compiled)),
      arena_(open_own_plan(compiled_.plan).arena_bytes()),
      state_(open_own_plan(compiled_.plan).state_bytes()),
      external_(open_own_plan(compiled_.plan).external_bytes()),
      runner_(
          *Runner::create(open_own_plan(compiled_.plan),
                          {.arena = arena_, .state = state_, .external = external_, .isa = isa})) {}

Names Loaded::kernels() const {
  Names names;
  for (std::size_t i = 0; i < plan().step_count(); ++i)
    names.emplace_back(plan().step(i).kernel->name);
  return names;
}

std::vector<Tensor> Loaded::run(const std::vector<Tensor>& inputs) {
  std::ranges::fill(arena_, std::byte{0xFF});
  REQUIRE(inputs.size() == plan().input_count());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    REQUIRE(runner_.set_input(i, inputs[i].type, inputs[i].bytes));
  if (const Status status = runner_.run(); !status) throw Error(describe(status, &plan()));
  std::vector<Tensor> outputs;
  for (std::size_t i = 0; i < plan().output_count(); ++i) {
    const TensorInfo info = plan().output(i);
    Shape shape;
    while (shape.size() < info.shape.size())
      shape.push_back(runner_.output_extent(i, shape.size()));
    const std::size_t bytes =
        static_cast<std::size_t>(count_elements(shape)) * element_bytes(info.type);
    outputs.push_back({info.type, shape, to_bytes(runner_.output_bytes(i).first(bytes))});
  }
  return outputs;
}

void build(Graph& graph, const std::vector<Tensor>& inputs, const Body& body) {
  Values values;
  for (const Tensor& input : inputs)
    values.push_back(graph.add_input(fmt::format("x{}", values.size()), {input.type, input.shape}));
  graph.set_name("body");
  graph.add_output("y", body(values));
}

Compiled compile_body(const std::vector<Tensor>& inputs, const Body& body,
                      const CompileOptions& options) {
  Graph graph(evaluate);
  build(graph, inputs, body);
  return compile(graph, options);
}

Names check_against_folding(const std::vector<Tensor>& inputs, const Body& body,
                            const CompileOptions& options) {
  Loaded loaded(compile_body(inputs, body, options));
  CHECK(describe(self_test(loaded.runner()), &loaded.plan()) == "success");
  Graph folded(evaluate);
  Values constants;
  for (const Tensor& input : inputs) constants.push_back(folded.add_constant(input));
  check_close(loaded.run(inputs)[0], body(constants)->tensor());
  return loaded.kernels();
}

void check_close(const Tensor& got, const Tensor& expected, double atol, double rtol) {
  REQUIRE(to_string(got.type) == to_string(expected.type));
  REQUIRE(to_string(got.shape) == to_string(expected.shape));
  const std::vector<double> ours = got.numbers();
  const std::vector<double> theirs = expected.numbers();
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const bool is_near = is_float(got.type) &&
                         std::abs(ours[i] - theirs[i]) <= atol + rtol * std::abs(theirs[i]) &&
                         std::isfinite(theirs[i]);
    if (is_near || ours[i] == theirs[i] || (std::isnan(ours[i]) && std::isnan(theirs[i]))) continue;
    FAIL_CHECK("element ", i, " is ", ours[i], ", not ", theirs[i]);
    return;
  }
  if (!is_float(got.type)) CHECK(got.bytes == expected.bytes);
}

Compiled compile_file(const Bytes& model, const CompileOptions& options) {
  Graph graph(evaluate);
  import_model(model, {}, options.import, graph);
  return compile(graph, options);
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  FAIL("nothing was refused");
  return {};
}

void check_mentions(const std::string& text, const Names& parts) {
  for (const std::string& part : parts)
    CHECK_MESSAGE(text.find(part) != std::string::npos, "'", part, "' is not in: ", text);
}

Value weights(Value beside, const Shape& shape) {
  return constant(beside, random_floats(shape, static_cast<std::uint32_t>(count_elements(shape))));
}

Tensor random_floats(const Shape& shape, std::uint32_t seed) {
  Tensor tensor{Type::kFloat32, shape, Bytes(count_elements(shape) * sizeof(float))};
  Random random(seed);
  fill_random(tensor.bytes, tensor.type, {-(1 << 20), 1 << 21, -20}, random);
  return tensor;
}

Value constant(Value beside, Tensor tensor) {
  return beside->graph->add_constant(std::move(tensor));
}

}  // namespace ingot::testing
