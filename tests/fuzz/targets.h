// Declares the fuzz targets. Each accepts arbitrary bytes, and must neither crash nor run for long.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace ingot::fuzz {

struct Target {
  std::string_view name;
  void (*run)(std::span<const std::byte> data);
};

// The targets `run_plan` and `run_monitor` need only device code, so they are also built as 32-bit
// programs.
void run_plan(std::span<const std::byte> data);
void run_monitor(std::span<const std::byte> data);

void compile_onnx(std::span<const std::byte> data);
void compile_tflite(std::span<const std::byte> data);
void read_npy(std::span<const std::byte> data);
void read_csv(std::span<const std::byte> data);

inline constexpr Target kTargets[] = {
    {"plan", run_plan},     {"monitor", run_monitor},
#if defined(INGOT_FUZZ_HOST)
    {"onnx", compile_onnx}, {"tflite", compile_tflite}, {"npy", read_npy}, {"csv", read_csv},
#endif
};

}  // namespace ingot::fuzz
