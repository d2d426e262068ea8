// The inner loops of the strided copy on a microcontroller.
#include "kernels/copy/plane.h"
#include "kernels/mcu/bytes.h"
#include "kernels/mcu/lanes.h"

#if defined(INGOT_MCU)
namespace ingot::copy {

void copy_rows_on_mcu(const Plane& plane, std::size_t row_bytes) {
  const Side down = plane.down;
  const std::byte* from = plane.from;
  std::byte* to = plane.to;
  for (std::uint32_t left = down.count;; from += down.from, to += down.to) {
    mcu::copy(to, from, row_bytes);
    if (--left == 0) return;
  }
}

void copy_bytes_on_mcu(const Plane& plane) {
  const Side down = plane.down;
  const Side across = plane.across;
  const auto for_each_row = [&](auto copy_row) __attribute__((always_inline)) {
    const std::byte* from = plane.from;
    std::byte* to = plane.to;
    for (std::uint32_t left = down.count;; from += down.from, to += down.to) {
      copy_row(from, to);
      if (--left == 0) return;
    }
  };
#if defined(INGOT_HELIUM)
  // The offsets of a gather or a scatter of eight bytes have 16 bits, and no sign.
  if (static_cast<std::size_t>(across.from | across.to) <= UINT16_MAX / 7) {
    const uint16x8_t sources =
        vmulq_n_u16(vidupq_n_u16(0, 1), static_cast<std::uint16_t>(across.from));
    const uint16x8_t targets =
        vmulq_n_u16(vidupq_n_u16(0, 1), static_cast<std::uint16_t>(across.to));
    return for_each_row([&](const std::byte* from, std::byte* to) {
      asm volatile(
          "dlstp.16 lr, %[count]\n"
          "1: vldrb.u16 q0, [%[from], %q[sources]]\n add %[from], %[from_step]\n"
          "vstrb.16 q0, [%[to], %q[targets]]\n add %[to], %[to_step]\n"
          "letp lr, 1b"
          : [from] "+&r"(from), [to] "+&r"(to)
          : [count] "r"(across.count), [from_step] "r"(8 * across.from),
            [to_step] "r"(8 * across.to), [sources] "w"(sources), [targets] "w"(targets)
          : "lr", "q0", "memory");
    });
  }
#endif
  for_each_row([&](const std::byte* from, std::byte* to) {
    const std::ptrdiff_t from_step = across.from;
    const std::ptrdiff_t to_step = across.to;
    for (std::uint32_t left = across.count % 4; left != 0; --left, from += from_step, to += to_step)
      *to = *from;
    for (std::uint32_t left = across.count / 4; left != 0; --left) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i, from += from_step, to += to_step) *to = *from;
    }
  });
}

}  // namespace ingot::copy
#endif
