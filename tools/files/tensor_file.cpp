// Chooses the parser for a tensor file from its extension and its first bytes.
#include "tools/files/tensor_file.h"

#include <algorithm>
#include <cctype>

#include "compiler/import/onnx/tensors.h"
#include "host/error.h"
#include "host/os/file.h"
#include "tools/files/frame.h"
#include "tools/files/npy.h"
#include "tools/files/plan_file.h"

namespace ingot::tools {
namespace {

namespace fs = std::filesystem;

template <typename Parse>
Tensor read_with(const fs::path& path, Parse parse) {
  Bytes file = read_file(path);
  try {
    return parse(std::move(file));
  } catch (const Error& error) {
    fail("cannot read {}: {}", path.string(), error.what());
  }
}

Tensor parse_described(const fs::path& path, const Bytes& file) {
  return extension_of(path) == ".pb" ? onnx::parse_tensor(file, path.parent_path())
                                     : parse_npy(file);
}

constexpr std::string_view kOtherImages[] = {".avif", ".bmp",  ".gif", ".heic",
                                             ".tif",  ".tiff", ".webp"};

constexpr std::string_view kOtherSounds[] = {".aac", ".amr", ".m4a", ".webm", ".wma"};

bool is_raw(const fs::path& path) {
  return extension_of(path) == ".bin" || extension_of(path) == ".raw";
}

Tensor parse_for(const TensorInfo& port, const fs::path& path, Bytes file) {
  if (!is_raw(path)) return parse_described(path, file);
  require(file.size() == port.bytes, "it has {} bytes, and {} takes {}", file.size(),
          describe(port.type, shape_of(port)), port.bytes);
  require(port.type != Type::kBool ||
              std::ranges::all_of(file, [](std::byte flag) { return flag <= std::byte{1}; }),
          "it has bools other than 0 and 1");
  return {port.type, shape_of(port), std::move(file)};
}

}  // namespace

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  return extension;
}

Tensor read_tensor_file(const fs::path& path) {
  return read_with(path, [&](const Bytes& file) { return parse_described(path, file); });
}

Tensor read_input_file(const fs::path& path, const Plan& plan, std::size_t input,
                       const ImageOptions& images, Notes& notes) {
  const TensorInfo port = plan.input(input);
  Tensor tensor = read_with(path, [&](Bytes file) {
    if (is_raw(path) || !is_image(file)) {
      require(std::ranges::count(kOtherImages, extension_of(path)) == 0,
              "of images, only PNG and JPEG are read; convert it");
      require(std::ranges::count(kOtherSounds, extension_of(path)) == 0,
              "of sounds, this kind is not read; convert it to WAV or FLAC");
      if (images != ImageOptions{})
        notes.push_back(fmt::format("{} is no image, so the options for images leave it as it is",
                                    path.string()));
      return parse_for(port, path, std::move(file));
    }
    Notes own;
    const std::optional<CameraFacts> camera = CameraFacts::of(plan, input);
    Tensor image = camera ? parse_frame(file, port, *camera, images, own)
                          : parse_image(file, port, images, own);
    for (const std::string& text : own) notes.push_back(fmt::format("{}: {}", path.string(), text));
    return image;
  });
  return convert_for(port, input, std::move(tensor), path.string(), notes);
}

Tensor read_output_file(const fs::path& path, const Plan& plan, std::size_t output) {
  const TensorInfo port = plan.output(output);
  Tensor tensor =
      read_with(path, [&](Bytes file) { return parse_for(port, path, std::move(file)); });
  check_matches(port, fmt::format("output {}", output), tensor, path.string());
  return tensor;
}

}  // namespace ingot::tools
