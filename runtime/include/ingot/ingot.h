/* The C99 API of the runtime. Each section below wraps the C++ header that it names, and that
 * header states the full contract of each function.
 *
 * The caller provides all storage. The opaque structs have the same size in every build and
 * release. They must not be moved after initialisation, except for `ingot_plan` and `ingot_runner`.
 *
 * Setting an option to zero selects its default, and a null pointer to options selects all the
 * defaults. An index that is out of range gives an empty result. Strings from a plan stay valid for
 * as long as the plan's bytes do. */
#ifndef INGOT_INGOT_H
#define INGOT_INGOT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size) */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define INGOT_ALIGNMENT 16
/* Aligns a plan or an arena, as in `static unsigned char arena[4096] INGOT_ALIGNED;`. */
#define INGOT_ALIGNED __attribute__((aligned(INGOT_ALIGNMENT)))
#define INGOT_OPAQUE(pointers, bytes)                  \
  union {                                              \
    void* words[(pointers) + (bytes) / sizeof(void*)]; \
    uint64_t alignment;                                \
  } opaque

/* Status codes, as in <ingot/status.h>. The comment beside a code says what `ingot_status.value`
 * holds for that code. */

enum {
  INGOT_OK,
  INGOT_NOT_A_PLAN,
  INGOT_PLAN_MISALIGNED,
  INGOT_PLAN_TRUNCATED, /* The size of the complete plan in bytes. */
  INGOT_PLAN_TOO_NEW,   /* The plan's format version. */
  INGOT_PLAN_DAMAGED,
  INGOT_PLAN_MALFORMED,
  INGOT_KERNEL_MISSING,
  INGOT_BAD_PARAMETERS,
  INGOT_BAD_OPERAND,
  INGOT_TOO_MUCH_WORK,   /* The plan's total work, which exceeds `max_work`. */
  INGOT_ARENA_TOO_SMALL, /* The number of bytes needed. */
  INGOT_STATE_TOO_SMALL, /* The number of bytes needed. */
  INGOT_MEMORY_MISALIGNED,
  INGOT_MEMORY_OVERLAPS,
  INGOT_ISA_UNAVAILABLE,
  INGOT_NO_SUCH_INPUT, /* The number of inputs that the plan has. */
  INGOT_WRONG_INPUT_TYPE,
  INGOT_WRONG_INPUT_SIZE,   /* The number of elements that the input needs. */
  INGOT_INDEX_OUT_OF_RANGE, /* The offending index. */
  INGOT_DIVISION_BY_ZERO,
  INGOT_NO_SELF_TEST,
  INGOT_STEP_DIVERGED,
  INGOT_OUTPUT_DIVERGED, /* The index of the output that is wrong. */
  INGOT_GUARD_OVERWRITTEN,
  INGOT_STACK_EXHAUSTED,
  INGOT_STORE_TOO_SMALL, /* The store's capacity in bytes. */
  INGOT_STORE_FAULT,     /* `errno`, if the store is a file. */
  INGOT_STORE_HAS_NO_FILE,
  INGOT_UPDATE_OUT_OF_ORDER,
  INGOT_PLAN_REJECTED,
  INGOT_NO_PREVIOUS_PLAN,
  INGOT_BAD_OFFSET, /* The offending offset of an embedding bag. */
  INGOT_NOT_EXTERNAL,
  INGOT_WRONG_BUFFER,       /* The number of bytes needed. */
  INGOT_TOO_FEW_BINDINGS,   /* The number of bindings needed. */
  INGOT_INPUT_NOT_BOUND,    /* The index of the input. */
  INGOT_INPUT_IS_READ_ONLY, /* The index of the input. */
  INGOT_OUTPUT_NOT_BOUND,   /* The index of the output. */
  INGOT_STATE_LOST,
  INGOT_UNALIGNED_ACCESS_FAULTS, /* The start address of the unsuitable memory. */
  INGOT_SELF_TEST_INCOMPLETE,
  INGOT_STATE_DIVERGED,
  INGOT_JUMP,                /* No function returns this. */
  INGOT_TOO_MANY_TURNS,      /* The most turns that the loop may take. */
  INGOT_LENGTH_OUT_OF_RANGE, /* The length times 2^32, plus the bound that it breaks. */
  INGOT_NO_SUCH_LENGTH,      /* The number of lengths. */
  INGOT_NO_SUCH_ENTRY_POINT, /* The number of entry points. */
  INGOT_INPUT_IS_NAN,
  INGOT_PLAN_NOT_SIGNED,
  INGOT_BAD_SIGNATURE,
  INGOT_OLD_COUNTER, /* The lowest security counter that is accepted. */
};
#define INGOT_NO_STEP UINT32_MAX

