// Counts a step's units of work from its parameters. It follows the outer loops of the variants in
// kernels/*/mcu*.cpp only as far as that changes the total by much. A kernel that is not named here
// is counted by its footprint alone.
#include "tools/report/units_of_work.h"

#include <set>

#include "format/schema.h"
#include "kernels/all_families.h"
#include "kernels/catalog/catalog.h"
#include "kernels/entry/entry.h"
#include "kernels/layout/walk.h"
#include "kernels/layout/window.h"

namespace ingot::tools {
namespace {

using enum Unit;

class UnitCounter {
 public:
  UnitCounter(const Entry& entry, std::span<const std::byte> params, Features features)
      : entry_(entry), params_(params.data()), features_(features) {
    Footprint footprint;
    entry.kernel->measure(params, footprint);
    work_ = static_cast<double>(footprint.work.value());
    results_ = static_cast<double>(footprint.output.elements.value());
    is_float_ = entry.inputs[0] == Type::kFloat32;
  }

  Units count() {
    add(kStep, 1);
    const bool is_known = tries<fb::Matmul>() || tries<fb::Conv>() || tries<fb::Depthwise>() ||
                          tries<fb::Pool>() || tries<fb::Copy>() || tries<fb::Elementwise>() ||
                          tries<fb::QuantizedElementwise>() || tries<fb::QuantizedSoftmax>() ||
                          tries<fb::Int16Conv>() || tries<fb::Int16Pool>() ||
                          tries<fb::Int16Binary>() || tries<fb::Coded>();
    if (is_known) return units_;
    if (const double units = front_end_units(); units != 0) {
      add(entry_.result == Type::kFloat32 ? kPlainFloatProduct : kElement, units * work_);
      return units_;
    }
    add(is<fb::IntegerLstm>() ? (entry_.result == Type::kInt8 ? kLstmHidden : kLstmCell)
        : is<fb::Lookup>()    ? kLookUp
        : is<fb::Softmax>() || is<fb::Recurrent>()         ? kFloatFunction
        : is<fb::Int16Curve>()                             ? kInterpolated
        : is<fb::Int16Rescale>() || is<fb::Int16Softmax>() ? kInt16Function
        : is<fb::Resize>()                                 ? kResized
        : is<fb::Accumulate>()                             ? kPoolTap
        : is_float_                                        ? kFloatElement
                                                           : kElement,
        is<fb::IntegerLstm>() || is<fb::Resize>() ? results_ : work_);
    return units_;
  }

 private:
  template <typename Params>
  bool is() const {
    return entry_.group.params == params_id<Params>();
  }
  template <typename Params>
  bool tries() {
    if (is<Params>()) count(*flatbuffers::GetRoot<Params>(params_));
    return is<Params>();
  }
  void add(Unit unit, double amount) { units_.at(static_cast<std::size_t>(unit)) += amount; }
  bool has(Features feature) const { return (features_ & feature) != 0; }
  Packing own_packing() const {
    const auto& variants = kernels::matmul::kInt8Variants;
    return variants.at(find_variant(variants, features_)).packing;
  }

  // Returns how many ordinary units an element of a front end's work is worth, as counted on the
  // M4.
  double front_end_units() const {
    const bool gives_floats = entry_.result == Type::kFloat32;
    if (is<fb::Fft>()) return gives_floats ? 0.45 : 1.2;
    if (is<fb::Frames>() || is<fb::Power>() || is<fb::Bank>()) return gives_floats ? 1.3 : 7;
    return is<fb::Analysis>() ? 2.7 : is<fb::Levels>() ? 40 : is<fb::Camera>() ? 4.6 : 0;
  }

  // `usual` is the unit for results that round twice into the whole range of int8, with a bias.
  void add_results(const auto& p, Unit usual) {
    const fb::Requantization& r = *p.requantization();
    add(usual, results_);
    if (r.rounding() != fb::Rounding::Twice) return add(kEvenResult, results_);
    if (!p.has_bias() || r.max() - r.min() != UINT8_MAX) add(kUnusualResult, results_);
  }

  // Adds the products of `rows` rows of `depth` inputs by `columns` columns.
  void add_products(double rows, std::uint32_t depth, std::uint32_t columns, bool is_one_row) {
    const Packing packing = own_packing();
    if (has(feature::kRiscv) && columns % 4 != 3) {
      // One or two last columns are multiplied singly, and not as a whole panel.
      add(kOddProduct, rows * depth * (columns % 4));
      columns -= columns % 4;
    }
    add(is_one_row ? kRowProduct : kProduct,
        rows * static_cast<double>(packing.layout(depth).size(columns)));
    if (has(feature::kScalar) && !has(feature::kRiscv))
      add(kOddProduct, rows * depth * (columns % 4));
    if (has(feature::kDsp) && is_one_row) add(kOddProduct, rows * (depth % 4) * columns);
    add(kRow, rows);
  }

