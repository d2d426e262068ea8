// Implements the .npy format, whose header is a Python dictionary literal.
#include "tools/files/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>
#include <utility>

#include "host/error.h"

namespace ingot::tools {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
// NumPy's code for each element type, indexed by `Type`.
constexpr std::array<std::string_view, kTypeCount> kCodes{"f4", "i1", "u1", "i2", "u2", "i4",
                                                          "u4", "i8", "u8", "b1", "f2", "f8"};

// Scans the small subset of Python's literal syntax that a .npy header uses.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view string() {
    const char quote = accept("\"") ? '"' : '\'';
    check(quote == '"' || accept("'"));
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    check(text.size() < rest_.size());
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  bool boolean() {
    if (accept("True")) return true;
    check(accept("False"));
    return false;
  }

  std::int64_t integer() {
    skip_space();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    check(error == std::errc());
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2 writes this suffix after a long integer.
    return value;
  }

  // Calls `read_item` for each item between the brackets.
  template <typename ReadItem>
  void sequence(std::string_view open, std::string_view close, ReadItem read_item) {
    check(accept(open));
    while (!accept(close)) {
      read_item();
      if (!accept(",")) return check(accept(close));
    }
  }

  static void check(bool is_sound) { require(is_sound, "its header is malformed"); }

 private:
  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view rest_;
};

NpyHeader parse_header(std::string_view text) {
  std::optional<std::string_view> dtype;
  std::optional<bool> is_fortran_order;
  std::optional<Shape> shape;
  Scanner scanner(text);
  scanner.sequence("{", "}", [&] {
    const std::string_view key = scanner.string();
    Scanner::check(scanner.accept(":"));
    if (key == "descr") {
      require(!scanner.accept("["), "it holds records; save a plain array of numbers");
      dtype = scanner.string();
    } else if (key == "fortran_order") {
      is_fortran_order = scanner.boolean();
    } else {
      Scanner::check(key == "shape");
      Shape& extents = shape.emplace();
      scanner.sequence("(", ")", [&] { extents.push_back(scanner.integer()); });
    }
  });
  if (!dtype || !is_fortran_order || !shape) fail("its header lacks the type, order or shape");

  const bool has_order = dtype->find_first_of("<>|=") == 0;
  const auto* code = std::ranges::find(kCodes, dtype->substr(has_order ? 1 : 0));
  require(code != kCodes.end(),
          "its type '{}' is not supported; save an array of integers, floats or bools", *dtype);
  return {static_cast<Type>(code - kCodes.begin()), *shape, dtype->starts_with('>'),
          *is_fortran_order};
}

// Reorders an array from Fortran order, in which the first axis varies fastest, to C order.
Bytes to_c_order(const Bytes& from, const Shape& shape, std::size_t item_bytes) {
  Bytes to(from.size());
  for (std::size_t source = 0; source < from.size() / item_bytes; ++source) {
    std::size_t rest = source;
    std::size_t target = 0;
    for (const std::int64_t signed_extent : shape) {
      const auto extent = static_cast<std::size_t>(signed_extent);
      target = target * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&to[target * item_bytes], &from[source * item_bytes], item_bytes);
  }
  return to;
}

}  // namespace

NpyHeader parse_npy_header(std::span<const std::byte> start, std::uint64_t file_bytes) {
  std::string_view rest(reinterpret_cast<const char*>(start.data()), start.size());
  require(!rest.empty(), "the file is empty");
  require(!rest.starts_with("PK"), "it is an archive; save each array on its own with numpy.save");
  require(rest.starts_with(kMagic), "it is not a .npy file; numpy.save writes one");
  const auto take = [&](std::size_t count) {
    require(count <= rest.size(), "it is truncated in its header");
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  };
  take(kMagic.size());
  const int version = static_cast<unsigned char>(take(2).front());
  require(version >= 1 && version <= 3, "its format version is {}, not 1, 2 or 3", version);
  std::uint32_t header_bytes = 0;
  const std::string_view length = take(version == 1 ? 2 : 4);
  std::memcpy(&header_bytes, length.data(), length.size());
  NpyHeader header = parse_header(take(header_bytes));
  header.data_offset = start.size() - rest.size();

  // A stack of examples may be larger than any one tensor.
  auto needed = static_cast<double>(element_bytes(header.type));
  for (const std::int64_t extent : header.shape)
    needed *= static_cast<double>(count_elements({&extent, 1}));
  const auto held = static_cast<double>(file_bytes - header.data_offset);
  require(held == needed, "it is {}: {} {} takes {:.0f} bytes, and it has {:.0f}",
          held < needed ? "truncated" : "too long for one array", to_string(header.type),
          to_string(header.shape), needed, held);
  return header;
}

Tensor decode_npy(const NpyHeader& header, Bytes bytes) {
  count_elements(header.shape);  // Called only to refuse a shape that is too large.
  const std::size_t item_bytes = element_bytes(header.type);
  for (std::size_t i = 0; header.is_big_endian && i < bytes.size(); i += item_bytes)
    std::ranges::reverse(std::span(bytes).subspan(i, item_bytes));
  if (header.is_fortran_order) bytes = to_c_order(bytes, header.shape, item_bytes);
  if (header.type == Type::kBool) {
    for (std::byte& flag : bytes) flag = std::min(flag, std::byte{1});
  }
  return {header.type, header.shape, std::move(bytes)};
}

Tensor parse_npy(std::span<const std::byte> file) {
  const NpyHeader header = parse_npy_header(file, file.size());
  return decode_npy(header, to_bytes(file.subspan(header.data_offset)));
}

Bytes to_npy(const Tensor& tensor) {
  std::string header = fmt::format(
      "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
      element_bytes(tensor.type) == 1 ? '|' : '<', kCodes[static_cast<std::size_t>(tensor.type)],
      fmt::join(tensor.shape, ", "), tensor.shape.size() == 1 ? "," : "");
  // Pad the header so that the data starts at a multiple of 64 bytes.
  constexpr std::size_t kPreambleBytes = kMagic.size() + 4;
  header.append(63 - (kPreambleBytes + header.size()) % 64, ' ') += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size()),
                                       static_cast<char>(header.size() >> 8)};
  Bytes file = to_bytes(std::string(kMagic) + version_and_length + header);
  file.insert(file.end(), tensor.bytes.begin(), tensor.bytes.end());
  return file;
}

}  // namespace ingot::tools
