// The interface between the bucketize kernels and their SIMD inner loop.
#pragma once

#include <ingot/type.h>

#include <cstddef>
#include <cstdint>

#include "kernels/math/key.h"
#include "kernels/simd/dispatch.h"

namespace ingot::kernels::bucketize {

struct Search {
  Type value_type;
  Type bucket_type;
  const void* values;
  void* buckets;
  std::uint32_t count;
  const void* keys;
  std::uint32_t key_count;
  bool ties_go_up;
  std::uint32_t nan_bucket;
};

struct Loops {
  void (*search)(const Search& search);
};
INGOT_VARIANTS(Loops, loops_for)

}  // namespace ingot::kernels::bucketize
