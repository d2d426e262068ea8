#include "runtime/vulkan/program.h"

#include "runtime/schema.h"

namespace ingot::vulkan {
namespace {

constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkShaderStageFlagBits kCompute = VK_SHADER_STAGE_COMPUTE_BIT;

PushConstants addresses_of(const fb::Plan& root, const ScheduledStep& step, std::uint32_t index) {
  PushConstants addresses{.output_offset = device_offset(root, step.output),
                          .params_offset = at(root.steps(), index).params()->offset(),
                          .step = index};
  for (std::size_t i = 0; i < kMaxInputs; ++i)
    addresses.input_offsets[i] = device_offset(root, step.inputs[i]);
  return addresses;
}

}  // namespace

Program::~Program() {
  if (set_layout_ == VK_NULL_HANDLE) return;
  const VolkDeviceTable& api = device_.api();
  for (VkPipeline pipeline : pipelines_) api.vkDestroyPipeline(device_.handle(), pipeline, nullptr);
  api.vkDestroyDescriptorPool(device_.handle(), pool_, nullptr);
  api.vkDestroyPipelineLayout(device_.handle(), layout_, nullptr);
  api.vkDestroyDescriptorSetLayout(device_.handle(), set_layout_, nullptr);
}

bool Program::open(const Buffers& buffers) {
  if (!create_layouts() || !bind(buffers)) return false;
  for (std::size_t i = 0; i < pipelines_.size(); ++i) {
    if (!create_pipeline(at(root_.shaders(), i), pipelines_[i])) return false;
  }
  return true;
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
  return INGOT_VK_CREATE(device_, set_layout_, vkCreateDescriptorSetLayout, &set, nullptr) &&
         INGOT_VK_CREATE(device_, layout_, vkCreatePipelineLayout, &layout, nullptr);
}

bool Program::bind(const Buffers& buffers) {
  const VkDescriptorPoolSize size{kStorage, kBindings};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = 1,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &size};
  if (!INGOT_VK_CREATE(device_, pool_, vkCreateDescriptorPool, &pool, nullptr)) return false;
  const VkDescriptorSetAllocateInfo set{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pool_,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &set_layout_};
  if (!INGOT_VK_CREATE(device_, set_, vkAllocateDescriptorSets, &set)) return false;
  for (std::uint32_t i = 0; i < kBindings; ++i) {
    const VkDescriptorBufferInfo buffer{buffers[i].handle(), 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set_,
                                     .dstBinding = i,
                                     .descriptorCount = 1,
                                     .descriptorType = kStorage,
                                     .pBufferInfo = &buffer};
    device_.api().vkUpdateDescriptorSets(device_.handle(), 1, &write, 0, nullptr);
  }
  return true;
}

bool Program::create_pipeline(const fb::Shader& shader, VkPipeline& pipeline) const {
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = shader.code()->size() * sizeof(std::uint32_t),
                                      .pCode = shader.code()->data()};
  VkShaderModule module = VK_NULL_HANDLE;
  if (!INGOT_VK_CREATE(device_, module, vkCreateShaderModule, &code, nullptr)) return false;
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = kCompute,
                .module = module,
                .pName = "main"},
      .layout = layout_};
  const bool is_made = INGOT_VK_CREATE(device_, pipeline, vkCreateComputePipelines,
                                       VkPipelineCache{}, 1U, &info, nullptr);
  device_.api().vkDestroyShaderModule(device_.handle(), module, nullptr);
  return is_made;
}

bool Program::record(VkCommandBuffer commands, std::span<const ScheduledStep> steps,
                     Range range) const {
  constexpr VkPipelineBindPoint kBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
  const VolkDeviceTable& api = device_.api();
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  if (!INGOT_VK_CALL(device_, vkBeginCommandBuffer, commands, &begin)) return false;
  api.vkCmdBindDescriptorSets(commands, kBindPoint, layout_, 0, 1, &set_, 0, nullptr);
  for (std::uint32_t i = range.begin; i < range.end; ++i) {
    const fb::Dispatch& dispatch = *at(root_.steps(), i).dispatch();
    const PushConstants addresses = addresses_of(root_, steps[i], i);
    if (steps[i].needs_barrier) {
      await_shaders(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    }
    api.vkCmdBindPipeline(commands, kBindPoint, pipelines_[dispatch.shader()]);
    api.vkCmdPushConstants(commands, layout_, kCompute, 0, sizeof addresses, &addresses);
    api.vkCmdDispatch(commands, dispatch.groups_x(), dispatch.groups_y(), dispatch.groups_z());
  }
  await_shaders(commands, VK_PIPELINE_STAGE_HOST_BIT,
                VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  return INGOT_VK_CALL(device_, vkEndCommandBuffer, commands);
}

void Program::await_shaders(VkCommandBuffer commands, VkPipelineStageFlags stage,
                            VkAccessFlags access) const {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                .dstAccessMask = access};
  device_.api().vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, stage, 0, 1,
                                     &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace ingot::vulkan
