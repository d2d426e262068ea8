// The interfaces through which the monitor uses the machine that it runs on. To port the monitor,
// implement these interfaces and a `Stream`.
#pragma once

#include <ingot/plan_store.h>
#include <ingot/text.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace ingot::platform {

class Clock {
 public:
  // Returns the number of ticks since an arbitrary fixed moment. The count never wraps or
  // decreases.
  virtual std::uint64_t now() = 0;
  virtual std::uint32_t ticks_per_second() const = 0;
  // Returns true if one tick is one processor cycle.
  virtual bool counts_cycles() const { return false; }

 protected:
  ~Clock() = default;
};

// Provides the RAM for one plan's arena and state.
class Memory {
 public:
  virtual std::size_t capacity_bytes() const = 0;
  // Releases the block from the previous call, and returns a new block of `bytes` bytes, or a
  // shorter one if the board does not have enough RAM. The block is aligned to kAlignment, and to a
  // cache line if the board has a cache.
  virtual std::span<std::byte> claim(std::size_t bytes) = 0;

 protected:
  ~Memory() = default;
};

// Measures stack usage. A depth is the number of bytes in use, counted from the base of the stack.
class Stack {
 public:
  virtual std::size_t size_bytes() const = 0;
  // Restarts the measurement of `high_water_bytes`, and returns the caller's current stack depth.
  virtual std::size_t mark() = 0;
  // Returns the maximum stack depth reached since the last call of `mark`.
  virtual std::size_t high_water_bytes() const = 0;

 protected:
  ~Stack() = default;
};

class Gpu {
 public:
  // Prepares the GPU to run `plan`, and returns its accelerator, or null if the GPU cannot be used.
  // `plan` must stay valid until `close` returns. `device` selects a GPU in the same way as
  // `vulkan::Options::device`.
  virtual Accelerator* open(const Plan& plan, bool allow_software, std::string_view device) = 0;
  virtual void close() = 0;

  // Returns true if `open` succeeded and the GPU has not fallen back to the CPU since.
  virtual bool is_in_use() const = 0;
  // Writes the device's name if the GPU is in use, and otherwise the reason why it is not. Call
  // this only after `open`.
  virtual void describe(TextSink& sink) const = 0;

  // Turn per-step GPU timing on or off, and read the result. See the functions of the same names in
  // `vulkan::Backend`.
  virtual void time_steps(bool is_on) = 0;
  virtual std::optional<std::uint64_t> step_nanoseconds(std::size_t step) const = 0;

 protected:
  ~Gpu() = default;
};

class Cores {
 public:
  // Stops the threads from the previous call, and starts a pool of up to `count` threads, including
  // the calling thread. A `count` of zero means one thread for each core. The pool never has more
  // than `most` threads. May return null if only the calling thread is to be used.
  virtual Threads* start_threads(std::uint32_t count, std::uint32_t most) = 0;

 protected:
  ~Cores() = default;
};

struct Board {
  Clock& clock;
  PlanStore& store;
  Memory& memory;
  Gpu* gpu = nullptr;
  Stack* stack = nullptr;
  Cores* cores = nullptr;
};

}  // namespace ingot::platform
