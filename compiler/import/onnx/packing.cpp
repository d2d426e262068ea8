// Imports Pack, Unpack and DequantizePacked, which store codes of a few bits each in whole words.
#include <bit>
#include <numeric>
#include "base/rounding.h"
#include "compiler/import/onnx/operators.h"
#include "compiler/import/onnx/tensors.h"
#include "compiler/import/word_list.h"

namespace ingot::onnx {
namespace {

Value integer_like(Value like, std::int64_t value) {
  return cast(like->graph->add_constant(Tensor::of<std::int64_t>({}, {value})), like->element());
}

Value low_bits(Value x, std::int64_t bits) {
  return elementwise(fn::kBitAnd, {x, integer_like(x, INT64_MAX >> (63 - bits))});
}

// Returns the rows of the matrix `x`, cut or padded with zeros to whole blocks of `size` elements.
Value blocks_of(Value x, std::int64_t blocks, std::int64_t size) {
  return reshape(slice_or_zero(x, 1, 0, blocks * size), {x->shape()[0], blocks, size});
}

// Reads each row of `x` as a stream of fields of `from` bits, lowest bit first, and returns its
// first `count` fields of `to` bits. The boundaries repeat after a few fields, so one step serves
// the same field of every such block.
Value regroup_bits(Value x, std::int64_t from, std::int64_t to, std::int64_t count) {
  const std::int64_t period = std::lcm(from, to);
  const Value blocks = blocks_of(x, divide_up(count, period / to), period / from);
  Values fields;
  for (std::int64_t first = 0; first < period; first += to) {
    Value field = nullptr;
    for (std::int64_t at = first / from; at * from < first + to; ++at) {
      const std::int64_t shift = at * from - first;
      const Value part = elementwise(shift < 0 ? fn::kShiftRight : fn::kShiftLeft,
                                     {slice(blocks, 2, at, 1), integer_like(x, std::abs(shift))});
      field = field != nullptr ? elementwise(fn::kBitOr, {field, part}) : part;
    }
    fields.push_back(low_bits(field, to));
  }
  return slice(reshape(concat(fields, 2), {x->shape()[0], -1}), 1, 0, count);
}

// How Pack and Unpack code their elements: `digits` of them in base `radix` make a group of `bits`.
struct Coding {
  Coding(Call& call, Type word_type) {
    const std::optional<std::int64_t> plain = call.find<std::int64_t>("bits");
    require(!plain || (*plain >= 1 && *plain <= 8), "its codes have {} bits", plain.value_or(0));
    radix = plain ? 1 << *plain : call.get<std::int64_t>("radix");
    digits = plain ? 1 : call.get<std::int64_t>("group_size");
    require(word_type == Type::kUint8 || word_type == Type::kUint32, "its words are {}",
            to_string(word_type));
    word_bits = word_type == Type::kUint8 ? 8 : 32;
    std::int64_t power = 1;
    do {
      powers.push_back(power);
      require(radix >= 2 && radix <= 256 && digits >= 1 &&
                  !__builtin_mul_overflow(power, radix, &power),
              "groups of {} digits in base {} are out of range", digits, radix);
    } while (std::ssize(powers) < digits);
    bits = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(power - 1)));
    type = std::max(bits, word_bits) < 32 ? Type::kInt32 : Type::kInt64;
  }

  Value place_values(Graph& graph) const {
    return cast(graph.add_constant(Tensor::of({digits}, powers)), type);
  }
  std::int64_t words_for(std::int64_t codes) const {
    return divide_up(divide_up(codes, digits) * bits, word_bits);
  }

  std::int64_t radix;
  std::int64_t digits;
  std::int64_t bits;
  std::int64_t word_bits;
  Shape powers;
  Type type;  // The integer type that holds both a group and a word.
};

// Applies `change` to the call's first input as a matrix whose rows lie along the call's `axis`. It
// gives elements of `type`, and `extent_for` maps the rows' old length to their new one.
Value change_rows(Call& call, Type type,
                  const std::function<std::int64_t(std::int64_t)>& extent_for,
                  const std::function<Value(Value)>& change) {
  AxisList order = all_axes(call[0]->rank());
  std::swap(order[resolve_axis(call.integer("axis", -1), order.size())], order.back());
  const Value x = transpose(call[0], order);
  Shape shape = x->shape();
  shape.back() = extent_for(shape.back());
  if (x->count() == 0) return transpose(call.graph().add_constant({type, shape}), order);
  return transpose(reshape(change(reshape(x, {-1, x->shape().back()})), shape), order);
}

