// Receipts are counters that prove that a submission did all of its work. A fence does not prove
// that: it also signals when the operating system has killed a GPU job, and some drivers then
// report no error and continue with the next dispatch.
//
// The status buffer holds the status word, followed by one counter for each step and each transfer
// route. The host sets the counters to a start value that changes with every submission, and each
// workgroup adds one when it finishes (see counting.h). A dispatch that was dropped, cut short or
// run twice therefore leaves a wrong count, and so does a stale counter from an earlier submission.
#pragma once

#include <cstdint>

#include "runtime/vulkan/buffer.h"

namespace ingot::vulkan {

class Receipts {
 public:
  // The caller must open `status` with a size of `buffer_bytes()` before using this object.
  Receipts(const Device& device, const Mirror& status, std::uint32_t counters)
      : device_(device), status_(status), words_(1 + std::size_t{counters}) {}

  // The status buffer is twice the size of its contents. With staging, the host writes the first
  // half and the device's results are copied to the second half, so the host cannot mistake its own
  // values for the device's.
  std::size_t buffer_bytes() const { return 2 * words_ * sizeof(std::uint32_t); }

  // With staging, `send` records the upload of the status buffer before the first dispatch, and
  // `fetch` records its download after the last. Without staging, they do nothing.
  void send(VkCommandBuffer commands) const;
  void fetch(VkCommandBuffer commands) const;

  // Before each submission, call `begin` once, call `reset` for each counter that the submission
  // uses, and then flush the status buffer.
  void begin();
  void reset(std::uint32_t counter) const { write(1 + std::size_t{counter}, start_); }

  // Call these two functions after the submission has finished and the status buffer has been
  // invalidated. `has_counted` returns true if exactly `groups` workgroups incremented the counter.
  // `fault` returns the status word; if its download did not complete, the result is neither a step
  // index nor kNoFault.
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
