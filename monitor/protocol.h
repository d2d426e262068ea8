// The messages between a host and a monitor, which docs/boards.md specifies. Each request or reply
// is a fixed-size head followed by data. The structs are sent as raw bytes, little-endian and
// without padding.
//
// Deployed monitors must keep working with newer hosts. Enumerators may therefore only be appended,
// and kHello, the head of its reply and `Greeting::version` must never change. Reserved bytes are
// sent as zero and ignored by the receiver. Fields may be appended to `Greeting`.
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

// Increase this version when an existing message changes its meaning. Adding a command does not
// need a new version.
inline constexpr std::uint32_t kProtocolVersion = 1;
// The maximum data size of any message. A monitor may set a lower limit for requests in its
// `Greeting`.
inline constexpr std::uint32_t kMaxDataBytes = 64 * 1024;

// The commands that a host can send. In the comments, `index`, `offset` and `count` are fields of
// the request's head, and `value` is a field of the reply's head.
enum class Command : std::uint8_t {
  // Returns the monitor's `Greeting`.
  kHello,
  // Starts sending a new plan of `count` bytes to the plan store.
  kBeginPlan,
  // Appends the request's data to the new plan. `offset` must equal the bytes sent so far.
  kWritePlan,
  // Loads the plan in the `Slot` given by `index`. The request's data is a `Settings`, optionally
  // followed by the name of a GPU. `value` returns the time taken, in ticks.
  kLoad,
  // Returns the `Settings` in use, followed by the GPU's name or the reason why no GPU is in use.
  kDescribe,
  // Writes the request's data to input `index`, at byte `offset`. The ports of the lengths come
  // after the model's inputs, and likewise for kReadOutput.
  kWriteInput,
  // Fills the inputs with the self-test's input data.
  kWriteTestInputs,
  // Runs `count` steps, starting at step `offset`. `value` returns the time taken, in ticks. If the
  // board measures its stack, the reply's data is the number of stack bytes used. If a branch or a
  // loop leads out of those steps, `step` is the next.
  kRun,
  // Returns `count` bytes of output `index`, starting at byte `offset`.
  kReadOutput,
  // Resets the model's state.
  kReset,
  // Runs the self-test, and prints its TAP report as plain text before the reply.
  kSelfTest,
  // Sets `value` to 1 if the monitor has the kernel named in the request's data, and otherwise to
  // 0.
  kHasKernel,
  // Runs the self-test of the new plan, which must be loaded, and makes it the boot plan if it
  // passes. If `index` is 1, the self-test may leave steps unchecked.
  kCommit,
  // Restores the boot plan that the last commit replaced.
  kRollBack,
  // Runs the plan while timing each step on the GPU.
  kProfile,
  // Sets `value` to the nanoseconds that step `index` took in the last kProfile, or to -1 if
  // unknown.
  kReadProfile,
  // Returns `count` bytes, starting at byte `offset`, of the memory that step `index` writes to.
  kReadStep,
  // Returns an `Inventory` of the stored plans.
  kListPlans,
  // Starts sending a new plan of `count` bytes to RAM instead of the plan store. `offset` is the
  // number of bytes that the plan's memory regions need.
  kBeginPlanInRam,
  // Switches to entry point `index` and keeps the state. The request's data may name a GPU.
  kSelect,
};
inline constexpr Command kLastCommand = Command::kSelect;

// The result of a request. With any outcome other than kOk, the reply's data is an error message.
enum class Outcome : std::uint8_t {
  kOk,
  kFailed,  // The reply's `code`, `step` and `value` hold the runtime's `Status`.
  kUnknownCommand,
  kBadRequest,
  kNoPlan,
  kNoGpu,
};

enum class Slot : std::uint8_t {
  kBoot,
  kSpare,     // The plan that the host sent last, whether to the store or to RAM.
  kPrevious,  // The plan that kRollBack would restore.
};

// Identifies a plan by the size and checksum in its header. Both are zero if there is no intact
// plan.
struct PlanIdentity {
  std::uint32_t bytes = 0;
  std::uint32_t checksum = 0;

  bool operator==(const PlanIdentity&) const = default;
};

// The reply to kListPlans, which describes the stored plans. Later monitors may append fields.
struct Inventory {
  PlanIdentity boot;
  PlanIdentity previous;
  std::uint32_t update_erases_previous = 0;  // 1 if storing a new plan would erase `previous`.
};

enum class Backend : std::uint8_t {
  kAuto,  // Use a hardware GPU if there is one and the plan has shaders, and otherwise the CPU.
  kCpu,
  kVulkan,  // Require a Vulkan device of any kind. Commands fail if there is none or it is lost.
};

struct Settings {
  static constexpr std::uint8_t kBestIsa = UINT8_MAX;

  std::uint8_t isa = kBestIsa;  // An `Isa` value, or kBestIsa for the fastest one available.
  Backend backend = Backend::kAuto;
  std::uint8_t threads = 0;  // Zero means as many threads as the plan and the board can use.
  std::array<std::uint8_t, 5> reserved{};
};

struct Greeting {
  // The size of the greeting that every monitor sends. Any field added after these bytes needs a
  // default that is correct for older monitors, which do not send it.
  static constexpr std::size_t kLeastBytes = 24;

  std::uint32_t version = kProtocolVersion;
  std::uint32_t max_data_bytes = 0;  // The maximum data size of one request.
  std::uint32_t ticks_per_second = 0;
  std::uint32_t counts_cycles = 0;  // 1 if one tick is one processor cycle.
  std::uint32_t max_plan_bytes = 0;
  // The RAM available for all of a plan's memory regions, with each rounded up to kAlignment.
  std::uint32_t max_ram_bytes = 0;
  // 1 if the monitor loads only signed plans. The host then sends each plan with its trailer.
  std::uint32_t has_key = 0;
};

// The first byte of every message head. It lets each side ignore its own frames on a line that
// echoes.
enum class Direction : std::uint8_t { kRequest = 'Q', kReply = 'R' };

struct RequestHead {
  Direction direction = Direction::kRequest;
  // The host changes this number for each new request, and keeps it when resending a request, so
  // the monitor can recognise a duplicate.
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
  std::uint8_t sequence = 0;  // Copied from the request.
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

// Splits `bytes` into a leading `Head` and the data after it. Returns nothing if `bytes` is too
// short to hold a `Head`.
template <typename Head>
std::optional<Message<Head>> parse(std::span<const std::byte> bytes) {
  if (bytes.size() < sizeof(Head)) return std::nullopt;
  Message<Head> message{.data = bytes.subspan(sizeof(Head))};
  std::memcpy(&message.head, bytes.data(), sizeof(Head));
  return message;
}

}  // namespace ingot::monitor
