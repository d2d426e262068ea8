// The C API for opening and inspecting plans.
#include "runtime/c/bridge.h"

namespace ingot::c {
namespace {

ingot_tensor_info info_of(const TensorInfo& port) {
  return {to_c(port.name),   to_c(port.alias), port.shape.data(),
          port.shape.size(), port.bytes,       static_cast<std::uint32_t>(port.type),
          port.scale,        port.zero_point,  port.is_external};
}

}  // namespace
}  // namespace ingot::c

using namespace ingot;
using namespace ingot::c;

INGOT_SYMBOL ingot_status ingot_plan_open(ingot_plan* plan, const void* data, size_t size,
                                          ingot_kernel_table kernels,
                                          const ingot_plan_limits* limits) {
  const bool has_limit = limits != nullptr && limits->max_work != 0;
  const auto opened =
      Plan::open(bytes(data, size), from_c(kernels), {has_limit ? limits->max_work : UINT64_MAX});
  if (opened) construct<Plan>(plan, *opened);
  return to_c(opened.error());
}

INGOT_SYMBOL const char* ingot_plan_kernel_name(const void* data, size_t size, size_t step) {
  return to_c(Plan::kernel_name(bytes(data, size), step));
}

INGOT_SYMBOL const void* ingot_plan_data(const ingot_plan* plan) {
  return as<Plan>(plan).bytes().data();
}
INGOT_SYMBOL size_t ingot_plan_bytes(const ingot_plan* plan) {
  return as<Plan>(plan).bytes().size();
}
INGOT_SYMBOL const char* ingot_plan_target(const ingot_plan* plan) {
  return to_c(as<Plan>(plan).target());
}
INGOT_SYMBOL size_t ingot_plan_arena_bytes(const ingot_plan* plan) {
  return as<Plan>(plan).arena_bytes();
}
INGOT_SYMBOL size_t ingot_plan_state_bytes(const ingot_plan* plan) {
  return as<Plan>(plan).state_bytes();
}
INGOT_SYMBOL size_t ingot_plan_external_bytes(const ingot_plan* plan) {
  return as<Plan>(plan).external_bytes();
}
INGOT_SYMBOL size_t ingot_plan_binding_count(const ingot_plan* plan) {
  return as<Plan>(plan).binding_count();
}
INGOT_SYMBOL size_t ingot_plan_input_count(const ingot_plan* plan) {
  return as<Plan>(plan).input_count();
}
INGOT_SYMBOL size_t ingot_plan_output_count(const ingot_plan* plan) {
  return as<Plan>(plan).output_count();
}
INGOT_SYMBOL size_t ingot_plan_step_count(const ingot_plan* plan) {
  return as<Plan>(plan).step_count();
}
INGOT_SYMBOL size_t ingot_plan_metadata_count(const ingot_plan* plan) {
  return as<Plan>(plan).metadata_count();
}
INGOT_SYMBOL uint64_t ingot_plan_work(const ingot_plan* plan) { return as<Plan>(plan).work(); }
INGOT_SYMBOL uint32_t ingot_plan_threads(const ingot_plan* plan) {
  return as<Plan>(plan).threads();
}
INGOT_SYMBOL bool ingot_plan_is_for_vulkan(const ingot_plan* plan) {
  return as<Plan>(plan).is_for_vulkan();
}
INGOT_SYMBOL bool ingot_plan_has_shaders(const ingot_plan* plan) {
  return as<Plan>(plan).has_shaders();
}
INGOT_SYMBOL bool ingot_plan_has_self_test(const ingot_plan* plan) {
  return as<Plan>(plan).has_self_test();
}
INGOT_SYMBOL bool ingot_plan_consumes_inputs(const ingot_plan* plan) {
  return as<Plan>(plan).consumes_inputs();
}

INGOT_SYMBOL size_t ingot_plan_label_count(const ingot_plan* plan, size_t output) {
  return output < ingot_plan_output_count(plan) ? as<Plan>(plan).label_count(output) : 0;
}

INGOT_SYMBOL ingot_tensor_info ingot_plan_input(const ingot_plan* plan, size_t index) {
  return info_of(index < ingot_plan_input_count(plan) ? as<Plan>(plan).input(index) : TensorInfo());
}

INGOT_SYMBOL ingot_tensor_info ingot_plan_output(const ingot_plan* plan, size_t index) {
  return info_of(index < ingot_plan_output_count(plan) ? as<Plan>(plan).output(index)
                                                       : TensorInfo());
}

