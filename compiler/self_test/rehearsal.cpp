// Makes the reference run and the perturbed runs of a rehearsal, and turns their results into
// fingerprints with tolerances.
#include "compiler/self_test/rehearsal.h"

#include <algorithm>
#include <cmath>

#include "compiler/self_test/host_runner.h"
#include "compiler/self_test/sketch.h"
#include "runtime/probe.h"

namespace ingot {
namespace {

// A summary of one step's result, or of one of the plan's outputs, in one run.
struct Observation {
  StridedBytes runs;
  bool is_float = false;
  // The hash of the bytes. A perturbed run does not compute it for floats.
  std::uint32_t hash = 0;
  Sketch sketch;
  // The digest of a float result. Only the reference run computes it.
  FloatDigest digest;
  // A hash of the steps that had run by then, which tells whether two runs took the same way.
  std::uint32_t path = 0;
  bool is_reached = true;
};

// The record of one or more consecutive runs of the plan, starting from its initial state. All of
// them are either unperturbed, as the reference, or perturbed.
struct RunRecord {
  Status status;
  // In order: each step and each output of the first run, each step and each output of the second
  // run, and then each step that writes the state, as the second run left it.
  std::vector<Observation> observations;
  bool has_second_run = false;
  bool second_run_differs = false;
  // The remaining members are used only from the reference run.
  std::uint32_t stream_runs = 0;
  std::uint32_t stream_hash = 0;
  std::vector<std::vector<Sample>> samples;
};

bool writes_state(const Program& program, const Step& step) {
  return program.buffers[step.output.buffer].home == Buffer::Home::kState;
}

class RunRecorder {
 public:
  // If `perturbation` is empty, this performer makes the reference run.
  RunRecorder(const Plan& plan, const Program& program, std::optional<Perturbation> perturbation)
      : host_(plan, program), program_(program), perturbation_(perturbation) {}

  RunRecord perform(const WriteInputs& write_inputs) && {
    Runner& runner = host_.runner();
    result_.status = run(write_inputs, 0, /*is_observed=*/true);
    result_.has_second_run =
        result_.status && (runner.plan().state_bytes() != 0 || runner.plan().length_count() != 0) &&
        run(write_inputs, 1, true);
    if (!result_.has_second_run) return std::move(result_);
    for (std::uint32_t i = 0; i < program_.steps.size(); ++i) {
      if (writes_state(program_, program_.steps[i])) observe_step(i);
    }
    if (runner.plan().state_bytes() == 0) return std::move(result_);
    const std::uint32_t second = digest_outputs_and_state(runner);
    stream(write_inputs);
    runner.reset();
    result_.second_run_differs =
        run(write_inputs, 1, false) && digest_outputs_and_state(runner) != second;
    return std::move(result_);
  }

 private:
  // Makes up to 40 more runs and hashes their outputs and state. These runs fill a streaming
  // model's history buffers and make its counters wrap. Only a plan whose steps are all exact gets
  // them, because rounding errors would grow from run to run.
  void stream(const WriteInputs& write_inputs) {
    const auto is_exact = [](const Step& step) { return step.precision == Precision::kMoves; };
    if (!std::ranges::all_of(program_.steps, is_exact)) return;
    constexpr std::uint64_t kMostRuns = 40;
    constexpr std::uint64_t kMostWork = 1 << 21;
    const Plan& plan = host_.runner().plan();
    const std::uint64_t runs = std::min(kMostRuns, kMostWork / (plan.work() + plan.state_bytes()));
    for (; result_.stream_runs < runs && run(write_inputs, 2 + result_.stream_runs, false);
         ++result_.stream_runs)
      result_.stream_hash =
          chain_hash(result_.stream_hash, digest_outputs_and_state(host_.runner()));
  }

