// Switches one fault on in the mutants' own copy of the sources. It declares no function, because
// it may be included where the code is compiled for one instruction set alone.
#pragma once

extern "C" int ingot_active_fault;
// A byte for each fault, which is set once its code has been reached.
extern "C" unsigned char* ingot_reached_faults;

#define INGOT_FAULT_IS_ON(number)        \
  (!__builtin_is_constant_evaluated() && \
   (ingot_reached_faults[number] = 1, ingot_active_fault == (number)))
