// The functions that a port to a Cortex-M board must define. They are the same on every processor.
#pragma once

#include "platform/bare_metal/port.h"
