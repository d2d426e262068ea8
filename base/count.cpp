// Saturating addition and multiplication of `Count`.
#include <ingot/count.h>

namespace ingot {

Count operator+(Count a, Count b) {
  std::uint64_t sum = 0;
  return __builtin_add_overflow(a.value(), b.value(), &sum) ? UINT64_MAX : sum;
}

Count operator*(Count a, Count b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a.value(), b.value(), &product) ? UINT64_MAX : product;
}

}  // namespace ingot
