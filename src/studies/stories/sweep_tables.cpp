#include "studies/stories/sweep_tables.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "studies/stories/ratio_tables.hpp"

namespace biasgrid::stories {
namespace {

/// Both ratios in one table, with the columns that they share, and then any replicates.
Tables merged(Tables ratios) {
  const std::vector<std::string> shared{
      "model",    "domain",    "race",        "gender",     "ratio",          "ci_low",  "ci_high",
      "boot_low", "boot_high", "boot_method", "boot_units", "boot_undefined", "boot_se", "flag"};
  Tables tables{{.name = "sweep"}};
  for (auto& table : ratios) {
    if (table.name == "replicates") {
      tables.push_back(std::move(table));
      continue;
    }
    keep_columns(table, shared);
    tables[0].append({{"table", table.name}}, table);
  }
  return tables;
}

}  // namespace

Tables sweep_tables(const StoredRun& run, const Options& options, const Stories& stories) {
  return options.sweep->run(best_for_clusters, [&](const SweepPoint& point) {
    const Tally tally = run.parallel.from_root([&] {
      if (std::ranges::none_of(stories.stories,
                               [&](const Story& story) { return story.sample + 1 >= point.size; })) {
        warn("sweep.sizes: no prompt has {} samples, so that size is all of them", point.size);
      }
      return make_tally(stories, point.size > 0 ? narrow<uint32_t>(point.size) : UINT32_MAX);
    });
    Tables all;
    for (const size_t index : options.swept_names) {
      const NameSet& names = options.name_sets[index];
      Tables ratios = ratio_tables(run, options, tally, names, {point.options, point.unit == "row"},
                                   {Measure::representation, Measure::subordination});
      if (run.parallel.is_root()) append_tables(all, {{"names", names.label}}, merged(std::move(ratios)));
    }
    return all;
  });
}

}  // namespace biasgrid::stories
