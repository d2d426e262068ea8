// The C API for status codes, which is all that a direct export has of it.
#include "runtime/c/bridge.h"

INGOT_SYMBOL const char* ingot_code_text(uint32_t code) {
  return ingot::c::to_c(ingot::to_string(ingot::c::from_c<ingot::Code>(code)));
}
