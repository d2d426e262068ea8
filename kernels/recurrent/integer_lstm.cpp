// The fixed-point gate arithmetic of an integer LSTM, as integer_lstm.fbs specifies it.
#include "kernels/recurrent/integer_lstm.h"

#include "kernels/entry/entry.h"
#include "kernels/math/fixed_math.h"
#include "kernels/recurrent/variants.h"

namespace ingot::kernels::recurrent {
namespace {

std::int32_t scale(std::int32_t x, const fb::GateFactor& factor) {
  return scale_rounding_twice(x, factor.multiplier(), factor.shift());
}

// Adds `term` to `sum` and saturates to the int16 range. `sum` must already be in that range.
std::int32_t add_saturated(std::int32_t sum, std::int32_t term) {
  return sum + std::clamp<std::int32_t>(term, INT16_MIN - sum, INT16_MAX - sum);
}

// Computes the activations of one LSTM gate for one row of the batch.
class Gate {
 public:
  Gate(const Call& call, const fb::IntegerLstm& p, std::size_t row, GateIndex index)
      : factors_(*p.gates()->Get(index)),
        x_(call.in<std::int32_t>(0) + (row * p.gates()->size() + index) * p.width()),
        h_(call.in<std::int32_t>(1) + (row * p.gates()->size() + index) * p.width()),
        cell_(call.in<std::int16_t>(2) + row * p.width()) {
    const std::size_t first = std::size_t{index} * p.width();
    if (p.has_peepholes() && index != kCandidate)
      peepholes_ = call.in<std::int16_t>(3) + (first - p.width());
    if (p.has_norm()) {
      norm_weights_ = call.in<std::int16_t>(4) + first;
      norm_biases_ = call.in<std::int32_t>(5) + first;
      find_moments(p.width());
    }
  }

  std::int32_t logistic(std::size_t at) const {
    return fixed::logistic(normalized(at), kGateIntegerBits);
  }
  std::int32_t tangent(std::size_t at) const {
    return fixed::hyperbolic_tangent(normalized(at), kGateIntegerBits);
  }

 private:
  std::int32_t sum(std::size_t at) const {
    const std::int32_t both = add_saturated(add_saturated(0, scale(x_[at], factors_.input())),
                                            scale(h_[at], factors_.recurrent()));
    if (peepholes_ == nullptr) return both;
    return add_saturated(both, scale(peepholes_[at] * cell_[at], factors_.peephole()));
  }

  void find_moments(std::uint32_t width) {
    std::int64_t total = 0;
    std::int64_t squares = 0;
    for (std::size_t at = 0; at < width; ++at) {
      const std::int32_t x = sum(at);
      total += x;
      squares += x * x;
    }
    mean_ = static_cast<std::int32_t>(total * 1024 / width);
    const auto variance = static_cast<std::int32_t>(
        (squares * ((1U << 20) / width) - std::int64_t{mean_} * mean_) / (1 << 20));
    over_deviation_ = fixed::reciprocal_root(variance >= 1 ? variance : factors_.least_variance());
  }

  std::int32_t normalized(std::size_t at) const {
    if (norm_weights_ == nullptr) return sum(at);
    const std::int64_t unit = scale_rounding_twice(
        sum(at) * 1024 - mean_, over_deviation_.multiplier, over_deviation_.shift);
    const auto weighted = static_cast<std::int32_t>(unit * norm_weights_[at] + norm_biases_[at]);
    return add_saturated(0, scale(shift_right_rounded(weighted, 10), factors_.norm()));
  }

