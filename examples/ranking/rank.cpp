// Ranks eight patients with the example model. The plan and its arena are in static memory.
//
//   ingot compile examples/ranking/ranking.onnx -o ranking.plan
//   rank ranking.plan

#include <ingot/kernels.h>
#include <ingot/runner.h>
#include <ingot/self_test.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>

namespace {

// Only the kernels in this table are linked. `ingot inspect` lists the kernels that a plan needs.
constexpr std::array kKernels{&ingot::kernels::bucketize_f32_i64, &ingot::kernels::copy,
                              &ingot::kernels::gather_i64, &ingot::kernels::matmul_f32};

// Each patient has four features: body mass index, blood pressure, HDL and log triglycerides.
constexpr std::size_t kPatients = 8;
constexpr std::array<float, kPatients * 4> kFeatures{32.1F, 101, 38, 4.8598F,  //
                                                     21.6F, 87,  70, 3.8918F,  //
                                                     30.5F, 93,  41, 4.6728F,  //
                                                     25.3F, 84,  40, 4.8903F,  //
                                                     23.0F, 101, 52, 4.2905F,  //
                                                     22.6F, 89,  61, 4.1897F,  //
                                                     22.0F, 90,  50, 3.9512F,  //
                                                     26.2F, 114, 56, 4.2485F};

// The plan is read from a file into `flash`. On a microcontroller it would be used in place in real
// flash, without a copy.
alignas(ingot::kAlignment) std::array<std::byte, std::size_t{64} * 1024> flash;
alignas(ingot::kAlignment) std::array<std::byte, std::size_t{2} * 1024> arena;

int report(ingot::Status status, const ingot::Plan* plan = nullptr) {
  std::array<char, 200> storage{};
  ingot::TextBuffer text(storage);
  ingot::describe(text, status, plan);
  std::fprintf(stderr, "error: %.*s\n", static_cast<int>(text.view().size()), storage.data());
  return 1;
}

int rank(std::span<const std::byte> bytes) {
  const auto plan = ingot::Plan::open(bytes, kKernels);
  if (!plan) return report(plan.error());
  auto runner = ingot::Runner::create(*plan, {.arena = arena});
  if (!runner) return report(runner.error());
  if (const auto status = ingot::self_test(*runner); !status) return report(status, &*plan);

  if (const auto status = runner->set_input(0, kFeatures); !status) return report(status);
  if (const auto status = runner->run(); !status) return report(status, &*plan);
  const std::span<const float> scores = runner->output<float>(0);

  std::array<std::size_t, kPatients> storage{};
  const auto order = std::span(storage).first(std::min(scores.size(), kPatients));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t patient) { return scores[patient]; });
  for (const std::size_t patient : order)
    std::printf("patient %zu: %5.2f\n", patient, scores[patient]);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::FILE* file = argc == 2 ? std::fopen(argv[1], "rb") : nullptr;
  if (file == nullptr) {
    std::fputs("usage: rank PLAN\n", stderr);
    return 2;
  }
  const std::size_t size = std::fread(flash.data(), 1, flash.size(), file);
  std::fclose(file);
  return rank(std::span(flash).first(size));
}
