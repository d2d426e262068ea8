// The C API for plan stores.
#include <ingot/slot_store.h>

#include "runtime/c/bridge.h"

namespace ingot::c {
namespace {

static_assert(INGOT_FLASH_BLOCK_BYTES == sizeof(Flash::Block));

class OwnSlots final : public Flash {
 public:
  OwnSlots(ingot_flash flash, std::span<const std::byte> first, std::span<const std::byte> second,
           const PublicKey* key)
      : flash_{flash.erase, flash.program, flash.context, flash.try_read},
        store_(*this, first, second, key) {}

  PlanStore* store() { return &store_; }
  std::size_t erase(const std::byte* address) override {
    return flash_.erase(flash_.context, address);
  }
  void program(const std::byte* address, const Block& block) override {
    flash_.program(flash_.context, address, block.data());
  }
  bool try_read(const std::byte* address, Block& block) override {
    return flash_.try_read != nullptr ? flash_.try_read(flash_.context, address, block.data())
                                      : Flash::try_read(address, block);
  }

 private:
  // An `ingot_slot_store` has no room for the reserved words of an `ingot_flash`.
  struct {
    decltype(ingot_flash::erase) erase;
    decltype(ingot_flash::program) program;
    void* context;
    decltype(ingot_flash::try_read) try_read;
  } flash_;
  SlotStore store_;
};

class Commit final : public CommitHook {
 public:
  explicit Commit(const ingot_commit_options* options)
      : options_(options != nullptr ? *options : ingot_commit_options{}),
        tap_(options_.tap),
        tests_(options_.extra_tests, options_.extra_test_count) {}

  CommitOptions options() {
    return {this, tap_.or_null(), tests_.all(), options_.allows_unchecked != 0};
  }
  bool accepts(const Plan& plan) override {
    ingot_plan copy;
    construct<Plan>(&copy, plan);
    return options_.accepts == nullptr || options_.accepts(options_.context, &copy);
  }

 private:
  ingot_commit_options options_;
  Sink tap_;
  ExtraTests tests_;
};

}  // namespace
}  // namespace ingot::c

using namespace ingot;
using namespace ingot::c;

INGOT_SYMBOL ingot_store* ingot_slot_store_init(ingot_slot_store* storage, ingot_flash flash,
                                                const void* first, size_t first_bytes,
                                                const void* second, size_t second_bytes) {
  return ingot_slot_store_init_with_key(storage, flash, first, first_bytes, second, second_bytes,
                                        nullptr);
}
INGOT_SYMBOL ingot_store* ingot_slot_store_init_with_key(ingot_slot_store* storage,
                                                         ingot_flash flash, const void* first,
                                                         size_t first_bytes, const void* second,
                                                         size_t second_bytes,
                                                         const ingot_public_key* key) {
  return reinterpret_cast<ingot_store*>(
      construct<OwnSlots>(storage, flash, bytes(first, first_bytes), bytes(second, second_bytes),
                          key != nullptr ? &as<PublicKey>(key) : nullptr)
          ->store());
}

INGOT_SYMBOL void ingot_public_key_init(ingot_public_key* storage, ingot_verify* verify,
                                        const void* key, uint32_t least_counter) {
  construct<PublicKey>(storage, verify, key, least_counter);
}
INGOT_SYMBOL ingot_status ingot_public_key_check(const ingot_public_key* key, const void* data,
                                                 size_t size, uint32_t least_counter) {
  return to_c(as<PublicKey>(key).check(bytes(data, size), least_counter).error());
}

INGOT_SYMBOL ingot_status ingot_store_refusal(const ingot_store* store) {
  return to_c(as<PlanStore>(store).refusal());
}
INGOT_SYMBOL uint32_t ingot_store_least_counter(const ingot_store* store) {
  return as<PlanStore>(store).least_counter();
}

INGOT_SYMBOL const void* ingot_store_current(const ingot_store* store, size_t* size) {
  return to_c(as<PlanStore>(store).current(), size);
}
INGOT_SYMBOL const void* ingot_store_previous(const ingot_store* store, size_t* size) {
  return to_c(as<PlanStore>(store).previous(), size);
}
INGOT_SYMBOL bool ingot_store_update_erases_previous(const ingot_store* store) {
  return as<PlanStore>(store).update_erases_previous();
}
INGOT_SYMBOL const void* ingot_store_incoming(const ingot_store* store, size_t* size) {
  return to_c(as<PlanStore>(store).incoming(), size);
}
INGOT_SYMBOL size_t ingot_store_capacity_bytes(const ingot_store* store) {
  return as<PlanStore>(store).capacity_bytes();
}
INGOT_SYMBOL size_t ingot_store_written_bytes(const ingot_store* store) {
  return as<PlanStore>(store).written_bytes();
}
INGOT_SYMBOL ingot_status ingot_store_begin(ingot_store* store, size_t plan_bytes) {
  return to_c(as<PlanStore>(store).begin(plan_bytes));
}
INGOT_SYMBOL ingot_status ingot_store_write(ingot_store* store, const void* data, size_t size) {
  return to_c(as<PlanStore>(store).write(bytes(data, size)));
}

INGOT_SYMBOL ingot_status ingot_store_commit(ingot_store* store, ingot_kernel_table kernels,
                                             const ingot_runner_options* memory,
                                             const ingot_commit_options* options) {
  return to_c(
      as<PlanStore>(store).commit(from_c(kernels), from_c(memory), Commit(options).options()));
}

INGOT_SYMBOL ingot_status ingot_store_commit_runner(ingot_store* store, ingot_runner* runner,
                                                    const ingot_commit_options* options) {
  return to_c(as<PlanStore>(store).commit(as<Runner>(runner), Commit(options).options()));
}

INGOT_SYMBOL ingot_status ingot_store_roll_back(ingot_store* store) {
  return to_c(as<PlanStore>(store).roll_back());
}
