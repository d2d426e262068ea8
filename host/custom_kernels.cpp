// Keeps the process's custom kernels, and joins them with Ingot's own in tables.
#include "host/custom_kernels.h"

#include <fmt/ranges.h>
#include <ingot/kernels.h>
#include <ingot/operator_kernel.h>

#include <map>
#include <mutex>
#include <set>

#include "format/schema.h"
#include "format/structure.h"
#include "host/error.h"
#include "host/os/library.h"

namespace ingot {
namespace {

// A kernel's functions get no pointer to their kernel. So each loaded operator takes one of a fixed
// number of seats, and each seat has functions of its own.
constexpr std::size_t kSeats = 128;

struct Seat {
  const ingot_operator* code = nullptr;
  // The compiler runs a plan on several threads at once, and C code may have a static workspace.
  std::mutex running;
};

struct CustomKernels {
  std::mutex mutex;
  std::array<Seat, kSeats> seats;
  std::size_t seats_taken = 0;
  std::map<std::pair<std::string, const ingot_operator*>, Kernel> kernels;
  std::set<std::vector<const Kernel*>> tables;
};

CustomKernels& custom_kernels() {
  static CustomKernels all;
  return all;
}

[[gnu::noinline]] bool measure_in(std::size_t seat, std::span<const std::byte> params,
                                  Footprint& footprint) {
  return custom::measure(*custom_kernels().seats.at(seat).code, params, footprint);
}

[[gnu::noinline]] Status run_in(std::size_t seat, const Call& call, Range tiles) {
  Seat& own = custom_kernels().seats.at(seat);
  const std::scoped_lock lock(own.running);
  return custom::run(*own.code, call, tiles);
}

template <std::size_t kSeat>
constexpr Kernel kSeatKernel{
    {},
    [](std::span<const std::byte> params, Footprint& footprint) {
      return measure_in(kSeat, params, footprint);
    },
    custom::count_tiles,
    [](const Call& call, Range tiles) { return run_in(kSeat, call, tiles); }};

template <std::size_t... kSeat>
Kernel kernel_in_seat(std::size_t seat, std::index_sequence<kSeat...> /*all*/) {
  return std::array{kSeatKernel<kSeat>...}.at(seat);
}

}  // namespace

bool is_operator_name(std::string_view name) {
  constexpr std::size_t kMostCharacters = 48;
  return !name.empty() && name.size() <= kMostCharacters && name[0] >= 'a' && name[0] <= 'z' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

std::string_view custom_operator_of(std::string_view kernel) {
  if (!kernel.starts_with(custom::kPrefix)) return {};
  kernel.remove_prefix(custom::kPrefix.size());
  return is_operator_name(kernel) ? kernel : std::string_view();
}

const ingot_operator* find_host_build(const OperatorFiles& files, std::string_view name) {
  for (const std::filesystem::path& path : files) {
    if (!is_machine_code(path)) continue;
    const auto* code = static_cast<const ingot_operator*>(
        find_in_library(path, fmt::format("ingot_operator_{}", name)));
    if (code == nullptr) continue;
    require(code->version == INGOT_OPERATOR_VERSION,
            "{} was built with another release's <ingot/operator.h>; build it again",
            path.string());
    return code;
  }
  return nullptr;
}

const Kernel& custom_kernel(std::string_view name, const ingot_operator* code) {
  CustomKernels& all = custom_kernels();
  const std::scoped_lock lock(all.mutex);
  const std::pair key(fmt::format("{}{}", custom::kPrefix, name), code);
  if (const auto known = all.kernels.find(key); known != all.kernels.end()) return known->second;
  Kernel kernel = custom::kStandIn;
  if (code != nullptr) {
    require(all.seats_taken < kSeats, "a process can load at most {} custom operators", kSeats);
    all.seats.at(all.seats_taken).code = code;
    kernel = kernel_in_seat(all.seats_taken++, std::make_index_sequence<kSeats>());
  }
  auto& [own_key, stored] = *all.kernels.emplace(key, kernel).first;
  stored.name = own_key.first;
  return stored;
}

bool is_stand_in(const Kernel& kernel) { return kernel.run == custom::kStandIn.run; }

KernelTable all_kernels_and(std::vector<const Kernel*> kernels) {
  std::erase_if(kernels,
                [](const Kernel* kernel) { return custom_operator_of(kernel->name).empty(); });
  if (kernels.empty()) return kernels::all();
  const std::set<const Kernel*> distinct(kernels.begin(), kernels.end());
  std::vector<const Kernel*> table(kernels::all().begin(), kernels::all().end());
  table.insert(table.end(), distinct.begin(), distinct.end());
  const std::scoped_lock lock(custom_kernels().mutex);
  return *custom_kernels().tables.insert(std::move(table)).first;
}

KernelTable kernels_to_open(std::span<const std::byte> plan, const OperatorFiles& files) {
  const fb::Plan* root = verified<fb::Plan>(plan);
  if (root == nullptr) return kernels::all();
  std::vector<const Kernel*> named;
  for (const flatbuffers::String* kernel : *root->kernels()) {
    if (const std::string_view name = custom_operator_of(view_of(kernel)); !name.empty())
      named.push_back(&custom_kernel(name, find_host_build(files, name)));
  }
  return all_kernels_and(std::move(named));
}

std::string describe_stand_ins(KernelTable kernels) {
  std::set<std::string_view> names;
  for (const Kernel* kernel : kernels) {
    if (is_stand_in(*kernel)) names.insert(custom_operator_of(kernel->name));
  }
  if (names.empty()) return {};
  return fmt::format("the custom operator{} '{}' {} no host build", names.size() > 1 ? "s" : "",
                     fmt::join(names, "', '"), names.size() > 1 ? "have" : "has");
}

}  // namespace ingot
