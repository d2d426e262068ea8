// The functions of `Plan` and `Runner` for bounded axes. No kernel reads a port's table of lengths,
// so it is checked here and not when the plan opens, and other firmware does not link these checks.
#include <ingot/runner.h>

#include <algorithm>

#include "base/copy_bytes.h"
#include "format/schema.h"

namespace ingot {
namespace {

using PortList = flatbuffers::Vector<flatbuffers::Offset<fb::Port>>;

// Returns the extent that `axis` of `ports[index]` has now. The last `lengths` ports hold lengths.
std::uint32_t extent_in(const Runner& runner, const PortList& ports, std::size_t lengths,
                        std::size_t index, std::size_t axis) {
  const std::size_t tensors = ports.size() - lengths;
  if (index >= tensors || axis >= at(&ports, index).shape()->size()) return 0;
  const fb::Port& port = at(&ports, index);
  const auto position = static_cast<flatbuffers::uoffset_t>(axis);
  const std::uint32_t most = port.shape()->Get(position);
  const std::size_t number =
      axis < flatbuffers::VectorLength(port.lengths()) ? port.lengths()->Get(position) : 0;
  if (number == 0 || number > lengths) return most;
  const std::span<const std::byte> bytes = runner.read(*at(&ports, tensors + number - 1).data());
  std::uint32_t extent = most;
  if (bytes.size() == sizeof extent) copy_bytes(bytes, reinterpret_cast<std::byte*>(&extent));
  return std::min(extent, most);
}

}  // namespace

std::size_t Plan::length_count() const { return root().input_lengths(); }

LengthInfo Plan::length(std::size_t index) const {
  const fb::Port& port = at(root().inputs(), input_count() + index);
  return {view_of(port.name()), port.least(), port.most()};
}

std::optional<std::size_t> Plan::find_length(std::string_view name) const {
  for (std::size_t i = 0; i < length_count(); ++i) {
    if (length(i).name == name) return i;
  }
  return std::nullopt;
}

Status Runner::set_length(std::size_t index, std::uint32_t length) {
  if (index >= plan_.length_count())
    return {.code = Code::kNoSuchLength, .value = static_cast<std::int64_t>(plan_.length_count())};
  const LengthInfo info = plan_.length(index);
  if (length < info.least || length > info.most) {
    return length_out_of_range(
        static_cast<std::int32_t>(std::min<std::uint32_t>(length, INT32_MAX)),
        length < info.least ? info.least : info.most);
  }
  const std::span<std::byte> bytes = input_bytes(plan_.input_count() + index);
  if (bytes.size() != sizeof length) return {.code = Code::kPlanMalformed};
  copy_bytes(std::as_bytes(std::span(&length, 1)), bytes.data());
  return {};
}

std::uint32_t Runner::input_extent(std::size_t index, std::size_t axis) const {
  return extent_in(*this, *plan_.root().inputs(), plan_.root().input_lengths(), index, axis);
}

std::uint32_t Runner::output_extent(std::size_t index, std::size_t axis) const {
  return extent_in(*this, *plan_.root().outputs(), plan_.root().output_lengths(), index, axis);
}

}  // namespace ingot
