// Writes the facts about front ends as metadata, and reads them back.
#include "host/front_ends.h"

#include <charconv>
#include <sstream>

#include "host/error.h"

namespace ingot {

std::optional<CameraFacts> CameraFacts::of(const Plan& plan, std::size_t input) {
  const std::optional<std::string_view> text =
      plan.find_metadata(fmt::format("camera.{}", plan.input(input).name));
  if (!text) return std::nullopt;
  std::istringstream words{std::string(*text)};
  CameraFacts facts;
  words >> facts.pixels;
  for (Axis& axis : facts.axes) words >> axis.frame >> axis.image >> axis.begin >> axis.extent;
  return words ? std::optional(facts) : std::nullopt;
}

std::pair<std::string, std::string> CameraFacts::to_metadata(std::string_view input) const {
  std::string text = pixels;
  for (const Axis& axis : axes)
    text += fmt::format(" {} {} {:g} {:g}", axis.frame, axis.image, axis.begin, axis.extent);
  return {fmt::format("camera.{}", input), text};
}

std::optional<AudioFacts> AudioFacts::of(const Plan& plan) {
  const auto number = [&](std::string_view key) -> std::optional<std::int64_t> {
    const std::optional<std::string_view> text = plan.find_metadata(key);
    if (!text) return std::nullopt;
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text->begin(), text->end(), value);
    require(error == std::errc() && end == text->end() && value <= 1 << 20,
            "the plan's {} is damaged", key);
    return value;
  };
  const std::optional<std::string_view> input = plan.find_metadata("audio.input");
  if (!input) return std::nullopt;
  return AudioFacts{std::string(*input), number("audio.rate").value_or(0), number("audio.warm_up"),
                    number("audio.lag").value_or(0)};
}

std::map<std::string, std::string> AudioFacts::to_metadata() const {
  std::map<std::string, std::string> all{{"audio.input", input},
                                         {"audio.rate", std::to_string(rate)}};
  if (warm_up) all["audio.warm_up"] = std::to_string(*warm_up);
  if (lag != 0) all["audio.lag"] = std::to_string(lag);
  return all;
}

}  // namespace ingot
