// From FlatBuffers' plain objects to bytes.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include "compiler/bytes.h"

namespace ingot {
namespace fb {
struct PlanT;
}

// A kernel's parameter block, from the likes of `fb::MatmulT`.
template <typename Params>
Bytes serialize_params(const Params& params) {
  flatbuffers::FlatBufferBuilder builder(128);
  builder.Finish(Params::TableType::Pack(builder, &params));
  return to_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
}

// The whole plan, with its header and checksum.
Bytes serialize_plan(const fb::PlanT& plan);

// Writes the checksum of a plan's bytes into its header.
void seal(std::span<std::byte> plan);

}  // namespace ingot
