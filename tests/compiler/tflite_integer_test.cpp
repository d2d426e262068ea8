// Tests quantised TFLite layers against the results that TensorFlow Lite 2.19.1's reference kernels
// gave for the same models. `./dev compare` checks thousands more cases.
#include "tests/compiler/tflite_model.h"

namespace ingot::testing {
namespace {

using Numbers = std::vector<double>;

// Builds a model with one quantised layer, and checks its output for a fixed input. Values and zero
// points are always given as int8. For a uint8 layer, the class adds 128 to them.
class Layer {
 public:
  explicit Layer(bool is_unsigned) : offset_(is_unsigned ? 128 : 0) {
    inputs_.push_back(model_.input(tensor({1, 2, 3, 2}, kInput)));
  }

  Layer& with_second_input() {
    const std::vector<std::byte> bytes = values({2}, {-100, 77}).bytes;
    inputs_.push_back(model_.constant(tensor({2}, {0.011F, 3}), bytes));
    return *this;
  }
  Layer& with_list(const std::vector<std::int32_t>& list) {
    inputs_.push_back(model_.constant(model_.tensor(INT32, {2}), list));
    return *this;
  }

  template <typename Options = std::nullptr_t>
  void check(Builtin builtin, Scale output, const Numbers& expected, Options options = {}) {
    INFO(std::string(tflite::EnumNameBuiltin(builtin)), offset_ != 0 ? " on uint8" : " on int8");
    model_.op(builtin, inputs_, tensor({}, output), options);
    const Tensor x = values({1, 2, 3, 2}, {-128, -77, -41, -20, -9, -3, 0, 5, 18, 50, 99, 127});
    const Tensor y = Loaded(compile_file(model_.bytes())).run({x})[0];
    CHECK(y == values(y.shape, expected));
  }

  static constexpr Scale kInput{0.043F, -9};

 private:
  int tensor(std::vector<int> shape, Scale q) {
    return model_.tensor(offset_ != 0 ? UINT8 : INT8, std::move(shape), {q.scale},
                         q.zero_point + offset_);
  }
  Tensor values(const Shape& shape, Numbers numbers) const {
    for (double& number : numbers) number += offset_;
    return Tensor::from_numbers(offset_ != 0 ? Type::kUint8 : Type::kInt8, shape, numbers);
  }

