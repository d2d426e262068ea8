// Prints a program as text, for `ingot compile --print-after`.
#pragma once

#include <string>

#include "compiler/program/program.h"

namespace ingot {

// Gives a line for each step. An operand is `cN` for a constant, `sN` for state, `xN` for the
// caller's memory or `bN` for a buffer in the arena, with the range of bytes that the step touches:
//
//   b3[0:40] = matmul_f32(b0[0:256], c1[0:4096], c2[0:40])  "dense"
std::string to_string(const Program& program);

}  // namespace ingot
