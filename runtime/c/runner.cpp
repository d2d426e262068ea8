// The C API for creating and using runners.
#include <ingot/dma.h>

#include <algorithm>
#include <cstring>

#include "runtime/c/bridge.h"

namespace ingot::c {

static_assert(sizeof(ingot_binding) == sizeof(Binding) &&
              sizeof(ingot_progress) >= sizeof(Progress));

RunnerOptions from_c(const ingot_runner_options* options) {
  if (options == nullptr) return {};
  return {.arena = bytes(options->arena, options->arena_bytes),
          .state = bytes(options->state, options->state_bytes),
          .bindings = {reinterpret_cast<Binding*>(options->bindings), options->binding_count},
          .external = bytes(options->external, options->external_bytes),
          .isa = options->isa == INGOT_ISA_BEST ? best_isa() : from_c<Isa>(options->isa - 1),
          .accelerator = reinterpret_cast<Accelerator*>(options->accelerator),
          .threads = reinterpret_cast<Threads*>(options->threads)};
}

namespace {

ingot_status keep(ingot_runner* storage, const Result<Runner>& runner) {
  if (runner) construct<Runner>(storage, *runner);
  return to_c(runner.error());
}

// Copies a `Progress` out of its C storage. C callers initialise that storage by zeroing it, so no
// C++ object is ever constructed there, and it is accessed only with memcpy.
Progress load(const ingot_progress* stored) {
  Progress progress;
  std::memcpy(static_cast<void*>(&progress), stored, sizeof progress);
  return progress;
}

}  // namespace
}  // namespace ingot::c

using namespace ingot;
using namespace ingot::c;

INGOT_SYMBOL ingot_status ingot_runner_create(ingot_runner* runner, const ingot_plan* plan,
                                              const ingot_runner_options* options) {
  return keep(runner, Runner::create(as<Plan>(plan), from_c(options)));
}

INGOT_SYMBOL ingot_status ingot_runner_create_in(ingot_runner* runner, const ingot_plan* plan,
                                                 ingot_arena* memory,
                                                 const ingot_runner_options* options) {
  return keep(runner, Runner::create(as<Plan>(plan), as<Arena>(memory), from_c(options)));
}

INGOT_SYMBOL ingot_status ingot_runner_create_in_pools(ingot_runner* runner, const ingot_plan* plan,
                                                       const ingot_pool* pools, size_t pool_count,
                                                       const ingot_runner_options* options) {
  std::array<std::span<std::byte>, kMostPools> memory;
  for (std::size_t i = 0; i < std::min(pool_count, kMostPools); ++i)
    memory[i] = bytes(pools[i].data, pools[i].size);
  return keep(runner, Runner::create_in_pools(as<Plan>(plan), memory, from_c(options)));
}

INGOT_SYMBOL ingot_accelerator* ingot_dma_init(ingot_dma* storage, ingot_dma_start* start,
                                               ingot_dma_wait* wait, void* context) {
  Accelerator* dma = construct<Dma>(storage, start, wait, context);
  return reinterpret_cast<ingot_accelerator*>(dma);
}

INGOT_SYMBOL const ingot_plan* ingot_runner_plan(const ingot_runner* runner) {
  return reinterpret_cast<const ingot_plan*>(&as<Runner>(runner).plan());
}
INGOT_SYMBOL uint32_t ingot_runner_isa(const ingot_runner* runner) {
  return static_cast<uint32_t>(as<Runner>(runner).isa()) + 1;
}

INGOT_SYMBOL void* ingot_runner_input(ingot_runner* runner, size_t index, uint32_t type) {
  return as<Runner>(runner).input_bytes(index, from_c<Type>(type)).data();
}
INGOT_SYMBOL const void* ingot_runner_output(const ingot_runner* runner, size_t index,
                                             uint32_t type) {
  return as<Runner>(runner).output_bytes(index, from_c<Type>(type)).data();
}

INGOT_SYMBOL ingot_status ingot_runner_set_input(ingot_runner* runner, size_t index, uint32_t type,
                                                 const void* data, size_t size) {
  return to_c(as<Runner>(runner).set_input(index, from_c<Type>(type), bytes(data, size)));
}

