// Holds the patterns of the loops that PyTorch exports for nn.EmbeddingBag, and turns a match into
// one `op::Bags` node. loop_pattern.h describes the pattern syntax.
#include "compiler/import/onnx/bags.h"

#include "compiler/import/onnx/loop_pattern.h"
#include "compiler/import/onnx/sequences.h"

namespace ingot::onnx {
namespace {

// The loop that the TorchScript exporter writes. REDUCE is a placeholder for the bag's reduction.
constexpr std::string_view kScriptLoop = R"(
  Loop(count, 1, (1 | $1),
    REDUCE.keepdims=0(
      (Mul(Gather(table, Slice(indices, start:Unsqueeze(Gather(offsets, $0), 0),
                                      end:Unsqueeze(Gather(ends, $0), 0), 0)),
           Unsqueeze(Slice(weights, start, end, 0), 1))
       | Gather(table, Slice(indices, Unsqueeze(Gather(offsets, $0), 0),
                             Unsqueeze(Gather(ends, $0), 0), 0))),
      0)))";

// The loop that the dynamo exporter writes. ROW is a placeholder for the pattern of one bag's
// output row. This exporter gathers and weights all the embedding `rows` before the loop.
constexpr std::string_view kDynamoLoop = R"(
  Loop(_, 1, 0, SequenceEmpty, Less(next:Add($2, 1), count), next, SequenceInsert($3, ROW)))";

constexpr std::string_view kPaddedRow = R"(
  If(Equal(Size(kept:Loop.1(_, Less(start:Gather(offsets, $2), end:Gather(offsets, next)),
                            start, none,
                            Less(Add($$2, 1), end),
                            Add($$2, 1),
                            If(Not(Equal((index:Gather(indices, $$2)
                                          | If(Less(index:Gather(indices, $$2), 0),
                                               Add(index, height), index)),
                                         padding)),
                               Concat($$3, Reshape($$2, -1)), $$3))),
           0),
     zeros, REDUCE(Gather(rows, kept), 0)))";

// The pattern of a bag's output row when there is no padding index. FULL is a placeholder for the
// reduction of a non-empty bag. In the mean and maximum modes, the exporter assumes that the last
// bag extends to `total`, the number of indices.
constexpr std::string_view kPlainRow = R"(
  If(Equal(start:Slice(offsets, at:Reshape($2, -1), Add(at, 1)),
           end:Slice(offsets, Add(at, 1), Add(at, 2))),
     zeros, FULL))";
constexpr std::string_view kFullSum = "ReduceSum(Slice(rows, start, end), 0)";
constexpr std::string_view kFullMean = R"(
  If(Equal($2, last),
     (If(Greater(size:Sub(total, start), 0),
         Div(sum:ReduceSum(Slice(rows, start, end), 0), (Cast.to=1(size) | CastLike(size, rows))),
         sum)
      | Div(ReduceSum(Slice(rows, start, end), 0),
            (Cast.to=1(Sub(total, start)) | CastLike(Sub(total, start), rows)))),
     ReduceMean(Slice(rows, start, end), 0)))";
constexpr std::string_view kFullMax = R"(
  ReduceMax(If(Equal($2, last), Slice(rows, start, total), Slice(rows, start, end)), 0))";

struct BagMode {
  Function function;
  std::string_view reduction;
  std::string_view full_bag;
  // The result that ONNX Runtime's reduction gives for an empty bag.
  float of_nothing;
};
constexpr BagMode kBagModes[] = {
    {fn::kSum, "ReduceSum", kFullSum, 0},
    {fn::kMean, "ReduceMean", kFullMean, 0},
    {fn::kMax, "ReduceMax", kFullMax, -std::numeric_limits<float>::infinity()}};

std::string with(std::string_view pattern, std::string_view hole, std::string_view filling) {
  std::string result(pattern);
  return result.replace(result.find(hole), hole.size(), filling);
}

std::optional<std::int64_t> integer_of(Value x) {
  const bool is_one =
      x != nullptr && x->is_constant() && x->count() == 1 && !is_float(x->element());
  return is_one ? std::optional(x->tensor().integers()[0]) : std::nullopt;
}

bool are_same(Value a, Value b) {
  return a == b || (a != nullptr && b != nullptr && a->is_constant() && b->is_constant() &&
                    a->tensor() == b->tensor());
}

struct Lookups {
  Value table;
  Value indices;
  Value weights = nullptr;
};

Value before_float_casts(Value x) {
  while (x->is(fn::kCast) && is_float(x->inputs[0]->element())) x = x->inputs[0];
  return x;
}

