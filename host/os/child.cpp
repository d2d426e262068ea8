// Implements `Child` with libuv. Each child has an event loop, which runs only while a call waits.
#include "host/os/child.h"

#include <uv.h>

#include <algorithm>
#include <array>
#include <utility>

#include "host/os/held_signals.h"
#include "host/os/process_tree.h"

namespace ingot {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

struct Child::Process {
  struct Exit {
    std::int64_t status;
    int signal;
  };

  Process() {
    process_tree::prepare();
    if (const int error = uv_loop_init(&loop))
      fail("cannot start a program: {}", uv_strerror(error));
    loop.data = this;
    uv_timer_init(&loop, &timer);
    uv_pipe_init(&loop, &input, 0);
    uv_pipe_init(&loop, &output, 0);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    uv_walk(&loop, [](uv_handle_t* each, void*) { close(each); }, nullptr);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
  }

  static Process& of(const auto* part) { return *static_cast<Process*>(part->loop->data); }
  static uv_stream_t* stream(uv_pipe_t& pipe) { return reinterpret_cast<uv_stream_t*>(&pipe); }
  static void close(void* part) {
    auto* const closed = static_cast<uv_handle_t*>(part);
    if (uv_is_closing(closed) == 0) uv_close(closed, nullptr);
  }

  // Returns zero or one of libuv's errors.
  int spawn(std::vector<std::string>& command, const std::string& folder) {
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    const auto piped = [](uv_pipe_t& pipe, int direction) {
      // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags.
      return uv_stdio_container_t{static_cast<uv_stdio_flags>(UV_CREATE_PIPE | direction),
                                  {.stream = stream(pipe)}};
    };
    std::array streams{piped(input, UV_READABLE_PIPE), piped(output, UV_WRITABLE_PIPE),
                       uv_stdio_container_t{UV_INHERIT_FD, {.fd = 2}}};
    const auto on_exit = [](uv_process_t* ended, std::int64_t status, int signal) {
      if (!of(ended).is_killed) of(ended).exit = {status, signal};
      of(ended).kill();
      of(ended).is_running = false;
    };
    const uv_process_options_t options{.exit_cb = on_exit,
                                       .file = words[0],
                                       .args = words.data(),
                                       .cwd = folder.empty() ? nullptr : folder.c_str(),
                                       .flags = process_tree::kSpawnFlags,
                                       .stdio_count = streams.size(),
                                       .stdio = streams.data()};
    int error = 0;
    process_tree::start([&] {
      error = uv_spawn(&loop, &handle, &options);
      return error == 0 ? handle.pid : 0;
    });
    is_running = error == 0;
    return error;
  }

  void kill() {
    if (!std::exchange(is_killed, true)) process_tree::kill(handle.pid);
  }

  // Handles events until `is_done` or `deadline`, and returns whether it is done.
  bool wait_until(Deadline deadline, const auto& is_done) {
    process_tree::talk([&] {
      while (!is_done() && steady_clock::now() < deadline) {
        const auto wait =
            std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now());
        const auto period = static_cast<std::uint64_t>(std::clamp(wait, 1ms, 1000ms).count());
        uv_update_time(&loop);
        uv_timer_start(&timer, [](uv_timer_t*) {}, period, period);
        uv_run(&loop, UV_RUN_ONCE);
      }
      return std::exchange(has_write_failed, false);
    });
    return is_done();
  }

  uv_loop_t loop{};
  uv_timer_t timer{};
  uv_pipe_t input{};
  uv_pipe_t output{};
  uv_process_t handle{};

  bool is_running = false;
  bool is_killed = false;
  std::optional<Exit> exit;  // This is empty unless the child ended by itself.

  uv_write_t request{};
  std::string unsent;  // The bytes of `request`, until all have been written.
  bool has_write_failed = false;
  std::array<char, 4096> buffer{};
  std::string received;
  bool is_at_end = false;
};

Child::Child(std::vector<std::string> command, Ending ending, const std::filesystem::path& folder)
    : process_(std::make_unique<Process>()), ending_(ending) {
  const int error = process_->spawn(command, folder.string());
  if (error == 0) return;
  const std::string message = fmt::format("cannot start {}: {}", command[0], uv_strerror(error));
  if (error == UV_ENOENT) throw NoSuchProgram(message);
  throw Error(message);
}

Child::~Child() {
  if (process_ && ending_ == Ending::kKill) process_->kill();
  Child::stop();
}

void Child::write(std::string_view bytes, Deadline deadline) {
  if (!process_) return;
  Process& child = *process_;
  const auto is_sent = [&] { return child.unsent.empty(); };
  if (!child.wait_until(deadline, is_sent)) return;
  child.unsent = bytes;
  const uv_buf_t part = uv_buf_init(child.unsent.data(), static_cast<unsigned>(bytes.size()));
  process_tree::talk([&] {
    const auto on_sent = [](uv_write_t* done, int status) {
      Process::of(done->handle).unsent.clear();
      Process::of(done->handle).has_write_failed = status < 0;
    };
    if (uv_write(&child.request, Process::stream(child.input), &part, 1, on_sent) != 0)
      child.unsent.clear();
    uv_run(&child.loop, UV_RUN_NOWAIT);
    return std::exchange(child.has_write_failed, false);
  });
  child.wait_until(deadline, is_sent);
}

std::string Child::read(Deadline deadline) {
  if (!process_) return {};
  Process& child = *process_;
  const auto lend = [](uv_handle_t* pipe, std::size_t, uv_buf_t* room) {
    auto& buffer = Process::of(pipe).buffer;
    *room = uv_buf_init(buffer.data(), static_cast<unsigned>(buffer.size()));
  };
  const auto take = [](uv_stream_t* pipe, ssize_t count, const uv_buf_t* room) {
    Process& source = Process::of(pipe);
    if (count > 0) source.received.append(room->base, static_cast<std::size_t>(count));
    source.is_at_end = count < 0;
    // A child that prints without end must not fill the memory while nobody reads.
    if (source.received.size() > source.buffer.size()) uv_read_stop(pipe);
  };
  if (!child.is_at_end) uv_read_start(Process::stream(child.output), lend, take);
  child.wait_until(deadline, [&] { return !child.received.empty() || child.is_at_end; });
  has_hung_up_ = child.is_at_end && child.received.empty();
  return std::exchange(child.received, {});
}

std::string Child::stop() {
  const std::unique_ptr<Process> child = std::move(process_);
  if (!child) return "has already ended";
  has_hung_up_ = true;
  const auto has_ended = [&] { return !child->is_running; };
  Process::close(&child->input);
  child->wait_until(steady_clock::now() + 1s, has_ended);
  child->kill();
  child->wait_until(steady_clock::now() + 10s, has_ended);
  const std::optional<Process::Exit> exit = child->exit;
  if (!exit) return "closed its output";
  if (exit->signal != 0) return fmt::format("was ended by signal {}", exit->signal);
  return fmt::format("exited with status {}", exit->status);
}

std::optional<std::string> Child::finish() {
  std::string text;
  const auto soon = [] { return steady_clock::now() + 50ms; };
  while (!has_hung_up_ || !process_->wait_until(soon(), [&] { return !process_->is_running; })) {
    require(!HeldSignals::one_has_come(), "interrupted, so nothing was written");
    text += read(soon());
  }
  const std::optional<Process::Exit>& exit = process_->exit;
  if (!exit || exit->status != 0 || exit->signal != 0) return std::nullopt;
  return text;
}

}  // namespace ingot
