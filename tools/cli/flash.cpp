// `ingot flash` and `ingot rollback`: write a firmware image, or change a running board's boot
// plan.
#include "host/error.h"
#include "host/os/process.h"
#include "tools/cli/commands.h"
#include "tools/device/boards.h"
#include "tools/device/firmware.h"
#include "tools/device/placement.h"
#include "tools/device/verdict.h"
#include "tools/files/key_file.h"
#include "tools/files/output_files.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {
namespace {

// Shows the progress of an upload on standard error. On a terminal the bar is redrawn in place, and
// otherwise one line is printed for each quarter of the total.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t total) : total_(total) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (is_terminal_ && shown_ != 0 && shown_ != total_) std::fputc('\n', stderr);
  }

  void show(std::size_t done) {
    constexpr std::size_t kWidth = 40;
    done = std::min(done, total_);  // A trailer may follow the plan.
    if (done == shown_) return;
    if (!is_terminal_ && done * 4 / total_ == shown_ * 4 / total_) return;
    shown_ = done;
    fmt::print(stderr, "{}[{:.<{}}] {:3}% of {} bytes{}", is_terminal_ ? "\r" : "",
               std::string(done * kWidth / total_, '#'), kWidth, done * 100 / total_,
               with_commas(total_), is_terminal_ && done != total_ ? "" : "\n");
  }

 private:
  std::size_t total_;
  std::size_t shown_ = 0;
  bool is_terminal_ = is_terminal(stderr);
};

void write_image(const FlashCommand& command, const Plan& plan) {
  check_is_another_file(command.image, command.plan, "image", "plan", "--output");
  // An earlier image is recognised by the plan identifier "INGT", which Intel HEX spells in hex.
  check_replaces_only("image", command.image, "--output", [](std::string_view text) {
    return text.find(text.starts_with(':') ? "494E4754" : "INGT") != std::string_view::npos;
  });
  if (!command.allows_unchecked)
    require_every_step_checked(plan, /*monitor_runs_probes=*/true, ", or give --allow-unchecked");
  std::filesystem::path monitor = command.monitor;
  if (monitor.empty()) {
    const Board& board = find_board(command.board);
    require(board.is_bare_metal(),
            "{} has no image; copy the plan to it, or update it with --via 'ssh BOARD "
            "ingot-monitor FILE'",
            board.name);
    monitor = find_monitor(board);
  }
  const Firmware firmware(monitor);
  const Image image = firmware.image_with(plan, command.device.trailer);
  if (!firmware.has_key() && !command.device.trailer.empty()) note(kNoKeyNote);
  const bool is_hex = command.image.extension() == ".hex";
  write_files({{OutputFile{command.image, is_hex ? to_intel_hex(image) : to_binary(image)}}});
  print("{}: the monitor and {}, from address {:#010x}\n", command.image.string(),
        command.plan.string(), image.begin()->first);
}

void update(const FlashCommand& command, const Plan& plan) {
  ProgressBar bar(plan.bytes().size());
  LinePrinter tap(stdout);
  const bool is_new = update_board(
      plan, command.device, command.allows_unchecked, [&](std::size_t sent) { bar.show(sent); },
      tap);
  print("# the board now boots {}{}\n", command.plan.string(), is_new ? "" : ", as it did before");
}

}  // namespace

void execute(FlashCommand command) {
  const PlanFile plan(command.plan);
  command.device.trailer = trailer_of(plan.file());
  require(plan->has_self_test(),
          "{} has no self-test, and a board keeps only a plan that passes one; compile it without "
          "--no-self-test",
          command.plan.string());
  try {
    command.image.empty() ? update(command, *plan) : write_image(command, *plan);
  } catch (const Error& error) {
    fail("cannot flash {}: {}", command.plan.string(), error.what());
  }
}

void execute(const RollBackCommand& command) {
  if (roll_back(command.device)) return print("The board now boots its earlier plan.\n");
  print(
      "The board has undone its last update. Its monitor is too old to tell whether that update "
      "had changed the plan.\n");
}

}  // namespace ingot::tools
