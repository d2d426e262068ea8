// Runs one layer RUNS times in Ingot or in XNNPACK, so that arm.py can count the instructions. The
// layer has no activation.
//
//   run_layer RUNS PLAN                                     in Ingot
//   run_layer RUNS f32|i8 SIDE TAPS GROUPS INPUTS OUTPUTS   in XNNPACK
//
// SIDE and TAPS are the sides of the image and of the convolution's kernel. If TAPS is 0, the layer
// is a matmul with SIDE rows.
#include <ingot/kernels.h>
#include <ingot/mapping.h>
#include <ingot/runner.h>
#include <xnnpack.h>

#include <cmath>
#include <string>
#include <vector>

namespace {

bool run_ingot(int runs, const char* path) {
  const ingot::Mapping file = ingot::Mapping::of_file(path);
  const auto plan = ingot::Plan::open(file.bytes(), ingot::kernels::all());
  if (!plan) return false;
  const ingot::Mapping arena = ingot::Mapping::of_zeros(plan->arena_bytes());
  auto runner = ingot::Runner::create(*plan, {.arena = arena.bytes()});
  while (runner && runs > 0 && runner->run()) --runs;
  return runs == 0;
}

struct Layer {
  std::uint32_t side, taps, groups, inputs, outputs;
};

bool run_xnnpack(int runs, bool is_float, const Layer& layer) {
  const auto [side, taps, groups, inputs, outputs] = layer;
  const std::size_t in = std::size_t{groups} * inputs;
  const std::size_t out = std::size_t{groups} * outputs;
  const std::uint32_t pad = taps / 2;
  const std::vector<float> zeros((std::size_t{side} * side + out * (taps * taps + 1)) * in +
                                 XNN_EXTRA_BYTES);
  std::vector<float> result(std::size_t{side} * side * out);
  const auto* bytes = reinterpret_cast<const std::int8_t*>(zeros.data());
  const auto* bias = reinterpret_cast<const std::int32_t*>(zeros.data());
  auto* narrow = reinterpret_cast<std::int8_t*>(result.data());

  xnn_operator_t op = nullptr;
  int status = xnn_initialize(nullptr);
  if (taps == 0 && is_float) {
    status |= xnn_create_fully_connected_nc_f32(in, out, in, out, zeros.data(), zeros.data(),
                                                -INFINITY, INFINITY, 0, &op);
    status |= xnn_setup_fully_connected_nc_f32(op, side, zeros.data(), result.data(), nullptr);
  } else if (taps == 0) {
    status |= xnn_create_fully_connected_nc_qs8(in, out, in, out, 3, 0.05F, 0.01F, bytes, bias, 3,
                                                0.05F, -128, 127, 0, &op);
    status |= xnn_setup_fully_connected_nc_qs8(op, side, bytes, narrow, nullptr);
  } else if (is_float) {
    status |= xnn_create_convolution2d_nhwc_f32(pad, pad, pad, pad, taps, taps, 1, 1, 1, 1, groups,
                                                inputs, outputs, in, out, zeros.data(),
                                                zeros.data(), -INFINITY, INFINITY, 0, &op);
    status |=
        xnn_setup_convolution2d_nhwc_f32(op, 1, side, side, zeros.data(), result.data(), nullptr);
  } else {
    status |= xnn_create_convolution2d_nhwc_qs8(pad, pad, pad, pad, taps, taps, 1, 1, 1, 1, groups,
                                                inputs, outputs, in, out, 3, 0.05F, 0.01F, bytes,
                                                bias, 3, 0.05F, -128, 127, 0, &op);
    status |= xnn_setup_convolution2d_nhwc_qs8(op, 1, side, side, bytes, narrow, nullptr);
  }
  for (; runs > 0 && status == xnn_status_success; --runs) status = xnn_run_operator(op, nullptr);
  return status == xnn_status_success;
}

}  // namespace

int main(int argc, char** argv) {
  const auto number = [&](int at) { return static_cast<std::uint32_t>(std::stoul(argv[at])); };
  if (argc == 3) return run_ingot(std::stoi(argv[1]), argv[2]) ? 0 : 1;
  return argc == 8 && run_xnnpack(std::stoi(argv[1]), argv[2][0] == 'f',
                                  {number(3), number(4), number(5), number(6), number(7)})
             ? 0
             : 1;
}
