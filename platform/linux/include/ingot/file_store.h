// `FileStore`, the plan store for Linux.
#pragma once

#include <ingot/mapping.h>
#include <ingot/plan_store.h>

namespace ingot {

// A plan store that keeps the current plan in a file. The file is memory-mapped, not read into a
// buffer.
//
// An incoming plan is held in memory. A commit writes it to PATH.new, saves the current plan as
// PATH.old.new, renames PATH.new to PATH, and finally renames PATH.old.new to PATH.old. The
// rollback copy in PATH.old is therefore unchanged by an update that fails, or that installs the
// plan which PATH already holds.
class FileStore final : public PlanStore {
 public:
  // The string `path` must outlive the store, but the file need not exist yet. If `path` is null,
  // plans can be received and run, but not committed. A `key` must outlive the store too. The least
  // counter is then that of the plan in the file, so only the file's permissions protect it.
  explicit FileStore(const char* path = nullptr, const PublicKey* key = nullptr);

  std::span<const std::byte> current() const override {
    return current_.bytes().first(current_bytes_);
  }
  std::size_t capacity_bytes() const override { return kMaxRegionBytes; }
  std::span<const std::byte> previous() const override;
  bool update_erases_previous() const override { return false; }

 private:
  bool prepare(std::size_t plan_bytes) override;
  bool append(std::size_t offset, std::span<const std::byte> bytes, bool is_last) override;
  const std::byte* incoming_data() const override { return incoming_.bytes().data(); }
  Status make_current(std::span<const std::byte> plan) override;
  Status restore_previous() override;

  Status check_against(const char* path, std::span<const std::byte> plan);
  void remap(const char* path);

  const char* path_;
  Mapping current_;
  std::size_t current_bytes_ = 0;  // Zero if the key refuses the file.
  Mapping incoming_;
  mutable Mapping previous_;  // Mapped only when `previous()` is called.
};

}  // namespace ingot
