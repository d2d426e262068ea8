// The operations around a Fourier transform: framing, power and filter banks. Each has a float32
// form and the integer form of TFLite Micro's front end. See kernels/spectrum/spectrum.fbs.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"
#include "kernels/spectrum/spectrum_generated.h"

namespace ingot {
namespace op {

// Cuts [..., samples] into [..., frames, size]. The second input is the window, and the result has
// its type. With `scaling`, each frame has two more elements. int16 frames need no window.
struct Frames {
  std::int64_t size;
  std::int64_t hop;
  bool removes_mean = false;
  float emphasis = 0;
  std::int64_t shift = 0;
  fb::Scaling scaling = fb::Scaling::None;

  static constexpr std::string_view kName = "frames";
  Attributes attributes() const { return {{"hop", hop}}; }
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  static std::optional<InputAxes> parallel_axes(const ResultAxis& result);
  bool operator==(const Frames&) const = default;
};

// Turns complex numbers into their squared magnitudes, or their magnitudes. int16 gives uint32.
struct Power {
  bool takes_root = false;

  static constexpr std::string_view kName = "power";
  Attributes attributes() const { return {{"root", takes_root}}; }
  static bool has_valid_type(const Node& node);
  void lower(Lowering& to, const Node& node) const;
  static std::optional<InputAxes> parallel_axes(const ResultAxis& result);
  bool operator==(const Power&) const = default;
};

// Turns [..., bins] into [..., filters]. The second input has the weights. uint32 gives uint64.
struct Bank {
  // The first bin of each filter, and the number of its bins.
  std::vector<std::array<std::int64_t, 2>> filters;
  // If this is above zero, no sum is less.
  float least = 0;

  static constexpr std::string_view kName = "bank";
  bool has_valid_type(const Node& node) const;
  void lower(Lowering& to, const Node& node) const;
  std::size_t table_entries() const { return filters.size(); }
  static std::optional<InputAxes> parallel_axes(const ResultAxis& result);
  bool operator==(const Bank&) const = default;
};

}  // namespace op

// Returns as many frames as fit in the last axis of `x`, but at most `most`.
Value frames_of(Value x, Value window, const op::Frames& framing, std::int64_t most = INT64_MAX);

Value power_of(Value x, bool takes_root = false);

// A matrix with a row for each filter, and a column for each bin.
using FilterMatrix = std::vector<std::vector<double>>;
// Returns the range of each filter's weights that are not zero.
op::Bank bank_of(const FilterMatrix& filters);
Value filter_bank(Value x, const FilterMatrix& filters, double least = 0);

}  // namespace ingot
