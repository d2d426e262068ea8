// Cuts a sound file into the pieces that a plan takes in a run.
#include <algorithm>
#include <cmath>

#include "base/rounding.h"
#include "host/error.h"
#include "host/front_ends.h"
#include "host/lengths.h"
#include "host/print.h"
#include "tools/cli/series.h"
#include "tools/files/plan_file.h"
#include "tools/files/sound.h"
#include "tools/files/tensor_file.h"

namespace ingot::tools {
namespace {

// Nearly every model of speech has this rate, so a file that has it too needs no --rate.
constexpr std::int64_t kUsualRate = 16'000;

// A quantised input that is shorter than this is more likely to be features than samples.
constexpr std::int64_t kMostFeatures = 4000;

// Returns the axis of the samples. Throws unless the input can be plain samples.
std::size_t axis_of_samples(const TensorInfo& port) {
  const Shape shape = shape_of(port);
  const auto longest = std::ranges::max_element(shape);
  const bool is_plain = port.type == Type::kFloat32 ||
                        (port.type == Type::kInt16 && port.scale == 0) ||
                        (port.scale != 0 && !shape.empty() && *longest > kMostFeatures);
  require(is_plain && longest != shape.end() && *longest == count_elements(shape) && *longest != 0,
          "input '{}' is {}, and not one channel of samples; if the model takes features, compile "
          "it with "
          "--audio and --features",
          printable(port.name), describe(port));
  return static_cast<std::size_t>(longest - shape.begin());
}

void clip_to_pcm(std::vector<float>& samples, Notes& notes) {
  std::size_t clipped = 0;
  for (float& sample : samples) {
    clipped += std::abs(sample) > 1 ? 1U : 0U;
    sample = std::clamp(std::nearbyint(sample * 32768), -32768.0F, 32767.0F);
  }
  if (clipped != 0)
    notes.push_back(
        fmt::format("{} beyond full scale had to be clipped", count_of(clipped, "sample")));
}

Sound read_for(const RunCommand& command, const std::optional<AudioFacts>& facts,
               const std::filesystem::path& file, Notes& notes) {
  require(!facts || command.rate.value_or(facts->rate) == facts->rate,
          "the plan was compiled for {} Hz, so leave out --rate", facts ? facts->rate : 0);
  Sound sound = read_sound(file, facts ? facts->rate : command.rate, notes);
  if (facts || command.rate) return sound;
  require(sound.rate == kUsualRate,
          "{} is at {} Hz, and the plan does not say which rate its model takes; give --rate",
          file.string(), sound.rate);
  notes.push_back(fmt::format(
      "the model is taken to be for {} Hz, as the file is; --rate sets another", kUsualRate));
  return sound;
}

}  // namespace

std::optional<Series> read_sound_series(const RunCommand& command, const Plan& plan, Notes& notes) {
  const auto file = std::ranges::find_if(command.inputs, is_sound);
  if (file == command.inputs.end()) return std::nullopt;
  require(command.inputs.size() == plan.input_count() &&
              std::ranges::count_if(command.inputs, is_sound) == 1,
          "the plan has {}; give -i one sound file, and an array for each other input",
          count_of(plan.input_count(), "input"));
  const auto index = static_cast<std::size_t>(file - command.inputs.begin());
  const TensorInfo port = plan.input(index);
  const std::optional<AudioFacts> facts = AudioFacts::of(plan);
  require(!facts || facts->input == port.name, "the sound must be the file for input '{}'",
          facts ? printable(facts->input) : "");
  const std::size_t axis = axis_of_samples(port);
  const bool is_stream = facts && facts->warm_up;
  require(!is_stream || !command.reset,
          "the plan keeps its frames as state, so --reset would spoil them");

  std::vector<Tensor> others(plan.input_count());
  for (std::size_t i = 0; i < others.size(); ++i) {
    if (i != index) others[i] = read_input_file(command.inputs[i], plan, i, command.images, notes);
  }
  Sound sound = read_for(command, facts, *file, notes);
  if (port.type == Type::kInt16 && port.scale == 0) clip_to_pcm(sound.samples, notes);

  // A stream ends with its last whole frame. Clips cover all of the sound, and a bounded axis takes
  // as much of it as fits.
  const std::int64_t length = std::ssize(sound.samples);
  const std::int64_t piece = length_number(port, axis) != 0
                                 ? std::min<std::int64_t>(length, port.shape[axis])
                                 : port.shape[axis];
  const std::int64_t lag = is_stream ? facts->lag : 0;
  const std::int64_t warm_up = facts ? facts->warm_up.value_or(0) : 0;
  const std::int64_t runs =
      is_stream ? std::max((length + lag) / piece, warm_up + 1) : divide_up(length, piece);
  const auto seconds = [rate = sound.rate](std::int64_t samples) {
    return fmt::format("{:.3f}", static_cast<double>(samples) / static_cast<double>(rate));
  };
  if (const std::int64_t added = runs * piece - lag - length; added > 0)
    notes.push_back(
        fmt::format("{} s of silence are added to fill the model's last input", seconds(added)));
  sound.samples.resize(static_cast<std::size_t>(runs * piece));

  Shape shape = shape_of(port);
  shape[axis] = piece;
  auto inputs = [=, samples = std::move(sound.samples)](std::size_t run) {
    const auto first = samples.begin() + static_cast<std::int64_t>(run) * piece;
    std::vector<Tensor> all = others;
    Notes unread;
    const Type type = port.scale != 0 ? Type::kFloat32 : port.type;
    all[index] = convert_for(
        port, index, Tensor::from_numbers(type, shape, std::vector<double>(first, first + piece)),
        "the sound", unread);
    return all;
  };
  return Series{static_cast<std::size_t>(runs), std::move(inputs),
                static_cast<std::size_t>(warm_up), "seconds", [=](std::size_t run) {
                  return seconds(static_cast<std::int64_t>(run + 1) * piece - lag);
                }};
}

}  // namespace ingot::tools
