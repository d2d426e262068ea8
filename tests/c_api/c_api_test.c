/* Tests the C API from a program that is compiled as C99. */
#include <ingot/ingot_linux.h>
#include <ingot/ingot_vulkan.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "digits.h"
#include "ranking.h"

#define CHECK(condition) check(condition, #condition, __LINE__)
#define CHECK_OK(call) CHECK((call).code == INGOT_OK)

static void check(bool holds, const char* text, int line) {
  if (holds) return;
  printf("line %d: %s\n", line, text);
  exit(1);
}

static unsigned char memory[1 << 20] INGOT_ALIGNED;
static ingot_arena arena;
static ingot_plan plan;
static int8_t expected[DIGITS_OUTPUT_0_COUNT];
static char text[4096];

static void collect(void* context, const char* more, size_t length) {
  (void)context;
  if (strlen(text) + length < sizeof text) strncat(text, more, length);
}

static ingot_runner create(const ingot_runner_options* options) {
  ingot_runner runner;
  CHECK_OK(ingot_runner_create_in(&runner, &plan, &arena, options));
  CHECK_OK(ingot_write_test_inputs(&runner));
  return runner;
}

static bool gives_expected(const ingot_runner* runner) {
  return memcmp(ingot_runner_output(runner, 0, INGOT_INT8), expected, sizeof expected) == 0;
}

static void opens_and_describes(void) {
  const ingot_plan_limits little = {.max_work = 10};
  const ingot_kernel_table none = {NULL, 0};
  CHECK(ingot_plan_open(&plan, digits_plan_data, 100, digits_kernels, NULL).value ==
        DIGITS_PLAN_BYTES);
  CHECK(ingot_plan_open(&plan, digits_plan_data, DIGITS_PLAN_BYTES, digits_kernels, &little).code ==
        INGOT_TOO_MUCH_WORK);
  CHECK(ingot_plan_open(&plan, digits_plan_data, DIGITS_PLAN_BYTES, none, NULL).code ==
        INGOT_KERNEL_MISSING);
  CHECK(strcmp(ingot_plan_kernel_name(digits_plan_data, DIGITS_PLAN_BYTES, 0), "conv_i8") == 0);
  CHECK_OK(ingot_plan_open(&plan, digits_plan_data, DIGITS_PLAN_BYTES, digits_kernels, NULL));

  const ingot_tensor_info input = ingot_plan_input(&plan, 0);
  CHECK(input.type == DIGITS_INPUT_0_TYPE && input.rank == 4 && input.shape[1] == 8 &&
        input.zero_point == -128);
  CHECK(ingot_plan_find_input(&plan, input.name) == 0 &&
        ingot_plan_find_output(&plan, "no") == INGOT_NOT_FOUND);
  CHECK(strcmp(ingot_plan_find_metadata(&plan, "version"), "7") == 0 &&
        ingot_plan_find_metadata(&plan, "") == NULL);
  CHECK(ingot_plan_step(&plan, 0).work >= 8 * 8 * 12 * 9 && ingot_plan_step(&plan, 0).has_shader);
  CHECK(ingot_plan_input(&plan, 1).bytes == 0 && *ingot_plan_step(&plan, 99).name == 0 &&
        *ingot_plan_label(&plan, 5, 0) == 0);
  CHECK(strcmp(ingot_type_name(INGOT_UINT16), "uint16") == 0 && ingot_type_bytes(256) == 0);
  CHECK(strcmp(ingot_isa_name(INGOT_ISA_NEON_DOT), "neondot") == 0 && !ingot_isa_is_available(257));
  CHECK(ingot_crc32("123456789", 9, 0) == 0xCBF43926);
}

static void runs_whole_and_in_slices(void) {
  ingot_runner runner;
  const ingot_runner_options short_of_one = {.arena = memory,
                                             .arena_bytes = DIGITS_ARENA_BYTES - 1};
  const ingot_status refusal = ingot_runner_create(&runner, &plan, &short_of_one);
  CHECK(refusal.code == INGOT_ARENA_TOO_SMALL && refusal.value == DIGITS_ARENA_BYTES);
  CHECK(strstr(ingot_describe(text, sizeof text, refusal, &plan), "bytes needed") != NULL);
  CHECK(strlen(ingot_describe(text, 4, refusal, NULL)) == 3);

  const ingot_runner_options portable = {.isa = INGOT_ISA_PORTABLE};
  runner = create(&portable);
  CHECK(ingot_runner_isa(&runner) == INGOT_ISA_PORTABLE &&
        ingot_runner_input(&runner, 0, INGOT_FLOAT32) == NULL);
  CHECK(ingot_runner_set_input(&runner, 0, INGOT_INT8, text, 3).code == INGOT_WRONG_INPUT_SIZE);
  CHECK_OK(ingot_runner_run(&runner));
  memcpy(expected, ingot_runner_output(&runner, 0, INGOT_INT8), sizeof expected);

  runner = create(NULL);
  ingot_progress progress = {0};
  int slices = 0;
  for (; !ingot_progress_is_done(&progress); ++slices)
    CHECK_OK(ingot_runner_resume(&runner, &progress, 3000));
  CHECK(slices > 4 && gives_expected(&runner));

  runner = create(NULL);
  size_t bytes = 0;
  CHECK_OK(ingot_runner_run_steps(&runner, 0, 1));
  CHECK(ingot_runner_step_result(&runner, 0, &bytes) != NULL && bytes == 8 * 8 * 12);
  CHECK_OK(ingot_runner_run_steps(&runner, 1, UINT32_MAX));
  CHECK(gives_expected(&runner));
}

