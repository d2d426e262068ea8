// Creates a plan's pipelines and descriptor sets, and records dispatches that use them.
#include "runtime/vulkan/program.h"

#include <algorithm>

#include "format/schema.h"
#include "runtime/vulkan/counting.h"

namespace ingot::vulkan {
namespace {

constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkShaderStageFlagBits kCompute = VK_SHADER_STAGE_COMPUTE_BIT;
constexpr VkPipelineBindPoint kBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE;

PushConstants addresses_of(const fb::Plan& root, const Job& job, const ScheduledStep& step,
                           std::uint32_t index) {
  PushConstants addresses{.output_offset = job.offset_of(root, step.output),
                          .params_offset = at(root.steps(), index).params()->offset(),
                          .step = index};
  for (std::size_t i = 0; i < kMaxInputs; ++i)
    addresses.input_offsets[i] = job.offset_of(root, step.inputs[i]);
  return addresses;
}

std::span<const std::uint32_t> code_of(const fb::Plan& root, std::size_t shader) {
  const auto& code = *at(root.shaders(), shader).code();
  return {code.data(), code.size()};
}

}  // namespace

Program::~Program() {
  device_.destroy(&Api::vkDestroyPipeline, transfer_pipeline_);
  for (VkPipeline pipeline : pipelines_) device_.destroy(&Api::vkDestroyPipeline, pipeline);
  device_.destroy(&Api::vkDestroyDescriptorPool, pool_);
  device_.destroy(&Api::vkDestroyPipelineLayout, layout_);
  device_.destroy(&Api::vkDestroyDescriptorSetLayout, set_layout_);
}

std::size_t Program::room_bytes() const {
  std::size_t words = kTransferShader.size();
  for (std::size_t i = 0; i < pipelines_.size(); ++i)
    words = std::max(words, code_of(root_, i).size());
  return (words + kCountingWords) * sizeof(std::uint32_t);
}

bool Program::open(const Mirrors& mirrors, VkPipelineCache cache, std::span<std::byte> room) {
  if (!create_layouts() || !create_sets(mirrors)) return false;
  for (std::size_t i = 0; i < pipelines_.size(); ++i) {
    if (!create_pipeline(code_of(root_, i), cache, room, pipelines_[i])) return false;
  }
  const bool has_transfers = mirrors[kStatusBinding].is_staged() || root_.state_bytes() != 0;
  return !has_transfers || create_pipeline(kTransferShader, cache, room, transfer_pipeline_);
}

bool Program::create_layouts() {
  std::array<VkDescriptorSetLayoutBinding, kBindings> bindings{};
  for (std::uint32_t i = 0; i < kBindings; ++i) bindings[i] = {i, kStorage, 1, kCompute};
  const VkDescriptorSetLayoutCreateInfo set{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = kBindings,
      .pBindings = bindings.data()};
  const VkPushConstantRange addresses{kCompute, 0, sizeof(PushConstants)};
  const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = &set_layout_,
                                          .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &addresses};
  return INGOT_VK_CREATE(device_, set_layout_, vkCreateDescriptorSetLayout, &set,
                         device_.allocator()) &&
         INGOT_VK_CREATE(device_, layout_, vkCreatePipelineLayout, &layout, device_.allocator());
}

bool Program::create_sets(const Mirrors& mirrors) {
  constexpr std::uint32_t kSets = 1 + kRoutes.size();
  const VkDescriptorPoolSize size{kStorage, kSets * kBindings};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = kSets,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &size};
  if (!INGOT_VK_CREATE(device_, pool_, vkCreateDescriptorPool, &pool, device_.allocator()))
    return false;
  std::array<VkBuffer, kBindings> buffers{};
  std::ranges::transform(mirrors, buffers.begin(), &Mirror::bound);
  if (!create_set(buffers, set_)) return false;
  for (std::size_t i = 0; i < kRoutes.size(); ++i) {
    const Route::Direction direction = kRoutes[i].direction;
    const Mirror& mirror = mirrors[binding_of(kRoutes[i].region)];
    if (direction != Route::kCarry && !mirror.is_staged()) continue;
    buffers[kSourceBinding] = direction == Route::kSend ? mirror.host().handle() : mirror.bound();
    buffers[kTargetBinding] = direction == Route::kFetch ? mirror.host().handle() : mirror.bound();
    if (!create_set(std::span(buffers).first(kTargetBinding + 1), route_sets_[i])) return false;
  }
  return true;
}

