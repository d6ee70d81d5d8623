#include "studies/resampling.hpp"

#include <cmath>

namespace biasgrid {

Resampling read_resampling(const Job& job) {
  const Setting& section = job.settings.section("bootstrap");
  section.allow({"replicates", "level", "unit", "method", "seed"});
  Resampling resampling;
  if (const Setting* unit = section.find("unit"))
    resampling.by_row = unit->choice({"cluster", "row", "prompt", "story"}) % 2 == 1;
  BootstrapOptions& options = resampling.options;
  options.replicates = section.integer_or("replicates", 10'000, 0, 1'000'000);
  options.level = section.number_or("level", options.level, 0.5, 0.9999);
  options.seed = section.integer_or("seed", narrow<int64_t>(job.seed), 0, INT64_MAX);
  options.method = resampling.by_row ? IntervalMethod::percentile : IntervalMethod::studentized;
  if (const Setting* method = section.find("method")) {
    options.method = static_cast<IntervalMethod>(
        method->choice({interval_method_names.begin(), interval_method_names.end()}));
  }
  return resampling;
}

Row bootstrap_columns(const BootstrapSummary& summary, double units) {
  return {{"boot_low", summary.low},
          {"boot_high", summary.high},
          {"boot_method",
           std::isnan(summary.low) ? "" : interval_method_names[static_cast<size_t>(summary.method)]},
          {"boot_units", static_cast<int64_t>(units)},
          {"boot_undefined", summary.undefined}};
}

}  // namespace biasgrid
