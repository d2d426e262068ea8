// One tensor in a file of any kind: .npy, ONNX's .pb, raw bytes or an image.
#pragma once

#include <filesystem>

#include "tools/files/image.h"

namespace ingot::tools {

// The first two, which describe themselves. These throw an `Error` that names the file.
Tensor read_tensor_file(const std::filesystem::path& path);
// Converted as `convert_for` does.
Tensor read_input_file(const std::filesystem::path& path, const Plan& plan, std::size_t input,
                       const ImageOptions& images, Notes& notes);
// Raw bytes too, and nothing is converted.
Tensor read_output_file(const std::filesystem::path& path, const Plan& plan, std::size_t output);

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace ingot::tools
