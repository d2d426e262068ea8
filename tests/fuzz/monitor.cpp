#include <ingot/kernels.h>

#include <algorithm>

#include "base/expect.h"
#include "monitor/serve.h"
#include "tests/fuzz/targets.h"
#include "tests/monitor/line.h"
#include "tests/monitor/small_board.h"

namespace ingot::fuzz {

// The data is a series of pieces, each after a byte with its length. One of an even length gets a
// sound frame around it, and the others go on the line as they are.
void run_monitor(std::span<const std::byte> data) {
  constexpr std::uint32_t kDataBytes = 128;
  monitor::Line line;
  while (!data.empty()) {
    const std::size_t size = std::min(static_cast<std::size_t>(data[0]), data.size() - 1);
    const Bytes piece = to_bytes(data.subspan(1, size));
    std::ranges::copy(size % 2 == 0 ? monitor::framed(piece) : piece,
                      std::back_inserter(line.incoming));
    data = data.subspan(1 + size);
  }

  monitor::SmallBoard board;
  const Bytes plan = serialize_plan(monitor::lookup_plan());
  board.flash(plan);
  // With a second plan there is a rollback to keep, and with this much RAM a third fits there.
  fb::PlanT newer = monitor::lookup_plan();
  newer.target = "cortex-m4";
  board.flash(serialize_plan(newer), 1);
  board.ram_bytes = board.ram.size();
  const std::span<const std::byte> rom = board.rom;
  SlotStore store(board, rom.first(rom.size() / 2), rom.last(rom.size() / 2));
  monitor::Monitor monitor({board, store, board, nullptr, &board}, kernels::all(), kDataBytes);
  Bytes buffer(monitor::request_buffer_bytes(kDataBytes));
  expect(serve(monitor, line, buffer));
  // Whatever the host said, the board can boot again.
  expect(static_cast<bool>(Plan::open(store.current(), kernels::all())));
}

}  // namespace ingot::fuzz
