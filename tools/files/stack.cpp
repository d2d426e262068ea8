// Reads rows of a .npy file by seeking.
#include "tools/files/stack.h"

#include <algorithm>
#include <cstring>

#include "host/error.h"
#include "host/os/file.h"
#include "tools/files/npy.h"

namespace ingot::tools {
namespace {

Bytes read_at(std::FILE* file, std::int64_t offset, std::size_t size) {
  Bytes bytes(size);
  require(
      size == 0 || (seek(file, offset, SEEK_SET) && std::fread(bytes.data(), size, 1, file) == 1),
      "reading failed, or the file changed meanwhile");
  return bytes;
}

Shape with_rows(Shape shape, std::int64_t count) {
  if (!shape.empty()) shape[0] = count;
  return shape;
}

std::int64_t bytes_of_rows(Type type, const Shape& shape, std::int64_t count) {
  return count * count_elements(with_rows(shape, 1)) *
         static_cast<std::int64_t>(element_bytes(type));
}

}  // namespace

Stack Stack::of(std::string name, Tensor tensor) {
  const auto all = std::make_shared<const Tensor>(std::move(tensor));
  return {std::move(name), all->type, all->shape, [all](std::int64_t first, std::int64_t count) {
            const auto begin = all->bytes.begin() + bytes_of_rows(all->type, all->shape, first);
            return Tensor{all->type, with_rows(all->shape, count),
                          Bytes(begin, begin + bytes_of_rows(all->type, all->shape, count))};
          }};
}

Stack open_npy(const std::filesystem::path& path) {
  File file = open_file(path, "rb");
  if (!file) fail("cannot read {}: {}", path.string(), std::strerror(errno));
  return open_npy(path.string(), std::move(file));
}

Stack open_npy(const std::string& name, const std::shared_ptr<std::FILE>& file) {
  try {
    const std::optional<std::int64_t> end = seek(file.get(), 0, SEEK_END);
    if (!end) fail("it is no regular file");
    const auto size = static_cast<std::size_t>(*end);
    constexpr std::size_t kMostHeaderBytes = 1 << 17;
    const NpyHeader header =
        parse_npy_header(read_at(file.get(), 0, std::min(size, kMostHeaderBytes)), size);
    const auto rows = [file, header](std::int64_t first, std::int64_t count) {
      NpyHeader part = header;
      part.shape = with_rows(header.shape, count);
      count_elements(part.shape);  // Called only to refuse too many rows before they are read.
      return decode_npy(
          part, read_at(file.get(),
                        static_cast<std::int64_t>(header.data_offset) +
                            bytes_of_rows(header.type, header.shape, first),
                        static_cast<std::size_t>(bytes_of_rows(header.type, header.shape, count))));
    };
    const Stack stack{name, header.type, header.shape, rows};
    return header.is_fortran_order ? Stack::of(name, stack.whole()) : stack;
  } catch (const Error& error) {
    fail("cannot read {}: {}", name, error.what());
  }
}

}  // namespace ingot::tools