static ingot_status fail(void* context) {
  const ingot_status status = {*(uint32_t*)context, INGOT_NO_STEP, 0};
  return status;
}

static void tests_itself(void) {
  ingot_runner runner = create(NULL);
  uint32_t code = INGOT_STACK_EXHAUSTED;
  const ingot_sink tap = {collect, NULL};
  const ingot_extra_test extra = {"my own", fail, &code};
  text[0] = 0;
  CHECK(ingot_self_test(&runner, &tap, &extra, 1).code == code);
  CHECK(strstr(text, "\nok 2 - step 0") != NULL && strstr(text, "my own") != NULL);
}

static void count_share(void* calls, uint32_t shares, ingot_work* work, void* work_context) {
  ++*(int*)calls;
  while (shares > 0) work(work_context, --shares);
}

static void takes_threads(void) {
  static unsigned char stacks[2 * INGOT_THREAD_STACK_BYTES] INGOT_ALIGNED;
  static ingot_thread_pool pool;
  ingot_own_threads own;
  int calls = 0;
  ingot_threads* both[] = {ingot_thread_pool_init(&pool, stacks, sizeof stacks),
                           ingot_own_threads_init(&own, 5, count_share, &calls)};
  CHECK(ingot_thread_pool_count(both[0]) == 3 && ingot_thread_pool_count(both[1]) == 5);
  for (int i = 0; i < 2; ++i) {
    const ingot_runner_options options = {.threads = both[i]};
    ingot_runner runner = create(&options);
    CHECK_OK(ingot_runner_run(&runner));
    CHECK(gives_expected(&runner));
  }
  ingot_thread_pool_destroy(both[0]);
}

static void binds_buffers(void) {
  static float features[RANKING_INPUT_0_COUNT], scores[RANKING_OUTPUT_0_COUNT];
  ingot_plan ranking;
  ingot_runner runner;
  CHECK_OK(
      ingot_plan_open(&ranking, ranking_plan_data, RANKING_PLAN_BYTES, ingot_all_kernels(), NULL));
  CHECK_OK(ingot_runner_create_in(&runner, &ranking, &arena, NULL));
  CHECK(ingot_runner_run(&runner).code == INGOT_INPUT_NOT_BOUND);
  CHECK(ingot_runner_bind_output(&runner, 0, INGOT_FLOAT32, scores, 1).code == INGOT_WRONG_BUFFER);
  CHECK_OK(ingot_runner_bind_output(&runner, 0, INGOT_FLOAT32, scores, sizeof scores));
  CHECK_OK(ingot_runner_bind_constant_input(&runner, 0, INGOT_FLOAT32, features, sizeof features));
  CHECK_OK(ingot_runner_run(&runner));
  CHECK(scores[0] != 0 && ingot_self_test(&runner, NULL, NULL, 0).code == INGOT_INPUT_IS_READ_ONLY);
  CHECK_OK(ingot_runner_bind_input(&runner, 0, INGOT_FLOAT32, features, sizeof features));
  CHECK_OK(ingot_self_test(&runner, NULL, NULL, 0));
}

enum { kSectorBytes = 1024 };

static size_t erase(void* context, const void* address) {
  (void)context;
  memset((void*)address, 0xFF, kSectorBytes);
  return kSectorBytes;
}

static void program(void* context, const void* address, const void* block) {
  (void)context;
  memcpy((void*)address, block, INGOT_FLASH_BLOCK_BYTES);
}

static bool has_version(void* wanted, const ingot_plan* incoming) {
  return strcmp(ingot_plan_find_metadata(incoming, "version"), wanted) == 0;
}

