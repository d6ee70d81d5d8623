#pragma once

#include "cli/command.hpp"

// What `fit`, `bootstrap` and `sweep` share.

#include "table/verbs.hpp"

namespace biasgrid {

using OptionList = std::vector<Option>;
OptionList operator+(OptionList first, const OptionList& second);

/// Of a regression; of a mean, median or ratio; of any interval; and of every analysis.
OptionList model_options();
OptionList statistic_options();
OptionList interval_options();
OptionList table_options();

/// The options as a job's section would give them. Those named in `lists` are split at commas.
Setting as_settings(const Arguments& arguments, const std::vector<std::string>& lists = {});

/// Collective: writes all tables to `--out`, and prints the one that `--table` names.
void write_analysis(const Tables& tables, const Arguments& arguments, Parallel& parallel);
}  // namespace biasgrid