typedef struct ingot_status {
  uint32_t code;
  uint32_t step; /* The index of the step that failed, or INGOT_NO_STEP. */
  int64_t value;
} ingot_status;

const char* ingot_code_text(uint32_t code);

/* Element types and instruction sets, as in <ingot/type.h> and <ingot/isa.h>. */

enum {
  INGOT_FLOAT32,
  INGOT_INT8,
  INGOT_UINT8,
  INGOT_INT16,
  INGOT_UINT16,
  INGOT_INT32,
  INGOT_UINT32,
  INGOT_INT64,
  INGOT_UINT64,
  INGOT_BOOL,
  INGOT_FLOAT16,
  INGOT_FLOAT64
};
size_t ingot_type_bytes(uint32_t type);
const char* ingot_type_name(uint32_t type);

enum {
  INGOT_ISA_BEST,
  INGOT_ISA_PORTABLE,
  INGOT_ISA_SSE,
  INGOT_ISA_AVX2,
  INGOT_ISA_NEON,
  INGOT_ISA_NEON_DOT,
  INGOT_ISA_AVX512,
  INGOT_ISA_NEON_I8MM,
  INGOT_ISA_DSP,
  INGOT_ISA_HELIUM,
  INGOT_ISA_SCALAR,
  INGOT_ISA_RISCV
};
bool ingot_isa_is_available(uint32_t isa);
const char* ingot_isa_name(uint32_t isa);

/* Kernel tables, as in <ingot/kernels.h>. `ingot header` and `ingot export` generate a table that
 * holds only the kernels that one plan needs. */

typedef struct ingot_kernel ingot_kernel;
typedef struct ingot_kernel_table {
  const ingot_kernel* const* entries;
  size_t count;
} ingot_kernel_table;

ingot_kernel_table ingot_all_kernels(void);

/* The bump allocator of <ingot/arena.h>. */

typedef struct ingot_arena {
  INGOT_OPAQUE(6, 0);
} ingot_arena;

void ingot_arena_init(ingot_arena* arena, void* memory, size_t size);
ingot_status ingot_arena_allocate(ingot_arena* arena, size_t size, size_t alignment, void** block);
/* Returns the number of bytes allocated so far. Pass the result to `ingot_arena_rewind` as `mark`
 * to free all later allocations. */
size_t ingot_arena_used_bytes(const ingot_arena* arena);
void ingot_arena_rewind(ingot_arena* arena, size_t mark);
size_t ingot_arena_capacity_bytes(const ingot_arena* arena);
size_t ingot_arena_high_water_bytes(const ingot_arena* arena);

/* Opening and inspecting a plan, as in <ingot/plan.h>. */

typedef struct ingot_plan {
  INGOT_OPAQUE(6, 32);
} ingot_plan;

typedef struct ingot_plan_limits {
  uint64_t max_work; /* The maximum total work of a plan, or zero for no limit. */
  uint64_t reserved[3];
} ingot_plan_limits;

typedef struct ingot_tensor_info {
  const char* name;
  const char* alias;
  const uint32_t* shape;
  size_t rank;
  size_t bytes;
  uint32_t type;
  float scale;
  int32_t zero_point;
  uint32_t is_external;
} ingot_tensor_info;

typedef struct ingot_step_info {
  const char* name;
  const char* kernel;
  uint64_t work;
  uint64_t has_shader;
} ingot_step_info;

typedef struct ingot_length_info {
  const char* name;
  uint32_t least;
  uint32_t most;
} ingot_length_info;

typedef struct ingot_pool_info {
  const char* name;
  size_t bytes;
  size_t capacity_bytes;
} ingot_pool_info;

#define INGOT_NOT_FOUND SIZE_MAX

ingot_status ingot_plan_open(ingot_plan* plan, const void* data, size_t size,
                             ingot_kernel_table kernels, const ingot_plan_limits* limits);
