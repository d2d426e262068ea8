// Opens a serial port, locks it against other programs, and configures it with termios.
#include "host/os/serial_port.h"

#include <fcntl.h>
#include <sys/file.h>
#include <termios.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <ranges>

#include "host/error.h"

namespace ingot {
namespace {

const std::map<std::uint32_t, speed_t> kSpeeds{
    {9600, B9600},       {19200, B19200},    {38400, B38400},   {57600, B57600},
    {115200, B115200},   {230400, B230400},  {460800, B460800}, {921600, B921600},
    {1000000, B1000000}, {2000000, B2000000}};

std::string_view advice_for(int error) {
  if (error == ENOENT) return "; is the board plugged in?";
  return error == EACCES ? "; on Debian, add yourself to the group dialout" : "";
}

}  // namespace

std::vector<std::uint32_t> SerialPort::baud_rates() {
  const auto rates = std::views::keys(kSpeeds);
  return {rates.begin(), rates.end()};
}

SerialPort::SerialPort(const std::string& path, std::uint32_t baud) : baud_(baud) {
  descriptor_ = open(path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  const int error = errno;
  require(descriptor_ >= 0, "cannot open {}: {}{}", path, std::strerror(error), advice_for(error));
  termios settings{};
  require(tcgetattr(descriptor_, &settings) == 0, "{} is not a serial port", path);
  require(flock(descriptor_, LOCK_EX | LOCK_NB) == 0, "{} is in use by another program", path);
  cfmakeraw(&settings);
  cfsetspeed(&settings, kSpeeds.at(baud));
  settings.c_iflag &= ~tcflag_t{IXOFF};
  settings.c_cflag = (settings.c_cflag & ~tcflag_t{CSTOPB | CRTSCTS}) | CLOCAL | CREAD;
  require(tcsetattr(descriptor_, TCSANOW, &settings) == 0, "cannot set {} to {} baud", path, baud);
  tcflush(descriptor_, TCIOFLUSH);  // Discards stale replies to an earlier connection.
}

}  // namespace ingot
