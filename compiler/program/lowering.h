// The context that is passed to an operation's `lower`. The operation uses it to find its operands'
// buffers and to append steps to the program.
#pragma once

#include <functional>
#include <map>

#include <any>
#include <typeindex>
#include "compiler/ir/graph.h"
#include "compiler/program/program.h"
#include "format/write.h"
#include "host/target.h"
#include "kernels/entry/variant.h"

namespace ingot {

using Operands = std::vector<std::optional<Access>>;

class Lowering {
 public:
  explicit Lowering(const Target& target, const LowerOptions& options = {})
      : target_(target), options_(options) {
    program_.threads = options.threads;
    program_.step_cost = target.step_cost;
  }

  // Appends the steps of `node`. Each of its inputs must be a constant or already be lowered.
  void lower(const Node& node);

  const Target& target() const { return target_; }
  const LowerOptions& options() const { return options_; }
  Program& program() { return program_; }
  // Returns the kernel variant in `table` that will run on the target. If no variant suits the
  // target, returns a default that asks for unpacked weights and no scratch, as the portable kernel
  // does.
  template <typename Problem, std::size_t kRows>
  Variant<Problem> variant_in(const Variants<Problem, kRows>& table) const {
    const std::size_t row = find_variant(table, target_.features);
    return row < kRows ? table[row] : Variant<Problem>();
  }

  // Returns the buffer range that holds `value`. The first call for a value creates its buffer.
  Access access(Value value);
  Operands inputs_of(const Node& node);
  void set_access(Value value, Access access) { accesses_[value] = access; }
  Access add_constant(Type type, Bytes bytes);
  template <typename T>
  Access add_constant(const std::vector<T>& values) {
    return add_constant(type_of<T>(), to_bytes(values));
  }
  // Adds a small constant, of which all the steps that ask for the same values share one copy.
  Access shared_constant(const Tensor& tensor);
  // Returns what `make` derives from `source`, such as packed weights. The result is cached by its
  // type, `source` and `recipe`, so `make` must depend on nothing else. The cache lets the steps of
  // an unrolled loop share one copy.
  template <typename T, typename Make>
  const T& derive(Value source, Shape recipe, Make make) {
    std::any& known = derived_[{source, std::move(recipe), typeid(T)}];
    if (!known.has_value()) known = T(make());
    return std::any_cast<const T&>(known);
  }
  // The same for a constant with the element type of `source`.
  Access derive_constant(Value source, Shape recipe, const std::function<Bytes()>& make);
  // Gives `step` a scratch buffer with a slice for each thread. The step processes `items` items,
  // such as pixels, and `bytes_for` returns the scratch that one thread needs for a number of
  // items. If `rows` is not null, it is also told the scratch size for a band.
  void add_scratch(Step& step, Rows* rows, std::uint32_t items,
                   const std::function<std::uint64_t(std::uint32_t items)>& bytes_for);

  // Appends a step that runs `kernel`. The step writes to `output` if that is given, and otherwise
  // to the node's own buffer.
  Step& add_step(const Node& node, const Kernel& kernel, Bytes params, Operands inputs,
                 Precision precision, std::optional<Access> output = {});

 private:
  const Target& target_;
  LowerOptions options_;
  Program program_;
  std::map<Value, Access> accesses_;
  std::map<std::tuple<Value, Shape, std::type_index>, std::any> derived_;
};

// Builds a `Step::edges` for a step that compares its first `inputs` inputs with `values`. A long
// list is thinned to a few evenly spaced entries.
std::shared_ptr<const Edges> edges_at(std::span<const double> values = {}, std::size_t inputs = 1);

// Converts a count to 32 bits. Every count in a graph fits, because tensors are limited to 2 GiB.
constexpr std::uint32_t narrow(std::int64_t count) { return static_cast<std::uint32_t>(count); }

}  // namespace ingot
