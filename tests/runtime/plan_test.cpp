// Tests that `Plan::open` refuses each truncated, damaged or malformed plan with the right code.
#include <ingot/crc32.h>
#include <sys/mman.h>

#include <cstring>

#include "format/header.h"
#include "tests/runtime/sample.h"

namespace ingot::testing {
namespace {

Status open_changed(void (*change)(fb::PlanT&)) {
  fb::PlanT plan = sample_plan();
  change(plan);
  return Flash(plan).open().error();
}

fb::Operand in_arena(std::uint32_t offset, std::uint32_t bytes) {
  return {offset, bytes, fb::Region::Arena};
}

TEST_CASE("crc32 gives the standard check value, in one piece or two") {
  const auto digits = std::as_bytes(std::span("123456789", 9));
  CHECK(crc32(digits) == 0xCBF43926);
  CHECK(crc32(digits.subspan(4), crc32(digits.first(4))) == 0xCBF43926);
  CHECK(crc32(std::as_bytes(std::span("The quick brown fox jumps over the lazy dog", 43))) ==
        0x414FA339);
}

TEST_CASE("a plan describes itself, and may sit in a larger partition") {
  Flash flash;
  const auto plan = Plan::open(flash.partition(), kernels::all());
  REQUIRE(plan);
  CHECK(plan->bytes().size() == flash.bytes().size());
  CHECK(plan->arena_bytes() == kSampleArenaBytes);
  CHECK(plan->input(0).type == Type::kInt32);
  CHECK(plan->find_output("rows") == 0);
  CHECK(!plan->find_input("rows"));
  CHECK(plan->step(1).kernel == &kernels::elementwise_add_f32);
  CHECK(plan->find_metadata("version") == "7");
  CHECK(plan->work() == 8);
}

TEST_CASE("every truncation and every flipped bit is refused") {
  Flash flash;
  const std::span<std::byte> bytes = flash.bytes();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    REQUIRE(Plan::open(bytes.first(size), kernels::all()).error().code ==
            (size < 8 ? Code::kNotAPlan : Code::kPlanTruncated));
  }
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    bytes[bit / 8] ^= std::byte{1} << bit % 8;
    REQUIRE_FALSE(flash.open());
    if (bit / 8 >= offsetof(Header, checksum))
      REQUIRE(flash.open().error().code == Code::kPlanDamaged);
    bytes[bit / 8] ^= std::byte{1} << bit % 8;
  }
}

TEST_CASE("with its checksum made good, a changed plan is refused or stays inside its arena") {
  constexpr std::size_t kPage = 1 << 16;
  auto* pages = static_cast<std::byte*>(
      mmap(nullptr, 3 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages + kPage, kPage, PROT_READ | PROT_WRITE) == 0);
  const Flash original;
  std::size_t opened = 0;
  for (std::size_t bit = 0; bit < 8 * Flash(original).bytes().size(); ++bit) {
    Flash flash = original;
    flash.bytes()[bit / 8] ^= std::byte{1} << bit % 8;
    seal(flash.bytes());
    const auto plan = flash.open();
    if (!plan) continue;
    ++opened;
    for (std::byte* arena : {pages + kPage, pages + 2 * kPage - kSampleArenaBytes}) {
      std::memset(arena, 0, kSampleArenaBytes);
      auto runner = Runner::create(*plan, {.arena = {arena, kSampleArenaBytes}});
      if (runner) CHECK(runner->run().code != Code::kBadOperand);
    }
  }
  CHECK(opened > 100);
  munmap(pages, 3 * kPage);
}

TEST_CASE("the header's faults have their own codes") {
  Flash flash;
  const std::size_t size = flash.bytes().size();
  SUBCASE("misaligned") {
    std::memmove(&flash.partition()[4], flash.bytes().data(), size);
    CHECK(Plan::open(flash.partition().subspan(4), kernels::all()).error().code ==
          Code::kPlanMisaligned);
  }
  SUBCASE("blank flash") {
    std::memset(flash.bytes().data(), 0xFF, size);
    CHECK(flash.open().error().code == Code::kNotAPlan);
  }
  SUBCASE("from a later release") {
    flash.bytes()[offsetof(Header, format_version)] = std::byte{kFormatVersion + 1};
    seal(flash.bytes());
    CHECK(flash.open().error().code == Code::kPlanTooNew);
    CHECK(flash.open().error().value == kFormatVersion + 1);
  }
}

TEST_CASE("a step that could leave its operands is refused by number") {
  void (*const changes[])(fb::PlanT&) = {
      [](fb::PlanT& p) { p.steps[0]->output = in_arena(24, 16); },  // Ends beyond the arena.
      // The offset plus the size wraps around.
      [](fb::PlanT& p) { p.steps[0]->output = in_arena(UINT32_MAX - 7, 16); },
      [](fb::PlanT& p) { p.steps[0]->output = in_arena(16, 12); },  // Too short.
      [](fb::PlanT& p) { p.steps[0]->output = in_arena(10, 16); },  // Misaligned.
      [](fb::PlanT& p) { p.steps[0]->output = in_arena(0, 16); },   // Overlaps its input.
      [](fb::PlanT& p) { p.steps[0]->output = {0, 16, fb::Region::Constants}; },  // Not writable.
      // The operand is in the state region, which has no bytes in this plan.
      [](fb::PlanT& p) { p.steps[0]->output = {0, 16, fb::Region::State}; },
      [](fb::PlanT& p) { p.steps[0]->inputs.pop_back(); },
      [](fb::PlanT& p) { p.steps[0]->inputs.push_back(in_arena(0, 8)); },
      [](fb::PlanT& p) { p.steps[0]->scratch = std::make_unique<fb::Operand>(in_arena(0, 16)); }};
  for (const auto change : changes) {
    CHECK(open_changed(change).code == Code::kBadOperand);
    CHECK(open_changed(change).step == 0);
  }
  // A step may run in place only if its input and output start at the same address. A partial
  // overlap is refused.
  CHECK(open_changed([](fb::PlanT& p) { p.steps[1]->inputs[0] = in_arena(12, 16); }).step == 1);
  CHECK(open_changed([](fb::PlanT& p) { p.steps[1]->params = p.steps[0]->inputs[0]; }).code ==
        Code::kBadParameters);
  CHECK(open_changed([](fb::PlanT& p) { p.steps[1]->kernel = 2; }).code == Code::kPlanMalformed);
  CHECK(open_changed([](fb::PlanT& p) { p.outputs[0]->shape = {3, 2}; }).code ==
        Code::kPlanMalformed);
}

TEST_CASE(
    "a plan reaches only the kernels in the table, and keeps within the caller's limit on work") {
  Flash flash;
  const std::array only_gather{&kernels::gather_i32};
  const Status missing = Plan::open(flash.bytes(), only_gather).error();
  CHECK(missing.code == Code::kKernelMissing);
  CHECK(Plan::kernel_name(flash.bytes(), missing.step) == "elementwise_add_f32");

  CHECK(Plan::open(flash.bytes(), kernels::all(), {.max_work = 8}));
  const Status too_much = Plan::open(flash.bytes(), kernels::all(), {.max_work = 7}).error();
  CHECK(too_much.code == Code::kTooMuchWork);
  CHECK(too_much.value == 8);
}

}  // namespace
}  // namespace ingot::testing
