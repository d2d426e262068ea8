#include <csignal>
#include <cstdio>
#include <new>
#include <string>

#include "host/print.h"
#include "tools/cli/command_line.h"

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file that outgrows its limit is then an error like any other.
  try {
    return ingot::tools::parse_and_execute(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    ingot::tools::write_lines(stderr, std::string("error: ") + error.what() + "\n");
  }
  return 1;
}