  // Makes run `number` of the plan. The inputs and the perturbation's random numbers depend only on
  // `number`, so if a run is repeated, only the state can change its results.
  Status run(const WriteInputs& write_inputs, std::uint32_t number, bool is_observed) {
    write_inputs(host_.runner(), number);
    std::optional<Perturbation> perturbation = perturbation_;
    if (perturbation && number != 0) perturbation->dice = Random(perturbation->dice.next());
    const bool takes_samples = number == 0 && !perturbation;
    if (takes_samples) {
      for (const Step& step : program_.steps) result_.samples.emplace_back(step.inputs.size());
    }
    // Each step is observed the first time that it runs, or else when the run has passed it by.
    std::size_t seen = 0;
    const auto pass_by = [&](std::size_t end) {
      for (; is_observed && seen < end; ++seen)
        result_.observations.push_back(
            {.runs = program_.steps[seen].written, .path = path_, .is_reached = false});
    };
    for (std::uint32_t i = 0; i < program_.steps.size();) {
      if (i > seen && i > seen + program_.steps[seen].to_end) pass_by(i);
      if (takes_samples && seen == i) sample_inputs(i);
      const Status status = host_.run(i, perturbation ? &*perturbation : nullptr);
      if (!status) return status;
      path_ = 1'000'003 * path_ + i;
      if (is_observed && seen == i) observe_step(static_cast<std::uint32_t>(seen++));
      i = status.step != Status::kNoStep ? status.step : i + 1;
    }
    pass_by(program_.steps.size());
    if (is_observed) observe_outputs();
    return {};
  }

  void sample_inputs(std::uint32_t index) {
    const Step& step = program_.steps[index];
    const fb::Step& placed = at(host_.runner().plan().root().steps(), index);
    std::vector<Sample>& samples = result_.samples[index];
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      const std::optional<Access>& input = step.inputs[i];
      if (!input || program_.buffers[input->buffer].constant) continue;
      samples[i] = take_sample(host_.runner().read(at(placed.inputs(), i)),
                               program_.buffers[input->buffer].type, step.can_fail);
    }
  }

  void observe(std::span<const std::byte> bytes, StridedBytes runs, Type type) {
    Observation& seen = result_.observations.emplace_back(runs, type == Type::kFloat32);
    seen.path = path_;
    if (!perturbation_ || !seen.is_float) seen.hash = digest_bytes(bytes, runs);
    if (!seen.is_float) return;
    seen.sketch = Sketch(bytes, runs);
    if (!perturbation_)
      seen.digest = digest_floats(bytes, runs, exponent_above(seen.sketch.largest()));
  }

  void observe_step(std::uint32_t index) {
    const Step& step = program_.steps[index];
    observe(host_.runner().step_bytes(index), step.written,
            program_.buffers[step.output.buffer].type);
  }

  void observe_outputs() {
    for (std::size_t i = 0; i < program_.outputs.size(); ++i)
      observe(host_.runner().output_bytes(i), {}, program_.outputs[i].type.element);
  }

