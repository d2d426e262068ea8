// Lowers the int16 forms of pooling, reductions and elementwise arithmetic. product.h has products.
#pragma once

#include "compiler/ops/integer_elementwise.h"
#include "compiler/ops/pool.h"
#include "compiler/ops/reduce.h"

namespace ingot {

void lower_int16(Lowering& to, const Node& node, const op::Pool& op);
void lower_int16(Lowering& to, const Node& node, const op::Reduce& op);
void lower_int16(Lowering& to, const Node& node, const op::IntegerElementwise& op);

}  // namespace ingot
