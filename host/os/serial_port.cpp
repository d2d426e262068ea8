// Implements serial ports with Asio.
#include "host/os/serial_port.h"

#include <asio/io_context.hpp>
#include <asio/serial_port.hpp>
#include <asio/write.hpp>

#ifndef _WIN32
#include <sys/file.h>
#endif

#include "host/error.h"

namespace ingot {
namespace {

class SerialPort final : public Channel {
 public:
  SerialPort(const std::string& name, std::uint32_t baud) : baud_(baud) {
    std::error_code error;
    claim(name, port_.open(name, error));
    using Port = asio::serial_port;
    const auto set = [&](const auto& option) {
      port_.set_option(option, error);
      require(!error, "cannot set {} to {} baud: {}", name, baud, error.message());
    };
    set(Port::baud_rate(baud));
    set(Port::character_size(8));
    set(Port::parity(Port::parity::none));
    set(Port::stop_bits(Port::stop_bits::one));
    set(Port::flow_control(Port::flow_control::none));
    discard_stale_bytes();
  }

  void write(std::string_view bytes, Deadline deadline) override {
    asio::async_write(port_, asio::buffer(bytes), [](std::error_code, std::size_t) {});
    finish_by(deadline);
  }

  std::string read(Deadline deadline) override {
    std::string bytes;
    while (bytes.empty() && !has_hung_up_ && std::chrono::steady_clock::now() < deadline) {
      port_.async_read_some(asio::buffer(buffer_), [&](std::error_code error, std::size_t count) {
        bytes.assign(buffer_.data(), count);
        has_hung_up_ = error && error != asio::error::operation_aborted;
      });
      finish_by(deadline);
    }
    return bytes;
  }

  std::string stop() override { return "was unplugged"; }
  std::chrono::milliseconds time_for(std::size_t bytes) const override {
    return std::chrono::milliseconds(bytes * 10 * 1000 / baud_);
  }

 private:
  // Waits for the transfer that has been started, and cancels it at `deadline`.
  void finish_by(Deadline deadline) {
    events_.restart();
    events_.run_until(deadline);
    std::error_code ignored;
    // A write in several parts can start its next part after a cancellation.
    for (; !events_.stopped(); events_.run_one()) ignored = port_.cancel(ignored);
  }

  // Explains an `error` from opening the port, or else keeps other programs from using the port.
  void claim(const std::string& name, std::error_code error) {
#ifdef _WIN32
    require(error.value() != ERROR_ACCESS_DENIED, "{} is in use by another program", name);
    const bool is_missing = error.value() == ERROR_FILE_NOT_FOUND;
    require(!error, "cannot open {}: {}{}", name, error.message(),
            is_missing ? "; is the board plugged in? A port has a name such as COM3" : "");
#else
    require(error.value() != ENOTTY, "{} is not a serial port", name);
    require(!error, "cannot open {}: {}{}", name, error.message(),
            error.value() == ENOENT   ? "; is the board plugged in?"
            : error.value() == EACCES ? "; on Debian, add yourself to the group dialout"
                                      : "");
    fcntl(port_.native_handle(), F_SETFD, FD_CLOEXEC);
    require(flock(port_.native_handle(), LOCK_EX | LOCK_NB) == 0, "{} is in use by another program",
            name);
#endif
  }

  // Discards the replies to an earlier connection.
  void discard_stale_bytes() {
#ifdef _WIN32
    PurgeComm(port_.native_handle(), PURGE_RXCLEAR | PURGE_TXCLEAR);
#else
    tcflush(port_.native_handle(), TCIOFLUSH);
#endif
  }

  asio::io_context events_;
  asio::serial_port port_{events_};
  std::array<char, 4096> buffer_{};
  std::uint32_t baud_;
};

}  // namespace

std::unique_ptr<Channel> open_serial_port(const std::string& name, std::uint32_t baud) {
  return std::make_unique<SerialPort>(name, baud);
}

}  // namespace ingot
