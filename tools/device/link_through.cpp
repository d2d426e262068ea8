#include <algorithm>
#include <optional>

#include "compiler/bytes.h"
#include "compiler/error.h"
#include "monitor/frame.h"
#include "tools/device/link.h"
#include "tools/text/print.h"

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

  // The request or its reply may be lost, so silence is met with repeats, ever further apart.
  Reply exchange(monitor::Request request, double seconds, TextSink& console) override {
    request.head.sequence = ++sequence_;
    const std::string frame = frame_of(request);
    const Deadline deadline =
        steady_clock::now() + std::chrono::milliseconds(static_cast<std::int64_t>(seconds * 1000));
    for (auto pause = 250ms + 2 * channel_->time_for(frame.size()); steady_clock::now() < deadline;
         pause += pause / 2) {
      channel_->write(frame, deadline);
      const auto reply = await_reply(std::min(steady_clock::now() + pause, deadline), console);
      if (reply) return *reply;
      if (channel_->has_hung_up()) give_up(channel_->stop());
    }
    give_up(fmt::format("did not answer within {:.3g} s (see --timeout)", seconds));
  }

 private:
  std::optional<Reply> await_reply(Deadline deadline, TextSink& console) {
    while (true) {
      if (position_ == received_.size()) {
        received_ = channel_->read(deadline);
        position_ = 0;
        if (received_.empty()) return std::nullopt;
      }
      const char byte = received_[position_++];
      // Noise that looks like the start of a frame swallows the text after it.
      if (static_cast<std::byte>(byte) == monitor::kStart && reader_.is_inside_frame() &&
          has_answered_)
        console.write("\n# noise on the line may have hidden some text here\n");
      const FrameReader::Event event = reader_.feed(static_cast<std::byte>(byte));
      if (event == FrameReader::Event::kText) take_text(byte, console);
      if (event != FrameReader::Event::kFrame) continue;
      const auto reply = monitor::parse<monitor::ReplyHead>(reader_.contents());
      if (reply && reply->head.direction == monitor::Direction::kReply &&
          reply->head.sequence == sequence_) {
        has_answered_ = true;
        return reply;
      }
    }
  }

  // What precedes the first reply is a log-in banner or the boot's self-test, and of interest only
  // if no reply follows.
  void take_text(char character, TextSink& console) {
    if (has_answered_) {
      console.write({&character, 1});
    } else if (first_words_.size() < 72) {
      first_words_ += character;
    }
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
