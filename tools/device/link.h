#pragma once

#include <ingot/text.h>

#include <memory>
#include <optional>
#include <string>

#include "host/error.h"
#include "host/os/channel.h"
#include "monitor/protocol.h"

namespace ingot::tools {

// The monitor fell silent, so whether it carried out the last request is unknown.
class LinkLost : public Error {
 public:
  using Error::Error;
};

// How long a monitor may stay silent, in seconds.
struct Patience {
  double seconds = 0;
  // After each new line of a self-test that has more lines to come.
  double in_self_test = 0;
  // After the last line of a self-test.
  double after_self_test = 0;
  // The user is told about a wait for the first reply once it has lasted this long.
  std::optional<double> before_note;
};

// The way to a monitor.
class Link {
 public:
  virtual ~Link() = default;

  // Has the request carried out once, and sends what the monitor prints meanwhile to `console`. The
  // reply's data is valid until the next call. Throws if none comes in time.
  virtual monitor::Reply exchange(monitor::Request request, const Patience& patience,
                                  TextSink& console) = 0;
};

// A monitor inside this process.
std::unique_ptr<Link> link_in_process();

// A monitor at the other end of a channel. Messages call that `name`.
std::unique_ptr<Link> link_through(std::unique_ptr<Channel> channel, std::string name);

}  // namespace ingot::tools
