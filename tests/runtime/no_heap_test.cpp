// Tests that the runtime never allocates from the heap. It counts every allocation in the process
// by interposing `malloc` and the related functions.
#include <ingot/self_test.h>

#include <cerrno>
#include <cstdlib>

#include "compiler/compile.h"
#include "tests/runtime/sample.h"

namespace {
std::size_t allocations = 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier): these are glibc's names.
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept { return ++allocations, __libc_malloc(size); }
void* calloc(std::size_t count, std::size_t size) noexcept {
  return ++allocations, __libc_calloc(count, size);
}
void* realloc(void* block, std::size_t size) noexcept {
  return ++allocations, __libc_realloc(block, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return ++allocations, __libc_memalign(alignment, size);
}
int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  *block = aligned_alloc(alignment, size);
  return *block != nullptr ? 0 : ENOMEM;
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace ingot::testing {
namespace {

TEST_CASE("open, create, run and the self-test allocate nothing") {
  const Bytes bytes = compile(INGOT_SOURCE_DIR "/examples/ranking/ranking.onnx").plan;
  REQUIRE_MESSAGE(allocations > 0, "the counter does not see the compiler's allocations");
  alignas(kAlignment) static std::array<std::byte, 4096> arena;
  std::array<char, 100> storage{};
  TextBuffer tap(storage);

  const std::size_t before = allocations;
  bool succeeded = true;
  for (const Isa isa : kIsas) {
    if (!is_available(isa)) continue;
    const auto plan = Plan::open(bytes, kernels::all());
    auto runner = plan ? Runner::create(*plan, {.arena = arena, .isa = isa}) : plan.error();
    succeeded = succeeded && runner && write_test_inputs(*runner) && runner->run() &&
                self_test(*runner, &tap);
  }
  const std::size_t after = allocations;
  CHECK(succeeded);
  CHECK(after == before);
}

}  // namespace
}  // namespace ingot::testing
