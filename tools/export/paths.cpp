// Says for each kernel with paths in kernels/mcu/paths.h when a step may take them. Naming a path
// that no step takes only costs flash.
#include "tools/export/paths.h"

#include <fmt/format.h>
#include <ingot/kernels.h>

#include "kernels/catalog/catalog.h"
#include "kernels/control/cursor.h"
#include "kernels/conv/variants.h"
#include "kernels/depthwise/variants.h"
#include "kernels/matmul/variants.h"
#include "kernels/mcu/factor.h"
#include "kernels/mcu/paths.h"
#include "kernels/pool/variants.h"
#include "kernels/softmax/softmax_generated.h"

namespace ingot::tools {
namespace {

using mcu::Path;
using mcu::Paths;

constexpr Paths path_if(bool is_taken, Path path) { return is_taken ? mcu::only(path) : 0; }

// One call of a kernel: a step, or one of its bands.
class KernelCall {
 public:
  KernelCall(const Plan& plan, const fb::Step& step, const fb::Band* band, Isa isa)
      : root_(plan.root()),
        step_(step),
        band_(band),
        entry_(entry_of(*plan.kernel(step.kernel()))),
        params_(band != nullptr ? params_of_band(root_, *band)
                                : constant_bytes(root_, *step.params())),
        isa_(isa) {}

  Paths paths() const {
    // These families call the loops of the others, with arguments of their own making.
    if (entry_.family == "coded" || entry_.family == "int16") return ~Paths{0};
    if (const auto* p = params<fb::Matmul>()) return of_matmul(*p);
    if (const auto* p = params<fb::Conv>()) return of_conv(*p);
    if (const auto* p = params<fb::Depthwise>()) return of_depthwise(*p);
    if (const auto* p = params<fb::Pool>()) return of_pool(*p);
    if (const auto* p = params<fb::QuantizedSoftmax>())
      return path_if(p->requantization()->rounding() != fb::Rounding::Twice, Path::kRoundingToEven);
    return 0;
  }

 private:
  template <typename Params>
  const Params* params() const {
    return entry_.group.params == params_id<Params>() ? flatbuffers::GetRoot<Params>(params_.data())
                                                      : nullptr;
  }

  fb::Operand input(std::size_t index) const {
    Footprint footprint;
    entry_.kernel->measure(params_, footprint);
    return shifted(at(step_.inputs(), index), band_ != nullptr ? shift_of_input(*band_, index) : 0,
                   footprint.inputs[index]);
  }

  bool is_int8() const { return entry_.inputs[0] == Type::kInt8; }
  bool has_aligned_weights() const { return input(1).offset() % 4 == 0; }
  bool is_untuned() const {
    return entry_.group.find_obstacle(features_of(isa_), params_.data(),
                                      step_.scratch() != nullptr ? step_.scratch()->bytes() : 0) !=
           Obstacle::kNone;
  }

  Paths of_results(const fb::Requantization& r) const {
    if (r.rounding() != fb::Rounding::Twice) return mcu::only(Path::kRoundingToEven);
    const fb::Operand multipliers = input(3);
    const fb::Operand shifts = input(4);
    bool are_plain =
        multipliers.region() == fb::Region::Constants && shifts.region() == fb::Region::Constants;
    for (std::size_t at = 0; are_plain && at < multipliers.bytes(); at += sizeof(std::int32_t)) {
      const auto read = [&](const fb::Operand& operand) {
        return flatbuffers::ReadScalar<std::int32_t>(constant_bytes(root_, operand).data() + at);
      };
      are_plain = mcu::is_plain(read(multipliers), read(shifts)) ||
                  (r.per_channel() && (read(multipliers) | read(shifts)) == 0);
    }
    return path_if(!are_plain, Path::kOddFactors) |
           path_if(r.max() - r.min() != UINT8_MAX, Path::kNarrowClamp);
  }

