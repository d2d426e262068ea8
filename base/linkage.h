#pragma once

// Marks the definitions that C can name. An exported folder makes them weak, so that several link
// into one program.
#ifndef INGOT_SYMBOL
#define INGOT_SYMBOL
#endif
