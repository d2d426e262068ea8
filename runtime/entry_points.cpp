// Opens the further entry points of a plan, and switches a runner between them.
#include <ingot/runner.h>

#include "format/header.h"
#include "format/pools.h"
#include "format/schema.h"
#include "format/structure.h"
#include "runtime/verify.h"

namespace ingot {
namespace {

auto entry_points_of(const std::byte* plan) { return fb::GetPlan(plan)->entry_points(); }

// Returns true if the arenas of `a` and `b` have the same size, and are divided at the same
// offsets.
bool have_same_arena(const fb::Plan& a, const fb::Plan& b) {
  for (std::uint32_t offset = 0; offset < a.arena_bytes(); offset = end_of_pool(a, offset)) {
    if (end_of_pool(a, offset) != end_of_pool(b, offset)) return false;
  }
  return a.arena_bytes() == b.arena_bytes();
}

}  // namespace

std::size_t Plan::entry_point_count() const {
  return std::max<std::size_t>(flatbuffers::VectorLength(entry_points_of(bytes_)), 1);
}

std::string_view Plan::entry_point_name(std::size_t index) const {
  const auto* rows = entry_points_of(bytes_);
  return index < flatbuffers::VectorLength(rows) ? view_of(at(rows, index).name())
                                                 : std::string_view();
}

std::optional<std::size_t> Plan::find_entry_point(std::string_view name) const {
  for (std::size_t i = 0; i < entry_point_count(); ++i) {
    if (entry_point_name(i) == name) return i;
  }
  return std::nullopt;
}

Result<Plan> Plan::entry_point(std::size_t index, const PlanLimits& limits) const {
  if (index >= entry_point_count()) {
    return Status{.code = Code::kNoSuchEntryPoint,
                  .value = static_cast<std::int64_t>(entry_point_count())};
  }
  const Header header = read_header(bytes_);
  const std::uint32_t offset =
      index == 0 ? header.root_offset
                 : header.plan_bytes - at(entry_points_of(bytes_), index).from_end();
  structure::Verifier verifier(bytes());
  const auto* table = static_cast<const fb::Plan*>(verifier.table_at(offset));
  if (table == nullptr || !structure::FieldsOf<fb::Plan>::verify(verifier, table))
    return Status{.code = Code::kPlanMalformed};
  const Plan entry(bytes_, offset, kernels_);
  if (const Status status = verify_contents(entry, limits); !status) return status;
  return entry;
}

Status Runner::select(const Plan& entry_point, Accelerator* accelerator) {
  if (entry_point.bytes().data() != plan_.bytes().data()) {
    return {.code = Code::kNoSuchEntryPoint,
            .value = static_cast<std::int64_t>(plan_.entry_point_count())};
  }
  const bool is_same = &entry_point.root() == &plan_.root();
  if (!have_same_arena(entry_point.root(), plan_.root()) ||
      entry_point.state_bytes() != plan_.state_bytes() ||
      (!is_same && (entry_point.external_bytes() != 0 || plan_.external_bytes() != 0)))
    return {.code = Code::kPlanMalformed};
  if (const Status status = sync_state(); !status) return status;
  plan_ = entry_point;
  accelerator_ = accelerator;
  return {};
}

}  // namespace ingot
