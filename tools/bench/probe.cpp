// Measures what the benchmark cannot measure from Python, and prints the results as JSON.
//
//   ingot-probe          the core's peak multiply-add rate and its memory bandwidth
//   ingot-probe --peak   only the peak multiply-add rate
//   ingot-probe PLAN     the time to load the plan, the time of its first run, and the peak memory
#include <ingot/kernels.h>
#include <ingot/mapping.h>
#include <ingot/self_test.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>

namespace {

template <typename Work>
double microseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

template <typename Work>
double median_microseconds(Work work) {
  std::array<double, 21> times{};
  for (double& time : times) time = microseconds(work);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

#if defined(__x86_64__)
#define EACH_SUM(instruction) ".irp i,2,3,4,5,6,7,8,9,10,11,12,13\n" instruction "\n.endr"
#define SUMS                                                                                \
  "xmm0", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", \
      "xmm12", "xmm13"
#else
#define EACH_SUM(instruction) ".irp i,16,17,18,19,20,21,22,23,24,25,26,27\n" instruction "\n.endr"
#define SUMS \
  "v0", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27"
#endif

// Measures the core's peak GFLOP/s with twelve independent chains of fused multiply-adds, in the
// widest vector registers that support them. Returns zero on an x86 CPU that has only SSE.
double peak_gflops() {
  constexpr int kTurns = 400'000;
  const ingot::Isa isa = ingot::best_isa();
  const double us = median_microseconds([&] {
#if defined(__x86_64__)
    if (isa == ingot::Isa::kSse) return;
    asm volatile("vzeroall" ::: SUMS, "xmm1", "xmm14", "xmm15");
    for (int i = 0; i < kTurns && isa == ingot::Isa::kAvx512; ++i)
      asm volatile(EACH_SUM("vfmadd231ps %%zmm0, %%zmm0, %%zmm\\i")::: SUMS);
    for (int i = 0; i < kTurns && isa == ingot::Isa::kAvx2; ++i)
      asm volatile(EACH_SUM("vfmadd231ps %%ymm0, %%ymm0, %%ymm\\i")::: SUMS);
    asm volatile("vzeroupper");
#else
    for (int i = 0; i < kTurns; ++i)
      asm volatile(EACH_SUM("fmla v\\i\\().4s, v0.4s, v0.4s")::: SUMS);
#endif
  });
  const int lanes = isa == ingot::Isa::kAvx512 ? 16
                    : isa == ingot::Isa::kAvx2 ? 8
                    : isa == ingot::Isa::kSse  ? 0
                                               : 4;
  return 2e-3 * 12 * lanes * kTurns / us;
}

int measure_core(bool has_memory) {
  const ingot::Mapping memory = ingot::Mapping::of_zeros(has_memory ? 256 << 20 : 1);
  std::ranges::fill(memory.bytes(), std::byte{1});
  bool is_found = false;
  const double us = median_microseconds([&] {
    asm volatile("" ::: "memory");
    is_found |= std::memchr(memory.bytes().data(), 0, memory.bytes().size()) != nullptr;
  });
  std::printf("{\"gflops\": %.1f, \"gb_per_s\": %.1f}\n", peak_gflops(),
              1e-3 * static_cast<double>(memory.bytes().size()) / us);
  return is_found ? 1 : 0;
}

long peak_resident_kib() {
  long kib = 0;
  std::array<char, 256> line{};
  std::FILE* status = std::fopen("/proc/self/status", "r");
  if (status == nullptr) return 0;
  while (std::fgets(line.data(), line.size(), status) != nullptr) {
    if (std::string_view(line.data()).starts_with("VmHWM:"))
      kib = std::strtol(&line[6], nullptr, 10);
  }
  std::fclose(status);
  return kib;
}

int measure_plan(const char* path) {
  ingot::Mapping file;
  ingot::Mapping memory;
  std::optional<ingot::Runner> runner;
  const double load_us = microseconds([&] {
    file = ingot::Mapping::of_file(path);
    const auto plan = ingot::Plan::open(file.bytes(), ingot::kernels::all());
    if (!plan) return;
    memory = ingot::Mapping::of_zeros(plan->arena_bytes() + plan->state_bytes() + 4096);
    ingot::Arena arena(memory.bytes());
    if (const auto created = ingot::Runner::create(*plan, arena)) runner = *created;
  });
  bool has_run = false;
  const double first_us =
      microseconds([&] { has_run = runner && write_test_inputs(*runner) && runner->run(); });
  if (!has_run) {
    std::fprintf(stderr, "error: %s does not pass `ingot selftest`\n", path);
    return 1;
  }
  std::printf("{\"load_us\": %.1f, \"first_us\": %.1f, \"resident_kib\": %ld}\n", load_us, first_us,
              peak_resident_kib());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && argv[1] != std::string_view("--peak")) return measure_plan(argv[1]);
  return measure_core(argc == 1);
}
