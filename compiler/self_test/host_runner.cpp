// Runs single steps on the host, and applies the perturbations that simulate other machines'
// rounding.
#include "compiler/self_test/host_runner.h"

#include <algorithm>
#include <cstring>

#include "compiler/self_test/noise.h"
#include "format/schema.h"
#include "kernels/control/cursor.h"

namespace ingot {
namespace {

void move_floats(std::span<std::byte> floats, Perturbation& perturbation) {
  const std::uint32_t flip = perturbation.direction < 0 ? UINT32_MAX : 0;
  const auto move = [flip](std::byte* bytes, std::size_t count, const std::uint32_t* noise) {
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t bits = 0;
      std::memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
      const std::uint32_t units = 23 + (noise[i] & 15) + (noise[i] >> 4 & 7);
      const std::uint32_t negates = (0 - (noise[i] >> 31)) ^ flip;
      // Floats with the lowest or the highest normal exponent are left unchanged, so that no normal
      // value becomes subnormal or infinite.
      const auto exponent = static_cast<std::int32_t>(bits >> 23 & 0xFF);
      bits += exponent > 1 && exponent < 254 ? (units ^ negates) - negates : 0;
      bits &= exponent == 0 ? 0x8000'0000 : UINT32_MAX;
      std::memcpy(bytes + i * sizeof bits, &bits, sizeof bits);
    }
  };
  for_each_noisy_piece(floats, perturbation.dice, move);
}

}  // namespace

std::launch launch_policy(const Plan& plan, std::size_t runners) {
  constexpr std::uint64_t kWorthThreads = 1'000'000;
  constexpr std::size_t kMostExtraBytes = 48 << 20;
  const std::size_t bytes = plan.arena_bytes() + plan.state_bytes() + plan.external_bytes();
  return plan.work() >= kWorthThreads && (runners - 1) * bytes <= kMostExtraBytes
             ? std::launch::async | std::launch::deferred
             : std::launch::deferred;
}

HostRunner::HostRunner(const Plan& plan, const Program& program)
    : program_(program),
      arena_(plan.arena_bytes()),
      state_(plan.state_bytes()),
      external_(plan.external_bytes()),
      portable_(create(plan, Isa::kPortable)),
      exact_(create(plan, is_slow_to_run(plan) ? best_isa() : Isa::kPortable)),
      holds_rounded_(program.buffers.size()) {
  for (const Step& step : program.steps) holds_rounded_[step.output.buffer] = true;
  for (const Step& step : program.steps) {
    if (step.precision != Precision::kRounds) holds_rounded_[step.output.buffer] = false;
  }
  for (const ProgramPort& port : program.inputs) holds_rounded_[port.data.buffer] = false;
}

Runner HostRunner::create(const Plan& plan, Isa isa) {
  return *Runner::create(plan,
                         {.arena = arena_, .state = state_, .external = external_, .isa = isa});
}

Status HostRunner::run(std::uint32_t step, Perturbation* perturbation) {
  const Precision precision = program_.steps[step].precision;
  if (precision == Precision::kRounds && perturbation != nullptr)
    return run_perturbed(step, *perturbation);
  if (precision != Precision::kMoves || exact_.isa() == Isa::kPortable)
    return portable_.run_steps({step, step + 1});
  std::ranges::copy(portable_.read(cursor_operand()), exact_.write(cursor_operand()).begin());
  const Status status = exact_.run_steps({step, step + 1});
  std::ranges::copy(exact_.read(cursor_operand()), portable_.write(cursor_operand()).begin());
  // Clear the scratch, because what a SIMD kernel leaves in it depends on the host's CPU.
  if (const fb::Operand* scratch = at(exact_.plan().root().steps(), step).scratch())
    std::ranges::fill(exact_.write(*scratch), std::byte{0});
  return status;
}

HostRunner::Turn HostRunner::find_turn(std::uint32_t index) const {
  const Step& step = program_.steps[index];
  if (step.to_end == 0) return {step};
  const FoldedBands& folded = *program_.steps[index + step.to_end].folded;
  const std::uint32_t turn = turn_at(portable_.read(cursor_operand()).data());
  const fb::Band& band = folded.table.bands[folded.table.order.at(turn)];
  return band.to_end() == step.to_end ? Turn{folded.turns[turn], band} : Turn{step};
}

Status HostRunner::run_perturbed(std::uint32_t step, Perturbation& perturbation) {
  const fb::Step& placed = at(portable_.plan().root().steps(), step);
  const auto [own, band] = find_turn(step);
  const std::vector<std::optional<Access>>& inputs = own.inputs;
  const auto bytes_of = [&](const fb::Operand& operand, std::int32_t shift, const Access& access) {
    return portable_.write(shifted(operand, shift, Extent::of<std::byte>(access.bytes)));
  };
  const std::span<std::byte> output = bytes_of(*placed.output(), band.output_shift(), own.output);
  std::array<std::span<std::byte>, kMaxInputs> to_restore;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::optional<Access>& input = inputs[i];
    if (!input || program_.buffers[input->buffer].constant ||
        program_.buffers[input->buffer].type != Type::kFloat32 ||
        (perturbation.has_moved_earlier_steps && holds_rounded_[input->buffer]))
      continue;
    const std::span<std::byte> floats =
        bytes_of(at(placed.inputs(), i), shift_of_input(band, i), *input);
    if (floats.data() != output.data()) {
      to_restore[i] = floats;
      saved_inputs_[i].assign(floats.begin(), floats.end());
    }
    move_floats(floats, perturbation);
  }
  const Status status = portable_.run_steps({step, step + 1});
  // Restore the inputs in reverse order, because two of them may overlap, and the later one was
  // then saved after the earlier one had been perturbed.
  for (std::size_t i = kMaxInputs; i-- > 0;)
    std::copy_n(saved_inputs_[i].begin(), to_restore[i].size(), to_restore[i].begin());
  move_floats(output, perturbation);
  return status;
}

}  // namespace ingot
