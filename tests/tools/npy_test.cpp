// Tests the reader and the writer of NumPy's .npy files.
#include "tools/files/npy.h"

#include <doctest/doctest.h>

#include "host/error.h"

namespace ingot::tools {
namespace {

using namespace std::string_literals;
using doctest::Contains;

Bytes npy(const std::string& header, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return to_bytes("\x93NUMPY"s + version + '\0' + length + header + data);
}

std::string header(const std::string& dtype, const std::string& shape, bool is_fortran = false) {
  return fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}", dtype,
                     is_fortran ? "True" : "False", shape);
}

TEST_CASE("the writer gives NumPy's bytes") {
  CHECK(to_npy(Tensor::of<std::int16_t>({2}, {1, -2})) ==
        npy(header("'<i2'", "(2,)") + std::string(60, ' ') + "\n", "\x01\x00\xFE\xFF"s));
}

TEST_CASE("every type survives, as a scalar and an empty array too") {
  for (std::size_t type = 0; type < kTypeCount; ++type) {
    for (const Shape& shape : {Shape{}, Shape{3}, Shape{2, 0}, Shape{2, 1, 3}}) {
      Tensor tensor{static_cast<Type>(type), shape, {}};
      tensor.bytes.resize(count_elements(shape) * element_bytes(tensor.type));
      for (std::size_t i = 0; i < tensor.bytes.size(); i += 3) tensor.bytes[i] = std::byte{1};
      CHECK(parse_npy(to_npy(tensor)) == tensor);
    }
  }
}

TEST_CASE("every version, byte order and spelling reads alike") {
  const Tensor expected = Tensor::of<std::int16_t>({1, 2}, {0x0102, 0x0304});
  for (const char version : {'\1', '\2', '\3'})
    CHECK(parse_npy(npy(header("'>i2'", "(1, 2)"), "\1\2\3\4", version)) == expected);
  CHECK(parse_npy(npy(header("'=i2'", "(1L, 2L)"), "\2\1\4\3")) == expected);
  CHECK(parse_npy(npy(R"({"shape":(1,2,),"fortran_order":False,"descr":"i2"})", "\2\1\4\3")) ==
        expected);
}

TEST_CASE("Fortran order is turned into C order") {
  CHECK(parse_npy(npy(header("'|u1'", "(2, 3, 2)", true), "agciekbhdjfl")).bytes ==
        to_bytes("abcdefghijkl"s));
}

TEST_CASE("any true byte becomes one") {
  CHECK(parse_npy(npy(header("'|b1'", "(3,)"), "\0\1\xFF"s)).bytes == to_bytes("\0\1\1"s));
}

TEST_CASE("a file cut anywhere is refused, and one altered anywhere is read or refused") {
  const Bytes file = to_npy(Tensor::of<float>({2, 2}, {1, 2, 3, 4}));
  for (std::size_t i = 0; i < file.size(); ++i) {
    CHECK_THROWS_AS(parse_npy(to_bytes(std::span(file).first(i))), Error);
    for (const char byte : "\xFF'(),-9"s) {
      Bytes altered = file;
      altered[i] = static_cast<std::byte>(byte);
      try {
        const Tensor tensor = parse_npy(altered);
        CHECK(tensor.bytes.size() == count_elements(tensor.shape) * element_bytes(tensor.type));
      } catch (const Error& error) {
        CHECK(*error.what() != '\0');
      }
    }
  }
}

TEST_CASE("a refusal names the cause") {
  const auto check = [](const Bytes& file, const char* cause) {
    CHECK_THROWS_WITH_AS(parse_npy(file), Contains(cause), Error);
  };
  check({}, "empty");
  check(to_bytes("1,2,3\n"s), "not a .npy file");
  check(to_bytes("PK\3\4"s), "archive");
  check(npy(header("'<f4'", "(1,)"), "abcd", 4), "version is 4");
  check(npy(header("'<c8'", "(1,)"), "abcdefgh"), "'<c8' is not supported");
  check(npy(header("'|O'", "(1,)"), ""), "'|O' is not supported");
  check(npy(header("[('a', '<f4')]", "(1,)"), "abcd"), "records");
  check(npy(header("'<f4'", "(-1,)"), ""), "negative");
  check(npy(header("'<f4'", "(4294967296, 4294967296)"), ""), "too large");
  check(npy(header("'<f4'", "(2,)"), "abcd"), "truncated: float32 [2] takes 8 bytes, and it has 4");
  check(npy(header("'<f4'", "()"), "abcde"), "too long");
  check(npy("{'descr': '<f4'}", "abcd"), "lacks");
}

}  // namespace
}  // namespace ingot::tools
