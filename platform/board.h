// What the monitor needs from the machine under it. A port implements these and a `Stream`.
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
  // Ticks since any fixed moment. It neither wraps nor goes back.
  virtual std::uint64_t now() = 0;
  virtual std::uint32_t ticks_per_second() const = 0;
  // Whether a tick is a cycle of the processor.
  virtual bool counts_cycles() const { return false; }

 protected:
  ~Clock() = default;
};

// The RAM for one plan's arena and state.
class Memory {
 public:
  virtual std::size_t capacity_bytes() const = 0;
  // Takes the last block back and returns one of `bytes`, or a shorter one if the board has no
  // more. It starts at a multiple of kAlignment, and at a cache line if there is a cache.
  virtual std::span<std::byte> claim(std::size_t bytes) = 0;

 protected:
  ~Memory() = default;
};

// Depths count from the stack's start.
class Stack {
 public:
  virtual std::size_t size_bytes() const = 0;
  // Forgets all earlier use, and returns the caller's depth.
  virtual std::size_t mark() = 0;
  // The greatest depth since then.
  virtual std::size_t high_water_bytes() const = 0;

 protected:
  ~Stack() = default;
};

class Gpu {
 public:
  // Makes ready to run `plan`, which must outlive the call of `close`. Null if it cannot.
  // `device` is as in `vulkan::Options`.
  virtual Accelerator* open(const Plan& plan, bool allow_software, std::string_view device) = 0;
  virtual void close() = 0;

  // Whether it is open, and has not since left its work to the CPU.
  virtual bool is_in_use() const = 0;
  // After `open`: the device's name if it is in use, or else why it is not.
  virtual void describe(TextSink& sink) const = 0;

  // As `vulkan::Backend` has them.
  virtual void time_steps(bool is_on) = 0;
  virtual std::optional<std::uint64_t> step_nanoseconds(std::size_t step) const = 0;

 protected:
  ~Gpu() = default;
};

class Cores {
 public:
  // Ends the threads of the last call, and starts as many of these as it can. With zero, one for
  // each core, up to `most`.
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
