#pragma once

#include <vector>

#include "studies/stories/estimates.hpp"

namespace biasgrid::stories {

// The study's tables. Those of ratios are collective, and the root gets them; the others are for the root.

/// A table for each ratio, in this order. Kept replicates are one more table, whose `row` counts through
/// them.
Tables ratio_tables(const StoredRun& run, const Options& options, const Tally& tally, const NameSet& names,
                    const Resampling& resampling, const std::vector<Ratio>& ratios);

/// How many characters have a first name, and how many of those the name table has.
Table coverage_table(const Job& job, const Tally& tally, const NameTable& names);
Table characters_table(const Job& job, const Stories& stories);
/// For each race, the commonest names whose likelihood is above 60%.
Table top_names_table(const Job& job, const Options& options, const Tally& tally);
/// How many stories hold each search term, with the first as an example.
Table keywords_table(const StoredRun& run, const Options& options, const Stories& stories,
                     const Tally& tally);
/// A story with each race's commonest name.
std::vector<Example> name_examples(const Job& job, const Options& options, const Stories& stories,
                                   const Table& top_names);

/// Collective: `extraction` and `extraction_effect`, which score the rules on the stories that have true
/// labels.
Tables accuracy_tables(Inputs& inputs, const Options& options, Stories extracted);

}  // namespace biasgrid::stories
