#include "cli/analysis_arguments.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "store/results.hpp"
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

BootstrapSpec read_statistic(const Setting& settings) {
  const std::vector<std::string> names{"mean", "median", "ratio"};
  const auto is_given = [&](const std::string& name) { return settings.find(name) != nullptr; };
  if (std::ranges::count_if(names, is_given) != 1) bad_input("give one of --mean, --median and --ratio");
  const auto given = std::ranges::find_if(names, is_given);
  BootstrapSpec spec{.statistic = static_cast<BootstrapSpec::Statistic>(given - names.begin()),
                     .column = settings.require(*given).text(),
                     .by = settings.section("by").texts()};
  if (spec.statistic == BootstrapSpec::Statistic::ratio) {
    const auto parts = split(spec.column, '/');
    if (parts.size() != 2)
      settings.require("ratio").reject("is '{}', but must be two columns, as in A/B", spec.column);
    spec.column = trim(parts[0]);
    spec.denominator = trim(parts[1]);
  }
  if (is_given("cluster")) spec.cluster = settings.require("cluster").text();
  if (is_given("strata")) spec.strata = settings.require("strata").text();
  return spec;
}

Data read_input(const Arguments& arguments, const WantedColumns& columns) {
  if (arguments.has("out")) {
    const fs::path out = fs::absolute(arguments["out"]);
    std::error_code ignored;
    if (!is_directory(out.parent_path()) || is_directory(out) ||
        fs::equivalent(out, arguments["FILE"], ignored)) {
      bad_input("--out {}: must be a file other than the input, in a folder that exists", arguments["out"]);
    }
  }
  return read_data(arguments["FILE"], columns);
}

void write_analysis(const Tables& tables, const Arguments& arguments, Parallel& parallel) {
  parallel.together([&] {
    if (!parallel.is_root()) return;
    std::vector<std::string> names;
    for (const auto& table : tables) names.push_back(table.name);
    const size_t printed = arguments.setting("table", names[0]).choice(names);
    if (arguments.has("out")) {
      ResultsWriter::write(arguments["out"], [&](ResultsWriter& results) {
        std::vector<std::string> options;
        for (const auto& [name, values] : arguments.values())
          options.push_back(json_string(name) + ":" + json_string(join(values, "\n")));
        results.set_attribute("arguments", "{" + join(options, ",") + "}");
        results.set_attribute("input_hash", hash_file(arguments["FILE"]));
        for (const auto& table : tables) results.append(table);
      });
    }
    print(format_table(tables[printed], TextFormat::spreadsheet_csv));
  });
}

}  // namespace biasgrid
