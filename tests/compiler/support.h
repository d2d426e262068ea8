// Helpers for the compiler's tests, which build graphs, compile and run them, and compare results.
#pragma once

#include <doctest/doctest.h>
#include <ingot/runner.h>

#include <functional>
#include <string>
#include <vector>

#include "compiler/compile.h"
#include "compiler/emit/plan/assemble.h"
#include "compiler/ops/ops.h"

namespace ingot::testing {

using Names = std::vector<std::string>;
using Floats = std::vector<float>;
using Integers = std::vector<std::int64_t>;

// Assembles a plan with one entry point, and with its constants.
inline fb::PlanT assemble_alone(const Program& program, const Placement& placement,
                                const Target& target) {
  std::vector<std::uint8_t> constants;
  ConstantPool pool(constants, target);
  fb::PlanT plan = assemble(program, placement, target, pool);
  plan.constants = std::move(constants);
  return plan;
}

// Owns a compiled plan, together with a runner and the memory that the runner needs.
class Loaded {
 public:
  explicit Loaded(Compiled compiled, Isa isa = best_isa());
  Loaded(const Loaded&) = delete;
  Loaded& operator=(const Loaded&) = delete;

  const Plan& plan() const { return runner_.plan(); }
  Runner& runner() { return runner_; }
  const Names& notes() const { return compiled_.notes; }
  std::size_t live_bytes() const { return compiled_.live_bytes; }
  // Returns the name of each step's kernel, in order.
  Names kernels() const;
  // Runs the plan and returns its outputs. The arena is first filled with junk, to expose reads of
  // uninitialised bytes. Throws `Error` if the run fails.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

 private:
  Compiled compiled_;
  Bytes arena_;
  Bytes state_;
  Bytes external_;
  Runner runner_;
};

// A `Body` computes a graph's one output from its input values. `build` and `compile_body` give the
// graph one input for each tensor in `inputs`, with that tensor's type and shape.
using Body = std::function<Value(const Values& inputs)>;
void build(Graph& graph, const std::vector<Tensor>& inputs, const Body& body);
Compiled compile_body(const std::vector<Tensor>& inputs, const Body& body,
                      const CompileOptions& options = {});

// Compiles `body`, and checks that the plan passes its self-test. Also checks the plan's result
// against a reference, which comes from constant-folding `body` node by node with no optimisation
// passes. Returns the names of the plan's kernels.
Names check_against_folding(const std::vector<Tensor>& inputs, const Body& body,
                            const CompileOptions& options = {});

void check_close(const Tensor& got, const Tensor& expected, double atol = 1e-5, double rtol = 1e-5);

Compiled compile_file(const Bytes& model, const CompileOptions& options = {});

// Calls `work` and returns the message of the `Error` that it throws. Fails the test if it throws
// nothing.
std::string error_of(const std::function<void()>& work);
void check_mentions(const std::string& text, const Names& parts);

// Returns a float32 tensor of pseudo-random values from -1 to 1.
Tensor random_floats(const Shape& shape, std::uint32_t seed = 1);
// Adds a random float32 constant of this `shape` to the graph that `beside` belongs to.
Value weights(Value beside, const Shape& shape);
Value constant(Value beside, Tensor tensor);

}  // namespace ingot::testing

template <>
struct doctest::StringMaker<ingot::testing::Names> {
  static String convert(const ingot::testing::Names& names) {
    std::string text;
    for (const std::string& name : names) text += name + " ";
    return text.c_str();
  }
};
