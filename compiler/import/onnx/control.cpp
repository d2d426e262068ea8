// Imports ONNX's If, Loop and Scan.
#include <algorithm>

#include "compiler/import/loops.h"
#include "compiler/import/onnx/bags.h"
#include "compiler/import/onnx/operators.h"
#include "compiler/import/onnx/sequences.h"

namespace ingot::onnx {
namespace {

// Stacks the values that one scan output took for the entries of a batch.
Value stack_turns(const Values& parts, std::int64_t axis) {
  require(!parts.empty(), "it never runs, so its outputs have no shape");
  return stack(parts, axis);
}

Outputs branch(Call& call) {
  const Subgraph& if_true = call.subgraph("then_branch");
  const Subgraph& if_false = call.subgraph("else_branch");
  require(call[0]->count() == 1, "its condition is {}, not one element",
          to_string(call[0]->shape()));
  if (call[0]->is_constant()) return call.run(uniform_value(call[0]) != 0 ? if_true : if_false, {});
  if (!call.graph().control().policy.is_allowed)
    fail("its condition depends on the data; leave out --format, or {}", advise_pinning(call[0]));
  const auto inside = [&call](const Subgraph& subgraph) {
    return [&call, &subgraph](const Repeating& repeat) {
      Values results = call.run(subgraph, {}, &repeat);
      require(std::ranges::none_of(results, is_sequence),
              "it gives a sequence, and its condition depends on the data");
      return results;
    };
  };
  return build_or_advise_pinning(
      call[0], [&] { return branch_on(call[0], inside(if_true), inside(if_false)); });
}

// Completes `loop` and imports it. A turn gives `outputs` values besides its flag.
Values run_loop(Call& call, Loop loop, std::size_t outputs) {
  loop.attempt = [&](const std::function<void()>& work) { return call.context().attempt(work); };
  loop.run = [run = loop.run](const Size& turn, const Values& carried, const Repeating* repeat) {
    constexpr std::string_view kOfSequences =
        "a loop over sequences must have a constant number of turns";
    require(repeat == nullptr || std::ranges::none_of(carried, is_sequence), "{}", kOfSequences);
    Values results = run(turn, carried, repeat);
    require(std::none_of(results.begin() + 1 + std::ssize(carried), results.end(), is_sequence),
            "one of its scan outputs is a sequence");
    return results;
  };
  Values results = import_loop(loop);
  require(results.size() == outputs, "it never runs, so its outputs have no shape");
  return results;
}

Outputs loop(Call& call) {
  const Subgraph& body = call.subgraph("body");
  const std::size_t carried = std::max<std::size_t>(call.node().inputs.size(), 2) - 2;
  require(body.inputs.size() == 2 + carried && body.outputs.size() > carried,
          "its body does not fit its {} carried values", carried);
  if (std::optional<Outputs> bags = recognize_bags(call, body)) return *std::move(bags);

  const Value yes = scalar(call.graph(), Type::kBool, 1);
  const bool has_condition = call.optional(1) != nullptr;
  Loop loop{.count = call.optional(0), .flag = has_condition ? call[1] : yes};
  for (std::size_t i = 2; i < 2 + carried; ++i) loop.carried.push_back(call[i]);
  loop.run = [&](const Size& turn, const Values& state, const Repeating* repeat) {
    Values arguments{turn.value(call.graph(), Type::kInt64), reshape(yes, loop.flag->shape())};
    arguments.insert(arguments.end(), state.begin(), state.end());
    Values results = call.run(body, arguments, repeat);
    require(has_condition || uniform_value(results[0]) == 1,
            "runtimes disagree on a body that ends a loop with no condition");
    return results;
  };
  return run_loop(call, loop, body.outputs.size() - 1);
}

// For each scanned input (or each scanned output) of a Scan, the axis to iterate along and whether
// to iterate backwards.
struct Walks {
  Shape axes;
  Shape backwards;
};

Walks walks_of(Call& call, std::string_view axes, std::string_view directions, std::size_t count) {
  Walks walks{call.find<Shape>(axes).value_or(Shape(count)),
              call.find<Shape>(directions).value_or(Shape(count))};
  require(walks.axes.size() == count && walks.backwards.size() == count,
          "its {} and {} must have {} entries", axes, directions, count);
  return walks;
}

Values scan_once(Call& call, const Values& inputs) {
  const Subgraph& body = call.subgraph("body");
  const auto sequences = static_cast<std::size_t>(call.get<std::int64_t>("num_scan_inputs"));
  require(sequences >= 1 && sequences <= inputs.size() &&
              body.outputs.size() + sequences >= inputs.size(),
          "its num_scan_inputs does not fit its inputs and its body");
  const std::size_t carried = inputs.size() - sequences;
  const Walks in = walks_of(call, "scan_input_axes",
                            call.opset() < 9 ? "directions" : "scan_input_directions", sequences);
  const Walks out =
      walks_of(call, "scan_output_axes", "scan_output_directions", body.outputs.size() - carried);
  const auto axis_of = [&](std::size_t i) {
    return resolve_axis(in.axes[i], inputs[carried + i]->rank());
  };
  const Size length = extents_of(inputs[carried])[axis_of(0)];
  for (std::size_t i = 0; i < sequences; ++i) {
    const Size own = extents_of(inputs[carried + i])[axis_of(i)];
    require(own == length || !constants_in({own, length}), "its sequences differ in length");
    sized::same_extent(call.graph(), own, length);
  }

  const Value yes = scalar(call.graph(), Type::kBool, 1);
  Loop loop{length.value(call.graph()),
            yes,
            {inputs.begin(), inputs.end() - static_cast<std::ptrdiff_t>(sequences)}};
  loop.run = [&](const Size& turn, Values state, const Repeating* repeat) {
    for (std::size_t i = 0; i < sequences; ++i) {
      const Size at = in.backwards[i] != 0 ? length - 1 - turn : turn;
      state.push_back(squeeze(sized::slice(inputs[carried + i], axis_of(i), at, 1), {in.axes[i]}));
    }
    Values results = call.run(body, state, repeat);
    results.insert(results.begin(), yes);
    return results;
  };
  Values results = run_loop(call, loop, body.outputs.size());
  for (std::size_t i = 0; i < out.axes.size(); ++i) {
    Value& all = results[carried + i];
    if (out.backwards[i] != 0) all = sized::slice_between(all, 0, -1, INT64_MIN, -1);
    AxisList order = all_axes(all->rank());
    std::rotate(
        order.begin(), order.begin() + 1,
        order.begin() + 1 + static_cast<std::ptrdiff_t>(resolve_axis(out.axes[i], all->rank())));
    all = transpose(all, order);
  }
  return results;
}

Outputs scan(Call& call) {
  if (call.opset() >= 9) return scan_once(call, call.inputs());
  // In opset 8, every tensor has a leading batch axis, so each batch entry is scanned separately.
  require(call.optional(0) == nullptr, "sequence lengths are not supported before opset 9");
  std::vector<Values> batches;
  for (std::int64_t b = 0; b < call[1]->shape()[resolve_axis(0, call[1]->rank())]; ++b) {
    Values inputs;
    for (std::size_t i = 1; i < call.node().inputs.size(); ++i)
      inputs.push_back(squeeze(slice(call[i], resolve_axis(0, call[i]->rank()), b, 1), {0}));
    const Values results = scan_once(call, inputs);
    batches.resize(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) batches[i].push_back(results[i]);
  }
  Values outputs;
  for (const Values& parts : batches) outputs.push_back(stack_turns(parts, 0));
  return outputs;
}

constexpr Operator kControlOperators[] = {
    {"If", branch},
    {"Loop", loop, "what it carries keeps its shape, unless the number of turns is constant", true},
    {"Scan", scan},
};

}  // namespace

std::span<const Operator> control_operators() { return kControlOperators; }

}  // namespace ingot::onnx
