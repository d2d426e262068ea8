// Searches the catalogue's entries for a matching kernel, and words the error if there is none.
#include "compiler/program/kernels.h"

#include <algorithm>
#include <string_view>
#include <vector>

namespace ingot {
namespace {

bool computes(const Entry& entry, ParamsId params, std::string_view function) {
  return entry.group.params == params && (function.empty() || entry.function == function);
}

bool takes_inputs(const Entry& entry, const std::vector<Type>& inputs) {
  for (std::size_t i = 0; i < std::min(inputs.size(), entry.inputs.size()); ++i) {
    if (entry.inputs.at(i).value_or(inputs[i]) != inputs[i]) return false;
  }
  return true;
}

}  // namespace

Signature Signature::of(const Node& node) {
  Signature types{.result = node.element()};
  for (const Value input : node.inputs) types.inputs.push_back(input->element());
  return types;
}

Type bits_of(Type type) {
  const std::size_t bytes = element_bytes(type);
  return bytes == 1   ? Type::kUint8
         : bytes == 2 ? Type::kUint16
         : bytes == 4 ? Type::kUint32
                      : Type::kUint64;
}

const Kernel* find_kernel_in(ParamsId params, const Signature& types, std::string_view function) {
  for (const Entry& entry : all_entries()) {
    if (computes(entry, params, function) && takes_inputs(entry, types.inputs) &&
        entry.result.value_or(types.result) == types.result)
      return entry.kernel;
  }
  return nullptr;
}

const Kernel& kernel_in(ParamsId params, const Signature& types, std::string_view function) {
  if (const Kernel* kernel = find_kernel_in(params, types, function)) return *kernel;
  bool is_the_result = false;
  for (const Entry& entry : all_entries()) {
    if (!computes(entry, params, function)) continue;
    function = entry.function;
    is_the_result = is_the_result || takes_inputs(entry, types.inputs);
  }
  fail("'{}' is not supported on {}{}", function, to_string(types.inputs.at(0)),
       is_the_result ? fmt::format(" to {}", to_string(types.result)) : "");
}

}  // namespace ingot
