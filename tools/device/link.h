// The transport that carries requests to a monitor and brings back its replies.
#pragma once

#include <ingot/text.h>

#include <memory>
#include <optional>
#include <string>

#include "host/error.h"
#include "host/os/channel.h"
#include "monitor/protocol.h"

namespace ingot::tools {

// Thrown when a monitor that has answered before stops answering or restarts. Whether it carried
// out the last request is unknown.
class LinkLost : public Error {
 public:
  using Error::Error;
};

// The timeouts for one reply from a monitor, in seconds.
struct ReplyTimeouts {
  double seconds = 0;
  // The timeout after each line of a running self-test, other than its last line.
  double in_self_test = 0;
  // The timeout after the last line of a self-test.
  double after_self_test = 0;
  // If set, a note tells the user about the wait for the first reply once it has lasted this long.
  std::optional<double> before_note;
};

// A request-and-reply connection to a monitor.
class Link {
 public:
  virtual ~Link() = default;

  // Makes the monitor execute `request` exactly once, and forwards any text that it prints
  // meanwhile to `console`. The reply's data is valid until the next call. Throws if no reply comes
  // in time.
  virtual monitor::Reply exchange(monitor::Request request, const ReplyTimeouts& patience,
                                  TextSink& console) = 0;
};

// Returns a link to a new monitor inside this process.
std::unique_ptr<Link> link_in_process(KernelTable kernels);

// Returns a link to the monitor at the other end of `channel`. Messages refer to it as `name`.
std::unique_ptr<Link> link_through(std::unique_ptr<Channel> channel, std::string name);

}  // namespace ingot::tools
