// Serialises a plan, and adds its header and checksum.
#include "format/write.h"

#include <cstring>
#include <map>

#include "format/header.h"
#include "format/plan_generated.h"
#include "format/versions.h"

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

// Serialises the steps, storing identical steps and names only once. This matters when a layer is
// split into bands of rows, because those steps share a name and most of them are identical.
auto pack_steps(Builder& builder, const std::vector<std::unique_ptr<fb::StepT>>& steps) {
  std::map<std::vector<std::byte>, flatbuffers::Offset<fb::Step>> known;
  std::vector<flatbuffers::Offset<fb::Step>> tables;
  for (const auto& step : steps) {
    const auto [entry, is_new] = known.try_emplace(serialize_params(*step));
    if (is_new) {
      const auto name = builder.CreateSharedString(step->name);
      const auto inputs = builder.CreateVectorOfStructs(step->inputs);
      const auto dispatch = step->dispatch ? fb::Dispatch::Pack(builder, step->dispatch.get()) : 0;
      entry->second = fb::CreateStep(builder, name, step->kernel, &step->params, inputs,
                                     &step->output, step->scratch.get(), dispatch, step->threads,
                                     step->to_end, step->prefetches);
    }
    tables.push_back(entry->second);
  }
  return builder.CreateVector(tables);
}

// Serialises `plan`. `others` are its further entry points, which share its constants.
flatbuffers::Offset<fb::Plan> pack_plan(
    Builder& builder, const fb::PlanT& plan, std::span<const fb::PlanT> others,
    flatbuffers::Offset<flatbuffers::Vector<std::uint8_t>> constants = 0) {
  // Each part is built in a separate statement, because C++ leaves the evaluation order of
  // arguments unspecified, and that order would affect the plan's bytes.
  const auto target = builder.CreateString(plan.target);
  const auto inputs = pack_all(builder, plan.inputs);
  const auto outputs = pack_all(builder, plan.outputs);
  const auto kernels = builder.CreateVectorOfStrings(plan.kernels);
  const auto steps = pack_steps(builder, plan.steps);
  if (constants.IsNull()) {
    builder.PreAlign(plan.constants.size(), 64);  // ForceVectorAlignment allows at most 32.
    constants = builder.CreateVector(plan.constants);
  }
  const auto shaders = plan.shaders.empty() ? 0 : pack_all(builder, plan.shaders);
  const auto test = plan.self_test ? fb::SelfTest::Pack(builder, plan.self_test.get()) : 0;
  const auto metadata = plan.metadata.empty() ? 0 : pack_all(builder, plan.metadata);
  const auto outline = plan.outline.empty() ? 0 : builder.CreateVector(plan.outline);
  std::vector<flatbuffers::Offset<fb::EntryPoint>> rows;
  for (std::size_t i = 0; i < plan.entry_points.size(); ++i) {
    fb::EntryPointT row = *plan.entry_points[i];
    if (i != 0 && i <= others.size())
      row.from_end = pack_plan(builder, others[i - 1], {}, constants).o;
    rows.push_back(fb::EntryPoint::Pack(builder, &row));
  }
  const auto entry_points = rows.empty() ? 0 : builder.CreateVector(rows);
  const auto pools = plan.pools.empty() ? 0 : pack_all(builder, plan.pools);
  return fb::CreatePlan(builder, target, plan.arena_bytes, plan.state_bytes, inputs, outputs,
                        kernels, steps, constants, plan.for_vulkan, shaders, test, metadata,
                        plan.initial_state.get(), plan.external_bytes, outline, plan.input_lengths,
                        plan.output_lengths, entry_points, pools);
}

// An allocator that makes the FlatBuffer builder work directly in the vector that `serialize_plan`
// returns. This avoids holding another copy of the weights in memory.
class InBytes final : public flatbuffers::Allocator {
 public:
  std::uint8_t* allocate(std::size_t size) override {
    bytes.resize(kHeadroom + size);
    return reinterpret_cast<std::uint8_t*>(&bytes[kHeadroom]);
  }
  void deallocate(std::uint8_t* /*start*/, std::size_t /*size*/) override {}
  std::uint8_t* reallocate_downward(std::uint8_t* /*start*/, std::size_t old_size, std::size_t size,
                                    std::size_t back, std::size_t /*front*/) override {
    std::uint8_t* start = allocate(size);
    std::memmove(start + size - back, start + old_size - back, back);
    return start;
  }

  // The space reserved for the `Header` in front of the FlatBuffer. It is a whole cache line, so
  // that the FlatBuffer keeps its 64-byte alignment.
  static constexpr std::uint32_t kHeadroom = 64;
  std::vector<std::byte> bytes;
};

}  // namespace

std::vector<std::byte> serialize_plan(const fb::PlanT& plan, std::span<const fb::PlanT> others) {
  std::size_t estimate =
      plan.constants.size() + plan.outline.size() + 512 * (plan.steps.size() + 8);
  for (const auto& shader : plan.shaders) estimate += 4 * shader->code.size();
  InBytes memory;
  Builder builder(estimate, &memory);
  builder.Finish(pack_plan(builder, plan, others));
  const auto root_offset = flatbuffers::ReadScalar<std::uint32_t>(builder.GetBufferPointer());

  std::vector<std::byte> bytes = std::move(memory.bytes);
  bytes.erase(bytes.begin() + InBytes::kHeadroom,
              bytes.end() - static_cast<std::ptrdiff_t>(builder.GetSize()));
  const Header header{.root_offset = InBytes::kHeadroom + root_offset,
                      .identifier = Header::kIdentifier,
                      .format_version = lowest_format(plan),
                      .plan_bytes = static_cast<std::uint32_t>(bytes.size())};
  std::memcpy(bytes.data(), &header, sizeof header);
  seal(bytes);
  return bytes;
}

std::vector<std::byte> serialize_plan(const fb::PlanT& plan) { return serialize_plan(plan, {}); }

void seal(std::span<std::byte> plan) {
  const std::uint32_t checksum = plan_checksum(plan);
  std::memcpy(&plan[offsetof(Header, checksum)], &checksum, sizeof checksum);
}

}  // namespace ingot