  const fb::IntegerGate& factors_;
  const std::int32_t* x_;
  const std::int32_t* h_;
  const std::int16_t* cell_;
  const std::int16_t* peepholes_ = nullptr;
  const std::int16_t* norm_weights_ = nullptr;
  const std::int32_t* norm_biases_ = nullptr;
  std::int32_t mean_ = 0;  // The row's mean for layer normalisation, with 10 fraction bits.
  fixed::Factor over_deviation_{};
};

[[gnu::noinline]] void update(const Call& call, const fb::IntegerLstm& p, std::size_t row,
                              std::int16_t* next) {
  const bool is_coupled = p.gates()->size() == 3;
  const Gate candidate(call, p, row, kCandidate);
  const Gate forget(call, p, row, kForget);
  const Gate input = is_coupled ? forget : Gate(call, p, row, kInput);
  const std::int16_t* cell = call.in<std::int16_t>(2) + row * p.width();
  const std::int32_t limit = p.cell_limit();
  const int bits = p.cell_integer_bits();
  for (std::size_t at = 0, width = p.width(); at < width; ++at) {
    const std::int32_t kept = forget.logistic(at);
    const std::int32_t taken = is_coupled ? INT16_MAX - kept : input.logistic(at);
    const std::int32_t sum =
        add_saturated(shift_right_rounded(kept * cell[at], 15),
                      shift_right_rounded(taken * candidate.tangent(at), 15 + bits));
    next[at] = static_cast<std::int16_t>(std::clamp(sum, -limit, limit));
  }
}

[[gnu::noinline]] void update(const Call& call, const fb::IntegerLstm& p, std::size_t row,
                              std::int8_t* hidden) {
  const Gate output(call, p, row, kOutput);
  const std::int16_t* cell = call.in<std::int16_t>(2) + row * p.width();
  const fb::GateFactor& factor = *p.hidden();
  const std::int32_t zero_point = p.hidden_zero_point();
  const int bits = p.cell_integer_bits();
  for (std::size_t at = 0, width = p.width(); at < width; ++at) {
    const std::int32_t product = output.logistic(at) * fixed::hyperbolic_tangent(cell[at], bits);
    hidden[at] = static_cast<std::int8_t>(std::clamp<std::int32_t>(
        add_saturated(zero_point, scale(product, factor)), INT8_MIN, INT8_MAX));
  }
}

// Tiles consist of whole rows, because layer normalisation needs a whole row's mean and variance.
Tiling tiling_of(const fb::IntegerLstm& p) {
  return Tiling::by_work(p.batch(), Count(p.width()) * 64);
}

[[gnu::noinline]] bool measure_gates(std::span<const std::byte> params, Footprint& footprint,
                                     std::uint8_t result_bytes) {
  const auto* p = verified<fb::IntegerLstm>(params);
  if (p == nullptr) return false;
  const std::uint32_t gates = p->gates()->size();
  if ((gates != 3 && gates != 4) || p->cell_integer_bits() > 6) return false;
  const Count width = p->width();
  const Count units = width * p->batch();
  footprint.inputs[0] = footprint.inputs[1] = Extent::of<std::int32_t>(units * gates);
  footprint.inputs[2] = Extent::of<std::int16_t>(units);
  footprint.inputs[2].may_be_output = result_bytes == sizeof(std::int16_t);
  if (p->has_peepholes()) footprint.inputs[3] = Extent::of<std::int16_t>(width * (gates - 1));
  if (p->has_norm()) {
    footprint.inputs[4] = Extent::of<std::int16_t>(width * gates);
    footprint.inputs[5] = Extent::of<std::int32_t>(width * gates);
  }
  footprint.output = {units, result_bytes};
  footprint.work = units * gates;
  return true;
}

}  // namespace

template <typename Result>
bool IntegerLstm<Result>::measure(std::span<const std::byte> params, Footprint& footprint) {
  return measure_gates(params, footprint, sizeof(Result));
}

template <typename Result>
std::uint32_t IntegerLstm<Result>::count_tiles(const Call& call) {
  return tiling_of(params_of<fb::IntegerLstm>(call)).tiles();
}

template <typename Result>
Status IntegerLstm<Result>::run(const Call& call, Range tiles) {
  const auto& p = params_of<fb::IntegerLstm>(call);
  const Range rows = tiling_of(p).items_of(tiles);
  if constexpr (mcu::kHasVariant) {
    if (call.isa == mcu::kIsa && mcu_variant_takes<kIntegerVariants>(Problem::of(p, 0))) {
      for (std::size_t row = rows.begin; row < rows.end; ++row)
        update_on_mcu(call, p, row, call.out<Result>() + row * p.width());
      return {};
    }
  }
  for (std::size_t row = rows.begin; row < rows.end; ++row)
    update(call, p, row, call.out<Result>() + row * p.width());
  return {};
}

template struct IntegerLstm<std::int16_t>;
template struct IntegerLstm<std::int8_t>;

}  // namespace ingot::kernels::recurrent
