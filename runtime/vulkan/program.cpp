#include "runtime/vulkan/program.h"

#include "runtime/schema.h"

namespace ingot::vulkan {
namespace {

constexpr VkDescriptorType kStorage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkShaderStageFlagBits kCompute = VK_SHADER_STAGE_COMPUTE_BIT;
constexpr VkPipelineBindPoint kBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE;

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
  for (VkPipeline pipeline : pipelines_) device_.destroy(&Api::vkDestroyPipeline, pipeline);
  device_.destroy(&Api::vkDestroyDescriptorPool, pool_);
  device_.destroy(&Api::vkDestroyPipelineLayout, layout_);
  device_.destroy(&Api::vkDestroyDescriptorSetLayout, set_layout_);
}

bool Program::open(const Mirrors& mirrors, VkPipelineCache cache) {
  if (!create_layouts() || !create_set(mirrors)) return false;
  for (std::size_t i = 0; i < pipelines_.size(); ++i) {
    if (!create_pipeline(at(root_.shaders(), i), cache, pipelines_[i])) return false;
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
  return INGOT_VK_CREATE(device_, set_layout_, vkCreateDescriptorSetLayout, &set,
                         device_.allocator()) &&
         INGOT_VK_CREATE(device_, layout_, vkCreatePipelineLayout, &layout, device_.allocator());
}

bool Program::create_set(const Mirrors& mirrors) {
  const VkDescriptorPoolSize size{kStorage, kBindings};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = 1,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &size};
  if (!INGOT_VK_CREATE(device_, pool_, vkCreateDescriptorPool, &pool, device_.allocator()))
    return false;
  const VkDescriptorSetAllocateInfo set{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pool_,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &set_layout_};
  if (!INGOT_VK_CREATE(device_, set_, vkAllocateDescriptorSets, &set)) return false;
  for (std::uint32_t i = 0; i < kBindings; ++i) {
    const VkDescriptorBufferInfo buffer{mirrors[i].bound(), 0, VK_WHOLE_SIZE};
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

bool Program::create_pipeline(const fb::Shader& shader, VkPipelineCache cache,
                              VkPipeline& pipeline) const {
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = shader.code()->size() * sizeof(std::uint32_t),
                                      .pCode = shader.code()->data()};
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

void Program::dispatch(VkCommandBuffer commands, const ScheduledStep& step,
                       std::uint32_t index) const {
  const Api& api = device_.api();
  const fb::Dispatch& dispatch = *at(root_.steps(), index).dispatch();
  const PushConstants addresses = addresses_of(root_, step, index);
  api.vkCmdBindPipeline(commands, kBindPoint, pipelines_[dispatch.shader()]);
  api.vkCmdPushConstants(commands, layout_, kCompute, 0, sizeof addresses, &addresses);
  api.vkCmdDispatch(commands, dispatch.groups_x(), dispatch.groups_y(), dispatch.groups_z());
}

}  // namespace ingot::vulkan
