// The part of `Runner` that binds external inputs and outputs to the caller's buffers.
#include <ingot/runner.h>

#include "format/pools.h"
#include "format/ports.h"
#include "runtime/addresses.h"
#include "runtime/memory_type.h"

namespace ingot {
namespace {

bool is_external(const fb::Operand& operand) { return operand.region() == fb::Region::External; }

Status about(Code code, std::size_t value) {
  return {.code = code, .value = static_cast<std::int64_t>(value)};
}

}  // namespace

static_assert(sizeof(Binding) == Binding::size_bytes(sizeof(void*)));

Status Runner::bind_input(std::size_t index, Type type, std::span<std::byte> bytes) {
  return bind(index < plan_.input_count() ? index : SIZE_MAX, type, bytes, bytes.data());
}

Status Runner::bind_constant_input(std::size_t index, Type type, std::span<const std::byte> bytes) {
  return bind(index < plan_.input_count() ? index : SIZE_MAX, type, bytes, nullptr);
}

Status Runner::bind_output(std::size_t index, Type type, std::span<std::byte> bytes) {
  return bind(index < plan_.output_count() ? plan_.root().inputs()->size() + index : SIZE_MAX, type,
              bytes, bytes.data());
}

Status Runner::bind(std::size_t port, Type type, std::span<const std::byte> bytes,
                    std::byte* writable) {
  if (port >= count_port_bindings(plan_.root()) ||
      !is_external(*port_at(plan_.root(), port).data()))
    return {.code = Code::kNotExternal};
  if (bindings_ == nullptr) return about(Code::kTooFewBindings, plan_.binding_count());
  const fb::Port& tensor = port_at(plan_.root(), port);
  if (static_cast<Type>(tensor.type()) != type || bytes.size() != tensor.data()->bytes() ||
      !is_aligned(bytes, element_bytes(type)))
    return about(Code::kWrongBuffer, tensor.data()->bytes());
  bool is_in_arena = false;
  for_each_pool(plan_.root(),
                [&](const fb::Operand& pool) { is_in_arena |= overlap(bytes, read(pool)); });
  if (is_in_arena || overlap(bytes, {state_, plan_.state_bytes()}) ||
      (writable != nullptr && overlap(bytes, plan_.bytes())))
    return {.code = Code::kMemoryOverlaps};
  if (!allows_unaligned_access(bytes)) return unaligned_access_faults(bytes);
  bindings_[port].readable_ = bytes.data();
  bindings_[port].writable_ = writable;
  return {};
}

Binding Runner::locate(const fb::Operand& external) const {
  const std::size_t port = find_external(plan_.root(), external);
  Binding found;
  if (bindings_ != nullptr && bindings_[port].readable_ != nullptr) {
    const std::size_t within = external.offset() - port_at(plan_.root(), port).data()->offset();
    found.readable_ = bindings_[port].readable_ + within;
    if (bindings_[port].writable_ != nullptr) found.writable_ = bindings_[port].writable_ + within;
  } else if (external_ != nullptr) {
    found.readable_ = found.writable_ = external_ + external.offset();
  }
  return found;
}

Status Runner::check_writable(std::size_t input) const {
  const fb::Operand& data = *port_at(plan_.root(), input).data();
  if (!is_external(data) || locate(data).writable_ != nullptr) return {};
  return about(locate(data).readable_ != nullptr ? Code::kInputIsReadOnly : Code::kInputNotBound,
               input);
}

// Checks, before a run, that every external tensor has a buffer and that no output overlaps another
// tensor. `bind` cannot check for overlap, because swapping two buffers takes two calls, and the
// buffers overlap between those calls. Two unbound tensors need no check, because they have
// disjoint ranges in the `external` block.
Status Runner::check_bindings() const {
  const fb::Plan& root = plan_.root();
  if (root.external_bytes() == 0 || bindings_ == nullptr) return {};
  const std::size_t inputs = root.inputs()->size();
  const std::size_t ports = count_ports(root);
  const auto bytes_of = [&](std::size_t port) -> std::span<const std::byte> {
    const fb::Operand& data = *port_at(root, port).data();
    if (bindings_[port].readable_ != nullptr) return {bindings_[port].readable_, data.bytes()};
    if (external_ != nullptr && is_external(data)) return {external_ + data.offset(), data.bytes()};
    return {};
  };
  for (std::size_t port = 0; port < ports; ++port) {
    const std::span<const std::byte> bytes = bytes_of(port);
    if (bytes.empty() && is_external(*port_at(root, port).data()))
      return port < inputs ? about(Code::kInputNotBound, port)
                           : about(Code::kOutputNotBound, port - inputs);
    if (bindings_[port].readable_ == nullptr) continue;
    for (std::size_t other = port < inputs ? inputs : 0; other < ports; ++other) {
      if (other != port && overlap(bytes, bytes_of(other))) return {.code = Code::kMemoryOverlaps};
    }
  }
  return {};
}

}  // namespace ingot
