// Runs the kernel tests on an emulated RISC-V core. It also defines the functions of libstdc++.a
// that its containers call. The console works through semihosting.
#include <doctest/doctest.h>

#include <cstdlib>
#include <new>
#include <string_view>

using ingot::testing::Context;
using ingot::testing::TestCase;

void Context::fail(const char* file, int line, const char* check) {
  std::printf("%s:%d: failed: %s\n", file, line, check);
  for (const Context* context = innermost_; context != nullptr; context = context->outer_)
    std::printf("  %s\n", context->text_.c_str());
  std::exit(1);
}

int main() {
  for (const TestCase* test = TestCase::first; test != nullptr; test = test->next) {
    // These have no variant on RISC-V to compare, and software floats make them slow.
    const std::string_view name = test->name;
    if (name.starts_with("float32") || name.starts_with("Winograd")) continue;
    std::puts(test->name);
    test->run();
  }
  CHECK(TestCase::first != nullptr);
  std::puts("Status: SUCCESS!");
}

void* operator new(std::size_t bytes) {
  void* const block = std::malloc(bytes + 1);
  CHECK(block != nullptr);
  return block;
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
void operator delete[](void* block) noexcept { std::free(block); }
void operator delete[](void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl58-cpp)
extern "C" void __cxa_pure_virtual() { FAIL("a pure virtual function was called"); }
void* __dso_handle = nullptr;

namespace std {
void __throw_bad_alloc() { FAIL("the heap is full"); }
void __throw_bad_array_new_length() { FAIL("an array is too long"); }
void __throw_length_error(const char* what) { FAIL(what); }
void __throw_logic_error(const char* what) { FAIL(what); }
void __throw_out_of_range_fmt(const char* what, ...) { FAIL(what); }
}  // namespace std
// NOLINTEND(bugprone-reserved-identifier, cert-dcl58-cpp)
