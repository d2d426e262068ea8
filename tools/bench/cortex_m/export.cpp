// Firmware around the export `model`. It prints the ticks of one run, a checksum of the outputs and
// the result of the self-test. With WITH_LIBRARY it does the same through Ingot's own library.
// With BARE it only runs the model, which is the code that firmware needs.
#include "model.h"

#ifdef BARE
int main() {
  if (model_begin().code != INGOT_OK) return 1;
  *static_cast<char*>(model_input_raw(0)) = 1;
  return model_run().code == INGOT_OK ? *static_cast<const char*>(model_output_raw(0)) : 1;
}
#else
#include <ingot/crc32.h>
#include <ingot/self_test.h>

#include "platform/cortex_m/board.h"

int main() {
  ingot::platform::CortexMBoard hardware;
  ingot::platform::Console console;
  ingot::platform::Clock& clock = hardware.parts().clock;
#ifdef WITH_LIBRARY
  alignas(ingot::kAlignment) static std::byte memory[MODEL_ARENA_BYTES + MODEL_STATE_BYTES + 256];
  ingot::Arena arena(memory);
  auto runner = ingot::Runner::create(*ingot::Plan::open(model_plan(), model_kernels), arena);
  const auto write_inputs = [&] { return ingot::write_test_inputs(*runner).code; };
  const auto run = [&] { return runner->run().code; };
  const auto output = [&](std::size_t index) { return runner->output_bytes(index).data(); };
  const auto self_test = [&] { return ingot::self_test(*runner).code; };
#else
  const auto write_inputs = [] { return model_write_test_inputs().code; };
  const auto run = [] { return model_run().code; };
  const auto output = model_output_raw;
  const auto self_test = [] { return model_self_test().code; };
#endif
  auto failures = static_cast<std::uint32_t>(write_inputs());
  const std::uint64_t start = clock.now();
  failures |= static_cast<std::uint32_t>(run());
  const std::uint64_t ticks = clock.now() - start;
  std::uint32_t checksum = 0;
  std::size_t index = 0;
  for (const std::size_t bytes : {OUTPUT_BYTES})
    checksum = ingot::crc32({static_cast<const std::byte*>(output(index++)), bytes}, checksum);
  failures |= static_cast<std::uint32_t>(self_test());
  console << failures << " " << ticks * 1'000'000'000 / clock.ticks_per_second() << " " << checksum
          << "\n";
}
#endif
