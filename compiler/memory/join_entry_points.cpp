// Places the states of several programs again, in one region.
#include "compiler/memory/join_entry_points.h"

#include <map>

#include "base/rounding.h"
#include "host/error.h"

namespace ingot {

void join_entry_points(std::span<Schedule* const> schedules) {
  Placement joint{.arena_bytes = schedules[0]->placement.arena_bytes,
                  .pools = schedules[0]->placement.pools};
  std::map<std::string, std::pair<const Buffer*, std::size_t>> shared;
  const auto place_state = [&](const Buffer& buffer) {
    const auto [known, is_new] = shared.try_emplace(buffer.key, &buffer, joint.state_bytes);
    if (!is_new && !buffer.key.empty()) {
      const Buffer& other = *known->second.first;
      require(
          other.type == buffer.type && other.bytes == buffer.bytes &&
              other.initial == buffer.initial,
          "its entry points disagree on the type, the size or the first value of the state '{}'",
          buffer.key);
      return known->second.second;
    }
    if (!buffer.initial.empty()) {
      joint.initial_state.resize(joint.state_bytes);
      std::ranges::copy(buffer.initial, std::back_inserter(joint.initial_state));
    }
    return std::exchange(joint.state_bytes, joint.state_bytes + round_up(buffer.bytes, kAlignment));
  };
  for (Schedule* schedule : schedules) {
    std::vector<std::size_t>& offsets = schedule->placement.offsets;
    const std::vector<Buffer>& buffers = schedule->program.buffers;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i].home == Buffer::Home::kState && !buffers[i].replaces)
        offsets[i] = place_state(buffers[i]);
    }
    for (std::size_t i = 0; i < buffers.size(); ++i)
      offsets[i] = offsets[buffers[i].replaces.value_or(i)];
    for (std::size_t i = 0; i < joint.pools.size(); ++i)
      joint.grow_pool(i, schedule->placement.pools[i].bytes);
    joint.arena_bytes = std::max(joint.arena_bytes, schedule->placement.arena_bytes);
  }
  require(joint.state_bytes <= kMaxRegionBytes,
          "it needs {} bytes of state, and a plan can address 2 GiB", joint.state_bytes);
  for (Schedule* schedule : schedules) {
    schedule->placement.arena_bytes = joint.arena_bytes;
    schedule->placement.pools = joint.pools;
    schedule->placement.state_bytes = joint.state_bytes;
    schedule->placement.initial_state = joint.initial_state;
  }
}

}  // namespace ingot
