#pragma once

#include "studies/stories/estimates.hpp"

namespace biasgrid::stories {

/// Kept replicates are one more table, whose `row` counts through representation and subordination in turn.
/// Collective: the table of each measure, for one name set. Every rank has the tally; the root gets the
/// tables.
std::vector<Table> ratio_tables(const StoredRun& run, const Options& options, const Tally& tally,
                                const NameSet& names, const Resampling& resampling,
                                const std::vector<Measure>& measures);

}  // namespace biasgrid::stories
