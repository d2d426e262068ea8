// Finds a plan's trailer, and checks its signature and its security counter.
#include <ingot/signature.h>

#include <algorithm>

#include "format/header.h"
#include "format/trailer.h"

namespace ingot {

static_assert(kTrailerBytes == sizeof(Trailer));

Result<SignedPlan> PublicKey::check_trailer(const PublicKey& key, std::span<const std::byte> bytes,
                                            std::uint32_t least_counter) {
  if (bytes.size() < sizeof(Header)) return Status{.code = Code::kNotAPlan};
  const std::size_t plan_bytes = read_header(bytes.data()).plan_bytes;
  const auto trailer = read_trailer(bytes.subspan(std::min(plan_bytes, bytes.size())));
  if (!trailer) return Status{.code = Code::kPlanNotSigned};
  if (trailer->scheme != Trailer::kEd25519 ||
      !key.verify_(key.key_, bytes.data(), plan_bytes + offsetof(Trailer, signature),
                   trailer->signature.data())) {
    return Status{.code = Code::kBadSignature};
  }
  const std::uint32_t least = std::max(least_counter, key.least_counter_);
  if (trailer->counter < least) return Status{.code = Code::kOldCounter, .value = least};
  return SignedPlan{bytes.first(plan_bytes + sizeof(Trailer)), trailer->counter};
}

}  // namespace ingot
