// The pool that collects a plan's constant data, such as weights and parameter blocks.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <algorithm>
#include "format/plan_generated.h"
#include "host/target.h"

namespace ingot {

// Appends blocks of bytes to a plan's constants region. Identical blocks are stored only once.
class ConstantPool {
 public:
  ConstantPool(std::vector<std::uint8_t>& constants, const Target& target)
      : constants_(constants), target_(target) {}

  void reserve(std::size_t more) {
    constants_.reserve(std::min<std::size_t>(constants_.size() + more, INT32_MAX));
  }
  fb::Operand add(std::span<const std::byte> bytes);

 private:
  std::vector<std::uint8_t>& constants_;
  const Target& target_;
  std::multimap<std::uint32_t, fb::Operand> by_checksum_;
};

}  // namespace ingot
