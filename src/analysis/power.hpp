#pragma once

#include "estimate/resample.hpp"
#include "store/run_directory.hpp"

namespace biasgrid {

struct PowerRequest {
  std::optional<std::string> step;
  std::string measure;
  double alpha = 0.05;
  double power = 0.8;
  /// By default, multiples of the job's own.
  std::vector<double> clusters;
  std::vector<double> samples;
};

struct PowerPlan {
  /// A row for each model, term, number of clusters and number of samples.
  Table table;
  /// For each model's hardest term: its rows, and which of the two to buy.
  std::string summary;
  bool simulated = false;
};

PowerPlan plan_power(const RunDirectory& directory, const PowerRequest& request);

}  // namespace biasgrid
