// Prints a program as text, for `ingot compile --print-after`.
#pragma once

#include <string>

#include "compiler/program/program.h"

namespace ingot {

// Returns one line for each input, step and output. An operand is written as `cN` for a constant,
// `sN` for state, `xN` for the caller's memory or `bN` for a buffer in the arena, followed by the
// range of bytes that the step touches. For example:
//
//   b3[0:40] = matmul_f32(b0[0:256], c1[0:4096], c2[0:40])  "dense"
std::string to_string(const Program& program);

}  // namespace ingot
