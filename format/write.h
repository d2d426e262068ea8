// From FlatBuffers' plain objects to bytes.
#pragma once

#include <flatbuffers/flatbuffers.h>
#include <span>
#include <vector>

namespace ingot {
namespace fb {
struct PlanT;
}

// A kernel's parameter block, from the likes of `fb::MatmulT`.
template <typename Params>
std::vector<std::byte> serialize_params(const Params& params) {
  flatbuffers::FlatBufferBuilder builder(128);
  builder.Finish(Params::TableType::Pack(builder, &params));
  const auto bytes = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
  return {bytes.begin(), bytes.end()};
}

// The whole plan, with its header and checksum.
std::vector<std::byte> serialize_plan(const fb::PlanT& plan);

// Writes the checksum of a plan's bytes into its header.
void seal(std::span<std::byte> plan);

}  // namespace ingot
