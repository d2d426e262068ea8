// Parses the text of --features, and supplies each kind's usual settings.
#include "compiler/import/audio/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <ranges>

#include "compiler/import/audio/tables.h"

namespace ingot::audio {
namespace {

// The settings that the user gave. Each is removed when it is read, so that the rest can be
// refused.
class Given {
 public:
  void add(std::string_view setting) {
    const std::size_t equals = setting.find('=');
    require(equals != std::string_view::npos, "'{}' is not of the form NAME=VALUE", setting);
    require(values_.emplace(setting.substr(0, equals), setting.substr(equals + 1)).second,
            "'{}' is given twice", setting.substr(0, equals));
  }

  std::optional<std::string_view> text(std::string_view name) {
    known_.push_back(name);
    const auto found = values_.extract(name);
    return found ? std::optional(found.mapped()) : std::nullopt;
  }

  // A number may be a fraction, such as 1/32768.
  std::optional<double> number(std::string_view name, double least, double most) {
    const std::optional<std::string_view> given = text(name);
    return given ? std::optional(parse_number(name, *given, least, most)) : std::nullopt;
  }
  std::optional<std::int64_t> whole(std::string_view name, std::int64_t least, std::int64_t most) {
    const std::optional<std::string_view> given = text(name);
    return given ? std::optional(parse_whole(name, *given, least, most)) : std::nullopt;
  }

  static std::int64_t parse_whole(std::string_view name, std::string_view text, std::int64_t least,
                                  std::int64_t most) {
    const double value =
        parse_number(name, text, static_cast<double>(least), static_cast<double>(most));
    require(value == std::floor(value), "{} must be a whole number, not {}", name, text);
    return static_cast<std::int64_t>(value);
  }

  void check_all_taken(std::string_view kind) const {
    if (!values_.empty())
      fail("{} has no setting '{}'; it has {}", kind, values_.begin()->first,
           fmt::join(known_, ", "));
  }

 private:
  static double parse_number(std::string_view name, std::string_view text, double least,
                             double most) {
    double value = NAN;
    double divisor = 1;
    auto parsed = std::from_chars(text.begin(), text.end(), value);
    if (parsed.ptr != text.end() && *parsed.ptr == '/')
      parsed = std::from_chars(parsed.ptr + 1, text.end(), divisor);
    value /= divisor;
    require(parsed.ec == std::errc() && parsed.ptr == text.end() && value >= least && value <= most,
            "{} must be a number from {} to {}, not '{}'", name, least, most, text);
    return value;
  }

  std::map<std::string_view, std::string_view> values_;
  std::vector<std::string_view> known_;
};

void read_kaldi_settings(Given& given, Settings& settings) {
  constexpr std::array<std::string_view, 5> kShapes{"povey", "hann", "hanning", "hamming",
                                                    "rectangular"};
  settings.shape = given.text("shape").value_or(settings.shape);
  require(std::ranges::count(kShapes, settings.shape) != 0, "shape must be one of {}, not '{}'",
          fmt::join(kShapes, ", "), settings.shape);
  settings.gain = given.number("gain", 1e-6, 1e3).value_or(settings.gain);
  settings.emphasis = given.number("emphasis", 0, 1).value_or(settings.emphasis);
  settings.removes_mean = given.whole("remove_dc", 0, 1) != 0;
  if (settings.kind != Kind::kMfcc) return;
  settings.coefficients = given.whole("coefficients", 1, kMostBands);
  settings.lifter = given.number("lifter", 0, 1000).value_or(settings.lifter);
  settings.has_energy = given.whole("energy", 0, 1) != 0;
}

}  // namespace

Settings Settings::parse(std::string_view text) {
  constexpr std::array<std::string_view, 4> kKinds{"micro", "fbank", "mfcc", "whisper"};
  const std::string_view name = text.substr(0, text.find(','));
  const auto* found = std::ranges::find(kKinds, name);
  require(found != kKinds.end(), "there are no features '{}'; choose one of {}", name,
          fmt::join(kKinds, ", "));
  Given given;
  for (const auto setting : std::views::split(text, ',') | std::views::drop(1))
    given.add({setting.begin(), setting.end()});

  Settings settings{static_cast<Kind>(found - kKinds.begin())};
  const bool is_micro = settings.kind == Kind::kMicro;
  const bool is_whisper = settings.kind == Kind::kWhisper;
  settings.rate = given.whole("rate", 1000, 384'000).value_or(settings.rate);
  const auto rate = static_cast<double>(settings.rate);
  const auto samples = [&](std::string_view setting, double usual_ms) {
    const double ms = given.number(setting, 0, 10'000).value_or(usual_ms);
    const auto count = static_cast<std::int64_t>(ms * rate / 1000 + 1e-6);
    require(count >= 2 && count <= kMostFrameSamples,
            "{} is in milliseconds, and {} makes {} samples, not 2 to {}", setting, ms, count,
            kMostFrameSamples);
    return count;
  };
  settings.size = samples("window", is_micro ? 30 : 25);
  settings.hop = samples("hop", 10);
  settings.bands = given.whole("bands", 1, kMostBands);
  settings.low_hertz = given.number("low", 0, rate / 2)
                           .value_or(is_micro     ? 125
                                     : is_whisper ? 0
                                                  : 20);
  // As in Kaldi, a frequency that is not positive counts from the top of the spectrum.
  settings.high_hertz = given.number("high", -rate / 2, rate / 2)
                            .value_or(is_micro ? std::min(7500.0, 0.475 * rate) : 0);
  if (settings.high_hertz <= 0) settings.high_hertz += rate / 2;
  if (const std::optional<std::string_view> order = given.text("frames")) {
    require(order == "first" || order == "last", "frames must be first or last, not '{}'", *order);
    settings.has_frames_last = order == "last";
  }
  const std::optional<std::string_view> stride = given.text("stride");
  settings.takes_clips = stride ? stride == "clip" : is_whisper;
  if (stride && !settings.takes_clips)
    settings.stride = Given::parse_whole("stride", *stride, 1, 1 << 16);
  if (!is_micro && !is_whisper) read_kaldi_settings(given, settings);
  given.check_all_taken(name);
  return settings;
}

}  // namespace ingot::audio
