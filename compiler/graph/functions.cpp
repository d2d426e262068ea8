#include "compiler/graph/functions.h"

#include <ingot/kernels.h>

#include <array>
#include <string>

#include "compiler/error.h"

namespace ingot {

const Kernel* find_kernel_for(std::string_view stem, std::initializer_list<Type> types) {
  static constexpr std::array<std::string_view, kTypeCount> kSuffixes{
      "_f32", "_i8",  "_u8",  "_i16",  "_u16", "_i32",
      "_u32", "_i64", "_u64", "_bool", "_f16", "_f64"};
  std::string name(stem);
  for (const Type type : types) name += kSuffixes.at(static_cast<std::size_t>(type));
  return find_kernel(kernels::all(), name);
}

const Kernel& kernel_for(std::string_view stem, std::initializer_list<Type> types) {
  if (const Kernel* kernel = find_kernel_for(stem, types)) return *kernel;
  std::string listed;
  for (const Type type : types)
    listed += fmt::format("{}{}", listed.empty() ? "" : " to ", to_string(type));
  fail("'{}' is not supported on {}", stem.substr(stem.find('_') + 1), listed);
}

}  // namespace ingot
