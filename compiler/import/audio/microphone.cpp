// Puts a front end before a model, and arranges for both to work on a stream.
//
// A run takes the samples of `stride` hops, and computes that many frames. Frames overlap, so the
// first runs after a reset cannot complete theirs. With frames of 400 samples and a hop of 160:
//
//   run 0   history: 320 zeros       input: samples 0-159      warms up
//   run 1   160 zeros, 0-159         160-319                   warms up
//   run 2   0-319                    320-479                   frame 0 is samples 0-399; the lag is
//   80
//
// While it warms up, a run leaves the model's state and the estimate of the noise as they were. So
// the results are exactly those of a front end that waits for its first whole frame.
#include "compiler/import/audio/microphone.h"

#include <algorithm>

#include "base/rounding.h"
#include "compiler/import/audio/features.h"
#include "compiler/import/audio/stream.h"
#include "compiler/import/audio/tables.h"
#include "compiler/import/integer_ends.h"
#include "compiler/ops/ops.h"
#include "host/front_ends.h"
#include "host/print.h"

namespace ingot::audio {
namespace {

std::string counted(std::int64_t count, std::string_view noun) {
  return count_of(static_cast<std::uint64_t>(count), noun);
}

// How a model's input holds its features.
struct Layout {
  std::int64_t frames;
  std::int64_t features;
  bool has_frames_last = false;
};

Layout find_layout(const Shape& shape, const Settings& settings) {
  const bool is_mfcc = settings.kind == Kind::kMfcc;
  const std::string_view setting = is_mfcc ? "coefficients" : "bands";
  const std::optional<std::int64_t> given = is_mfcc ? settings.coefficients : settings.bands;
  const auto is_usual = [&](std::int64_t count) {
    constexpr std::array<std::int64_t, 13> kBands{20, 23, 24, 26, 30, 32, 40,
                                                  48, 60, 64, 80, 96, 128};
    return is_mfcc ? count <= 40 : std::ranges::count(kBands, count) != 0;
  };
  Shape axes = shape;
  std::erase(axes, 1);
  require(!axes.empty() && axes.size() <= 2 && count_elements(axes) != 0,
          "its shape {} is not that of frames of features", to_string(shape));
  if (axes.size() == 1) {
    const std::int64_t features =
        given.value_or(settings.kind == Kind::kMicro && !is_usual(axes[0]) ? 40 : axes[0]);
    require(
        axes[0] % features == 0 && (given || is_usual(features)),
        "it does not show how its {} numbers divide into frames; give {}=N, which must divide them",
        axes[0], setting);
    return {axes[0] / features, features};
  }
  // Whisper's models have their frames last, and TFLite Micro's have them first. Others vary.
  const std::size_t usual = settings.kind == Kind::kWhisper ? 0 : 1;
  const bool has_custom = settings.kind == Kind::kWhisper || settings.kind == Kind::kMicro;
  const bool is_clear = has_custom ? given || is_usual(axes[usual]) || !is_usual(axes[1 - usual])
                                   : axes[0] != axes[1] && (given || !is_usual(axes[0]));
  require(settings.has_frames_last || is_clear,
          "its shape {0} may have {1} frames of {2} features or {2} frames of {1}; give "
          "frames=first or frames=last",
          to_string(shape), axes[0], axes[1]);
  const std::size_t axis = settings.has_frames_last         ? (*settings.has_frames_last ? 0 : 1)
                           : !given || axes[usual] == given ? usual
                                                            : 1 - usual;
  require(!given || axes[axis] == given, "its shape {} has no axis of {} {}", to_string(shape),
          given.value_or(0), setting);
  return {axes[1 - axis], axes[axis], axis == 0};
}

Value as_input_type(Value features, const TensorType& type) {
  if (features->element() != Type::kFloat32 || is_float(type.element)) return features;
  return quantize(features, as_signed(type).element, quantization_of(as_signed(type)),
                  fn::kQuantizeEven);
}

class Microphone {
 public:
  Microphone(Graph& graph, std::size_t input, const Settings& settings)
      : graph_(graph),
        input_(input),
        settings_(settings),
        type_(graph.inputs()[input].value->type),
        layout_(find_layout(type_.shape, settings)),
        model_states_(graph.states()),
        // A model with state has seen the earlier frames, so all of its frames must be new.
        stride_(settings.stride.value_or(
            settings.takes_clips || !model_states_.empty() ? layout_.frames : 1)),
        facts_{graph.inputs()[input].name, settings.rate} {
    require(is_float(type_.element) || type_.quantization,
            "it is {}, which is neither float nor quantised", to_string(type_.element));
    require(stride_ <= layout_.frames, "stride={} is more than its {}", stride_,
            counted(layout_.frames, "frame"));
  }

  void attach() {
    const Value old = graph_.inputs()[input_].value;
    graph_.set_name("audio");
    Value x = compute_features(settings_.takes_clips ? add_clip() : add_stream());
    const bool is_whisper = settings_.kind == Kind::kWhisper;
    if (!is_whisper) x = as_input_type(x, type_);
    x = with_history(x, 0, layout_.frames - stride_, "audio/frames");
    if (is_whisper) x = as_input_type(normalize_whisper(x), type_);
    if (layout_.has_frames_last) x = swap_last_axes(x);
    x = is_float(type_.element)     ? cast(x, type_.element)
        : as_signed(type_) == type_ ? x
                                    : as_unsigned(x);
    for (const GraphState& state : model_states_) {
      graph_.set_name(state.name);
      set_next_when_warm(state.value, state.next);
    }
    explain();
    graph_.substitute(old, with_quantization(reshape(x, type_.shape), type_.quantization));
  }

