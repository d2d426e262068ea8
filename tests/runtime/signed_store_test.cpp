// Tests the stores that have a key: what they refuse, what they boot, and their security counter.
#include <ingot/file_store.h>
#include <ingot/ingot.h>
#include <unistd.h>

#include <filesystem>

#include "tests/runtime/nor.h"
#include "tests/runtime/test_keys.h"

namespace ingot::testing {
namespace {

const PublicKey kOurKey = key_of(kOurPair);

Nor keyed_flash(std::initializer_list<Bytes> plans) {
  Nor nor;
  nor.key = &kOurKey;
  for (const Bytes& plan : plans) REQUIRE(update(nor, plan) == Code::kOk);
  return nor;
}

Bytes with_bit_changed(Bytes bytes, std::size_t at) {
  bytes.at(at) ^= std::byte{1} << at % 8;
  return bytes;
}

TEST_CASE("libsodium, as it is built here, agrees with RFC 8032") {
  const Bytes signature = from_hex(
      "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
      "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00");
  CHECK(ingot_ed25519_verify(&kOtherPair[32], "r", 1, signature.data()));
  CHECK(!ingot_ed25519_verify(&kOtherPair[32], "s", 1, signature.data()));
}

TEST_CASE("whenever power fails in a signed update, the board boots the old plan or the new") {
  Nor nor = keyed_flash({});
  SUBCASE("torn words read as garbage") {}
  SUBCASE("torn words are unreadable") { nor.has_ecc = true; }
  const Bytes later = sign(version(0), 9);
  Bytes old_plan;
  // The counter rises twice, once with the same plan, and then stays.
  for (const auto& [number, counter] : {std::pair(1, 1), {2, 2}, {2, 3}, {3, 3}}) {
    const Bytes new_plan = sign(version(number), counter);
    const std::uint32_t least = boot(nor).least_counter();
    const auto install = [&](Nor& cut) {
      const Code code = update(cut, new_plan);
      REQUIRE(boot(cut).least_counter() >= least);
      return code;
    };
    CHECK(cut_everywhere(nor, old_plan, new_plan, install, later) > std::ssize(new_plan) / 32);
    REQUIRE(update(nor, new_plan) == Code::kOk);
    old_plan = new_plan;
  }
  const auto roll_back = [](Nor& cut) { return boot(cut).roll_back().code; };
  CHECK(cut_everywhere(nor, old_plan, sign(version(2), 3), roll_back, later) == 1);
}

TEST_CASE("another key, no signature and an older counter are refused, and the old plan boots") {
  const Bytes old_plan = sign(version(1), 5);
  Nor nor = keyed_flash({old_plan});
  Bytes cut_short = sign(version(2), 5);
  cut_short.pop_back();
  for (const auto& [plan, code] : {std::pair(sign(version(2), 5, kOtherPair), Code::kBadSignature),
                                   {sign(version(2), 5, kOurPair, 2), Code::kBadSignature},
                                   {version(2), Code::kPlanNotSigned},
                                   {version(1), Code::kPlanNotSigned},
                                   {cut_short, Code::kPlanNotSigned},
                                   {Bytes(19), Code::kNotAPlan},
                                   {sign(version(2), 4), Code::kOldCounter}}) {
    CHECK(update(nor, plan) == code);
    CHECK(booted_plan(nor) == old_plan);
    CHECK(previous_plan(nor).empty());
  }
  CHECK(update(nor, sign(version(2), 5)) == Code::kOk);
}

TEST_CASE("a changed bit in any byte is refused before the plan is parsed") {
  const Bytes old_plan = sign(version(1), 0), new_plan = sign(version(2), 0);
  Nor nor = keyed_flash({old_plan});
  for (std::size_t at = 0; at < new_plan.size(); ++at) {
    CAPTURE(at);
    // Parsing would have found a wrong checksum.
    const Code code = update(nor, with_bit_changed(new_plan, at));
    REQUIRE((code == Code::kBadSignature || code == Code::kPlanNotSigned));
    REQUIRE(booted_plan(nor) == old_plan);
  }
}

TEST_CASE("a runner that the caller made does not get an unsigned plan committed") {
  Nor nor = keyed_flash({});
  SlotStore store = boot(nor);
  REQUIRE(store.begin(version(1).size()));
  REQUIRE(store.write(version(1)));
  alignas(kAlignment) std::array<std::byte, kSampleArenaBytes> arena{};
  Result<Runner> runner =
      Runner::create(*Plan::open(store.incoming(), kernels::all()), {.arena = arena});
  CHECK(store.commit(*runner).code == Code::kPlanNotSigned);
}

TEST_CASE("a plan that fails its self-test does not raise the counter") {
  Nor nor = keyed_flash({sign(version(1), 1)});
  fb::PlanT wrong = tested_plan(2);
  wrong.constants[3] ^= 1;
  CHECK(update(nor, sign(serialize_plan(wrong), 7)) == Code::kStepDiverged);
  CHECK(boot(nor).least_counter() == 1);
}

TEST_CASE("neither a rollback nor decay returns to a lower counter") {
  Nor nor = keyed_flash({sign(version(1), 1), sign(version(2), 2)});
  const Status status = boot(nor).roll_back();
  CHECK(status.code == Code::kOldCounter);
  CHECK(status.value == 2);
  CHECK(previous_plan(nor).empty());

  SUBCASE("a changed bit") { nor.cells[Nor::kSlotBytes + 200] ^= std::byte{4}; }
  SUBCASE("an unreadable block") { nor.unreadable[nor.unreadable.size() / 2 + 5] = true; }
  CHECK(booted_plan(nor).empty());
  CHECK(update(nor, sign(version(1), 1)) == Code::kOldCounter);
  CHECK(update(nor, sign(version(1), 1)) == Code::kOldCounter);
  CHECK(update(nor, sign(version(1), 2)) == Code::kOk);
}

TEST_CASE("a plan that decays gives way to one with the same counter, and alone is not booted") {
  Nor nor = keyed_flash({sign(version(1), 2), sign(version(2), 2)});
  nor.cells[Nor::kSlotBytes + 200] ^= std::byte{4};
  CHECK(booted_plan(nor) == sign(version(1), 2));
  CHECK(boot(nor).refusal());
  nor.cells[200] ^= std::byte{4};
  CHECK(booted_plan(nor).empty());
  CHECK(boot(nor).refusal().code == Code::kBadSignature);
}

TEST_CASE("the key's own least counter holds for stored plans and for new ones") {
  Nor nor = keyed_flash({sign(version(1), 2)});
  const PublicKey stricter = key_of(kOurPair, 3);
  nor.key = &stricter;
  CHECK(boot(nor).refusal().code == Code::kOldCounter);
  CHECK(update(nor, sign(version(2), 2)) == Code::kOldCounter);
  CHECK(update(nor, sign(version(2), 3)) == Code::kOk);
}

TEST_CASE("installing the current signed plan again leaves the flash alone") {
  Nor nor = keyed_flash({sign(version(1), 1), sign(version(2), 1)});
  nor.fail_after(0, 1);
  CHECK(update(nor, sign(version(2), 1)) == Code::kOk);
  CHECK(!nor.has_failed());
}

Code install(PlanStore& store, const Bytes& plan) {
  REQUIRE(store.begin(plan.size()));
  REQUIRE(store.write(plan));
  alignas(kAlignment) std::array<std::byte, kSampleArenaBytes> arena{};
  return store.commit(kernels::all(), {.arena = arena}).code;
}

TEST_CASE("of what firmware with no key has stored, firmware with a key boots only signed plans") {
  Nor nor;
  REQUIRE(update(nor, version(1)) == Code::kOk);
  nor.key = &kOurKey;
  CHECK(booted_plan(nor).empty());
  CHECK(boot(nor).refusal().code == Code::kPlanNotSigned);

  nor.key = nullptr;
  SlotStore store = boot(nor);
  REQUIRE(install(store, sign(version(2), 4)) == Code::kOk);
  CHECK(booted_plan(nor) == version(2));
  nor.key = &kOurKey;
  CHECK(booted_plan(nor) == sign(version(2), 4));
  CHECK(boot(nor).roll_back().code == Code::kNoPreviousPlan);
  CHECK(update(nor, sign(version(3), 3)) == Code::kOldCounter);
  CHECK(update(nor, sign(version(3), 4)) == Code::kOk);

  nor.key = nullptr;
  CHECK(booted_plan(nor) == version(3));
}

TEST_CASE("a file store heeds a counter that another process has raised") {
  const auto folder =
      std::filesystem::temp_directory_path() / ("ingot-signed-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  const std::string path = folder / "boot.plan";
  FileStore first(path.c_str(), &kOurKey), second(path.c_str(), &kOurKey);
  CHECK(install(first, version(1)) == Code::kPlanNotSigned);
  CHECK(install(first, sign(version(1), 1)) == Code::kOk);
  CHECK(install(first, sign(version(2), 2)) == Code::kOk);
  CHECK(second.roll_back().code == Code::kOldCounter);
  CHECK(first.previous().empty());

  CHECK(install(first, sign(version(3), 3)) == Code::kOk);
  CHECK(install(second, sign(version(4), 2)) == Code::kOldCounter);
  CHECK(to_bytes(FileStore(path.c_str(), &kOurKey).current()) == sign(version(3), 3));
  std::filesystem::remove_all(folder);
}

TEST_CASE("the C API gives a store a key") {
  Nor nor = keyed_flash({sign(version(1), 6)});
  const ingot_flash read_only{};
  ingot_public_key key;
  ingot_slot_store storage;
  const auto boot_with = [&](const Bytes& pair, std::uint32_t least_counter) {
    ingot_public_key_init(&key, ingot_ed25519_verify, &pair[32], least_counter);
    return ingot_slot_store_init_with_key(&storage, read_only, nor.slot(0).data(), Nor::kSlotBytes,
                                          nor.slot(1).data(), Nor::kSlotBytes, &key);
  };
  CHECK(ingot_store_refusal(boot_with(kOtherPair, 0)).code == INGOT_BAD_SIGNATURE);
  CHECK(ingot_store_refusal(boot_with(kOurPair, 7)).code == INGOT_OLD_COUNTER);
  const ingot_store* store = boot_with(kOurPair, 0);
  std::size_t size = 0;
  const void* plan = ingot_store_current(store, &size);
  CHECK(ingot_store_least_counter(store) == 6);
  CHECK(ingot_public_key_check(&key, plan, size, 6).code == INGOT_OK);
  CHECK(ingot_public_key_check(&key, plan, size, 7).code == INGOT_OLD_COUNTER);
  CHECK(ingot_public_key_check(&key, plan, size - 1, 0).code == INGOT_PLAN_NOT_SIGNED);
}

}  // namespace
}  // namespace ingot::testing
