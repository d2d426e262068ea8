// Creates anonymous and file-backed memory mappings.
#include <fcntl.h>
#include <ingot/mapping.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace ingot {

Mapping::Mapping(std::size_t bytes, int protection, int flags, int file) {
  void* address = mmap(nullptr, bytes, protection, MAP_PRIVATE | flags, file, 0);
  if (address != MAP_FAILED) bytes_ = {static_cast<std::byte*>(address), bytes};
}

Mapping::~Mapping() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

Mapping Mapping::of_zeros(std::size_t bytes) {
  Mapping mapping(bytes, PROT_READ | PROT_WRITE, MAP_ANONYMOUS, -1);
  // Ask for huge pages, because look-ups in a large embedding table would otherwise miss the TLB on
  // nearly every row.
  if (!mapping.bytes_.empty()) madvise(mapping.bytes_.data(), bytes, MADV_HUGEPAGE);
  return mapping;
}

Mapping Mapping::of_file(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  Mapping mapping;
  if (struct stat status{}; fstat(file, &status) == 0) {
    if (S_ISDIR(status.st_mode)) {
      errno = EISDIR;
    } else if (status.st_size == 0) {
      errno = ENODATA;
    } else {
      mapping = Mapping(static_cast<std::size_t>(status.st_size), PROT_READ, MAP_POPULATE, file);
    }
  }
  close(file);
  return mapping;
}

}  // namespace ingot
