// Implements the parsers for the values of --shape, --constant, --ram, --state and --meta.
#include "tools/cli/assignments.h"

#include <charconv>
#include <cmath>
#include <utility>

#include <array>
#include <ranges>
#include "host/error.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

template <typename Map, typename Value>
void add_once(Map& map, std::string_view name, Value value) {
  require(map.emplace(name, std::move(value)).second, "'{}' is given twice", name);
}

// Returns whether `text` names an existing file. Text that looks like a number or a list of numbers
// never counts as a file name, even if such a file exists.
bool is_existing_file(std::string_view text) {
  std::error_code ignored;
  return text.find_first_not_of("0123456789+-.,eE") != kNone &&
         std::filesystem::exists(text, ignored);
}

// Parses "8" or "1..64" as the least and the most of an extent.
std::optional<std::pair<std::int64_t, std::int64_t>> parse_extent(std::string_view text) {
  const std::size_t dots = text.find("..");
  std::array<std::int64_t, 2> ends{};
  for (std::size_t i = 0; const std::string_view digits :
                          {text.substr(0, dots), dots == kNone ? text : text.substr(dots + 2)}) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), ends.at(i++));
    if (error != std::errc() || end != digits.end()) return std::nullopt;
  }
  return ends[0] >= 0 && ends[0] <= ends[1] ? std::optional(std::pair(ends[0], ends[1]))
                                            : std::nullopt;
}

}  // namespace

void add_shape(CompileOptions& options, std::string_view argument) {
  const std::size_t split = argument.rfind('=');
  const auto malformed = [&] {
    return Error(
        fmt::format("'{}' is not of the form NAME=1x3x224x224 or NAME=1x1..64x8", argument));
  };
  if (split == kNone || split == 0) throw malformed();
  Shape least;
  Shape most;
  for (const auto part : std::views::split(argument.substr(split + 1), 'x')) {
    const auto extent = parse_extent({part.begin(), part.end()});
    if (!extent) throw malformed();
    least.push_back(extent->first);
    most.push_back(extent->second);
  }
  add_once(options.import.shapes, argument.substr(0, split), most);
  if (least != most) add_once(options.import.least_shapes, argument.substr(0, split), least);
}

void add_dimension(CompileOptions& options, std::string_view argument) {
  const std::size_t split = argument.rfind('=');
  const auto extent =
      split != kNone && split != 0 ? parse_extent(argument.substr(split + 1)) : std::nullopt;
  if (!extent) fail("'{}' is not of the form NAME=8 or NAME=1..64", argument);
  add_once(options.import.dimensions, argument.substr(0, split), *extent);
}

void add_constant(CompileOptions& options, std::string_view argument) {
  std::size_t split = argument.find('=');
  while (split != argument.rfind('=') && !is_existing_file(argument.substr(split + 1)))
    split = argument.find('=', split + 1);
  require(split != kNone && split != 0 && split + 1 != argument.size(),
          "'{}' is not of the form NAME=VALUE or NAME=FILE.npy", argument);
  add_once(options.import.constants, argument.substr(0, split),
           std::string(argument.substr(split + 1)));
}

std::size_t parse_size(std::string_view argument) {
  std::string text(argument);
  // Accept thousands separators, since `ingot compile` prints sizes with them.
  std::erase(text, ',');
  std::uint32_t count = 0;
  const char* stop = text.data() + text.size();
  const auto [end, error] = std::from_chars(std::as_const(text).data(), stop, count);
  static const std::map<std::string_view, int> kShifts{{"", 0},    {"k", 10},   {"K", 10},
                                                       {"KB", 10}, {"KiB", 10}, {"M", 20},
                                                       {"MB", 20}, {"MiB", 20}, {"G", 30}};
  const auto unit = kShifts.find({end, stop});
  require(error == std::errc() && unit != kShifts.end() && (unit->second == 0 || text == argument),
          "'{}' is no size; give one such as 20000, 64K or 1M", argument);
  return std::size_t{count} << unit->second;
}

void set_ram(CompileOptions& options, std::string_view argument) {
  require(!options.memory.ram_bytes, "it is given twice");
  try {
    options.memory.ram_bytes = argument == "min" ? MemoryOptions::kLeastRam : parse_size(argument);
  } catch (const Error& error) {
    fail("{}, or min", error.what());
  }
}

void set_flash(CompileOptions& options, std::string_view argument) {
  require(!options.flash_bytes, "it is given twice");
  options.flash_bytes = parse_size(argument);
}

void add_pool(CompileOptions& options, std::string_view argument) {
  const std::size_t split = argument.rfind('=');
  require(split != kNone && split != 0, "'{}' is not of the form NAME=SIZE", argument);
  options.memory.pools.push_back(
      {std::string(argument.substr(0, split)), parse_size(argument.substr(split + 1))});
}

void add_state(CompileOptions& options, std::string_view argument) {
  const std::size_t split = argument.rfind('=');
  require(split != kNone && split != 0 && split + 1 != argument.size(),
          "'{}' is not of the form OUTPUT=INPUT", argument);
  add_once(options.import.states, argument.substr(split + 1), argument.substr(0, split));
}

void add_metadata(CompileOptions& options, std::string_view argument) {
  const std::size_t split = argument.find('=');
  require(split != kNone && split != 0, "'{}' is not of the form KEY=VALUE", argument);
  add_once(options.metadata, argument.substr(0, split), argument.substr(split + 1));
}

std::vector<double> parse_factors(std::string_view text) {
  std::vector<double> factors;
  const char* next = text.data();
  const char* const end = next + text.size();
  const auto check = [&](bool is_sound) {
    require(is_sound, "'{}' is not a number or a list such as 0.5,1/255,2", text);
  };
  const auto number = [&] {
    double value = 0;
    const auto parsed = std::from_chars(next, end, value);
    check(parsed.ec == std::errc());
    next = parsed.ptr;
    return value;
  };
  const auto accept = [&](char mark) {
    if (next == end || *next != mark) return false;
    ++next;
    return true;
  };
  do {
    factors.push_back(number());
    if (accept('/')) factors.back() /= number();
    check(std::isfinite(factors.back()));
  } while (accept(','));
  check(next == end);
  return factors;
}

void read_constant_files(CompileOptions& options) {
  for (auto& [name, value] : options.import.constants) {
    const std::string* text = std::get_if<std::string>(&value);
    if (text != nullptr && (text->ends_with(".npy") || is_existing_file(*text)))
      value = read_tensor_file(*text);
  }
}

}  // namespace ingot::tools
