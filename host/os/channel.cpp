// Reads and writes a channel's file descriptor, using `poll` to keep to deadlines.
#include "host/os/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace ingot {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

Channel::~Channel() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool Channel::wait_for(short event, Deadline deadline) const {
  for (auto now = steady_clock::now(); now < deadline; now = steady_clock::now()) {
    const auto wait =
        std::min(std::chrono::ceil<std::chrono::milliseconds>(deadline - now), 1000ms);
    pollfd watched{.fd = descriptor_, .events = event};
    if (poll(&watched, 1, static_cast<int>(wait.count())) > 0) return true;
  }
  return false;
}

void Channel::write(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty() && wait_for(POLLOUT, deadline)) {
    ssize_t count = send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno == ENOTSOCK) count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EAGAIN) return;
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  }
}

std::string Channel::read(Deadline deadline) {
  if (!wait_for(POLLIN, deadline)) return {};
  std::array<char, 4096> buffer{};
  const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
  has_hung_up_ = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

}  // namespace ingot