  Paths of_matmul(const fb::Matmul& p) const {
    const bool has_batch = flatbuffers::VectorLength(p.batch()) != 0;
    if (!is_int8()) return path_if(has_batch, Path::kSeveralMatrices);
    using kernels::matmul::kInt8Variants;
    const Packing packing = kInt8Variants[find_variant(kInt8Variants, features_of(isa_))].packing;
    const bool repacks = !packing.reads(kernels::matmul::Problem::of(p, 0).b) ||
                         p.a_zero_point() != 0 || !has_aligned_weights();
    return path_if(has_batch, Path::kSeveralMatrices) | path_if(repacks, Path::kRepacking) |
           path_if(p.m() != 1 || has_batch || repacks, Path::kMatmulTiles) |
           path_if(p.m() != 1, Path::kStrips) |
           path_if(is_untuned() || !has_aligned_weights(), Path::kPortableMatmul) |
           path_if(p.b_zero_point() != 0, Path::kWeightZeroPoint) |
           (entry_.result == Type::kInt8 ? of_results(*p.requantization()) : 0);
  }

  Paths of_conv(const fb::Conv& p) const {
    const Paths groups = path_if(p.groups() != 1, Path::kSeveralMatrices);
    if (!is_int8()) return groups;
    return groups | mcu::only(Path::kStrips) |
           path_if(is_untuned() || !has_aligned_weights(), Path::kPortableConv) |
           path_if(p.weight_zero_point() != 0, Path::kWeightZeroPoint) |
           of_results(*p.requantization());
  }

  Paths of_depthwise(const fb::Depthwise& p) const {
    if (!is_int8()) return 0;
    using kernels::depthwise::can_slide_along;
    using kernels::depthwise::is_usual;
    const fb::Sweep& rows = p.window()->rows();
    const fb::Sweep& columns = p.window()->columns();
    const Paths results = of_results(*p.requantization());
    const bool slides =
        (results & ~mcu::only(Path::kNarrowClamp)) == 0 && p.has_bias() &&
        p.weight_zero_point() == 0 && is_usual(rows) && is_usual(columns) &&
        (can_slide_along(columns, columns.output(), p.channels()) ||
         can_slide_along(rows, rows.output(), std::size_t{p.channels()} * columns.input()));
    return results | path_if(!slides, Path::kAnyDepthwise);
  }

  // A mean that counts its padding divides by at most its number of taps too.
  Paths of_pool(const fb::Pool& p) const {
    const bool is_scaled = entry_.kernel == &kernels::pool_scaled_mean_i8;
    const bool is_mean = is_scaled || entry_.kernel == &kernels::pool_mean_i8;
    const bool is_tuned = !is_mean || variant_takes(kernels::pool::kInt8MeanVariants, isa_,
                                                    kernels::pool::Problem::of(p, 0));
    return path_if(
        !is_tuned || ((features_of(isa_) & feature::kScalar) != 0 && (is_scaled || !is_int8())),
        Path::kPortablePool);
  }

  const fb::Plan& root_;
  const fb::Step& step_;
  const fb::Band* band_;
  const Entry& entry_;
  std::span<const std::byte> params_;
  Isa isa_;
};

Paths paths_of_step(const Plan& plan, std::size_t index, Isa isa) {
  const fb::Step& step = at(plan.root().steps(), index);
  Paths paths = KernelCall(plan, step, nullptr, isa).paths();
  if (step.to_end() == 0) return paths;
  for (const fb::Band* band : *bands_ending_at(plan.root(), index + step.to_end()).bands()) {
    if (band->to_end() == step.to_end()) paths |= KernelCall(plan, step, band, isa).paths();
  }
  return paths;
}

}  // namespace

std::string define_paths(const Plan& plan, const Target& target) {
  if (!target.is_bare_metal()) return "";
  const Isa isa = parse_isa(target.isas.front()).value_or(Isa::kPortable);
  Paths paths = 0;
  for (std::size_t i = 0; i < plan.entry_point_count(); ++i) {
    const Plan entry = *plan.entry_point(i);
    for (std::size_t step = 0; step < entry.step_count(); ++step)
      paths |= paths_of_step(entry, step, isa);
  }
  return fmt::format("#define INGOT_PATHS {:#x}U\n#define INGOT_PATHS_ISA {}\n", paths,
                     static_cast<int>(isa));
}

}  // namespace ingot::tools
