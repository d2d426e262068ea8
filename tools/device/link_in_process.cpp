// A `Link` that calls a monitor in this process directly, with no framing or timeouts.
#include <ingot/kernels.h>

#include "monitor/monitor.h"
#include "platform/linux/linux_board.h"
#include "tools/device/link.h"

namespace ingot::tools {
namespace {

class InProcessLink final : public Link {
  monitor::Reply exchange(monitor::Request request, const ReplyTimeouts& /*patience*/,
                          TextSink& console) override {
    return monitor_.handle(request, console);
  }

  platform::LinuxBoard board_;
  monitor::Monitor monitor_{board_.parts(), kernels::all(), monitor::kMaxDataBytes};
};

}  // namespace

std::unique_ptr<Link> link_in_process() { return std::make_unique<InProcessLink>(); }

}  // namespace ingot::tools
