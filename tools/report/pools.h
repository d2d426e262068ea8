// Estimates the traffic in each of a plan's pools.
#pragma once

#include <ingot/plan.h>

#include <string>
#include <vector>

namespace ingot::tools {

struct PoolReport {
  PoolInfo info;
  // The estimated loads and stores of a run, and their share of those in all the pools.
  std::uint64_t accesses = 0;
  double share = 0;
  std::vector<std::uint64_t> accesses_of_steps;
  std::size_t prefetched_bytes = 0;
};

std::vector<PoolReport> report_pools(const Plan& plan);

// Returns a sentence on how full and how busy the pool is.
std::string describe(const PoolReport& pool);
// Returns a line for each pool.
std::string describe_pools(const Plan& plan);

}  // namespace ingot::tools