const char* ingot_plan_kernel_name(const void* data, size_t size, size_t step);

const void* ingot_plan_data(const ingot_plan* plan);
size_t ingot_plan_bytes(const ingot_plan* plan);
const char* ingot_plan_target(const ingot_plan* plan);
size_t ingot_plan_arena_bytes(const ingot_plan* plan);
size_t ingot_plan_state_bytes(const ingot_plan* plan);
size_t ingot_plan_external_bytes(const ingot_plan* plan);
size_t ingot_plan_binding_count(const ingot_plan* plan);
uint64_t ingot_plan_work(const ingot_plan* plan);
uint32_t ingot_plan_threads(const ingot_plan* plan);
bool ingot_plan_is_for_vulkan(const ingot_plan* plan);
bool ingot_plan_has_shaders(const ingot_plan* plan);
bool ingot_plan_has_self_test(const ingot_plan* plan);
bool ingot_plan_consumes_inputs(const ingot_plan* plan);

size_t ingot_plan_input_count(const ingot_plan* plan);
size_t ingot_plan_output_count(const ingot_plan* plan);
size_t ingot_plan_step_count(const ingot_plan* plan);
size_t ingot_plan_metadata_count(const ingot_plan* plan);
size_t ingot_plan_label_count(const ingot_plan* plan, size_t output);

ingot_tensor_info ingot_plan_input(const ingot_plan* plan, size_t index);
ingot_tensor_info ingot_plan_output(const ingot_plan* plan, size_t index);
ingot_step_info ingot_plan_step(const ingot_plan* plan, size_t index);
const char* ingot_plan_metadata_key(const ingot_plan* plan, size_t index);
const char* ingot_plan_metadata_value(const ingot_plan* plan, size_t index);
const char* ingot_plan_label(const ingot_plan* plan, size_t output, int64_t number);

/* If nothing has the given name, `ingot_plan_find_input` and `ingot_plan_find_output` return
 * INGOT_NOT_FOUND, and `ingot_plan_find_metadata` returns null. */
size_t ingot_plan_find_input(const ingot_plan* plan, const char* name);
size_t ingot_plan_find_output(const ingot_plan* plan, const char* name);
const char* ingot_plan_find_metadata(const ingot_plan* plan, const char* key);

/* Lengths, which are the extents of the inputs' bounded axes. `ingot_plan_input_length` returns the
 * index of an axis's length, or INGOT_NOT_FOUND if the axis is fixed. */
size_t ingot_plan_length_count(const ingot_plan* plan);
ingot_length_info ingot_plan_length(const ingot_plan* plan, size_t index);
size_t ingot_plan_find_length(const ingot_plan* plan, const char* name);
size_t ingot_plan_input_length(const ingot_plan* plan, size_t input, size_t axis);

/* Pools, which divide the arena among banks of RAM. The fastest comes first. */
size_t ingot_plan_pool_count(const ingot_plan* plan);
ingot_pool_info ingot_plan_pool(const ingot_plan* plan, size_t index);

size_t ingot_plan_entry_point_count(const ingot_plan* plan);
const char* ingot_plan_entry_point_name(const ingot_plan* plan, size_t index);
size_t ingot_plan_find_entry_point(const ingot_plan* plan, const char* name);
ingot_status ingot_plan_open_entry_point(ingot_plan* entry_point, const ingot_plan* plan,
                                         size_t index, const ingot_plan_limits* limits);

/* Running a plan on threads that the application provides, as in <ingot/threads.h>. */

typedef struct ingot_threads ingot_threads;
typedef struct ingot_own_threads {
  INGOT_OPAQUE(8, 0);
} ingot_own_threads;
typedef void ingot_work(void* work_context, uint32_t index);
typedef void ingot_share_out(void* context, uint32_t shares, ingot_work* work, void* work_context);

ingot_threads* ingot_own_threads_init(ingot_own_threads* storage, uint32_t count,
                                      ingot_share_out* run, void* context);

/* Running a plan, as in <ingot/runner.h>. */

