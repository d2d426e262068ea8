// The bucketize shader. Each invocation finds the bucket of one value by a binary search over
// integer keys (see kernels/math/key.h).
#version 450
#extension GL_GOOGLE_include_directive : require
#include "kernels/glsl/operands.glsl"

const uint kValues = 0, kKeys = 1;
const int kInfinityKey = 0x7F800000;

FROZEN(10) uint kCount = 1;
FROZEN(11) uint kBoundaries = 1;
FROZEN(12) bool kTiesGoUp = false;
FROZEN(13) uint kNanBucket = 0;
FROZEN(14) bool kValuesAreFloat = false;
FROZEN(15) bool kValuesAreInt64 = false;
FROZEN(16) bool kBucketsAreInt64 = false;

bool is_less(ivec2 a, ivec2 b) {
  if (!kValuesAreInt64) return a.x < b.x;
  return a.y != b.y ? a.y < b.y : uint(a.x) < uint(b.x);
}

uint bucket_of(ivec2 key) {
  if (kValuesAreFloat) {
    const int magnitude = key.x & 0x7FFFFFFF;
    if (magnitude > kInfinityKey) return kNanBucket;
    key.x = key.x < 0 ? -magnitude : magnitude;
  }
  uint low = 0;
  for (uint high = kBoundaries; low < high;) {
    const uint middle = (low + high) / 2;
    const ivec2 boundary = load_integer(kKeys, middle, kValuesAreInt64);
    if (kTiesGoUp ? !is_less(key, boundary) : is_less(boundary, key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

void main() {
  const uint i = invocation_index();
  if (i >= kCount) return;
  const uint bucket = bucket_of(load_integer(kValues, i, kValuesAreInt64));
  store(kBucketsAreInt64 ? 2 * i : i, bucket);
  if (kBucketsAreInt64) store(2 * i + 1, 0);
}