INGOT_SYMBOL ingot_status ingot_runner_set_input_floats(ingot_runner* runner, size_t index,
                                                        const float* values, size_t count) {
  return to_c(as<Runner>(runner).set_input_floats(index, {values, count}));
}

INGOT_SYMBOL ingot_status ingot_runner_get_output_floats(const ingot_runner* runner, size_t index,
                                                         float* values, size_t count) {
  return to_c(as<Runner>(runner).get_output_floats(index, {values, count}));
}

INGOT_SYMBOL ingot_status ingot_runner_bind_input(ingot_runner* runner, size_t index, uint32_t type,
                                                  void* data, size_t size) {
  return to_c(as<Runner>(runner).bind_input(index, from_c<Type>(type), bytes(data, size)));
}

INGOT_SYMBOL ingot_status ingot_runner_bind_constant_input(ingot_runner* runner, size_t index,
                                                           uint32_t type, const void* data,
                                                           size_t size) {
  return to_c(as<Runner>(runner).bind_constant_input(index, from_c<Type>(type), bytes(data, size)));
}

INGOT_SYMBOL ingot_status ingot_runner_bind_output(ingot_runner* runner, size_t index,
                                                   uint32_t type, void* data, size_t size) {
  return to_c(as<Runner>(runner).bind_output(index, from_c<Type>(type), bytes(data, size)));
}

INGOT_SYMBOL ingot_status ingot_runner_set_length(ingot_runner* runner, size_t index,
                                                  uint32_t length) {
  return to_c(as<Runner>(runner).set_length(index, length));
}
INGOT_SYMBOL uint32_t ingot_runner_input_extent(const ingot_runner* runner, size_t index,
                                                size_t axis) {
  return as<Runner>(runner).input_extent(index, axis);
}
INGOT_SYMBOL uint32_t ingot_runner_output_extent(const ingot_runner* runner, size_t index,
                                                 size_t axis) {
  return as<Runner>(runner).output_extent(index, axis);
}

INGOT_SYMBOL ingot_status ingot_runner_select(ingot_runner* runner, const ingot_plan* entry_point,
                                              ingot_accelerator* accelerator) {
  return to_c(as<Runner>(runner).select(as<Plan>(entry_point),
                                        reinterpret_cast<Accelerator*>(accelerator)));
}

INGOT_SYMBOL ingot_status ingot_runner_run(ingot_runner* runner) {
  return to_c(as<Runner>(runner).run());
}

INGOT_SYMBOL ingot_status ingot_runner_run_steps(ingot_runner* runner, uint32_t begin,
                                                 uint32_t end) {
  end = std::min(end, static_cast<uint32_t>(as<Runner>(runner).plan().step_count()));
  return to_c(as<Runner>(runner).run_steps({std::min(begin, end), end}));
}

INGOT_SYMBOL const void* ingot_runner_step_result(const ingot_runner* runner, size_t step,
                                                  size_t* size) {
  const Runner& own = as<Runner>(runner);
  return to_c(step < own.plan().step_count() ? own.step_bytes(step) : std::span<const std::byte>(),
              size);
}

INGOT_SYMBOL ingot_status ingot_runner_resume(ingot_runner* runner, ingot_progress* progress,
                                              uint64_t max_work) {
  Progress own = load(progress);
  const Status status = as<Runner>(runner).resume(own, max_work);
  std::memcpy(progress, &own, sizeof own);
  return to_c(status);
}

INGOT_SYMBOL bool ingot_progress_is_done(const ingot_progress* progress) {
  return load(progress).is_done();
}
INGOT_SYMBOL uint32_t ingot_progress_step(const ingot_progress* progress) {
  return load(progress).step();
}
INGOT_SYMBOL void ingot_runner_reset(ingot_runner* runner) { as<Runner>(runner).reset(); }
INGOT_SYMBOL ingot_status ingot_runner_sync_state(ingot_runner* runner) {
  return to_c(as<Runner>(runner).sync_state());
}