  int offset_;
  TfliteModel model_;
  std::vector<int> inputs_;
};

TEST_CASE("quantised layers give TensorFlow Lite's bits") {
  const Scale out{0.031F, -60};
  const Scale probability{1.0F / 256, -128};
  for (const bool is_unsigned : {false, true}) {
    const auto layer = [&] { return Layer(is_unsigned); };
    layer().check(Builtin::HARD_SWISH, out,
                  {-60, -61, -72, -66, -60, -55, -53, -48, -34, 16, 90, 127});
    layer().check(Builtin::RELU6, out, {-60, -60, -60, -60, -60, -52, -48, -41, -23, 22, 90, 127});
    layer().check(Builtin::QUANTIZE, out,
                  {-128, -128, -104, -75, -60, -52, -48, -41, -23, 22, 90, 127});
    layer().check(Builtin::LEAKY_RELU, out,
                  {-93, -79, -69, -63, -60, -52, -48, -41, -23, 22, 90, 127},
                  tflite::LeakyReluOptionsT{.alpha = 0.2F});
    layer().check(Builtin::LOGISTIC, probability,
                  {-126, -115, -76, -30, 0, 16, 24, 37, 67, 109, 126, 127});
    layer().check(Builtin::TANH, {1.0F / 128, 0},
                  {-128, -127, -113, -56, 0, 32, 47, 69, 105, 126, 127, 127});
    layer().check(Builtin::SOFTMAX, probability,
                  {-102, 102, -54, 54, -16, 16, -14, 14, -76, 76, -69, 69},
                  tflite::SoftmaxOptionsT{.beta = 1});
    layer().check(Builtin::LOG_SOFTMAX, {1.0F / 16, 127},
                  {90, 125, 107, 122, 114, 118, 114, 118, 101, 123, 104, 123});
    layer().check(Builtin::L2_NORMALIZATION, {1.0F / 128, 0},
                  {-111, -64, -121, -42, 0, 127, 69, 108, 53, 116, 80, 100});
    layer().with_second_input().check(
        Builtin::ADD, out, {-128, -128, -128, -49, -97, -25, -84, -14, -59, 48, 53, 127});
    layer().with_second_input().check(
        Builtin::SUB, out, {-128, -128, -68, -102, -23, -78, -11, -67, 14, -4, 126, 102});
    layer().with_second_input().check(Builtin::MUL, out,
                                      {127, -128, -10, -72, -60, -53, -74, -44, -102, 7, -128, 94});
    layer().with_second_input().check(Builtin::PRELU, out,
                                      {127, -128, -10, -72, -60, -52, -48, -41, -23, 22, 90, 127});
    layer().with_list({1, 2}).check(Builtin::MEAN, out, {-62, -28});
    layer().check(
        Builtin::AVERAGE_POOL_2D, Layer::kInput,
        is_unsigned ? Numbers{-84, -48, -25, -11, -9, -3, 9, 28, 59, 89, 99, 127}
                    : Numbers{-85, -49, -25, -12, -9, -3, 9, 28, 59, 89, 99, 127},
        tflite::Pool2DOptionsT{.stride_w = 1, .stride_h = 1, .filter_w = 2, .filter_h = 1});
    layer().with_list({1, 6}).check(Builtin::RESIZE_BILINEAR, Layer::kInput,
                                    {-64, -36, -51, -23, -25, 2, 3, 27, 31, 50, 45, 62},
                                    tflite::ResizeBilinearOptionsT{.half_pixel_centers = true});
  }
  Layer(false).with_second_input().check(Builtin::SQUARED_DIFFERENCE, {0.2F, -60},
                                         {19, 10, -60, -52, -54, -58, -48, -60, -34, -45, 107, 67});
}

TEST_CASE("the integer LSTM gives TensorFlow Lite's bits, also from the state of a run") {
  using Int8s = std::vector<std::int8_t>;
  TfliteModel m;
  const auto hidden = [&](std::vector<int> shape) {
    return m.tensor(INT8, std::move(shape), {1.0F / 128}, 5);
  };
  const auto wide = [&](std::vector<int> shape) {
    return m.tensor(INT16, std::move(shape), {0x1p-12F});
  };
  std::vector<int> inputs(24, -1);
  inputs[0] = m.input(m.tensor(INT8, {1, 4, 3}, {Layer::kInput.scale}, Layer::kInput.zero_point));
  // Operands 1 to 4 are the gates' weights for the input, and 5 to 8 are their recurrent weights.
  for (int k = 0; k < 8; ++k) {
    const int depth = k < 4 ? 3 : 2;
    Int8s weights;
    for (int i = 0; i < 2 * depth; ++i)
      weights.push_back(static_cast<std::int8_t>((37 * i + 53 * k) % 255 - 127));
    inputs[1 + k] = m.constant(m.tensor(INT8, {2, depth}, {k < 4 ? 0.004F : 0.009F}), weights);
  }
  for (int k = 0; k < 4; ++k)
    inputs[12 + k] = m.constant(m.tensor(INT32, {2}), std::vector{900 * k, -700 * k});
  inputs[18] = m.variable(hidden({1, 2}));
  inputs[19] = m.variable(wide({1, 2}));
  m.op(Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM, inputs, hidden({1, 4, 2}),
       tflite::UnidirectionalSequenceLSTMOptionsT{.activation = tflite::FusedActivation::TANH});
  m.main().operators[0]->intermediates = {wide({0}), wide({0}), wide({0}), wide({0}), hidden({0})};

  Loaded loaded(compile_file(m.bytes()));
  const Tensor x = Tensor::of({1, 4, 3}, Int8s{-128, -77, -41, -20, -9, -3, 0, 5, 18, 50, 99, 127});
  CHECK(loaded.run({x})[0] == Tensor::of({1, 4, 2}, Int8s{10, -45, 31, -19, 34, -11, 14, 5}));
  CHECK(loaded.run({x})[0] == Tensor::of({1, 4, 2}, Int8s{11, -43, 32, -18, 35, -11, 15, 5}));
}

TEST_CASE("a uint8 model is shifted to int8 only at its ends") {
  TfliteModel m;
  int x = m.input(m.tensor(UINT8, {1, 4, 4, 1}, {0.5F}, 100));
  for (int i = 0; i < 2; ++i) {
    const int filter = m.constant(m.tensor(UINT8, {1, 2, 2, 1}, {0.25F}, 130),
                                  std::vector<std::uint8_t>{134, 130, 130, 130});
    const int y = m.tensor(UINT8, {}, {0.5F}, 100);
    x = m.op(Builtin::CONV_2D, {x, filter, -1}, y,
             tflite::Conv2DOptionsT{.stride_w = 1, .stride_h = 1});
  }
  Loaded loaded(compile_file(m.bytes()));
  CHECK(loaded.kernels() ==
        Names{"elementwise_lookup_8", "depthwise_i8", "depthwise_i8", "elementwise_lookup_8"});
  CHECK(loaded.plan().output(0).zero_point == 100);
  const Tensor image = Tensor::of<std::uint8_t>(
      {1, 4, 4, 1}, {0, 1, 2, 3, 99, 100, 101, 127, 128, 129, 130, 200, 252, 253, 254, 255});
  CHECK(loaded.run({image})[0] == image);
}

TEST_CASE("int8 weights in a float model are dequantised") {
  TfliteModel m;
  const int x = m.input(m.tensor(FLOAT32, {1, 1, 1, 2}));
  const int filters = m.constant(m.tensor(INT8, {2, 1, 1, 2}, {0.5F, 0.25F}),
                                 std::vector<std::int8_t>{1, 2, -4, 8});
  m.op(Builtin::CONV_2D, {x, filters, -1}, m.tensor(FLOAT32, {}),
       tflite::Conv2DOptionsT{.stride_w = 1, .stride_h = 1});
  CHECK(Loaded(compile_file(m.bytes())).run({Tensor::of<float>({1, 1, 1, 2}, {3, 5})})[0] ==
        Tensor::of<float>({1, 1, 1, 2}, {6.5, 7}));
}

}  // namespace
}  // namespace ingot::testing
