// Serialises plans and kernel parameters from the structs of FlatBuffers' object API.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <span>
#include <vector>

namespace ingot {
namespace fb {
struct PlanT;
}

// Returns a kernel's parameter block, serialised from an object-API struct such as `fb::MatmulT`.
template <typename Params>
std::vector<std::byte> serialize_params(const Params& params) {
  flatbuffers::FlatBufferBuilder builder(128);
  builder.Finish(Params::TableType::Pack(builder, &params));
  const auto bytes = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
  return {bytes.begin(), bytes.end()};
}

// Returns the bytes of the complete plan, including its header and checksum.
std::vector<std::byte> serialize_plan(const fb::PlanT& plan);
// The same for a plan with several `entry_points`. `others` are all but the first of them, and take
// their constants from `plan`.
std::vector<std::byte> serialize_plan(const fb::PlanT& plan, std::span<const fb::PlanT> others);

// Computes the checksum of `plan` and writes it into the plan's header.
void seal(std::span<std::byte> plan);

}  // namespace ingot
