// A `Link` over a byte stream, such as a serial port or a child process. It sends each request in a
// frame, and resends it until the reply arrives.
#include <algorithm>
#include <optional>

#include "host/bytes.h"
#include "host/error.h"
#include "host/print.h"
#include "monitor/frame.h"
#include "tools/device/link.h"
#include "tools/device/reply_timer.h"

namespace ingot::tools {
namespace {

using namespace std::chrono_literals;
using monitor::FrameReader;
using monitor::Reply;
using std::chrono::steady_clock;

std::string frame_of(const monitor::Request& request) {
  struct Collector final : platform::ByteSink {
    void put(std::byte byte) override { bytes += static_cast<char>(byte); }
    std::string bytes;
  } frame;
  monitor::write_frame(frame, bytes_of(request.head), request.data);
  return std::move(frame.bytes);
}

class FramedLink final : public Link {
 public:
  FramedLink(std::unique_ptr<Channel> channel, std::string name)
      : name_(std::move(name)), channel_(std::move(channel)) {}

  // A request or its reply may be lost, so the request is resent at growing intervals until a reply
  // arrives. A booting board ignores its input, so the first request is resent at least once a
  // second.
  Reply exchange(monitor::Request request, const ReplyTimeouts& patience,
                 TextSink& console) override {
    request.head.sequence = ++sequence_;
    const std::string frame = frame_of(request);
    ReplyTimer timer(patience);
    std::optional<double> before_note = patience.before_note;
    auto pause = 250ms + 2 * channel_->time_for(frame.size());
    while (steady_clock::now() < timer.deadline()) {
      channel_->write(frame, has_answered_
                                 ? timer.deadline()
                                 : std::min(steady_clock::now() + pause, timer.deadline()));
      const auto reply = await_reply(steady_clock::now() + pause, timer, console);
      check_for_restart(request.head.command, timer);
      if (reply) {
        has_answered_ = true;
        return *reply;
      }
      if (channel_->has_hung_up()) give_up(channel_->stop());
      if (before_note && timer.waited_seconds() > *before_note) {
        note(fmt::format("waiting for {}; a board answers only once its boot self-test has ended",
                         name_));
        before_note.reset();
      }
      pause += pause / 2;
      if (!has_answered_) pause = std::min(pause, 1000ms);
    }
    give_up(timer.describe_failure());
  }

 private:
  // Throws if the board has restarted, which shows as an unexpected self-test in its output. After
  // a restart the board has loaded its boot plan, so its replies would be about the wrong plan.
  void check_for_restart(monitor::Command command, const ReplyTimer& timer) const {
    const bool tests =
        command == monitor::Command::kSelfTest || command == monitor::Command::kCommit;
    if (has_answered_ && timer.self_tests_begun() > (tests ? 1 : 0)) give_up("restarted");
  }

  std::optional<Reply> await_reply(Deadline repeat_at, ReplyTimer& timer, TextSink& console) {
    while (true) {
      if (position_ == received_.size()) {
        received_ = channel_->read(std::min(repeat_at, timer.deadline()));
        position_ = 0;
        if (received_.empty()) return std::nullopt;
      }
      const char byte = received_[position_++];
      // A start byte inside a frame suggests that noise opened that frame, in which case the reader
      // has discarded any text that followed the noise.
      if (static_cast<std::byte>(byte) == monitor::kStart && reader_.is_inside_frame() &&
          has_answered_)
        console.write("\n# noise on the line may have hidden some text here\n");
      const FrameReader::Event event = reader_.feed(static_cast<std::byte>(byte));
      // Noise from a reset may open a false frame, so until the first reply the timer gets every
      // byte, even those inside a frame.
      if (event == FrameReader::Event::kText || !has_answered_) timer.hear(byte);
      if (event == FrameReader::Event::kText) take_text(byte, console);
      if (event != FrameReader::Event::kFrame) continue;
      const auto reply = monitor::parse<monitor::ReplyHead>(reader_.contents());
      if (reply && reply->head.direction == monitor::Direction::kReply &&
          reply->head.sequence == sequence_)
        return reply;
    }
  }

  // Forwards the monitor's text to `console`. Text before the first reply is a log-in banner or the
  // boot self-test, so only its start is kept, for the error message if no reply follows.
  void take_text(char character, TextSink& console) {
    if (has_answered_) {
      console.write({&character, 1});
      return;
    }
    const bool is_blank_line = first_words_.empty() && (character == '\r' || character == '\n');
    if (!is_blank_line && first_words_.size() < 72) first_words_ += character;
  }

  [[noreturn]] void give_up(std::string_view what_happened) const {
    if (has_answered_) throw LinkLost(fmt::format("lost the monitor: {} {}", name_, what_happened));
    const std::string first_line = first_words_.substr(0, first_words_.find_first_of("\r\n"));
    fail("found no monitor: {} {}{}", name_, what_happened,
         first_line.empty() ? "" : fmt::format("\n  it printed: {}", printable(first_line)));
  }

  std::string name_;
  std::unique_ptr<Channel> channel_;
  std::string received_;
  std::size_t position_ = 0;
  Bytes buffer_{sizeof(monitor::ReplyHead) + monitor::kMaxDataBytes + monitor::kChecksumBytes};
  FrameReader reader_{buffer_};
  std::uint8_t sequence_ = 0;
  bool has_answered_ = false;
  std::string first_words_;
};

}  // namespace

std::unique_ptr<Link> link_through(std::unique_ptr<Channel> channel, std::string name) {
  return std::make_unique<FramedLink>(std::move(channel), std::move(name));
}

}  // namespace ingot::tools
