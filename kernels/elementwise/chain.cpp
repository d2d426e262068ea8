// The chain kernel, which applies several float32 elementwise functions in one pass over memory.
#include "kernels/elementwise/chain.h"

#include "kernels/elementwise/chain_generated.h"
#include "kernels/elementwise/float_functions.h"
#include "kernels/elementwise/rows.h"
#include "kernels/entry/entry.h"

namespace ingot::kernels::elementwise {
namespace {

using namespace portable;

static_assert(VectorFunctions::position<Erf>() == static_cast<std::size_t>(fb::Function::Erf),
              "plans number the functions in this order");

// The number of elements that pass through the whole chain at a time. It is small enough for the
// intermediate result to stay in the first-level cache.
constexpr std::uint32_t kPiece = kHasVariants ? 1024 : 32;

struct Links {
  std::span<const fb::Link> links;
  const float* constants;
  const RowFunction* functions;
};

Widths widths_of(const fb::Chain& p) {
  Widths widths{{}, sizeof(float)};
  std::fill_n(widths.inputs.begin(), p.inputs(), sizeof(float));
  return widths;
}

bool run_links(const Row& row) {
  const Links& chain = *static_cast<const Links*>(row.context);
  alignas(64) std::array<float, kPiece> running;
  for (std::uint32_t first = 0; first < row.count; first += kPiece) {
    for (const fb::Link& link : chain.links) {
      const bool is_last = &link == &chain.links.back();
      Row piece{.output = is_last ? row.output + first * sizeof(float)
                                  : reinterpret_cast<std::byte*>(running.data()),
                .count = std::min(kPiece, row.count - first)};
      const std::array arguments{link.x(), link.y(), link.z()};
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::uint8_t from = arguments[i];
        piece.strides[i] = from < kRunning ? row.strides[from] : from == kRunning;
        piece.inputs[i] =
            from < kRunning
                ? row.inputs[from] + sizeof(float) * first * piece.strides[i]
                : reinterpret_cast<const std::byte*>(
                      from == kRunning ? running.data() : &chain.constants[from - kFirstConstant]);
      }
      chain.functions[static_cast<std::size_t>(link.function())](piece);
    }
  }
  return true;
}

}  // namespace

bool Chain::measure(std::span<const std::byte> params, Footprint& footprint) {
  const auto* p = verified<fb::Chain>(params);
  if (p == nullptr || p->inputs() < 1 || p->inputs() > kRunning || p->links()->size() == 0)
    return false;
  for (const fb::Link& link : span_of(p->links())) {
    const bool is_first = &link == span_of(p->links()).data();
    const auto exists = [&](std::size_t from) {
      return from < p->inputs() || (from == kRunning && !is_first) ||
             from - kFirstConstant < span_of(p->constants()).size();
    };
    if (link.function() > fb::Function::MAX || !exists(link.x()) || !exists(link.y()) ||
        !exists(link.z()))
      return false;
  }
  if (!measure_rows(span_of(p->axes()), widths_of(*p), footprint)) return false;
  footprint.work = footprint.work * p->links()->size();
  return true;
}

std::uint32_t Chain::count_tiles(const Call& call) {
  return count_row_tiles(span_of(params_of<fb::Chain>(call).axes()));
}

Status Chain::run(const Call& call, Range tiles) {
  const auto& p = params_of<fb::Chain>(call);
  const Loops* loops = loops_for(call.isa);
  const Links links{span_of(p.links()), span_of(p.constants()).data(),
                    loops != nullptr ? loops->float_rows : portable_float_rows()};
  return run_rows(call, span_of(p.axes()), widths_of(p), run_links, tiles, &links);
}

}  // namespace ingot::kernels::elementwise
