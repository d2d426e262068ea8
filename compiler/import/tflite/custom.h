// Imports a TFLite operator that is one of the user's.
#pragma once

#include "compiler/import/custom/description.h"
#include "compiler/import/tflite/operators.h"

namespace ingot::tflite {

Values import_custom(const custom::Overloads& overloads, const Call& call);

}  // namespace ingot::tflite
