// Imports ONNX Runtime's product with weights of a few bits, which have a scale for each block.
#include "compiler/import/onnx/operators.h"
#include "compiler/ops/ops.h"

namespace ingot::onnx {
namespace {

// Returns field `index` of `bits` bits in `bytes`, counting from the low bits of each byte.
float field_at(std::span<const std::byte> bytes, std::size_t index, std::size_t bits) {
  return static_cast<float>(std::to_integer<unsigned>(bytes[index * bits / 8]) >>
                                (index * bits % 8) &
                            ((1U << bits) - 1));
}

Outputs matmul_in_blocks(Call& call) {
  // This only allows a runtime to be less precise.
  call.ignore("accuracy_level");
  const auto depth = call.get<std::int64_t>("K");
  const auto channels = call.get<std::int64_t>("N");
  const auto block = call.get<std::int64_t>("block_size");
  const std::int64_t bits = call.integer("bits", 4);
  require((bits == 2 || bits == 4 || bits == 8) && block >= 4 && block % 4 == 0 &&
              std::min(depth, channels) >= 1 && std::max({depth, channels, block}) <= 1 << 28,
          "it has {} x {} weights of {} bits in blocks of {}", depth, channels, bits, block);
  require(call.optional(4) == nullptr,
          "g_idx is not supported; quantise the model without reordering");
  const std::int64_t blocks = divide_up(depth, block);
  const Tensor codes = call.constant(1);
  const std::vector<double> scales = call.constant(2).numbers();
  require(codes.type == Type::kUint8 &&
              std::ssize(codes.bytes) == channels * blocks * block * bits / 8 &&
              std::ssize(scales) == channels * blocks,
          "its weights {} and scales {} do not fit {} x {} in blocks of {}", to_string(codes.shape),
          to_string(call[2]->shape()), depth, channels, block);

  std::vector<double> zero_points(scales.size(), 1 << (bits - 1));
  if (call.optional(3) != nullptr) {
    const Tensor given = call.constant(3);
    const std::int64_t row = given.type == Type::kUint8 ? divide_up(blocks * bits, 8) : blocks;
    require(call[3]->count() == channels * row, "its zero points {} do not fit its scales",
            to_string(given.shape));
    if (given.type != Type::kUint8) zero_points = given.numbers();
    for (std::int64_t i = 0; given.type == Type::kUint8 && i < channels * blocks; ++i) {
      zero_points[static_cast<std::size_t>(i)] =
          field_at(given.bytes, static_cast<std::size_t>(i / blocks * row * 8 / bits + i % blocks),
                   static_cast<std::size_t>(bits));
    }
  }
  std::vector<float> weights;
  weights.reserve(static_cast<std::size_t>(channels * depth));
  for (std::int64_t n = 0; n < channels; ++n) {
    for (std::int64_t k = 0; k < depth; ++k) {
      const auto at = static_cast<std::size_t>(n * blocks + k / block);
      const float code = field_at(codes.bytes, static_cast<std::size_t>(n * blocks * block + k),
                                  static_cast<std::size_t>(bits));
      weights.push_back((code - static_cast<float>(zero_points[at])) *
                        static_cast<float>(scales[at]));
    }
  }
  call.graph().stored_weights().blocks.insert(block);
  return matmul(call[0], call.graph().add_constant(Tensor::of({channels, depth}, weights)),
                call.optional(5), {.b_is_transposed = true});
}

constexpr Operator kNbitsOperators[] = {
    {"com.microsoft.MatMulNBits", matmul_in_blocks, "2, 4 and 8 bits; no g_idx"},
};

}  // namespace

std::span<const Operator> nbits_operators() { return kNbitsOperators; }

}  // namespace ingot::onnx
