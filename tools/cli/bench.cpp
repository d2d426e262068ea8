// `ingot bench`: times whole runs of a plan and each of its steps.
#include <algorithm>
#include <chrono>

#include "host/error.h"
#include "tools/cli/commands.h"
#include "tools/cli/data_sets.h"
#include "tools/files/key_file.h"
#include "tools/files/plan_file.h"
#include "tools/report/json.h"
#include "tools/report/timings.h"

namespace ingot::tools {
namespace {

// How long to repeat a measurement. If `runs` is not zero, there are exactly that many runs.
// Otherwise runs continue until `seconds` have passed and at least `least_runs` are done.
struct Budget {
  std::size_t runs = 0;
  double seconds = 0;
  std::size_t least_runs = 1;
};

template <typename Body>
void repeat(const Budget& budget, Body body) {
  constexpr std::size_t kMostRuns = 100'000;  // More runs would not change the median.
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::duration<double>(budget.seconds);
  const auto wants_more = [&](std::size_t done) {
    if (budget.runs != 0) return done < budget.runs;
    return done < budget.least_runs || (done < kMostRuns && Clock::now() < end);
  };
  for (std::size_t done = 0; wants_more(done); ++done) body();
}

Timings::Spread spread_of(std::vector<double> times) {
  std::ranges::sort(times);
  const std::size_t count = times.size();
  return {count, times.front(), (times[(count - 1) / 2] + times[count / 2]) / 2};
}

Timings measure(const BenchCommand& command, const Plan& plan) {
  std::vector<std::vector<Tensor>> sets;
  if (command.data.empty()) {
    require(plan.has_self_test(), "{} has no self-test to take inputs from; give --data DIR",
            command.plan.string());
  } else {
    for (const auto& set : find_sets(command.data))
      sets.push_back(read_set(plan, Side::kInput, set));
  }
  Device device(plan, command.device);
  if (device.is_in_ram()) {
    note(
        "the plan lies in RAM, because the spare slot holds the rollback; from flash it may be "
        "slower");
  }
  // Each run takes the next input set, so that table look-ups do not always hit the cache.
  std::size_t turn = 0;
  const auto write_inputs = [&] {
    sets.empty() ? device.write_test_inputs() : device.write_inputs(sets[turn++ % sets.size()]);
  };
  const auto time_run = [&] {
    write_inputs();
    return device.run();
  };

  // A microcontroller's counts hardly vary and its runs are slow, so by default run each set once.
  const std::size_t runs =
      command.runs == 0 && device.counter() ? std::max<std::size_t>(sets.size(), 1) : command.runs;
  // Time the first run separately, since some drivers compile shaders only on first use.
  const double first_us = device.counter() ? 0 : time_run();
  // Warm up the caches, and let the CPU reach its full clock rate.
  if (!device.counter()) repeat({.seconds = command.seconds / 10}, time_run);
  std::vector<double> whole;
  repeat({runs, command.seconds, 5}, [&] { whole.push_back(time_run()); });

  // Time the steps in a separate pass, because stopping after each step slows a run.
  const bool is_on_gpu = device.setup().backend == "vulkan";
  std::vector<std::vector<double>> steps(command.skips_steps ? 0 : plan.step_count());
  if (!steps.empty())
    repeat({runs, command.seconds / 4, 3}, [&] {
      std::vector<std::optional<double>> stamped(steps.size());
      if (is_on_gpu) {
        write_inputs();
        stamped = device.profile();
      }
      const bool lacks_some = std::ranges::count(stamped, std::optional<double>()) != 0;
      write_inputs();
      // A step in a loop gets the time of all its turns, and a step that is skipped gets none.
      for (std::size_t i = 0; i < steps.size(); ++i) steps[i].push_back(stamped[i].value_or(0));
      for (std::uint32_t i = 0; lacks_some && i < steps.size(); i = device.next_step()) {
        const double us = device.run_steps({i, i + 1});
        if (!stamped[i]) steps[i].back() += us;
      }
    });

  Timings timings{.setup = device.setup(),
                  .is_emulated = !command.device.board.empty(),
                  .counter = device.counter(),
                  .stack_bytes = device.stack_bytes(),
                  .load_us = device.load_us(),
                  .first_us = first_us,
                  .whole = spread_of(whole)};
  for (std::vector<double>& times : steps) timings.steps.push_back(spread_of(std::move(times)));
  return timings;
}

std::string cost_text(const Timings& timings, double us) {
  if (const auto& counter = timings.counter)
    return fmt::format("{} {}", with_commas(counter->count(us)), counter->unit);
  return us < 10'000 ? fmt::format("{:.2f} us", us) : fmt::format("{:.2f} ms", us / 1000);
}

void print_timings(const Plan& plan, const Timings& timings) {
  print("{} on {}\n", count_of(timings.whole.runs, "run"), describe(timings.setup));
  std::vector<Row> totals{{"load", cost_text(timings, timings.load_us)},
                          {"fastest", cost_text(timings, timings.whole.min_us)},
                          {"median", cost_text(timings, timings.whole.median_us)}};
  if (!timings.counter)
    totals.insert(totals.begin() + 1, {"first", cost_text(timings, timings.first_us)});
  if (timings.stack_bytes) totals.push_back({"stack", count_of(*timings.stack_bytes, "byte")});
  print_table("<>", std::move(totals));
  if (timings.steps.empty()) return;
  double total_us = 0;
  for (const Timings::Spread& step : timings.steps) total_us += step.median_us;
  std::vector<Row> rows;
  for (std::size_t i = 0; i < plan.step_count(); ++i) {
    const double us = timings.steps[i].median_us;
    rows.push_back({std::to_string(i), std::string(plan.step(i).kernel->name),
                    cost_text(timings, us),
                    fmt::format("{:.1f}%", total_us > 0 ? 100 * us / total_us : 0),
                    std::string(plan.step(i).name)});
  }
  print("\nsteps, {} (kernel, median, share, name)\n",
        timings.setup.backend == "vulkan" ? "by the GPU's timestamps where it has them"
                                          : "each timed alone");
  print_table("><>><", std::move(rows));
}

}  // namespace

void execute(BenchCommand command) {
  PlanFile plan(command.plan);
  command.device.trailer = trailer_of(plan.file());
  plan.select(command.entry);
  const Timings timings = measure(command, *plan);
  if (command.json) {
    print("{}\n", to_json(*plan, timings));
  } else {
    print_timings(*plan, timings);
  }
  if (timings.is_emulated) {
    note(timings.counter ? "an emulator counts instructions, which are not cycles or time"
                         : "these times are an emulator's, and mean nothing for a real board");
  }
  if (plan->has_shaders() && timings.setup.backend == "cpu" &&
      command.device.backend == monitor::Backend::kAuto) {
    note(fmt::format("the plan's shaders were not used: {}", timings.setup.gpu));
  }
}

}  // namespace ingot::tools
