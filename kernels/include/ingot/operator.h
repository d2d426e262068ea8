/* Defines a custom operator in C99. docs/custom-operators.md has an example.
 *
 * This header needs no other of Ingot's, and an operator links nothing of Ingot. So one source file
 * serves both the firmware and a shared library for the host. */
#ifndef INGOT_OPERATOR_H
#define INGOT_OPERATOR_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, bugprone-macro-parentheses) */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INGOT_OPERATOR_VERSION 1
/* The most inputs of an operator, and the most outputs. Each state counts as one of both. */
#define INGOT_MOST_OPERANDS 6

/* The size of an operand. Both fields are zero for an operand that the operator does not have. */
typedef struct ingot_extent {
  uint64_t elements;
  uint32_t element_bytes;
} ingot_extent;

static inline ingot_extent ingot_extent_of(uint64_t elements, size_t element_bytes) {
  const ingot_extent extent = {elements, (uint32_t)element_bytes};
  return extent;
}

/* Multiplies two sizes from a parameter block. The product saturates, and so cannot wrap around to
 * a size that fits. */
static inline uint64_t ingot_product(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

/* The memory that an operator accesses and the work that it does. The old value of each state
 * follows the inputs, and its new value follows the outputs. */
typedef struct ingot_footprint {
  ingot_extent inputs[INGOT_MOST_OPERANDS];
  ingot_extent outputs[INGOT_MOST_OPERANDS];
  /* The number of multiply-accumulates or similar operations. It counts against a plan's limit on
   * work, and is taken to be at least the number of elements in the largest operand. */
  uint64_t work;
} ingot_footprint;

typedef struct ingot_operator {
  uint32_t version;
  uint32_t params_bytes;
  bool (*measure)(const void* params, ingot_footprint* footprint);
  void (*run)(const void* params, const void* const* inputs, void* const* outputs);
} ingot_operator;

#ifdef __cplusplus
#define INGOT_OPERATOR_LINKAGE extern "C"
#else
#define INGOT_OPERATOR_LINKAGE extern
#endif

/* Defines the symbol `ingot_operator_NAME` from a struct of parameters and two functions:
 *
 *   bool measure(const Params* params, ingot_footprint* footprint);
 *   void run(const Params* params, const void* const* inputs, void* const* outputs);
 *
 * `measure` is called when a plan opens, with a zeroed footprint. The parameters come from the plan
 * and are not trusted. It returns false for any that `run` cannot take, and otherwise states the
 * exact size of each operand. The plan opens only if it has operands of those sizes.
 *
 * `run` receives only parameters that passed. It must write every element of every output, stay
 * within its footprint whatever the inputs hold, and keep nothing from one call to the next. Each
 * operand is aligned to its element size, and no output overlaps another operand. */
#define INGOT_OPERATOR(name, Params, measure, run)                                      \
  static bool ingot_measure_##name(const void* params, ingot_footprint* footprint) {    \
    return measure((const Params*)params, footprint);                                   \
  }                                                                                     \
  static void ingot_run_##name(const void* params, const void* const* inputs,           \
                               void* const* outputs) {                                  \
    run((const Params*)params, inputs, outputs);                                        \
  }                                                                                     \
  INGOT_OPERATOR_LINKAGE __attribute__((visibility("default")))                         \
  const ingot_operator ingot_operator_##name;                                           \
  const ingot_operator ingot_operator_##name = {INGOT_OPERATOR_VERSION, sizeof(Params), \
                                                ingot_measure_##name, ingot_run_##name}

/* NOLINTEND(modernize-*, readability-identifier-naming, bugprone-macro-parentheses) */
#endif
