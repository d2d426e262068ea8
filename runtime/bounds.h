// Checks that operands lie within their regions, and that they hold what a kernel accesses.
#pragma once

#include <ingot/kernel.h>
#include <ingot/type.h>

#include "format/pools.h"
#include "format/ports.h"
#include "kernels/control/cursor.h"

namespace ingot {

// The alignment that a step's parameter block must have. The block is a FlatBuffer, whose widest
// scalar has 8 bytes.
inline constexpr std::size_t kParamsAlignment = 8;

class Bounds {
 public:
  explicit Bounds(const fb::Plan& root)
      : root_(root),
        bytes_{0,
               root.constants()->size(),
               root.arena_bytes(),
               root.state_bytes(),
               root.external_bytes(),
               root.for_vulkan() ? 0 : kCursorBytes} {}

  bool readable(const fb::Operand& operand, std::size_t alignment) const {
    if (operand.region() == fb::Region::None || operand.region() > fb::Region::MAX) return false;
    const std::uint32_t limit = bytes_[static_cast<std::size_t>(operand.region())];
    if (operand.bytes() > limit || operand.offset() > limit - operand.bytes() ||
        (operand.offset() & (alignment - 1)) != 0)
      return false;
    if (operand.region() == fb::Region::External) return is_in_port(operand, alignment);
    return operand.region() != fb::Region::Arena ||
           operand.offset() + operand.bytes() <= end_of_pool(root_, operand.offset());
  }
  bool writable(const fb::Operand& operand, std::size_t alignment) const {
    return readable(operand, alignment) && operand.region() != fb::Region::Constants &&
           (operand.region() != fb::Region::External ||
            find_external(root_, operand) >= root_.inputs()->size());
  }
  bool constant(const fb::Operand& operand, std::size_t alignment) const {
    return readable(operand, alignment) && operand.region() == fb::Region::Constants;
  }
  bool holds(const fb::Operand& operand, const Extent& extent) const {
    return extent.bytes() != 0 && extent.bytes() <= operand.bytes() &&
           readable(operand, extent.element_bytes);
  }

 private:
  // Returns true if the external `operand` is inside one input or output whose elements are at
  // least `alignment` bytes wide. The caller's buffer is guaranteed to be aligned only to its
  // element size.
  bool is_in_port(const fb::Operand& operand, std::size_t alignment) const {
    const std::size_t index = find_external(root_, operand);
    if (index == count_ports(root_)) return false;
    const std::uint8_t type = port_at(root_, index).type();
    return type < kTypeCount && alignment <= element_bytes(static_cast<Type>(type));
  }

  const fb::Plan& root_;
  std::array<std::uint32_t, 6> bytes_;
};

bool operands_fit(std::span<const fb::Operand> inputs, const fb::Operand& output,
                  const fb::Operand* scratch, const Footprint& footprint, const Bounds& bounds);

}  // namespace ingot
