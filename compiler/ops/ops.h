// Includes every operation and its builders, for use by importers and passes.
//
// An operation is a struct in the namespace `op`, whose member functions compiler/ir/op.h explains.
// A builder is a free function that adds nodes to the graph of its operands. It checks the
// operands, infers the result's type, and throws an `Error` that a model's author can act on. An
// axis passed as a signed number may be negative, and then counts from the end.
#pragma once

#include "compiler/ir/constants.h"
#include "compiler/ir/shapes.h"
#include "compiler/ir/view.h"
#include "compiler/ops/bags.h"
#include "compiler/ops/bucketize.h"
#include "compiler/ops/chain.h"
#include "compiler/ops/concat.h"
#include "compiler/ops/conv.h"
#include "compiler/ops/couple.h"
#include "compiler/ops/dequantize.h"
#include "compiler/ops/elementwise.h"
#include "compiler/ops/forest.h"
#include "compiler/ops/gates.h"
#include "compiler/ops/gather.h"
#include "compiler/ops/int16_maps.h"
#include "compiler/ops/integer_elementwise.h"
#include "compiler/ops/integer_gates.h"
#include "compiler/ops/integer_log_softmax.h"
#include "compiler/ops/integer_softmax.h"
#include "compiler/ops/lookup.h"
#include "compiler/ops/matmul.h"
#include "compiler/ops/pad.h"
#include "compiler/ops/patches.h"
#include "compiler/ops/pool.h"
#include "compiler/ops/reduce.h"
#include "compiler/ops/repeat.h"
#include "compiler/ops/resize.h"
#include "compiler/ops/scan.h"
#include "compiler/ops/scatter.h"
#include "compiler/ops/slice.h"
#include "compiler/ops/softmax.h"
#include "compiler/ops/top_k.h"
#include "compiler/ops/transpose.h"
#include "compiler/ops/window.h"
#include "compiler/program/evaluate.h"
