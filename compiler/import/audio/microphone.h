// Implements --audio, which makes a plan compute a model's features from 16-bit samples.
#pragma once

#include "compiler/ir/graph.h"

namespace ingot::audio {

// Replaces the input `name` of the imported `graph` with one for samples, and the front end that
// `features` describes. Earlier values of the graph are then invalid.
void attach_microphone(Graph& graph, const std::string& name, const std::string& features);

}  // namespace ingot::audio