  HostRunner host_;
  const Program& program_;
  std::optional<Perturbation> perturbation_;
  RunRecord result_;
  std::uint32_t path_ = 0;
};

// Returns the number of perturbed runs: usually four, or none if no step rounds. They come in pairs
// with opposite perturbations, to find a threshold on either side of a value. A plan that is slow
// to run gets one pair, or a single run if no step compares floats or turns them into integers.
std::uint32_t count_perturbed_runs(const Plan& plan, const Program& program) {
  if (std::ranges::count(program.steps, Precision::kRounds, &Step::precision) == 0) return 0;
  if (!is_slow_to_run(plan)) return 4;
  const auto has_edges = [&](const Step& step) {
    const bool reads_floats = std::ranges::any_of(step.inputs, [&](const auto& input) {
      return input && program.buffers[input->buffer].type == Type::kFloat32;
    });
    return reads_floats &&
           (step.edges || program.buffers[step.output.buffer].type != Type::kFloat32) &&
           step.precision == Precision::kMoves;
  };
  return std::ranges::any_of(program.steps, has_edges) ? 2 : 1;
}

// Makes all the runs of a rehearsal. The result has the perturbed runs first and the reference run
// last.
std::vector<RunRecord> perform_all(const Plan& plan, const Program& program,
                                   const WriteInputs& write_inputs) {
  const std::uint32_t perturbed_runs = count_perturbed_runs(plan, program);
  std::vector<std::future<RunRecord>> futures;
  for (std::uint32_t run = 0; run <= perturbed_runs; ++run) {
    std::optional<Perturbation> perturbation;
    if (run < perturbed_runs)
      perturbation = Perturbation{Random(run / 2 + 1), run % 2 == 0 ? 1 : -1, true};
    futures.push_back(std::async(launch_policy(plan, perturbed_runs + 1), [&, perturbation] {
      return RunRecorder(plan, program, perturbation).perform(write_inputs);
    }));
  }
  std::vector<RunRecord> records;
  records.reserve(futures.size());
  for (std::future<RunRecord>& future : futures) records.push_back(future.get());
  return records;
}

// How far a buffer's contents may differ on another machine: not at all, by rounding errors, or by
// any amount.
enum class Trust : std::uint8_t { kSameBits, kNearby, kUnknown };

// Turns the observations of the reference run into fingerprints, one for each call of `next`. The
// perturbed runs determine the tolerances.
class Fingerprinter {
 public:
  Fingerprinter(const RunRecord& reference, const std::vector<RunRecord>& perturbed)
      : reference_(reference), perturbed_(perturbed) {}

  // Returns the fingerprint of the next observation. `trust` says how far that result may differ on
  // another machine, and is updated. It becomes kUnknown, and the result stays unchecked, if the
  // runs disagree in a way that no tolerance covers.
  fb::FingerprintT next(Trust& trust) {
    const Observation& seen = reference_.observations[next_];
    bool is_stable = true;
    double distance = 0;
    for (const RunRecord& record : perturbed_) {
      const Observation& other = record.observations[next_];
      has_forked_ |= other.path != seen.path;
      if (has_forked_ || !seen.is_reached) continue;
      is_stable &=
          seen.is_float ? seen.sketch.has_same_nonfinite(other.sketch) : seen.hash == other.hash;
      distance = std::max(distance, seen.sketch.distance_to(other.sketch));
    }
    ++next_;
    fb::FingerprintT print{.check = fb::Check::Unchecked,
                           .run_bytes = seen.runs.run_bytes,
                           .stride_bytes = seen.runs.stride_bytes};
    if (!is_stable || has_forked_) trust = Trust::kUnknown;
    if (!seen.is_reached && !has_forked_) trust = Trust::kSameBits;
    if (trust == Trust::kUnknown || !seen.is_reached) return print;
    if (trust == Trust::kSameBits || !seen.is_float) {
      trust = Trust::kSameBits;
      print.check = fb::Check::Bytes;
      print.hash = seen.hash;
      return print;
    }
    // One perturbed run or one pair gives only a single sample of the distance, which can be near
    // zero by chance if the tensor is small. So set a minimum distance. The looser tolerance is
    // acceptable, because a probe also checks the step closely.
    if (perturbed_.size() <= 2) distance = std::max(distance, 0x1p-13 * seen.sketch.largest());
    const int exponent = exponent_above(seen.sketch.largest());
    const double tolerance = tolerance_for(distance, seen.sketch.count(), exponent);
    print.check = fb::Check::Floats;
    print.hash = seen.digest.hash;
    print.exponent = static_cast<std::int16_t>(exponent);
    print.sum = seen.digest.sum;
    print.tolerance =
        static_cast<std::uint64_t>(std::min(FloatDigest::kMaxWeight * tolerance, 0x1p63));
    return print;
  }

  // Leaves all later results unchecked, because another machine may take another way from here.
  void fork() { has_forked_ = true; }
  bool is_next_reached() const { return reference_.observations[next_].is_reached; }

