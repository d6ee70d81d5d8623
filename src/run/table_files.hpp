#pragma once

#include <map>
#include <string>

#include "base/parallel.hpp"
#include "design/setting.hpp"
#include "table/verbs.hpp"

namespace biasgrid {

// `fit`, `bootstrap` and `sweep` on a user's file. `settings` has the options as a job's section would, with
// `FILE` and perhaps `out`. All are collective, and the root gets the tables, the main one first.

Tables fit_file(const Setting& settings, Parallel& parallel);
Tables bootstrap_file(const Setting& settings, Parallel& parallel);
Tables sweep_file(const Setting& settings, Parallel& parallel);

/// Writes the tables as a results file, with the arguments and the input's hash.
void store_tables(const Tables& tables, const std::map<std::string, Names>& arguments,
                  const std::filesystem::path& input, const std::filesystem::path& out);

}  // namespace biasgrid
