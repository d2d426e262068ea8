// INGOT_FAULT is the number of the fault to switch on. INGOT_REACHED may name a file of 4,096 bytes
// to note reached faults in. It is mapped, so that the notes survive however the monitor ends.
#include "tests/mutants/switch.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdlib>

namespace {

int read_fault() {
  const char* number = std::getenv("INGOT_FAULT");
  return number != nullptr ? static_cast<int>(std::strtol(number, nullptr, 10)) : -1;
}

unsigned char* map_notes() {
  const char* path = std::getenv("INGOT_REACHED");
  void* notes = mmap(nullptr, 4096, PROT_READ | PROT_WRITE,
                     path != nullptr ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS,
                     path != nullptr ? open(path, O_RDWR) : -1, 0);
  if (notes == MAP_FAILED) std::abort();
  return static_cast<unsigned char*>(notes);
}

}  // namespace

int ingot_active_fault = read_fault();
unsigned char* ingot_reached_faults = map_notes();
