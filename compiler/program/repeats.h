// Lowers a graph's nodes in an order that keeps the body of each repeat together, between the steps
// that begin and end it.
#pragma once

#include "compiler/program/lowering.h"

namespace ingot {

// Returns each value that the `op::EndOfTurn` carries, with its next.
std::vector<std::pair<Value, Value>> pairs_of(Value end);

// Returns the scope of each of `nodes` by its id. That is the turn of the innermost repeat that the
// node is in, or null.
Values find_scopes(const Graph& graph, const Values& nodes);
// Returns the innermost scope of the node's inputs. For a turn, that is the repeat around it.
Value scope_around(Value node, const Values& scopes);

// Lowers `nodes`, the graph's live nodes. It leaves out the values that a repeat carries for
// nothing, such as the sequence of a recurrent layer of which only the last state is used. Throws
// one error for all the nodes that cannot be lowered.
void lower_nodes(Lowering& to, const Graph& graph, const Values& nodes);

// Writes into the ends of each repeat how many steps lie between them. Call this once the order of
// the steps is final.
void link_repeats(Program& program);

// Returns whether `step` can write the value that follows that of the buffer `old` straight into
// that buffer: it either does not read `old`, or can run in place on it.
bool can_write_over(const Step& step, std::size_t old);

}  // namespace ingot
