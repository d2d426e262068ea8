// What a plan's metadata says about its front ends. The compiler writes it, and the tools read it.
// docs/sensors.md lists the keys for firmware.
#pragma once

#include <ingot/plan.h>

#include <array>
#include <map>
#include <optional>
#include <string>

namespace ingot {

struct CameraFacts {
  // The rows, or the columns: how many the frame has and how many the model has, and the part of
  // the frame that the model's image covers, bars included.
  struct Axis {
    std::int64_t frame;
    std::int64_t image;
    double begin;
    double extent;
  };

  std::string pixels;
  std::array<Axis, 2> axes{};

  // Returns nothing unless the plan converts a frame at this input.
  static std::optional<CameraFacts> of(const Plan& plan, std::size_t input);
  std::pair<std::string, std::string> to_metadata(std::string_view input) const;
};

struct AudioFacts {
  std::string input;
  std::int64_t rate = 0;
  // The runs after a reset whose outputs are not valid yet. A plan for whole clips has no value
  // here.
  std::optional<std::int64_t> warm_up;
  // The samples at the end of a run's input that only the next run will use.
  std::int64_t lag = 0;

  // Returns nothing if the plan has no audio front end.
  static std::optional<AudioFacts> of(const Plan& plan);
  std::map<std::string, std::string> to_metadata() const;
};

}  // namespace ingot
