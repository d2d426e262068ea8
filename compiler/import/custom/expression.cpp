// A recursive-descent parser that computes an expression as it reads it.
#include "compiler/import/custom/expression.h"

#include <algorithm>
#include <charconv>

#include "host/error.h"
#include "host/print.h"

namespace ingot::custom {
namespace {

constexpr std::string_view kWordCharacters =
    "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

class Calculator {
 public:
  Calculator(std::string_view text, const Symbols& symbols)
      : text_(text), rest_(text), symbols_(symbols) {}

  std::int64_t whole() {
    // The limit also bounds the depth of the recursion.
    constexpr std::size_t kMostCharacters = 256;
    require(text_.size() <= kMostCharacters,
            "an expression in its description has more than {} characters", kMostCharacters);
    const std::int64_t value = sum();
    check(rest_.empty(), "is malformed");
    return value;
  }

 private:
  void check(bool condition, std::string_view fault) const {
    require(condition, "the expression \"{}\" in its description {}", printable(text_), fault);
  }

  bool take(char sign) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::int64_t sum() {
    for (std::int64_t value = product();;) {
      if (take('+')) {
        check(!__builtin_add_overflow(value, product(), &value), "overflows");
      } else if (take('-')) {
        check(!__builtin_sub_overflow(value, product(), &value), "overflows");
      } else {
        return value;
      }
    }
  }

  std::int64_t product() {
    for (std::int64_t value = factor();;) {
      if (take('*')) {
        check(!__builtin_mul_overflow(value, factor(), &value), "overflows");
      } else if (take('/')) {
        const std::int64_t divisor = factor();
        if (divisor <= 0) fail("the expression \"{}\" divides by {}", printable(text_), divisor);
        value = value / divisor - (value % divisor < 0 ? 1 : 0);
      } else {
        return value;
      }
    }
  }

  std::int64_t factor() {
    if (take('(')) {
      const std::int64_t value = sum();
      check(take(')'), "lacks a ')'");
      return value;
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_not_of(kWordCharacters));
    rest_.remove_prefix(word.size());
    if (is_identifier(word)) {
      check(symbols_.contains(word),
            fmt::format("has '{}', which is no axis of an input and no integer parameter", word));
      return symbols_.find(word)->second;
    }
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    check(error == std::errc() && end == word.end(), "is malformed");
    return value;
  }

  std::string_view text_;
  std::string_view rest_;
  const Symbols& symbols_;
};

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && text[0] > '9' &&
         text.find_first_not_of(kWordCharacters) == std::string_view::npos;
}

std::int64_t evaluate_expression(std::string_view text, const Symbols& symbols) {
  return Calculator(text, symbols).whole();
}

}  // namespace ingot::custom
