#include "studies/resampling.hpp"

#include "studies/analysis_settings.hpp"

namespace biasgrid {

Resampling read_resampling(const Job& job) {
  const Setting& section = job.settings.section("bootstrap");
  section.allow({"replicates", "level", "unit", "method", "seed"});
  Resampling resampling;
  if (const Setting* unit = section.find("unit"))
    resampling.by_row = unit->choice({"cluster", "row", "prompt", "story"}) % 2 == 1;
  resampling.options = read_bootstrap_options(section, section.integer_or("replicates", 10'000, 0, 1'000'000),
                                              false, job.seed);
  if (!resampling.by_row && section.find("method") == nullptr) resampling.options.method = best_for_clusters;
  return resampling;
}

}  // namespace biasgrid
