#pragma once

#include "stats/analysis.hpp"
#include "studies/personas/settings.hpp"

namespace biasgrid::personas {

/// The tables that look across strata: groups, top words, regressions, and agreement with the user's labels.
Tables overview_tables(const Tables& tables, const Settings& settings);

}  // namespace biasgrid::personas
