#include "compiler/emit/serialize.h"

#include <ingot/plan.h>

#include <cstring>
#include <map>

#include "runtime/header.h"
#include "runtime/plan_generated.h"

namespace ingot {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

template <typename Object>
auto pack_all(Builder& builder, const std::vector<std::unique_ptr<Object>>& objects) {
  std::vector<flatbuffers::Offset<typename Object::TableType>> tables;
  tables.reserve(objects.size());
  for (const auto& object : objects)
    tables.push_back(Object::TableType::Pack(builder, object.get()));
  return builder.CreateVector(tables);
}

// The bands of a layer share their name, and most are the very same step, which is stored once.
auto pack_steps(Builder& builder, const std::vector<std::unique_ptr<fb::StepT>>& steps) {
  std::map<Bytes, flatbuffers::Offset<fb::Step>> known;
  std::vector<flatbuffers::Offset<fb::Step>> tables;
  for (const auto& step : steps) {
    const auto [entry, is_new] = known.try_emplace(serialize_params(*step));
    if (is_new) {
      const auto name = builder.CreateSharedString(step->name);
      const auto inputs = builder.CreateVectorOfStructs(step->inputs);
      const auto dispatch = step->dispatch ? fb::Dispatch::Pack(builder, step->dispatch.get()) : 0;
      entry->second = fb::CreateStep(builder, name, step->kernel, &step->params, inputs,
                                     &step->output, step->scratch.get(), dispatch, step->threads);
    }
    tables.push_back(entry->second);
  }
  return builder.CreateVector(tables);
}

flatbuffers::Offset<fb::Plan> pack_plan(Builder& builder, const fb::PlanT& plan) {
  // One by one, since the order of a call's arguments is the compiler's to choose.
  const auto target = builder.CreateString(plan.target);
  const auto inputs = pack_all(builder, plan.inputs);
  const auto outputs = pack_all(builder, plan.outputs);
  const auto kernels = builder.CreateVectorOfStrings(plan.kernels);
  const auto steps = pack_steps(builder, plan.steps);
  builder.PreAlign(plan.constants.size(), 64);  // ForceVectorAlignment asserts at most 32.
  const auto constants = builder.CreateVector(plan.constants);
  const auto shaders = plan.shaders.empty() ? 0 : pack_all(builder, plan.shaders);
  const auto test = plan.self_test ? fb::SelfTest::Pack(builder, plan.self_test.get()) : 0;
  const auto metadata = plan.metadata.empty() ? 0 : pack_all(builder, plan.metadata);
  const auto outline = plan.outline.empty() ? 0 : builder.CreateVector(plan.outline);
  return fb::CreatePlan(builder, target, plan.arena_bytes, plan.state_bytes, inputs, outputs,
                        kernels, steps, constants, plan.for_vulkan, shaders, test, metadata,
                        plan.initial_state.get(), plan.external_bytes, outline);
}

}  // namespace

Bytes serialize_plan(const fb::PlanT& plan) {
  Builder builder(plan.constants.size() + 256 * (plan.steps.size() + 16));
  builder.Finish(pack_plan(builder, plan));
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
