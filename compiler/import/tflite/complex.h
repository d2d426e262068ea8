// Imports TFLite's operators on complex tensors.
#pragma once

#include "compiler/import/tflite/operators.h"

namespace ingot::tflite {

// Imports `call` as the operator `entry`, whether or not any of its tensors is complex.
Values import_with_complex(const Operator& entry, const Call& call);

}  // namespace ingot::tflite