 private:
  // Whisper centres its frames on the multiples of the hop.
  std::int64_t lead() const { return settings_.kind == Kind::kWhisper ? settings_.size / 2 : 0; }

  Value add_samples(std::int64_t count) {
    samples_ = count;
    graph_.inputs()[input_].value = graph_.add_stand_in({Type::kInt16, {1, count}});
    return reshape(graph_.inputs()[input_].value, {count});
  }

  Value add_clip() {
    if (lead() == 0) return add_samples((stride_ - 1) * settings_.hop + settings_.size);
    const Value samples = add_samples(stride_ * settings_.hop);
    require(samples_ > lead(), "a clip of {} samples is shorter than half a frame", samples_);
    return pad(samples, {lead()}, {lead()}, Border::kReflect);
  }

  Value add_stream() {
    const Value samples = add_samples(stride_ * settings_.hop);
    const std::int64_t overlap = settings_.size - lead() - settings_.hop;
    cold_runs_ = divide_up(std::max<std::int64_t>(overlap, 0), samples_);
    facts_.lag = cold_runs_ * samples_ - overlap;
    facts_.warm_up = cold_runs_ + divide_up(layout_.frames, stride_) - 1;
    return with_history(samples, 0, cold_runs_ * samples_ + lead(), "audio/samples");
  }

  void set_next_when_warm(Value state, Value next) {
    if (is_warm_ == nullptr) is_warm_ = true_after(graph_, cold_runs_, "audio/warm");
    graph_.set_next(state, cold_runs_ == 0 ? next : choose(is_warm_, next, state));
  }

  Value compute_features(Value samples) {
    const std::int64_t count = layout_.features;
    switch (settings_.kind) {
      case Kind::kFbank: return fbank_features(samples, stride_, count, settings_);
      case Kind::kMfcc: return mfcc_features(samples, stride_, count, settings_);
      case Kind::kWhisper: return whisper_levels(samples, stride_, count, settings_);
      case Kind::kMicro: break;
    }
    const TensorType noise_type{Type::kUint32, {count}};
    const Value noise =
        settings_.takes_clips
            ? graph_.add_constant({Type::kUint32, {count}, Bytes(noise_type.bytes())})
            : graph_.add_state("audio/noise", noise_type);
    const bool is_int8 = element_bytes(type_.element) == 1;
    const MicroFeatures made =
        micro_features(samples, stride_, count, settings_, noise,
                       is_int8 ? std::optional(scale_of(as_signed(type_))) : std::nullopt);
    if (!settings_.takes_clips) set_next_when_warm(noise, made.noise);
    return made.features;
  }

  void explain() {
    const auto seconds = [&](std::int64_t samples) {
      return static_cast<double>(samples) / static_cast<double>(settings_.rate);
    };
    graph_.remarks().metadata.merge(facts_.to_metadata());
    graph_.remarks().notes.push_back(fmt::format(
        "a run takes {} at {} Hz, and computes {} of the model's {} of {} features. Those are {:g} "
        "ms apart and cover {:.3g} s, which must be as in training{}",
        counted(samples_, "sample"), settings_.rate,
        stride_ == layout_.frames ? "all" : std::to_string(stride_),
        counted(layout_.frames, "frame"), layout_.features, 1000 * seconds(settings_.hop),
        seconds((layout_.frames - 1) * settings_.hop +
                (lead() != 0 ? settings_.hop : settings_.size)),
        facts_.warm_up > 0 ? fmt::format("; ignore the outputs of the first {}",
                                         counted(facts_.warm_up.value_or(0), "run"))
                           : ""));
  }

  Graph& graph_;
  std::size_t input_;
  const Settings& settings_;
  TensorType type_;
  Layout layout_;
  std::vector<GraphState> model_states_;
  std::int64_t stride_;
  AudioFacts facts_;
  std::int64_t samples_ = 0;
  // The runs after a reset whose frames are not complete.
  std::int64_t cold_runs_ = 0;
  Value is_warm_ = nullptr;
};

}  // namespace

void attach_microphone(Graph& graph, const std::string& name, const std::string& features) {
  const auto port = std::ranges::find_if(
      graph.inputs(), [&](const GraphPort& own) { return own.name == name || own.alias == name; });
  require(port != graph.inputs().end(), "--audio names '{}', which is no input of the plan", name);
  const auto input = static_cast<std::size_t>(port - graph.inputs().begin());
  try {
    require(port->lengths.empty(), "it cannot have a bounded axis");
    const Settings settings = Settings::parse(features);
    // The frames that a run keeps are then integers too.
    make_input_integer(graph, input);
    Microphone(graph, input, settings).attach();
  } catch (const Error& error) {
    fail("--audio '{}': {}", name, error.what());
  }
}

}  // namespace ingot::audio
