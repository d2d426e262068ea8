#pragma once

#include <ingot/mapping.h>
#include <ingot/plan_store.h>

namespace ingot {

// A plan in a file on Linux, which is mapped and never read.
//
// A new plan waits in memory. A commit writes it to PATH.new and renames that over PATH. The plan
// that it replaces waits as PATH.old.new until then, and becomes PATH.old afterwards. So an update
// that fails, or that brings the plan which PATH holds already, leaves PATH.old alone.
class FileStore final : public PlanStore {
 public:
  // The path must outlive the store, and the file need not exist. With no path, plans can be
  // received and run but not committed.
  explicit FileStore(const char* path = nullptr);

  std::span<const std::byte> current() const override { return current_.bytes(); }
  std::size_t capacity_bytes() const override { return kMaxRegionBytes; }
  std::span<const std::byte> previous() const override;
  bool update_erases_previous() const override { return false; }

 private:
  bool prepare(std::size_t plan_bytes) override;
  bool append(std::size_t offset, std::span<const std::byte> bytes, bool is_last) override;
  const std::byte* incoming_data() const override { return incoming_.bytes().data(); }
  Status make_current(std::span<const std::byte> plan) override;
  Status restore_previous() override;

  void remap(const char* path);

  const char* path_;
  Mapping current_;
  Mapping incoming_;
  mutable Mapping previous_;  // Mapped on demand.
};

}  // namespace ingot
