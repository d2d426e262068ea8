// Compiling and running in tests.
#pragma once

#include <doctest/doctest.h>
#include <ingot/runner.h>

#include <functional>
#include <string>
#include <vector>

#include "compiler/compile.h"
#include "compiler/ops/ops.h"

namespace ingot::testing {

using Names = std::vector<std::string>;
using Floats = std::vector<float>;
using Integers = std::vector<std::int64_t>;

// A compiled plan with a runner.
class Loaded {
 public:
  explicit Loaded(Compiled compiled, Isa isa = best_isa());
  Loaded(const Loaded&) = delete;
  Loaded& operator=(const Loaded&) = delete;

  const Plan& plan() const { return runner_.plan(); }
  Runner& runner() { return runner_; }
  const Names& notes() const { return compiled_.notes; }
  std::size_t live_bytes() const { return compiled_.live_bytes; }
  // Each step's kernel.
  Names kernels() const;
  // With junk in the arena first. Throws if the run fails.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

 private:
  Compiled compiled_;
  Bytes arena_;
  Bytes state_;
  Bytes external_;
  Runner runner_;
};

// Builds a graph with one output from inputs of the types of `inputs`.
using Body = std::function<Value(const Values& inputs)>;
void build(Graph& graph, const std::vector<Tensor>& inputs, const Body& body);
Compiled compile_body(const std::vector<Tensor>& inputs, const Body& body,
                      const CompileOptions& options = {});

// Compiles the body, checks that its plan passes its self-test and computes what the body does when
// it is folded node by node with no pass at all, and returns the plan's kernels.
Names check_against_folding(const std::vector<Tensor>& inputs, const Body& body,
                            const CompileOptions& options = {});

void check_close(const Tensor& got, const Tensor& expected, double atol = 1e-5, double rtol = 1e-5);

Compiled compile_file(const Bytes& model, const CompileOptions& options = {});

// The message of the `Error` that `work` must throw.
std::string error_of(const std::function<void()>& work);
void check_mentions(const std::string& text, const Names& parts);

// From -1 to 1.
Tensor random_floats(const Shape& shape, std::uint32_t seed = 1);
// A random constant in the graph of `beside`.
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
