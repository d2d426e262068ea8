// Controls the linkage of the symbols that C code can refer to.
#pragma once

// INGOT_SYMBOL marks each definition that C code can refer to by name. The sources that
// `ingot export` writes define it as a weak attribute, so that several exported models can be
// linked into one program.
#ifndef INGOT_SYMBOL
#define INGOT_SYMBOL
#endif