typedef struct ingot_runner {
  INGOT_OPAQUE(14, 32);
} ingot_runner;
typedef struct ingot_binding {
  void* opaque[2];
} ingot_binding;
/* The position of a resumable run. Zero the struct to start a run from its first step. */
typedef struct ingot_progress {
  INGOT_OPAQUE(0, 40);
} ingot_progress;
typedef struct ingot_accelerator ingot_accelerator;

typedef struct ingot_runner_options {
  void* arena;
  size_t arena_bytes;
  void* state;
  size_t state_bytes;
  ingot_binding* bindings;
  size_t binding_count;
  void* external;
  size_t external_bytes;
  ingot_accelerator* accelerator;
  ingot_threads* threads;
  size_t isa;
  void* reserved[5];
} ingot_runner_options;

/* The memory for one of a plan's pools. */
typedef struct ingot_pool {
  void* data;
  size_t size;
} ingot_pool;

/* Creates a runner. The runner stores its own copy of `*plan`, though not of the plan's bytes. */
ingot_status ingot_runner_create(ingot_runner* runner, const ingot_plan* plan,
                                 const ingot_runner_options* options);
ingot_status ingot_runner_create_in(ingot_runner* runner, const ingot_plan* plan,
                                    ingot_arena* memory, const ingot_runner_options* options);
ingot_status ingot_runner_create_in_pools(ingot_runner* runner, const ingot_plan* plan,
                                          const ingot_pool* pools, size_t pool_count,
                                          const ingot_runner_options* options);
const ingot_plan* ingot_runner_plan(const ingot_runner* runner);
uint32_t ingot_runner_isa(const ingot_runner* runner);

/* These two functions return the data of input or output `index`. They return null if `index` is
 * out of range or the tensor's element type is not `type`. */
void* ingot_runner_input(ingot_runner* runner, size_t index, uint32_t type);
const void* ingot_runner_output(const ingot_runner* runner, size_t index, uint32_t type);
ingot_status ingot_runner_set_input(ingot_runner* runner, size_t index, uint32_t type,
                                    const void* data, size_t size);
ingot_status ingot_runner_set_input_floats(ingot_runner* runner, size_t index, const float* values,
                                           size_t count);
ingot_status ingot_runner_get_output_floats(const ingot_runner* runner, size_t index, float* values,
                                            size_t count);
ingot_status ingot_runner_bind_input(ingot_runner* runner, size_t index, uint32_t type, void* data,
                                     size_t size);
ingot_status ingot_runner_bind_constant_input(ingot_runner* runner, size_t index, uint32_t type,
                                              const void* data, size_t size);
ingot_status ingot_runner_bind_output(ingot_runner* runner, size_t index, uint32_t type, void* data,
                                      size_t size);

ingot_status ingot_runner_set_length(ingot_runner* runner, size_t index, uint32_t length);
uint32_t ingot_runner_input_extent(const ingot_runner* runner, size_t index, size_t axis);
uint32_t ingot_runner_output_extent(const ingot_runner* runner, size_t index, size_t axis);
ingot_status ingot_runner_select(ingot_runner* runner, const ingot_plan* entry_point,
                                 ingot_accelerator* accelerator);

ingot_status ingot_runner_run(ingot_runner* runner);
/* Runs the steps in [begin, end). `end` is clamped to the plan's number of steps. */
ingot_status ingot_runner_run_steps(ingot_runner* runner, uint32_t begin, uint32_t end);
const void* ingot_runner_step_result(const ingot_runner* runner, size_t step, size_t* size);
ingot_status ingot_runner_resume(ingot_runner* runner, ingot_progress* progress, uint64_t max_work);
bool ingot_progress_is_done(const ingot_progress* progress);
uint32_t ingot_progress_step(const ingot_progress* progress);
void ingot_runner_reset(ingot_runner* runner);
ingot_status ingot_runner_sync_state(ingot_runner* runner);

/* Prefetching weights by DMA, as in <ingot/dma.h>. The result is a runner's `accelerator`. */

typedef struct ingot_dma {
  INGOT_OPAQUE(8, 0);
} ingot_dma;
typedef void ingot_dma_start(void* context, void* to, const void* from, size_t size);
typedef void ingot_dma_wait(void* context);

ingot_accelerator* ingot_dma_init(ingot_dma* storage, ingot_dma_start* start, ingot_dma_wait* wait,
                                  void* context);

