// Tests the monitor through its byte stream, on a simulated board with a microcontroller's limits.
#include <algorithm>
#include <random>

#include "tests/frozen/files.h"
#include "tests/monitor/conversation.h"

namespace ingot::monitor {
namespace {

using namespace std::string_view_literals;
using enum Command;

TEST_CASE_FIXTURE(Conversation, "a board boots, reports on its plan and then answers") {
  send({.command = kHello});
  std::string_view expected = "1..0 # SKIP no plan";
  bool is_sound = true;
  SUBCASE("no plan") {}
  SUBCASE("a sound plan") {
    board.flash(lookup);
    expected = "ok 2 - step 0 'look?up' (gather_i32)\nok 3";
  }
  SUBCASE("a damaged plan") {
    lookup.back() ^= std::byte{1};
    board.flash(lookup);
    expected = "Bail out! the plan is damaged";
    is_sound = false;
  }
  SUBCASE("a plan that computes something else") {
    fb::PlanT plan = lookup_plan();
    ++plan.constants[0];
    board.flash(serialize_plan(plan));
    expected = "not ok 2 - step 0";
    is_sound = false;
  }
  CHECK(to_bytes(play().data) ==
        to_bytes(bytes_of(Greeting{1, kDataBytes, 16'000'000, 0, 960, 64})));
  CHECK(booted == is_sound);
  CHECK_MESSAGE(printed(expected), heard.text);
}

TEST_CASE_FIXTURE(Conversation, "a plan arrives in pieces, runs and is timed") {
  load(lookup);
  run(2);
  CHECK(play().head.value == 7);
  send({.command = kReadOutput, .count = 4});
  CHECK(to_bytes(play().data) == to_bytes(bytes_of(kTable[2])));
  send({.command = kSelfTest});
  CHECK(play().head.outcome == Outcome::kOk);
  CHECK(printed("ok 3 - output 0"));
}

TEST_CASE_FIXTURE(Conversation, "a plan that strays from its memory is not committed") {
  Kernel stray = kernels::gather_i32;
  const std::array<const Kernel*, 1> only{&stray};
  table = only;
  load(lookup);
  send({.command = kCommit});
  SUBCASE("past the arena") {
    stray.run = [](const Call& call, Range tiles) {
      call.output[16] = {};
      return kernels::gather_i32.run(call, tiles);
    };
    check_refusal(Outcome::kFailed, "memory beside the arena");
    CHECK(printed("not ok 4 - guard bytes"));
  }
  SUBCASE("to the end of the stack") {
    board.stack_bytes = 500;
    check_refusal(Outcome::kFailed, "the stack was used up");
    CHECK(printed("not ok 5 - stack: 500 of 500 bytes used"));
  }
  play();
  CHECK(printed("no plan is stored"));
}

TEST_CASE_FIXTURE(Conversation, "a failed run carries its status and text") {
  load(lookup);
  run(9);
  check_refusal(Outcome::kFailed, "index out of range (the index is 9)");
  const ReplyHead head = play().head;
  CHECK(head.code == Code::kIndexOutOfRange);
  CHECK(head.step == 0);
  CHECK(head.value == 9);
}

TEST_CASE_FIXTURE(Conversation, "a repeated request is answered again but carried out once") {
  load(lookup);
  run(1);
  play();
  const std::uint64_t ticks = std::exchange(board.ticks, 0);
  send_raw(last_frame);
  play();
  CHECK(board.ticks == ticks);
  CHECK(heard.frames.end()[-1] == heard.frames.end()[-2]);
}

TEST_CASE_FIXTURE(Conversation, "text, echoes and damaged, short or long frames get no answer") {
  Bytes damaged = framed(bytes_of(RequestHead{}));
  damaged[5] ^= std::byte{4};
  send_raw(to_bytes("help\r\n"sv) + damaged + framed(bytes_of(ReplyHead{})) +
           framed(to_bytes("Q"sv)) + framed(bytes_of(RequestHead{}), Bytes(kDataBytes + 1)) +
           Bytes{kStart, kEscape});
  send({.command = kHello});
  CHECK(play().head.sequence == sequence);
  CHECK(heard.frames.size() == 1);
}

TEST_CASE_FIXTURE(Conversation, "a plan that the board cannot run is refused with the cause") {
  fb::PlanT plan = lookup_plan();
  SUBCASE("store") {
    send({.command = kBeginPlan, .count = 1025});
    check_refusal(Outcome::kFailed, "does not fit in the store (bytes available: 960)");
  }
  SUBCASE("RAM") {
    plan.arena_bytes = 80;
    load(serialize_plan(plan));
    check_refusal(Outcome::kFailed, "the arena is too small (bytes needed: 80)");
  }
  SUBCASE("kernel") {
    plan.kernels = {"app_fft"};
    load(serialize_plan(plan));
    check_refusal(Outcome::kFailed, "lacks a kernel that the plan needs: 'app_fft'");
  }
  SUBCASE("instruction set") {
    load(lookup, {.isa = 200});
    check_refusal(Outcome::kFailed, "lacks the instruction set");
  }
  SUBCASE("shaders") {
    load(lookup, {.backend = Backend::kVulkan});
    check_refusal(Outcome::kNoGpu, "no shaders");
  }
  send({.command = kRun, .count = 1});
  check_refusal(Outcome::kNoPlan, "no plan is loaded");
}

TEST_CASE_FIXTURE(Conversation, "losing the GPU is an error only for a host that insisted on it") {
  fb::PlanT plan = lookup_plan();
  plan.for_vulkan = true;
  add(plan.shaders).code = {0x07230203, 0x10000, 0, 1, 0};
  load(serialize_plan(plan), {.backend = Backend::kVulkan});
  CHECK(play().head.outcome == Outcome::kOk);
  run(0);
  check_refusal(Outcome::kNoGpu, "cannot run on Vulkan: it was lost");
  load(serialize_plan(plan), {.backend = Backend::kAuto});
  run(0);
  CHECK(play().head.outcome == Outcome::kOk);
}

TEST_CASE_FIXTURE(Conversation, "a request out of range is refused") {
  load(lookup);
  for (const RequestHead& head :
       std::initializer_list<RequestHead>{{.command = kWritePlan},
                                          {.command = kWritePlan, .offset = UINT32_MAX},
                                          {.command = kLoad, .index = 3},
                                          {.command = kWriteInput, .index = 1},
                                          {.command = kWriteInput, .offset = 1},
                                          {.command = kWriteInput, .offset = UINT32_MAX},
                                          {.command = kRun, .count = 2},
                                          {.command = kRun, .offset = 1, .count = UINT32_MAX},
                                          {.command = kReadOutput, .index = 1},
                                          {.command = kReadOutput, .offset = 1, .count = 4}}) {
    send(head, Bytes(4));
    check_refusal(Outcome::kBadRequest, "");
  }
  send({.command = Command{99}});
  check_refusal(Outcome::kUnknownCommand, "too old");
}

TEST_CASE_FIXTURE(Conversation,
                  "random requests are all answered and leave the boot plan working") {
  board.flash(lookup);
  std::mt19937 random(2);
  const auto number = [&] {
    return static_cast<std::uint32_t>(random() % 8 ? random() % 3 : random());
  };
  for (int i = 0; i < 2000; ++i) {
    send({.command = static_cast<Command>(random() % (static_cast<unsigned>(kLastCommand) + 1)),
          .index = number(),
          .offset = number(),
          .count = number()},
         Bytes(random() % 6, static_cast<std::byte>(number())));
  }
  send({.command = kLoad}, bytes_of(Settings{}));
  send({.command = kSelfTest});
  CHECK(play().head.outcome == Outcome::kOk);
  CHECK(heard.frames.size() == 2002);
}

TEST_CASE_FIXTURE(Conversation, "an unknown command is called that even with no plan") {
  send({.command = Command{99}});
  check_refusal(Outcome::kUnknownCommand, "too old");
}

// A reply need only start with the frozen reply's bytes, since the greeting may gain fields. For a
// failure only the head is compared, since error messages may be reworded.
TEST_CASE_FIXTURE(Conversation, "a host of a released version gets the replies that it got") {
  for (std::filesystem::path path : testing::frozen(".requests")) {
    board.rom = {};
    line.incoming = testing::contents_of(path);
    play();
    const Heard then = listen(testing::contents_of(path.replace_extension(".replies")));
    REQUIRE(heard.frames.size() == then.frames.size());
    for (std::size_t i = 0; i < then.frames.size(); ++i) {
      CAPTURE(i);
      const Bytes& expected = then.frames[i];
      const bool succeeded = expected.at(offsetof(ReplyHead, outcome)) == std::byte{0};
      const std::size_t size = succeeded ? expected.size() : sizeof(ReplyHead);
      CHECK(text_of(heard.frames[i]).starts_with(text_of(expected).substr(0, size)));
    }
  }
}

// The frozen slots hold two plans. For input 0, the newer one outputs 11 and the older one 10.
TEST_CASE_FIXTURE(Conversation,
                  "slots of a released version boot their newer plan, and roll back") {
  for (const std::filesystem::path& path : testing::frozen(".slots")) {
    std::ranges::copy(testing::contents_of(path), board.rom.begin());
    for (const std::int32_t expected : {11, 10}) {
      line.incoming.clear();
      if (expected == 10) send({.command = kRollBack});
      send({.command = kLoad}, bytes_of(Settings{}));
      run(0);
      send({.command = kReadOutput, .count = 4});
      CHECK(to_bytes(play().data) == to_bytes(bytes_of(expected)));
      CHECK(booted);
    }
  }
}

}  // namespace
}  // namespace ingot::monitor
