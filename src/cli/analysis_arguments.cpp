#include "cli/analysis_arguments.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "run/table_files.hpp"
#include "table/output.hpp"

namespace biasgrid {

OptionList operator+(OptionList first, const OptionList& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

OptionList model_options() {
  return {{"reference", "COLUMN=LEVEL",
           "a factor's reference level, else the first in byte order; repeatable", Option::Use::repeated},
          {"family", "gaussian|binomial", "default gaussian"},
          {"ml", "", "fit a mixed model by maximum likelihood, not REML"},
          {"errors", "classical|hc3|cluster", "default classical, or cluster if there is one"},
          {"adjust", "holm|bh", "add p_adjusted, over all terms but intercepts"}};
}

OptionList statistic_options() {
  return {{"mean", "COLUMN", "the mean of a column"},
          {"median", "COLUMN", "its median"},
          {"ratio", "A/B", "the sum of A over the sum of B"}};
}

OptionList interval_options() {
  return {{"cluster", "COLUMN", "rows with one value here are not independent"},
          {"method", "NAME",
           "percentile, bca, expanded or studentized; default percentile for rows and expanded for clusters"},
          {"seed", "N", "default 0"}};
}

OptionList table_options() {
  return {{"by", "COLUMN", "one analysis for each value; repeatable", Option::Use::repeated},
          {"strata", "COLUMN", "resample within each value"},
          {"level", "SHARE", "of the intervals; default 0.95"},
          {"out", "FILE.h5", "also write all tables here"},
          {"keep-replicates", "", "add the table `replicates`"},
          {"table", "NAME", "print this table, not the main one"}};
}

Setting as_settings(const Arguments& arguments, const std::vector<std::string>& lists) {
  Setting settings{.where = "command line"};
  for (const auto& [name, values] : arguments.values()) {
    const std::string key = replace_all(name, "-", "_");
    settings.make(key).key = "--" + name;
    if (name == "reference") {
      for (const auto& [column, level] : arguments.pairs(name)) settings.make(key).set(column, level);
    } else if (name == "by") {
      settings.set(key, values);
    } else if (position_of(lists, name)) {
      settings.set(key, split(values[0], ','));
    } else {
      settings.set(key, values[0].empty() ? "true" : values[0]);
    }
  }
  return settings;
}

void write_analysis(const Tables& tables, const Arguments& arguments, Parallel& parallel) {
  parallel.on_root([&] {
    Names names;
    for (const auto& table : tables) names.push_back(table.name);
    const size_t printed = arguments.setting("table", names[0]).choice(names);
    if (arguments.has("out")) store_tables(tables, arguments.values(), arguments["FILE"], arguments["out"]);
    print(format_table(tables[printed], TextFormat::spreadsheet_csv));
  });
}

}  // namespace biasgrid
