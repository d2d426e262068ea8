// A fixture for the monitor's tests. It sends a host's requests to a monitor on a simulated board,
// and collects the replies.
#pragma once

#include <doctest/doctest.h>
#include <ingot/kernels.h>

#include <algorithm>

#include "monitor/serve.h"
#include "tests/monitor/small_board.h"

namespace ingot::monitor {

inline constexpr std::uint32_t kDataBytes = 64;

inline constexpr RequestHead kToStore{.command = Command::kBeginPlan};

// A fake GPU that opens successfully, but is lost the first time that it is asked to run. It leaves
// every step to the CPU.
struct FragileGpu final : platform::Gpu, Accelerator {
  Accelerator* open(const Plan& /*plan*/, bool /*allow_software*/,
                    std::string_view /*device*/) override {
    is_alive = true;
    return this;
  }
  void close() override { is_alive = false; }
  bool is_in_use() const override { return is_alive; }
  void describe(TextSink& sink) const override { sink << (is_alive ? "Fragile" : "it was lost"); }
  void time_steps(bool /*is_on*/) override {}
  std::optional<std::uint64_t> step_nanoseconds(std::size_t /*step*/) const override { return {}; }
  std::uint32_t run(Runner& /*runner*/, Range steps) override {
    is_alive = false;
    return steps.begin;
  }

  bool is_alive = false;
};

// A scripted exchange with a monitor. `send`, `load` and `run` only append requests to the script.
// Each call of `play` starts a new monitor and feeds it the whole script from the beginning.
struct Conversation {
  void send(RequestHead head, std::span<const std::byte> data = {}) {
    head.sequence = ++sequence;
    last_frame = framed(bytes_of(head), data);
    send_raw(last_frame);
  }
  void send_raw(const Bytes& bytes) { line.incoming = std::move(line.incoming) + bytes; }

  void load(const Bytes& plan, Settings settings = {}, RequestHead begin = kToStore) {
    const auto size = begin.count = static_cast<std::uint32_t>(plan.size());
    send(begin);
    for (std::uint32_t at = 0; at < size; at += kDataBytes)
      send({.command = Command::kWritePlan, .offset = at},
           {&plan[at], std::min(kDataBytes, size - at)});
    send({.command = Command::kLoad, .index = static_cast<std::uint32_t>(Slot::kSpare)},
         bytes_of(settings));
  }
  void run(std::int32_t index) {
    send({.command = Command::kWriteInput}, bytes_of(index));
    send({.command = Command::kRun, .count = 1});
  }

  // Starts a new monitor, feeds it all the requests so far, and returns its last reply.
  Reply play() {
    SlotStore store(board, std::span(board.rom).first(SmallBoard::kSlotBytes),
                    std::span(board.rom).last(SmallBoard::kSlotBytes), key);
    Monitor monitor({board, store, board, &gpu, &board}, table, kDataBytes);
    Bytes buffer(request_buffer_bytes(kDataBytes));
    line.position = 0;
    line.outgoing.clear();
    booted = serve(monitor, line, buffer);
    heard = listen(line.outgoing);
    REQUIRE(!heard.frames.empty());
    return parse<ReplyHead>(heard.frames.back()).value_or(Reply{{.outcome = Outcome::kFailed}});
  }
  void check_refusal(Outcome outcome, std::string_view cause) {
    const Reply reply = play();
    CHECK(reply.head.sequence == sequence);
    CHECK(reply.head.outcome == outcome);
    CHECK_MESSAGE(text_of(reply.data).find(cause) != cause.npos, std::string(text_of(reply.data)));
  }
  bool printed(std::string_view text) const { return heard.text.find(text) != text.npos; }

  Bytes lookup = serialize_plan(lookup_plan());
  KernelTable table = kernels::all();
  const PublicKey* key = nullptr;
  SmallBoard board;
  FragileGpu gpu;
  Line line;
  std::uint8_t sequence = 0;
  Bytes last_frame;
  bool booted = false;
  Heard heard;
};

}  // namespace ingot::monitor