// Recovers the table, indices and optional weights from which `rows` was gathered. If `rows` is not
// the result of such a gather, it serves as its own table, with indices 0, 1, 2, ...
Lookups lookups_of(Value rows) {
  const std::int64_t count = rows->shape()[0];
  Value picked = before_float_casts(rows);
  Value weights = nullptr;
  if (picked->is(fn::kMul) && picked->inputs[0]->shape() == rows->shape()) {
    weights = picked->inputs[1];
    picked = before_float_casts(picked->inputs[0]);
  }
  const auto* gather = picked->as<op::Gather>();
  if (gather == nullptr || *gather != op::Gather{} || picked->inputs[1]->shape() != Shape{count} ||
      (weights != nullptr && with_rank(weights->shape(), 2)[1] != 1))
    return {rows, positions(*rows->graph, count)};
  if (weights != nullptr) {
    weights = uniform_value(weights) == 1 ? nullptr : broadcast_to(reshape(weights, {-1}), {count});
  }
  return {picked->inputs[0], picked->inputs[1], weights};
}

// Builds the node that gathers and reduces the bags. `offsets` has one more element than there are
// bags. If `must_cover` is set, a run fails unless the last offset equals the number of indices.
Value reduce_bags(const Lookups& from, Value offsets, const op::Bags& bags,
                  bool must_cover = false) {
  const std::int64_t count = offsets->count() - 1;
  const Value starts = slice(offsets, 0, 0, count);
  const Value end = slice(offsets, 0, count, 1);
  const auto reduce = [&](Value bounds, std::int64_t rows) {
    return gather_bags(from.table, from.indices, bounds, from.weights, rows, bags);
  };
  if (integer_of(end) == from.indices->count()) return reduce(starts, count);
  if (!must_cover) return reduce(offsets, count);
  // Checks the last offset at run time by appending an extra bag, which runs from the number of
  // indices to the last offset. The kernel accepts that bag only if the two are equal.
  const Value total = reshape(scalar(end, static_cast<double>(from.indices->count())), {1});
  return slice(reduce(concat({starts, total, end}, 0), count + 1), 0, 0, count);
}

// Returns the matched offsets, or null unless they have exactly one more element than the loop has
// iterations.
Value offsets_of(const Bindings& found) {
  const Value offsets = found.value("offsets");
  const std::int64_t count = integer_of(found.value("count")).value_or(0);
  const bool fit =
      offsets != nullptr && offsets->rank() == 1 && count >= 1 && offsets->count() - 1 == count;
  return fit ? offsets : nullptr;
}

std::optional<Outputs> from_script(const Bindings& found, const BagMode& mode) {
  const Lookups from{found.value("table"), found.value("indices"), found.value("weights")};
  const Value offsets = offsets_of(found);
  if (from.table == nullptr || from.indices == nullptr || offsets == nullptr ||
      !is_float(from.table->element()) || from.table->rank() != 2 ||
      (from.weights == nullptr && found.contains("weights")) ||
      !are_same(found.value("ends"), slice(offsets, 0, 1, offsets->count() - 1)))
    return std::nullopt;
  return cast(reduce_bags(from, offsets, {.function = mode.function, .empty = mode.of_nothing}),
              from.table->element());
}

std::optional<Outputs> from_dynamo(const Bindings& found, const BagMode& mode,
                                   bool sequence_is_first) {
  const Value rows = found.value("rows");
  const Value zeros = found.value("zeros");
  const Value offsets = offsets_of(found);
  if (rows == nullptr || zeros == nullptr || offsets == nullptr || rows->rank() != 2 ||
      !is_float(rows->element()) || zeros->shape() != Shape{1, rows->shape()[1]} ||
      uniform_value(zeros) != 0)
    return std::nullopt;
  const Lookups from = lookups_of(rows);
  const auto is_absent_or = [&](std::string_view name, std::int64_t expected) {
    return !found.contains(name) || integer_of(found.value(name)) == expected;
  };
  const op::Bags bags{mode.function, integer_of(found.value("padding"))};
  const Value none = found.value("none");
  if (!is_absent_or("total", rows->shape()[0]) || !is_absent_or("last", offsets->count() - 2) ||
      !is_absent_or("height", from.table->shape()[0]) ||
      (found.contains("padding") && (!bags.padding_index || none == nullptr || none->count() != 0 ||
                                     !are_same(found.value("indices"), from.indices))))
    return std::nullopt;
  const Value joined =
      cast(reduce_bags(from, offsets, bags, found.contains("total")), rows->element());
  const Value sequence = sequence_of(*rows->graph, {joined}, Sequence::Form::kJoined);
  const Value count = found.value("count");
  return sequence_is_first ? Values{sequence, count} : Values{count, sequence};
}

}  // namespace

std::optional<Outputs> recognize_bags(const Call& loop, const Subgraph& body) {
  const LoopTerm term(loop, body);
  for (const BagMode& mode : kBagModes) {
    const std::string script = with(kScriptLoop, "REDUCE", mode.reduction);
    if (const auto found = term.match(script)) return from_script(*found, mode);
    for (const std::string& row :
         {with(kPaddedRow, "REDUCE", mode.reduction), with(kPlainRow, "FULL", mode.full_bag)}) {
      const std::string dynamo = with(kDynamoLoop, "ROW", row);
      if (const auto found = term.match(dynamo))
        return from_dynamo(*found, mode, is_sequence(loop.optional(2)));
    }
  }
  return std::nullopt;
}

}  // namespace ingot::onnx
