// The four audio front ends. Each turns int16 samples, as [samples], into [frames, features].
#pragma once

#include "compiler/import/audio/settings.h"
#include "compiler/ir/graph.h"

namespace ingot::audio {

struct MicroFeatures {
  Value features;
  // The estimate of the noise in each band after the last frame.
  Value noise;
};

// TFLite Micro's front end. `noise` is the estimate before the first frame. The features are
// float32, or int8 if `to_int8` is given.
MicroFeatures micro_features(Value samples, std::int64_t frames, std::int64_t bands,
                             const Settings& settings, Value noise, std::optional<Scale> to_int8);

// Kaldi's log-mel features and its MFCC.
Value fbank_features(Value samples, std::int64_t frames, std::int64_t bands,
                     const Settings& settings);
Value mfcc_features(Value samples, std::int64_t frames, std::int64_t coefficients,
                    const Settings& settings);

// Whisper's log-mel features come in two parts, since the second depends on all the model's frames.
Value whisper_levels(Value samples, std::int64_t frames, std::int64_t bands,
                     const Settings& settings);
Value normalize_whisper(Value levels);

}  // namespace ingot::audio