 private:
  const RunRecord& reference_;
  const std::vector<RunRecord>& perturbed_;
  std::size_t next_ = 0;
  bool has_forked_ = false;
};

struct RunPrints {
  std::vector<fb::FingerprintT> steps;
  std::vector<fb::FingerprintT> outputs;
  std::size_t skipped_steps = 0;
};

// Returns the fingerprints of one run's steps and outputs. `trust_in` has an entry for each buffer,
// and is updated step by step. At the end, each state buffer takes the trust of its new value,
// ready for the next run.
RunPrints fingerprint_run(const Program& program, Fingerprinter& prints,
                          std::vector<Trust>& trust_in) {
  RunPrints run;
  std::vector<const Step*> open;
  for (const Step& step : program.steps) {
    Trust trust = step.precision == Precision::kMoves ? Trust::kSameBits : Trust::kNearby;
    for (const std::optional<Access>& input : step.inputs)
      trust = std::max(trust, input ? trust_in[input->buffer] : Trust::kSameBits);
    run.skipped_steps += prints.is_next_reached() ? 0U : 1U;
    run.steps.push_back(prints.next(trust));
    trust_in[step.output.buffer] = std::max(trust_in[step.output.buffer], trust);
    if (step.role != Step::Role::kPlain && trust == Trust::kUnknown) prints.fork();
    if (step.role == Step::Role::kBegin) open.push_back(&step);
    if (step.role != Step::Role::kEnd) continue;
    // Later turns may spread the least trusted value of a loop to all the others.
    const std::span<const Step> body(open.back(), step.most_turns > 1 ? &step : open.back());
    for (const Step& inner : body) trust = std::max(trust, trust_in[inner.output.buffer]);
    for (const Step& inner : body) trust_in[inner.output.buffer] = trust;
    open.pop_back();
  }
  for (const ProgramPort& port : program.outputs)
    run.outputs.push_back(prints.next(trust_in[port.data.buffer]));
  for (std::size_t i = 0; i < program.buffers.size(); ++i) {
    if (const std::optional<std::size_t> replaced = program.buffers[i].replaces)
      trust_in[*replaced] = trust_in[i];
  }
  return run;
}

}  // namespace

Rehearsal rehearse(const Plan& plan, const Program& program, const WriteInputs& write_inputs) {
  std::vector<RunRecord> perturbed = perform_all(plan, program, write_inputs);
  RunRecord reference = std::move(perturbed.back());
  perturbed.pop_back();
  if (!reference.status) return {.status = reference.status};
  for (const RunRecord& record : perturbed) {
    if (!record.status) return {.status = record.status};
    reference.has_second_run &= record.has_second_run;
    reference.second_run_differs &= record.second_run_differs;
  }

  Rehearsal result{.samples = std::move(reference.samples)};
  Fingerprinter prints(reference, perturbed);
  std::vector<Trust> trust_in(program.buffers.size(), Trust::kSameBits);
  RunPrints first = fingerprint_run(program, prints, trust_in);
  result.steps = std::move(first.steps);
  result.outputs = std::move(first.outputs);
  result.unchecked_steps = static_cast<std::size_t>(
      std::ranges::count(result.steps, fb::Check::Unchecked, &fb::FingerprintT::check));
  result.skipped_steps = first.skipped_steps;
  result.has_nonfinite_output = std::ranges::any_of(result.outputs, has_nonfinite);
  if (!reference.has_second_run) return result;

  result.second_run_differs = reference.second_run_differs;
  result.stream_runs = reference.stream_runs;
  result.stream_hash = reference.stream_hash;
  result.second_run = fingerprint_run(program, prints, trust_in).outputs;
  for (const Step& step : program.steps) {
    if (writes_state(program, step))
      result.second_run.push_back(prints.next(trust_in[step.output.buffer]));
  }
  return result;
}

}  // namespace ingot
