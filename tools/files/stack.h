// An array that is read a few rows at a time, so that it need not fit in memory.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "host/tensor.h"

namespace ingot::tools {

struct Stack {
  std::string name;  // For messages.
  Type type = Type::kFloat32;
  Shape shape;
  // Returns `count` positions along the first axis. An array with no axes has one.
  std::function<Tensor(std::int64_t first, std::int64_t count)> rows;

  static Stack of(std::string name, Tensor tensor);
  Tensor whole() const { return rows(0, shape.empty() ? 1 : shape[0]); }
};

// These open a .npy file. Only one in Fortran order is read at once.
Stack open_npy(const std::filesystem::path& path);
Stack open_npy(const std::string& name, const std::shared_ptr<std::FILE>& file);

}  // namespace ingot::tools
