// Lays out the memory that a plan's entry points share.
#pragma once

#include <span>

#include "compiler/memory/schedule.h"

namespace ingot {

// Gives all `schedules` one arena size and one layout of the state, in which the states with the
// same key have the same address. Throws if two such states differ in size or in their first value.
void join_entry_points(std::span<Schedule* const> schedules);

}  // namespace ingot
