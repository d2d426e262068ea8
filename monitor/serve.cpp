// The monitor's main loop, which reads request frames and writes reply frames.
#include "monitor/serve.h"

namespace ingot::monitor {
namespace {

// Sends plain text to the host between frames, and flushes the stream after each line.
class Console final : public TextSink {
 public:
  Console(platform::ByteSink& line, std::string_view line_end) : line_(line), line_end_(line_end) {}

  void write(std::string_view text) override {
    for (const std::byte byte : std::as_bytes(std::span(text))) {
      if (byte == std::byte{'\n'}) {
        for (const char character : line_end_) line_.put(static_cast<std::byte>(character));
        line_.flush();
      } else {
        // Replace any framing byte. Those can occur in a model's names, which need not be valid
        // UTF-8.
        line_.put(is_special(byte) ? std::byte{'?'} : byte);
      }
    }
  }

 private:
  platform::ByteSink& line_;
  std::string_view line_end_;
};

}  // namespace

bool serve(Monitor& monitor, platform::Stream& stream, std::span<std::byte> buffer,
           const ServeOptions& options) {
  Console console(stream, options.line_end);
  const bool booted = options.boots_plan && monitor.boot(console);
  FrameReader reader(buffer);
  std::optional<RequestHead> answered;
  Reply reply;
  while (const std::optional<std::byte> byte = stream.get()) {
    if (reader.feed(*byte) != FrameReader::Event::kFrame) continue;
    const std::optional<Request> request = parse<RequestHead>(reader.contents());
    if (!request || request->head.direction != Direction::kRequest) continue;
    if (request->head != answered) {
      reply = monitor.handle(*request, console);
      reply.head.sequence = request->head.sequence;
      answered = request->head;
    }
    write_frame(stream, bytes_of(reply.head), reply.data);
  }
  return booted;
}

}  // namespace ingot::monitor
