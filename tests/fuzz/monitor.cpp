// The fuzz target for the monitor, which receives arbitrary bytes and frames on its serial line.
#include <ingot/kernels.h>

#include <algorithm>

#include "base/expect.h"
#include "monitor/serve.h"
#include "tests/fuzz/targets.h"
#include "tests/monitor/line.h"
#include "tests/monitor/small_board.h"

namespace ingot::fuzz {

// `data` is read as a series of pieces, each preceded by one byte that gives its length. A piece of
// even length is sent to the monitor inside a valid frame. A piece of odd length is sent as raw
// bytes.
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
  // A second plan in flash gives the monitor a rollback plan to preserve. With all of the board's
  // RAM available, a third plan can be loaded there.
  fb::PlanT newer = monitor::lookup_plan();
  newer.target = "cortex-m4";
  board.flash(serialize_plan(newer), 1);
  board.ram_bytes = board.ram.size();
  const std::span<const std::byte> rom = board.rom;
  SlotStore store(board, rom.first(rom.size() / 2), rom.last(rom.size() / 2));
  monitor::Monitor monitor({board, store, board, nullptr, &board}, kernels::all(), kDataBytes);
  Bytes buffer(monitor::request_buffer_bytes(kDataBytes));
  expect(serve(monitor, line, buffer));
  // Whatever requests the monitor received, the store must still hold a plan that opens.
  expect(static_cast<bool>(Plan::open(store.current(), kernels::all())));
}

}  // namespace ingot::fuzz
