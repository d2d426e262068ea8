// Tests that the runtime detects NEON on 32-bit ARM Linux.
#include <doctest/doctest.h>
#include <ingot/isa.h>
#include <sys/auxv.h>

namespace ingot {
namespace {

TEST_CASE("every 32-bit CPU that has NEON uses it") {
  const bool has_neon = (getauxval(AT_HWCAP) & HWCAP_ARM_NEON) != 0;
  CHECK(best_isa() == (has_neon ? Isa::kNeon : Isa::kPortable));
}

}  // namespace
}  // namespace ingot