Outputs pack_codes(Call& call) {
  const Type word_type = type_from_code(call.integer("output_type", 2));
  const Coding coding(call, word_type);
  return change_rows(
      call, word_type, [&](std::int64_t codes) { return coding.words_for(codes); },
      [&](Value x) {
        const std::int64_t codes = x->shape()[1];
        const Value digits =
            blocks_of(cast(x, coding.type), divide_up(codes, coding.digits), coding.digits);
        const Value groups =
            reduce(fn::kSum, multiply(digits, coding.place_values(call.graph())), {2}, false);
        const Value words =
            regroup_bits(groups, coding.bits, coding.word_bits, coding.words_for(codes));
        return word_type == Type::kUint8 ? cast(words, word_type)
                                         : bit_cast(cast(words, Type::kInt32), word_type);
      });
}

Outputs unpack_codes(Call& call) {
  const Coding coding(call, call[0]->element());
  const std::int64_t count = call.whole_number(1);
  const auto extent_for = [&](std::int64_t words) {
    require(count >= 0 && words == coding.words_for(count), "{} words do not hold {} codes", words,
            count);
    return count;
  };
  return change_rows(call, Type::kUint8, extent_for, [&](Value x) {
    const Value words = coding.word_bits == 8
                            ? cast(x, coding.type)
                            : low_bits(cast(bit_cast(x, Type::kInt32), coding.type), 32);
    const Value groups =
        regroup_bits(words, coding.word_bits, coding.bits, divide_up(count, coding.digits));
    if (coding.digits == 1) return cast(groups, Type::kUint8);
    const Value shifted = divide(unsqueeze(groups, {2}), coding.place_values(call.graph()));
    const Value digits = elementwise(fn::kRem, {shifted, integer_like(shifted, coding.radix)});
    return slice(reshape(cast(digits, Type::kUint8), {x->shape()[0], -1}), 1, 0, count);
  });
}

// Imports DequantizePacked for GGUF's blocks of 32 codes. A block has a float16 scale, in the "_1"
// formats another float16, in the 5-bit formats four bytes with the fifth bits, and then the codes.
Outputs dequantize_blocks(Call& call) {
  const auto format = call.get<std::string>("format");
  require(lists_word("gguf:q4_0 gguf:q4_1 gguf:q5_0 gguf:q5_1 gguf:q8_0 gguf:q8_1", format),
          "the format '{}' is not supported; q4_0, q4_1, q5_0, q5_1, q8_0 and q8_1 are", format);
  const std::int64_t bits = format[6] - '0';
  const std::int64_t head = format.ends_with('1') ? 4 : 2;
  const auto shape = call.get<Shape>("shape");
  require(call[0]->element() == Type::kUint8 && !shape.empty() && shape.back() % 32 == 0 &&
              call[0]->shape() == Shape{count_elements(shape) / 32 * (head + 4 * bits)},
          "its bytes {} do not fit the shape {}", to_string(call[0]->shape()), to_string(shape));
  const Value blocks = reshape(call[0], {-1, head + 4 * bits});
  const auto bytes = [&](std::int64_t first, std::int64_t count) {
    return cast(slice(blocks, 1, first, count), Type::kInt32);
  };
  const auto half = [&](std::int64_t first) {
    return cast(
        bit_cast(cast(regroup_bits(bytes(first, 2), 8, 16, 1), Type::kUint16), Type::kFloat16),
        Type::kFloat32);
  };
  Value codes = nullptr;
  if (bits == 8) {
    codes = bit_cast(slice(blocks, 1, head, 32), Type::kInt8);
  } else {
    const Value pairs = bytes(bits == 5 ? head + 4 : head, 16);
    codes =
        concat({low_bits(pairs, 4), elementwise(fn::kShiftRight, {pairs, scalar(pairs, 4)})}, 1);
    if (bits == 5)
      codes = add(codes, multiply(regroup_bits(bytes(head, 4), 8, 1, 32), scalar(pairs, 16)));
    if (head == 2) codes = subtract(codes, integer_like(codes, 1 << (bits - 1)));
  }
  if (codes->is_constant()) call.graph().stored_weights().blocks.insert(32);
  Value values = multiply(cast(codes, Type::kFloat32), half(0));
  if (head == 4 && bits != 8) values = add(values, half(2));
  return cast(reshape(values, shape), type_from_code(call.integer("output_dtype", 1)));
}

constexpr Operator kPackingOperators[] = {
    {"DequantizePacked", dequantize_blocks,
     "GGUF's q4_0, q4_1, q5_0, q5_1, q8_0 and q8_1; weights of q4_1 and q5_1 become float32"},
    {"Pack", pack_codes},
    {"Unpack", unpack_codes, "a constant count"},
};

}  // namespace

std::span<const Operator> packing_operators() { return kPackingOperators; }

}  // namespace ingot::onnx
