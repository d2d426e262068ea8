// What a host and a monitor say to each other; docs/boards.md specifies it. A request or a reply is
// a fixed head and then data. The structures cross the wire as they are: little-endian, unpadded.
//
// Flashed monitors outlive hosts, so the enumerations only grow, and kHello, its reply's head and
// `Greeting::version` never change. A reserved byte is sent as zero and ignored, and the greeting
// may grow at its end.
#pragma once

#include <ingot/status.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

namespace ingot::monitor {

// Rises when a message changes its meaning. A new command needs no new version.
inline constexpr std::uint32_t kProtocolVersion = 1;
// No message has more data, and a monitor may accept less.
inline constexpr std::uint32_t kMaxDataBytes = 64 * 1024;

// What each takes from the request, and after the arrow what the reply holds.
enum class Command : std::uint8_t {
  kHello,            // -> a Greeting
  kBeginPlan,        // count: the plan's bytes
  kWritePlan,        // offset, data: the next of them
  kLoad,             // index: a Slot; data: Settings, and any GPU's name -> value: ticks
  kDescribe,         // -> the Settings in force, then the GPU's name or why none is in use
  kWriteInput,       // index, offset, data
  kWriteTestInputs,  // The self-test's.
  kRun,              // offset, count: a range of steps -> value: ticks; data: stack bytes
  kReadOutput,       // index, offset, count -> data
  kReset,            // The state.
  kSelfTest,         // Prints TAP as text before the reply.
  kHasKernel,        // data: its name -> value: 1 or 0
  kCommit,          // index: 1 to allow unchecked steps. Tests the plan, and boots it if it passes.
  kRollBack,        // Returns to the plan before that.
  kProfile,         // A run with timestamps on the GPU.
  kReadProfile,     // index: a step -> value: its nanoseconds in that run, or -1
  kReadStep,        // index: a step; offset, count -> data: what lies where it writes
  kListPlans,       // -> an Inventory
  kBeginPlanInRam,  // count: the plan's bytes; offset: the bytes of its regions
};
inline constexpr Command kLastCommand = Command::kBeginPlanInRam;

// The data of a reply with any outcome but kOk is a sentence that gives the cause.
enum class Outcome : std::uint8_t {
  kOk,
  kFailed,  // The reply's code, step and value are the runtime's Status.
  kUnknownCommand,
  kBadRequest,
  kNoPlan,
  kNoGpu,
};

enum class Slot : std::uint8_t {
  kBoot,
  kSpare,     // The plan that was last written, to the store or to RAM.
  kPrevious,  // The plan that kRollBack returns to.
};

// Two fields of an intact plan's header, or zeros for no such plan.
struct PlanIdentity {
  std::uint32_t bytes = 0;
  std::uint32_t checksum = 0;

  bool operator==(const PlanIdentity&) const = default;
};

// It may grow at its end.
struct Inventory {
  PlanIdentity boot;
  PlanIdentity previous;
  std::uint32_t update_erases_previous = 0;  // 1 if the previous plan lies where a new one goes.
};

enum class Backend : std::uint8_t {
  kAuto,  // A hardware GPU if the plan has shaders, else the CPU.
  kCpu,
  kVulkan,  // Any Vulkan device. Without one, or once it is lost, commands fail.
};

struct Settings {
  static constexpr std::uint8_t kBestIsa = UINT8_MAX;

  std::uint8_t isa = kBestIsa;  // Otherwise an `Isa`.
  Backend backend = Backend::kAuto;
  std::uint8_t threads = 0;  // Zero for as many as the plan and the board can use.
  std::array<std::uint8_t, 5> reserved{};
};

struct Greeting {
  // What every monitor sends. Any later field has a default that suits those that do not send it.
  static constexpr std::size_t kLeastBytes = 24;

  std::uint32_t version = kProtocolVersion;
  std::uint32_t max_data_bytes = 0;  // In a request.
  std::uint32_t ticks_per_second = 0;
  std::uint32_t counts_cycles = 0;  // 1 if a tick is a cycle of the processor.
  std::uint32_t max_plan_bytes = 0;
  std::uint32_t max_ram_bytes = 0;  // For all the regions, each rounded up to kAlignment.
};

// The first byte of a head. On a line that echoes, each side thus ignores its own frames.
enum class Direction : std::uint8_t { kRequest = 'Q', kReply = 'R' };

struct RequestHead {
  Direction direction = Direction::kRequest;
  // Differs from that of the request before, unless this is a repeat of it.
  std::uint8_t sequence = 0;
  Command command = Command::kHello;
  std::uint8_t reserved = 0;
  std::uint32_t index = 0;
  std::uint32_t offset = 0;
  std::uint32_t count = 0;

  bool operator==(const RequestHead&) const = default;
};

struct ReplyHead {
  Direction direction = Direction::kReply;
  std::uint8_t sequence = 0;  // The request's.
  Outcome outcome = Outcome::kOk;
  Code code = Code::kOk;
  std::uint32_t step = Status::kNoStep;
  std::int64_t value = 0;
};

template <typename Head>
struct Message {
  Head head = {};
  std::span<const std::byte> data = {};
};
using Request = Message<RequestHead>;
using Reply = Message<ReplyHead>;

template <typename T>
  requires std::has_unique_object_representations_v<T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Splits a structure off the front of some bytes, if there are enough.
template <typename Head>
std::optional<Message<Head>> parse(std::span<const std::byte> bytes) {
  if (bytes.size() < sizeof(Head)) return std::nullopt;
  Message<Head> message{.data = bytes.subspan(sizeof(Head))};
  std::memcpy(&message.head, bytes.data(), sizeof(Head));
  return message;
}

}  // namespace ingot::monitor
