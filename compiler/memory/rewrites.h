// The rewrites of a program that decide which tensors share memory, at no cost in speed.
#pragma once

#include "compiler/memory/aliases.h"
#include "compiler/program/program.h"

namespace ingot {

// Marks the program so that a run leaves its inputs intact. If an output is itself one of the
// inputs, this gives the output its own buffer and a copy step. Call this before the other
// rewrites, which then keep inputs and outputs in separate memory.
void keep_inputs(Program& program);

// Removes copies of contiguous bytes, by storing one buffer inside the other. A slice is then read
// directly from its source, and a part of a concatenation is computed directly in the result. A
// copy stays if removing it would make a step write only part of a word of `word_bytes` bytes.
void make_views(Program& program, std::size_t word_bytes);

// Reorders the steps, if a search finds an order with a lower peak of live bytes.
void order_steps(Program& program);

// Says whether a step may run in place when its input or output is only a part of a larger buffer.
// Doing so ties the addresses of the two buffers together, which can cost more RAM than it saves.
// With kNever, every buffer keeps a lifetime of its own.
enum class InPlace : std::uint8_t { kAlsoParts, kWholeBuffers, kNever };
// Returns the aliases that put each step's output over one of its inputs, wherever the kernel can
// run in place and no later step reads that input.
Aliases find_in_place(const Program& program, InPlace policy);

}  // namespace ingot
