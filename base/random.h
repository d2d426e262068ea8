// A small pseudo-random number generator that gives the same sequence on every machine.
#pragma once

#include <cstdint>

namespace ingot {

// The self-test's random number generator, Marsaglia's 13-17-5 xorshift. The expected results
// stored in plans depend on its exact sequence, so it must never change.
class Random {
 public:
  constexpr explicit Random(std::uint32_t seed) : state_((seed * 0x9E37'79B9U) | 1U) {}

  constexpr std::uint32_t next() {
    state_ ^= state_ << 13;
    state_ ^= state_ >> 17;
    state_ ^= state_ << 5;
    return state_;
  }

  // Returns a random number from 0 to `most` inclusive.
  constexpr std::uint32_t up_to(std::uint32_t most) {
    return static_cast<std::uint32_t>((next() * (std::uint64_t{most} + 1)) >> 32);
  }

 private:
  std::uint32_t state_;
};

}  // namespace ingot
