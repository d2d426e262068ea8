// A `Link` that calls a monitor in this process directly, with no framing or timeouts.
#include "monitor/monitor.h"
#include "tools/device/link.h"

#ifdef __linux__
#include "platform/linux/linux_board.h"
#else
#include "tools/device/desktop/board.h"
#endif

namespace ingot::tools {
namespace {

class InProcessLink final : public Link {
 public:
  explicit InProcessLink(KernelTable kernels)
      : monitor_(board_.parts(), kernels, monitor::kMaxDataBytes) {}

 private:
  monitor::Reply exchange(monitor::Request request, const ReplyTimeouts& /*patience*/,
                          TextSink& console) override {
    return monitor_.handle(request, console);
  }

#ifdef __linux__
  platform::LinuxBoard board_;
#else
  DesktopBoard board_;
#endif
  monitor::Monitor monitor_;
};

}  // namespace

std::unique_ptr<Link> link_in_process(KernelTable kernels) {
  return std::make_unique<InProcessLink>(kernels);
}

}  // namespace ingot::tools
