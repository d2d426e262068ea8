// The proof that a submit did all of its work. A fence is none: it also signals when the kernel has
// killed a job, and some drivers report no error then and go on with the next dispatch.
//
// The status buffer has the status word and then a counter for each step and each route. The host
// sets the counters to a number that changes with every submit, and each workgroup adds one as it
// ends (counting.h). So a dispatch that was dropped, cut short or run twice leaves a wrong count,
// and so does a counter that is left over from an earlier submit.
#pragma once

#include <cstdint>

#include "runtime/vulkan/buffer.h"

namespace ingot::vulkan {

class Receipts {
 public:
  // `status` must be opened with `buffer_bytes()`.
  Receipts(const Device& device, const Mirror& status, std::uint32_t counters)
      : device_(device), status_(status), words_(1 + std::size_t{counters}) {}

  // With staging, the words come back to the second half of the host's buffer. What the host has
  // written to the first can then never pass for the device's answer.
  std::size_t buffer_bytes() const { return 2 * words_ * sizeof(std::uint32_t); }

  // These record the copies that staging needs, before the first dispatch and after the last.
  void send(VkCommandBuffer commands) const;
  void fetch(VkCommandBuffer commands) const;

  // Before a submit: call the first once, the second for each counter that it uses, and then flush.
  void begin();
  void reset(std::uint32_t counter) const { write(1 + std::size_t{counter}, start_); }

  // After the submit and an invalidation. The second is the status word, if that has arrived, and
  // otherwise neither a step nor kNoFault.
  bool has_counted(std::uint32_t counter, std::uint32_t groups) const {
    return read(1 + std::size_t{counter}) == start_ + groups;
  }
  std::uint32_t fault() const { return read(0); }

 private:
  void write(std::size_t word, std::uint32_t value) const;
  std::uint32_t read(std::size_t word) const;

  const Device& device_;
  const Mirror& status_;
  std::size_t words_;
  std::uint32_t start_ = 0;
};

}  // namespace ingot::vulkan
