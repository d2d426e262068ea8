// Treats a plan's ports as one list, in which the inputs are followed by the outputs.
#pragma once

#include "format/schema.h"

namespace ingot {

inline std::size_t count_ports(const fb::Plan& root) {
  return root.inputs()->size() + root.outputs()->size();
}

// Returns how many of a runner's bindings are for ports. Those for the pools follow them.
inline std::size_t count_port_bindings(const fb::Plan& root) {
  return root.external_bytes() != 0 ? count_ports(root) : 0;
}

inline const fb::Port& port_at(const fb::Plan& root, std::size_t port) {
  const std::size_t inputs = root.inputs()->size();
  return port < inputs ? at(root.inputs(), port) : at(root.outputs(), port - inputs);
}

// Returns the index of the external port that contains all of `operand`, or `count_ports(root)` if
// there is none. A binary search works because the external ports are in ascending order of offset,
// though other ports may come between them.
inline std::size_t find_external(const fb::Plan& root, const fb::Operand& operand) {
  for (std::size_t low = 0, high = count_ports(root); low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    std::size_t port = middle;
    while (port < high && port_at(root, port).data()->region() != fb::Region::External) ++port;
    const fb::Operand* data = port < high ? port_at(root, port).data() : nullptr;
    if (data == nullptr || data->offset() > operand.offset()) {
      high = middle;
    } else if (operand.bytes() <= data->bytes() &&
               operand.offset() - data->offset() <= data->bytes() - operand.bytes()) {
      return port;
    } else {
      low = port + 1;
    }
  }
  return count_ports(root);
}

}  // namespace ingot