static void updates(ingot_store* store) {
  static unsigned char scratch[DIGITS_ARENA_BYTES] INGOT_ALIGNED;
  static unsigned char ranking_scratch[1 << 16] INGOT_ALIGNED;
  const ingot_runner_options room = {.arena = scratch, .arena_bytes = sizeof scratch};
  const ingot_runner_options ranking_room = {
      .arena = ranking_scratch,
      .arena_bytes = sizeof ranking_scratch / 2,
      .external = ranking_scratch + sizeof ranking_scratch / 2,
      .external_bytes = sizeof ranking_scratch / 2};
  const ingot_commit_options wrong = {.accepts = has_version, .context = "8"};
  const ingot_commit_options right = {.accepts = has_version, .context = "7"};
  size_t bytes = 0;
  CHECK_OK(ingot_store_begin(store, DIGITS_PLAN_BYTES));
  CHECK_OK(ingot_store_write(store, digits_plan_data, DIGITS_PLAN_BYTES));
  CHECK(ingot_store_commit(store, digits_kernels, &room, &wrong).code == INGOT_PLAN_REJECTED);
  CHECK(ingot_store_current(store, &bytes) == NULL);
  CHECK_OK(ingot_store_begin(store, DIGITS_PLAN_BYTES));
  CHECK_OK(ingot_store_write(store, digits_plan_data, DIGITS_PLAN_BYTES));
  CHECK_OK(ingot_store_commit(store, digits_kernels, &room, &right));
  CHECK(memcmp(ingot_store_current(store, &bytes), digits_plan_data, DIGITS_PLAN_BYTES) == 0);
  CHECK(ingot_store_roll_back(store).code == INGOT_NO_PREVIOUS_PLAN);

  for (int turn = 0; turn < 2; ++turn) {
    CHECK_OK(ingot_store_begin(store, RANKING_PLAN_BYTES));
    CHECK_OK(ingot_store_write(store, ranking_plan_data, RANKING_PLAN_BYTES));
    CHECK_OK(ingot_store_commit(store, ranking_kernels, &ranking_room, NULL));
    CHECK(ingot_store_previous(store, &bytes) != NULL && bytes == DIGITS_PLAN_BYTES);
  }
}

static void rolls_back(ingot_store* store) {
  size_t bytes = 0;
  CHECK_OK(ingot_store_roll_back(store));
  CHECK(memcmp(ingot_store_current(store, &bytes), digits_plan_data, DIGITS_PLAN_BYTES) == 0);
  CHECK(ingot_store_previous(store, &bytes) == NULL && !ingot_store_update_erases_previous(store));
}

static bool read_all_but(void* torn, const void* address, void* block) {
  if (address == torn) return false;
  memcpy(block, address, INGOT_FLASH_BLOCK_BYTES);
  return true;
}

static void updates_flash_and_a_file(void) {
  static unsigned char slots[2][256 * kSectorBytes] INGOT_ALIGNED;
  const ingot_flash flash = {.erase = erase, .program = program};
  ingot_slot_store in_flash;
  ingot_store* store =
      ingot_slot_store_init(&in_flash, flash, slots[0], sizeof slots[0], slots[1], sizeof slots[1]);
  updates(store);
  CHECK(ingot_store_update_erases_previous(store));

  const ingot_flash torn = {
      .erase = erase, .program = program, .context = slots[1], .try_read = read_all_but};
  ingot_slot_store in_torn_flash;
  size_t bytes = 0;
  ingot_store_current(ingot_slot_store_init(&in_torn_flash, torn, slots[0], sizeof slots[0],
                                            slots[1], sizeof slots[1]),
                      &bytes);
  CHECK(bytes == DIGITS_PLAN_BYTES);
  rolls_back(store);

  ingot_file_store in_file;
  remove("c_api.plan");
  remove("c_api.plan.old");
  store = ingot_file_store_init(&in_file, "c_api.plan");
  updates(store);
  rolls_back(store);
  ingot_file_store_destroy(&in_file);
}

static void runs_on_vulkan(void) {
  ingot_vulkan gpu;
  const ingot_vulkan_options absent = {.device = "no such device"};
  ingot_vulkan_init(&gpu, &plan, &arena, &absent);
  CHECK(!ingot_vulkan_in_use(&gpu) &&
        strstr(ingot_vulkan_reason(&gpu, text, sizeof text), "no such") != NULL);
  ingot_vulkan_destroy(&gpu);

  const ingot_vulkan_options any = {.accept_software = true};
  const ingot_runner_options options = {.accelerator =
                                            ingot_vulkan_init(&gpu, &plan, &arena, &any)};
  ingot_runner runner = create(&options);
  CHECK_OK(ingot_runner_run(&runner));
  CHECK(gives_expected(&runner) && ingot_vulkan_steps_run(&gpu) == ingot_plan_step_count(&plan));
  ingot_vulkan_destroy(&gpu);
}

int main(void) {
  ingot_arena_init(&arena, memory, sizeof memory);
  opens_and_describes();
  runs_whole_and_in_slices();
  tests_itself();
  takes_threads();
  binds_buffers();
  updates_flash_and_a_file();
  runs_on_vulkan();
  const size_t used = ingot_arena_used_bytes(&arena);
  ingot_arena_rewind(&arena, 0);
  CHECK(used > 0 && ingot_arena_used_bytes(&arena) == 0 &&
        ingot_arena_high_water_bytes(&arena) >= used);
  return 0;
}