/* Status messages and the self-test, as in <ingot/text.h> and <ingot/self_test.h>. */

typedef struct ingot_sink {
  void (*write)(void* context, const char* text, size_t length);
  void* context;
} ingot_sink;

typedef struct ingot_extra_test {
  const char* title;
  ingot_status (*run)(void* context);
  void* context;
} ingot_extra_test;
/* The maximum number of extra tests. Passing more than this makes the self-test fail. */
#define INGOT_MOST_EXTRA_TESTS 8

/* Writes a description of `status` to `text`, truncated to fit `size` bytes and null-terminated,
 * and returns `text`. `plan` supplies the name of the failing step, and may be null. */
const char* ingot_describe(char* text, size_t size, ingot_status status, const ingot_plan* plan);
ingot_status ingot_self_test(ingot_runner* runner, const ingot_sink* tap,
                             const ingot_extra_test* extra_tests, size_t extra_test_count);
ingot_status ingot_write_test_inputs(ingot_runner* runner);

/* Updating plans in the field, as in <ingot/plan_store.h>, <ingot/slot_store.h> and
 * <ingot/crc32.h>. */

typedef struct ingot_store ingot_store;
typedef struct ingot_slot_store {
  INGOT_OPAQUE(20, 32);
} ingot_slot_store;
#define INGOT_FLASH_BLOCK_BYTES 32

typedef struct ingot_flash {
  size_t (*erase)(void* context, const void* address);
  void (*program)(void* context, const void* address, const void* block);
  void* context;
  /* Copies the block at `address` to `block`, or returns false if the flash there is unreadable.
   * Leave this null if reading the flash can never fault. */
  bool (*try_read)(void* context, const void* address, void* block);
  void* reserved[2];
} ingot_flash;

typedef struct ingot_commit_options {
  bool (*accepts)(void* context, const ingot_plan* plan);
  void* context;
  const ingot_sink* tap;
  const ingot_extra_test* extra_tests;
  size_t extra_test_count;
  /* If nonzero, a plan is committed even if its self-test leaves some steps unchecked. */
  size_t allows_unchecked;
  void* reserved[2];
} ingot_commit_options;

ingot_store* ingot_slot_store_init(ingot_slot_store* storage, ingot_flash flash, const void* first,
                                   size_t first_bytes, const void* second, size_t second_bytes);
const void* ingot_store_current(const ingot_store* store, size_t* size);
const void* ingot_store_previous(const ingot_store* store, size_t* size);
bool ingot_store_update_erases_previous(const ingot_store* store);
const void* ingot_store_incoming(const ingot_store* store, size_t* size);
size_t ingot_store_capacity_bytes(const ingot_store* store);
size_t ingot_store_written_bytes(const ingot_store* store);
ingot_status ingot_store_begin(ingot_store* store, size_t plan_bytes);
ingot_status ingot_store_write(ingot_store* store, const void* data, size_t size);
ingot_status ingot_store_commit(ingot_store* store, ingot_kernel_table kernels,
                                const ingot_runner_options* memory,
                                const ingot_commit_options* options);
ingot_status ingot_store_commit_runner(ingot_store* store, ingot_runner* runner,
                                       const ingot_commit_options* options);
ingot_status ingot_store_roll_back(ingot_store* store);

uint32_t ingot_crc32(const void* data, size_t size, uint32_t previous);

/* Signed plans, as in <ingot/signature.h>. <ingot/ed25519.h> has an `ingot_verify`. */

typedef struct ingot_public_key {
  INGOT_OPAQUE(8, 0);
} ingot_public_key;
typedef bool ingot_verify(const void* key, const void* message, size_t size, const void* signature);

void ingot_public_key_init(ingot_public_key* storage, ingot_verify* verify, const void* key,
                           uint32_t least_counter);
ingot_status ingot_public_key_check(const ingot_public_key* key, const void* data, size_t size,
                                    uint32_t least_counter);
ingot_store* ingot_slot_store_init_with_key(ingot_slot_store* storage, ingot_flash flash,
                                            const void* first, size_t first_bytes,
                                            const void* second, size_t second_bytes,
                                            const ingot_public_key* key);
ingot_status ingot_store_refusal(const ingot_store* store);
uint32_t ingot_store_least_counter(const ingot_store* store);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
#endif
