// The entry point of the `ingot` command. It turns any exception into a message and exit status 1.
#include <cstdio>
#include <new>
#include <string>

#include "host/os/process.h"
#include "host/print.h"
#include "tools/cli/command_line.h"

int main(int argc, char** argv) {
  ingot::prepare_process();
  try {
    return ingot::tools::parse_and_execute(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    ingot::write_lines(stderr, std::string("error: ") + error.what() + "\n");
  }
  return 1;
}