  void add_float_products(double rows, std::uint32_t depth, std::uint32_t columns, Layout layout) {
    const bool is_packed = kernels::matmul::kMcuFloat.reads(layout);
    add(is_packed ? kFloatProduct : kPlainFloatProduct,
        is_packed ? std::max(rows, 2.0) * static_cast<double>(layout.size(columns))
                  : rows * depth * columns);
    add(kFloatResult, results_);
  }

  void count(const fb::Matmul& p) {
    const auto problem = kernels::matmul::Problem::of(p, 0);
    const double rows = results_ / p.n();
    if (is_float_) return add_float_products(rows, p.k(), p.n(), problem.b);
    add_products(rows, p.k(), p.n(), p.m() == 1);
    if (p.m() != 1) add(kStagedRowInput, rows * p.k());
    if (!own_packing().reads(problem.b) || problem.has_a_zero_point)
      add(kRepacked, rows / p.m() * p.k() * p.n());
    if (p.b_zero_point() != 0) add(kRowTerm, results_);
    if (entry_.result == Type::kInt32) return add(kWideResult, results_);
    add_results(p, p.m() == 1 ? kRowResult : kResult);
  }

  // Returns the number of the window's taps that are on the image, summed over all its positions.
  double visit_stretches(const fb::Window& window, double weight = 1) {
    double taps = 0;
    for_each_stretch(window, 1, {0, pixels_to_compute(window)}, [&](const Stretch& s) {
      taps += static_cast<double>(s.taps()) * s.pixels.size();
      add(kStretch, weight);
    });
    return taps;
  }

  void count(const fb::Conv& p) {
    const fb::Window& window = *p.window();
    const Layout layout = kernels::conv::Problem::of(p, 0).weights;
    const double rows = results_ / p.outputs();
    visit_stretches(window, p.groups());
    if (is_float_) {
      add(kFloatRun, results_ / layout.width * window.rows().taps());
      return add_float_products(rows, layout.rows, p.outputs(), layout);
    }
    add_products(rows, layout.rows, p.outputs(), pixels_to_compute(window) == 1);
    const bool has_adjacent_taps = window.columns().dilation() == 1 && p.groups() == 1;
    add(kPatchRun, rows * window.rows().taps() * (has_adjacent_taps ? 1 : window.columns().taps()));
    add(p.inputs() % 4 == 0 ? kPatchInput : kOddPatchInput, rows * layout.rows);
    add_results(p, kResult);
  }

  void count(const fb::Depthwise& p) { add_depthwise(p, p.channels(), p.multiplier()); }

  void add_depthwise(const auto& p, std::uint32_t channels, std::uint32_t multiplier) {
    const fb::Window& window = *p.window();
    const std::uint32_t outputs = channels * multiplier;
    if (is_float_) {
      add(kFloatDepthwiseTap, visit_stretches(window) * outputs);
      return add(kFloatResult, results_);
    }
    const auto is_long = [](const fb::Sweep& s) { return s.stride() == 1 && s.output() >= 7; };
    const auto is_three = [](const fb::Sweep& s) { return s.taps() == 3 && s.dilation() == 1; };
    if (has(feature::kDsp) && is_three(window.rows()) && is_three(window.columns()) &&
        (is_long(window.rows()) || is_long(window.columns())) &&
        p.requantization()->rounding() == fb::Rounding::Twice) {
      add(kSlidingResult, results_);
      return add(kSlidingLine,
                 results_ / std::max(window.rows().output(), window.columns().output()));
    }
    if (has(feature::kRiscv) && kernels::depthwise::can_slide_on_riscv(window) && p.has_bias()) {
      add(kSlidingResult, results_);
      return add(kSlidingLine, results_ / window.columns().output());
    }
    const std::uint32_t width = has(feature::kHelium)                  ? 8
                                : has(feature::kDsp | feature::kRiscv) ? 4
                                                                       : 1;
    const std::uint32_t whole = multiplier == 1 ? outputs / width * width : 0;
    const double taps = visit_stretches(window, 2);
    add(kDepthwiseTap, taps * whole);
    add(kOddDepthwiseTap,
        taps * (has(feature::kHelium) ? round_up(outputs - whole, 8) : outputs - whole));
    add_results(p, kDepthwiseResult);
  }