INGOT_SYMBOL ingot_step_info ingot_plan_step(const ingot_plan* plan, size_t index) {
  if (index >= ingot_plan_step_count(plan)) return {"", "", 0, 0};
  const StepInfo step = as<Plan>(plan).step(index);
  return {to_c(step.name), to_c(step.kernel->name), as<Plan>(plan).step_work(index),
          step.has_shader};
}

INGOT_SYMBOL const char* ingot_plan_metadata_key(const ingot_plan* plan, size_t index) {
  return index < ingot_plan_metadata_count(plan) ? to_c(as<Plan>(plan).metadata(index).key) : "";
}

INGOT_SYMBOL const char* ingot_plan_metadata_value(const ingot_plan* plan, size_t index) {
  return index < ingot_plan_metadata_count(plan) ? to_c(as<Plan>(plan).metadata(index).value) : "";
}

INGOT_SYMBOL const char* ingot_plan_label(const ingot_plan* plan, size_t output, int64_t number) {
  return output < ingot_plan_output_count(plan) ? to_c(as<Plan>(plan).label(output, number)) : "";
}

INGOT_SYMBOL size_t ingot_plan_find_input(const ingot_plan* plan, const char* name) {
  return as<Plan>(plan).find_input(name).value_or(INGOT_NOT_FOUND);
}
INGOT_SYMBOL size_t ingot_plan_find_output(const ingot_plan* plan, const char* name) {
  return as<Plan>(plan).find_output(name).value_or(INGOT_NOT_FOUND);
}

INGOT_SYMBOL const char* ingot_plan_find_metadata(const ingot_plan* plan, const char* key) {
  const auto value = as<Plan>(plan).find_metadata(key);
  return value ? to_c(*value) : nullptr;
}

INGOT_SYMBOL size_t ingot_plan_length_count(const ingot_plan* plan) {
  return as<Plan>(plan).length_count();
}
INGOT_SYMBOL ingot_length_info ingot_plan_length(const ingot_plan* plan, size_t index) {
  const LengthInfo info =
      index < ingot_plan_length_count(plan) ? as<Plan>(plan).length(index) : LengthInfo();
  return {to_c(info.name), info.least, info.most};
}
INGOT_SYMBOL size_t ingot_plan_find_length(const ingot_plan* plan, const char* name) {
  return as<Plan>(plan).find_length(name).value_or(INGOT_NOT_FOUND);
}
INGOT_SYMBOL size_t ingot_plan_input_length(const ingot_plan* plan, size_t input, size_t axis) {
  if (input >= ingot_plan_input_count(plan)) return INGOT_NOT_FOUND;
  const std::span<const std::uint8_t> lengths = as<Plan>(plan).input(input).lengths;
  return axis < lengths.size() && lengths[axis] != 0 ? lengths[axis] - 1U : INGOT_NOT_FOUND;
}

INGOT_SYMBOL size_t ingot_plan_pool_count(const ingot_plan* plan) {
  return as<Plan>(plan).pool_count();
}
INGOT_SYMBOL ingot_pool_info ingot_plan_pool(const ingot_plan* plan, size_t index) {
  const PoolInfo pool =
      index < ingot_plan_pool_count(plan) ? as<Plan>(plan).pool(index) : PoolInfo();
  return {to_c(pool.name), pool.bytes, pool.capacity_bytes};
}

INGOT_SYMBOL size_t ingot_plan_entry_point_count(const ingot_plan* plan) {
  return as<Plan>(plan).entry_point_count();
}
INGOT_SYMBOL const char* ingot_plan_entry_point_name(const ingot_plan* plan, size_t index) {
  return to_c(as<Plan>(plan).entry_point_name(index));
}
INGOT_SYMBOL size_t ingot_plan_find_entry_point(const ingot_plan* plan, const char* name) {
  return as<Plan>(plan).find_entry_point(name).value_or(INGOT_NOT_FOUND);
}
INGOT_SYMBOL ingot_status ingot_plan_open_entry_point(ingot_plan* entry_point,
                                                      const ingot_plan* plan, size_t index,
                                                      const ingot_plan_limits* limits) {
  PlanLimits own;
  if (limits != nullptr && limits->max_work != 0) own.max_work = limits->max_work;
  const Result<Plan> opened = as<Plan>(plan).entry_point(index, own);
  if (opened) construct<Plan>(entry_point, *opened);
  return to_c(opened.error());
}
