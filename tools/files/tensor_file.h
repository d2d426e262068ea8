// Reads one tensor from a file of any supported kind: .npy, ONNX's .pb, raw bytes or an image. The
// functions that read a file throw an `Error` that names it.
#pragma once

#include <filesystem>

#include "tools/files/image.h"

namespace ingot::tools {

// Reads a .npy or .pb file, the two kinds that record their own type and shape.
Tensor read_tensor_file(const std::filesystem::path& path);
// Reads a file of any supported kind for the plan's input number `input`, and converts the tensor
// with `convert_for`.
Tensor read_input_file(const std::filesystem::path& path, const Plan& plan, std::size_t input,
                       const ImageOptions& images, Notes& notes);
// Reads a .npy, .pb or raw file of expected values for the plan's output number `output`. Nothing
// is converted, so the type and shape must match exactly.
Tensor read_output_file(const std::filesystem::path& path, const Plan& plan, std::size_t output);

// Returns the extension of `path` in lower case, including the dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace ingot::tools
