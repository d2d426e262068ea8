// Decodes sound files with libsndfile, and changes their rate with libsamplerate.
#include "tools/files/sound.h"

#include <samplerate.h>
#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "host/error.h"
#include "host/print.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

// This is over four hours at 16 kHz.
constexpr std::int64_t kMostSamples = 1 << 28;

void check_length(std::int64_t samples) {
  require(samples <= kMostSamples, "it has more than {} samples; cut it into parts",
          with_commas(kMostSamples));
}

std::vector<float> average_channels(SNDFILE* file, const SF_INFO& info) {
  const bool is_length_known = info.frames != SF_COUNT_MAX;
  if (is_length_known) check_length(info.frames);
  constexpr sf_count_t kBlock = 1024;
  std::vector<float> samples;
  std::vector<float> block(static_cast<std::size_t>(kBlock * info.channels));
  while (const sf_count_t count = sf_readf_float(file, block.data(), kBlock)) {
    for (auto first = block.begin(); first != block.begin() + count * info.channels;
         first += info.channels)
      samples.push_back(std::accumulate(first, first + info.channels, 0.0F) /
                        static_cast<float>(info.channels));
    check_length(std::ssize(samples));
  }
  // Of a lossy format, the library only estimates the length.
  const bool is_cut = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC && is_length_known &&
                      std::ssize(samples) < info.frames;
  require(sf_error(file) == SF_ERR_NO_ERROR && !is_cut, "it is damaged or cut short after {}",
          count_of(samples.size(), "sample"));
  require(!samples.empty(), "it has no samples");
  require(std::ranges::all_of(samples, [](float x) { return std::isfinite(x); }),
          "it holds NaN or an infinity");
  return samples;
}

std::vector<float> resampled(const std::vector<float>& samples, double ratio) {
  const auto count =
      static_cast<std::int64_t>(std::ceil(static_cast<double>(samples.size()) * ratio));
  check_length(count);
  std::vector<float> result(static_cast<std::size_t>(count));
  SRC_DATA job{.data_in = samples.data(),
               .data_out = result.data(),
               .input_frames = static_cast<long>(samples.size()),
               .output_frames = static_cast<long>(result.size()),
               .src_ratio = ratio};
  if (const int error = src_simple(&job, SRC_SINC_BEST_QUALITY, 1))
    fail("its rate cannot be converted: {}", src_strerror(error));
  return result;
}

}  // namespace

bool is_sound(const std::filesystem::path& file) {
  constexpr std::array<std::string_view, 7> kExtensions{".aif", ".aiff", ".flac", ".mp3",
                                                        ".ogg", ".opus", ".wav"};
  return std::ranges::count(kExtensions, extension_of(file)) != 0;
}

Sound read_sound(const std::filesystem::path& file, std::optional<std::int64_t> rate,
                 Notes& notes) {
  try {
    SF_INFO info{};
    const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> opened(
        sf_open(file.string().c_str(), SFM_READ, &info), sf_close);
    if (opened == nullptr) fail("{}", sf_strerror(nullptr));
    Sound sound{average_channels(opened.get(), info), rate.value_or(info.samplerate)};
    if (info.channels != 1)
      notes.push_back(
          fmt::format("{} has {} channels, which are averaged", file.string(), info.channels));
    if (sound.rate == info.samplerate) return sound;
    sound.samples = resampled(sound.samples, static_cast<double>(sound.rate) / info.samplerate);
    notes.push_back(fmt::format("{} is resampled from {} Hz to {} Hz", file.string(),
                                info.samplerate, sound.rate));
    return sound;
  } catch (const Error& error) {
    fail("cannot read {}: {}", file.string(), error.what());
  }
}

}  // namespace ingot::tools
