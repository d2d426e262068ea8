// Tests `add_counting`, which rewrites a SPIR-V module so that each finished workgroup increments a
// counter.
#include "runtime/vulkan/counting.h"

#include <doctest/doctest.h>

#include <spirv-tools/libspirv.hpp>
#include <vector>

#include "runtime/vulkan/transfer_shader.h"

namespace ingot::testing {
namespace {

using Module = std::vector<std::uint32_t>;

// Returns `module` as `add_counting` rewrites it, or an empty module if it is refused. The output
// buffer has no spare words, so the sanitizers detect any write beyond the promised size.
Module with_counting(const Module& module) {
  Module room(module.size() + vulkan::kCountingWords);
  room.resize(vulkan::add_counting(module, room).size());
  return room;
}

const Module kTransfer(vulkan::kTransferShader.begin(), vulkan::kTransferShader.end());

TEST_CASE("the transfer shader is valid, before and after it is made to count") {
  const spvtools::SpirvTools validator(SPV_ENV_VULKAN_1_1);
  CHECK(validator.Validate(kTransfer));
  CHECK(validator.Validate(with_counting(kTransfer)));
}

TEST_CASE("rewriting a damaged module stays within the module and the room") {
  CHECK(with_counting({}).empty());
  CHECK(with_counting({kTransfer.begin(), kTransfer.begin() + kTransfer.size() / 2}).empty());
  for (std::size_t i = 0; i < kTransfer.size(); ++i) {
    for (const std::uint32_t word : {0U, kTransfer[i] - 0x10000, kTransfer[i] + 0x10000, ~0U}) {
      Module damaged = kTransfer;
      damaged[i] = word;
      const std::size_t words = with_counting(damaged).size();
      CHECK((words == 0 || words > damaged.size()));
    }
  }
}

}  // namespace
}  // namespace ingot::testing