bool Program::create_set(std::span<const VkBuffer> buffers, VkDescriptorSet& set) const {
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool_,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &set_layout_};
  if (!INGOT_VK_CREATE(device_, set, vkAllocateDescriptorSets, &info)) return false;
  for (std::uint32_t i = 0; i < buffers.size(); ++i) {
    const VkDescriptorBufferInfo buffer{buffers[i], 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = i,
                                     .descriptorCount = 1,
                                     .descriptorType = kStorage,
                                     .pBufferInfo = &buffer};
    device_.api().vkUpdateDescriptorSets(device_.handle(), 1, &write, 0, nullptr);
  }
  return true;
}

bool Program::create_pipeline(std::span<const std::uint32_t> shader, VkPipelineCache cache,
                              std::span<std::byte> room, VkPipeline& pipeline) const {
  const std::span<const std::uint32_t> counting = add_counting(
      shader, {reinterpret_cast<std::uint32_t*>(room.data()), room.size() / sizeof(std::uint32_t)});
  if (counting.empty()) return device_.refuse("the plan has a shader that is malformed");
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = counting.size_bytes(),
                                      .pCode = counting.data()};
  VkShaderModule module = VK_NULL_HANDLE;
  if (!INGOT_VK_CREATE(device_, module, vkCreateShaderModule, &code, device_.allocator()))
    return false;
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = kCompute,
                .module = module,
                .pName = "main"},
      .layout = layout_};
  const bool is_made = INGOT_VK_CREATE(device_, pipeline, vkCreateComputePipelines, cache, 1U,
                                       &info, device_.allocator());
  device_.destroy(&Api::vkDestroyShaderModule, module);
  return is_made;
}

void Program::bind(VkCommandBuffer commands) const {
  device_.api().vkCmdBindDescriptorSets(commands, kBindPoint, layout_, 0, 1, &set_, 0, nullptr);
}

void Program::dispatch(VkCommandBuffer commands, const Job& job, const ScheduledStep& step,
                       std::uint32_t index) const {
  const Api& api = device_.api();
  const fb::Dispatch& dispatch = *at(root_.steps(), index).dispatch();
  const PushConstants addresses = addresses_of(root_, job, step, index);
  api.vkCmdBindPipeline(commands, kBindPoint, pipelines_[dispatch.shader()]);
  api.vkCmdPushConstants(commands, layout_, kCompute, 0, sizeof addresses, &addresses);
  api.vkCmdDispatch(commands, dispatch.groups_x(), dispatch.groups_y(), dispatch.groups_z());
}

void Program::transfer(VkCommandBuffer commands, std::uint32_t route,
                       const Transfer& transfer) const {
  const Api& api = device_.api();
  const PushConstants numbers{.input_offsets = {transfer.from, transfer.to, transfer.count},
                              .step = counter_of_route(route)};
  api.vkCmdBindDescriptorSets(commands, kBindPoint, layout_, 0, 1, &route_sets_[route], 0, nullptr);
  api.vkCmdBindPipeline(commands, kBindPoint, transfer_pipeline_);
  api.vkCmdPushConstants(commands, layout_, kCompute, 0, sizeof numbers, &numbers);
  api.vkCmdDispatch(commands, transfer.groups_x(), transfer.groups_y(), 1);
}

}  // namespace ingot::vulkan
