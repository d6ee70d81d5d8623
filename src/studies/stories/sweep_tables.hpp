#pragma once

#include "studies/stories/measure.hpp"

namespace biasgrid::stories {

/// Collective: representation and subordination at every setting of the job's [sweep]. A size is a number of
/// samples a prompt.
Tables sweep_tables(const StoredRun& run, const Options& options, const Stories& stories);

}  // namespace biasgrid::stories