  void count(const fb::Pool& p) {
    const double taps = visit_stretches(*p.window());
    const bool takes_largest = entry_.function == "max";
    if (is_float_) {
      add(kFloatPoolTap, taps * p.channels());
      return add(kFloatResult, results_);
    }
    if (!takes_largest && find_obstacle(entry_, features_, params_, 0) != Obstacle::kNone)
      return add(kOddDepthwiseTap, taps * p.channels() * (has(feature::kHelium) ? 4 : 1));
    const std::uint32_t width = has(feature::kHelium)                  ? (takes_largest ? 16 : 8)
                                : has(feature::kDsp | feature::kRiscv) ? 4
                                                                       : 1;
    const double channels = round_up(p.channels(), width);
    add(takes_largest ? kMaxTap : kPoolTap, taps * channels);
    add(takes_largest ? kMaxResult : kMeanResult, results_ / p.channels() * channels);
  }

  void count(const fb::Copy& p) {
    const fb::Axis& last = span_of(p.axes()).back();
    const bool is_dense = last.a() <= 1 && last.b() == 1 && last.count() > 4;
    add(is_dense ? kCopiedByte : kStridedElement, is_dense ? work_ * p.element_bytes() : work_);
    if (is_dense) add(kCopiedRun, work_ / last.count());
  }

  void count(const fb::Elementwise& p) {
    static const std::set<std::string_view> kCheap{"add", "sub",   "mul", "min",
                                                   "max", "clamp", "abs"};
    add(kElementwiseRow, work_ / span_of(p.axes()).back().count());
    add(!is_float_ && entry_.result != Type::kFloat32                          ? kElement
        : kCheap.contains(entry_.function)                                     ? kFloatElement
        : entry_.result != entry_.inputs[0] || entry_.function == "hard_swish" ? kConverted
                                                                               : kFloatFunction,
        work_);
  }

  void count(const fb::QuantizedElementwise& p) {
    add(kElementwiseRow, work_ / span_of(p.axes()).back().count());
    add(entry_.function == "mul" ? kMultiplied : kAdded, work_);
    if (p.requantization()->rounding() == fb::Rounding::Twice) return;
    // With no FPU, scaling each operand calls the C library. RISC-V avoids that for a sum.
    const bool is_estimated = has(feature::kRiscv) && entry_.function != "mul";
    add(has(feature::kScalar) && !is_estimated ? kConverted : kEvenResult, work_);
  }

  void count(const fb::QuantizedSoftmax& p) {
    add(kSoftmaxLine, p.lines());
    add(kSoftmaxElement, work_);
  }

  void count(const fb::Int16Conv& p) {
    const bool is_depthwise = entry_.function == "depthwise";
    const fb::Window& window = *p.window();
    const double patches = results_ / p.outputs();
    if (entry_.inputs[1] == Type::kInt16) {
      add(kWideProduct, work_);
      return add(kInt16Function, 2 * results_);
    }
    add(is_depthwise                    ? kInt16Tap
        : pixels_to_compute(window) < 3 ? kInt16RowProduct
                                        : kInt16Product,
        work_);
    add(is_float_ ? kQuantizedInput : kInt16Input, work_ / p.outputs());
    add(kInt16Run, patches / (is_depthwise ? p.groups() : 1) * window.rows().taps());
    if (is_float_) return add(kFloatResult, results_);
    const bool is_fast =
        p.has_narrow_sums() && p.requantization()->rounding() != fb::WideRounding::Twice;
    add(is_fast ? kInt16Result : kInt16Function, results_);
  }

  void count(const fb::Int16Pool& /*p*/) {
    add(kInt16Tap, work_);
    add(kInt16Function, results_);
  }

  void count(const fb::Int16Binary& p) {
    add(kElementwiseRow, work_ / span_of(p.axes()).back().count());
    const bool is_tuned = find_obstacle(entry_, features_, params_, 0) == Obstacle::kNone;
    add(!is_tuned                  ? kInt16Function
        : entry_.function == "mul" ? kMultiplied
                                   : kAdded,
        is_tuned ? 2 * work_ : work_);
  }

  void count(const fb::Coded& p) {
    const fb::Conv& c = *p.conv();
    const bool is_depthwise = entry_.function == "depthwise";
    const double weights = work_ / pixels_to_compute(*c.window());
    if (is_float_) {
      if (!p.by_rows()) add(kDecoded, weights);
      add(is_depthwise  ? kFloatDepthwiseTap
          : p.by_rows() ? kCodedRowProduct
                        : kCodedProduct,
          work_);
      return add(kFloatResult, results_);
    }
    add(kUnpacked, weights);
    if (is_depthwise) return add_depthwise(c, c.groups(), c.outputs());
    add(kInt4Product, work_);
    count(c);
  }

  const Entry& entry_;
  const std::byte* params_;
  Features features_;
  double work_;
  double results_;
  bool is_float_;
  Units units_{};
};

}  // namespace

Units count_units(const Plan& plan, const StepCall& call, Features features) {
  return UnitCounter(entry_of(*plan.step(call.step).kernel), call.params, features).count();
}

}  // namespace ingot::tools
