// The settings of an audio front end, as --features states them: "fbank,bands=80,hop=20".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ingot::audio {

enum class Kind : std::uint8_t { kMicro, kFbank, kMfcc, kWhisper };

struct Settings {
  Kind kind = Kind::kMicro;
  std::int64_t rate = 16'000;
  // The length of a frame and the distance between frames, in samples.
  std::int64_t size = 0;
  std::int64_t hop = 0;
  // These two follow from the model's input where they are unset.
  std::optional<std::int64_t> bands;
  std::optional<std::int64_t> coefficients;
  std::optional<bool> has_frames_last;
  double low_hertz = 0;
  double high_hertz = 0;
  // The new frames of a run. `takes_clips` means that a run has all the samples of its frames.
  std::optional<std::int64_t> stride;
  bool takes_clips = false;

  // The rest is for the kinds that come from Kaldi.
  std::string shape = "povey";
  double gain = 1;
  double emphasis = 0.97;
  bool removes_mean = true;
  double lifter = 22;
  bool has_energy = true;

  // Throws an `Error` that names the setting at fault.
  static Settings parse(std::string_view text);
};

}  // namespace ingot::audio
