// The rewrites of a program that decide which tensors share memory, at no cost in speed.
#pragma once

#include "compiler/memory/aliases.h"
#include "compiler/program/program.h"

namespace ingot {

// Makes the inputs last through a run, and gives a copy to each output that is an input itself. It
// must come before the other rewrites, which then keep inputs and outputs apart.
void keep_inputs(Program& program);

// Drops each copy of bytes that lie together. A slice is then read where it is, and a part of a
// concatenation is computed where it belongs. Steps still write whole units of `word_bytes`.
void make_views(Program& program, std::size_t word_bytes);

// The steps in an order that keeps fewer bytes live, if a search finds one.
void order_steps(Program& program);

// Puts the output of each step that can run in place over an input that nothing reads later. If
// either is part of a larger buffer, that ties their addresses together, which can cost more than
// it saves.
enum class InPlace : std::uint8_t { kAlsoParts, kWholeBuffers };
Aliases find_in_place(const Program& program, InPlace policy);

}  // namespace ingot
