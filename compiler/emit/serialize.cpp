#include "compiler/emit/serialize.h"

#include <ingot/plan.h>

#include <cstring>

#include "runtime/header.h"
#include "runtime/plan_generated.h"

namespace ingot {

Bytes serialize_plan(const fb::PlanT& plan) {
  flatbuffers::FlatBufferBuilder builder(plan.constants.size() + 256 * (plan.steps.size() + 16));
  builder.Finish(fb::Plan::Pack(builder, &plan));
  const auto buffer = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));

  // The buffer moves back by a whole cache line, which keeps its alignment and makes room for the
  // header.
  constexpr std::uint32_t kShift = 64;
  Bytes bytes(kShift + buffer.size());
  std::memcpy(&bytes[kShift], buffer.data(), buffer.size());
  const Header header{.root_offset = kShift + flatbuffers::ReadScalar<std::uint32_t>(buffer.data()),
                      .identifier = Header::kIdentifier,
                      .format_version = kFormatVersion,
                      .plan_bytes = static_cast<std::uint32_t>(bytes.size())};
  std::memcpy(bytes.data(), &header, sizeof header);
  seal(bytes);
  return bytes;
}

void seal(std::span<std::byte> plan) {
  const std::uint32_t checksum = plan_checksum(plan);
  std::memcpy(&plan[offsetof(Header, checksum)], &checksum, sizeof checksum);
}

}  // namespace ingot
