// The entry point of the `ingot` command. It turns any exception into a message and exit status 1.
#include <csignal>
#include <cstdio>
#include <new>
#include <string>

#include "host/print.h"
#include "tools/cli/command_line.h"

int main(int argc, char** argv) {
  // Exceeding the file size limit then gives an ordinary write error instead of killing the
  // process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return ingot::tools::parse_and_execute(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    ingot::write_lines(stderr, std::string("error: ") + error.what() + "\n");
  }
  return 1;
}
