// A plan's inputs and then its outputs, as one list.
#pragma once

#include "runtime/schema.h"

namespace ingot {

inline std::size_t count_ports(const fb::Plan& root) {
  return root.inputs()->size() + root.outputs()->size();
}

inline const fb::Port& port_at(const fb::Plan& root, std::size_t port) {
  const std::size_t inputs = root.inputs()->size();
  return port < inputs ? at(root.inputs(), port) : at(root.outputs(), port - inputs);
}

// The first port that holds all of an external operand, or `count_ports` if none does.
inline std::size_t find_external(const fb::Plan& root, const fb::Operand& operand) {
  std::size_t port = 0;
  for (; port < count_ports(root); ++port) {
    const fb::Operand& data = *port_at(root, port).data();
    if (data.region() == fb::Region::External && data.offset() <= operand.offset() &&
        operand.bytes() <= data.bytes() &&
        operand.offset() - data.offset() <= data.bytes() - operand.bytes())
      break;
  }
  return port;
}

}  // namespace ingot
