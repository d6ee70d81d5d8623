#include "run/table_files.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>
#include "base/strings.hpp"
#include "estimate/settings.hpp"
#include "estimate/table_bootstrap.hpp"
#include "store/results.hpp"

namespace biasgrid {
namespace {

BootstrapSpec read_statistic(const Setting& settings) {
  const Names names{"mean", "median", "ratio"};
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

/// The file, after a check that `out` can be written.
Data read_input(const Setting& settings, const WantedColumns& columns) {
  const std::string& file = settings.require("FILE").text();
  if (const Setting* stated = settings.find("out")) {
    const fs::path out = fs::absolute(stated->text());
    std::error_code ignored;
    if (!is_directory(out.parent_path()) || is_directory(out) || fs::equivalent(out, file, ignored))
      bad_input("--out {}: must be a file other than the input, in a folder that exists", stated->text());
  }
  return read_data(file, columns);
}

}  // namespace

Tables fit_file(const Setting& settings, Parallel& parallel) {
  std::optional<FitSpec> spec;
  Data data;
  parallel.together([&] {
    spec = read_fit(settings, 0);
    spec->check();
    data = read_input(settings, spec->columns());
  });
  return fit_table(data, data.all_rows(), *spec, parallel);
}

Tables bootstrap_file(const Setting& settings, Parallel& parallel) {
  BootstrapSpec spec;
  Data data;
  parallel.together([&] {
    spec = read_statistic(settings);
    spec.options = read_bootstrap_options(settings, settings.integer_or("replicates", 10'000, 2, 10'000'000),
                                          spec.cluster.has_value(), 0);
    data = read_input(settings, spec.columns());
  });
  return bootstrap_table(data, data.all_rows(), spec, parallel);
}

Tables sweep_file(const Setting& settings, Parallel& parallel) {
  const auto has = [&](const char* key) { return settings.find(key) != nullptr; };
  Sweep sweep;
  std::optional<FitSpec> fit;
  BootstrapSpec statistic;
  Data data;
  Rows rows;
  parallel.together([&] {
    sweep = read_sweep(settings, "row", 0);
    if (has("formula")) {
      if (has("mean") || has("median") || has("ratio")) bad_input("give --formula or a statistic, not both");
      fit = read_fit(settings, 0);
      fit->bootstrap.replicates = 1;
      fit->check();
      if (!fit->formula.random.empty() && std::ranges::count(sweep.units, "row") > 0)
        bad_input("a mixed model resamples groups; name them with --units");
    } else {
      statistic = read_statistic(settings);
    }
    WantedColumns columns = fit ? fit->columns() : statistic.columns();
    for (const auto& unit : sweep.units) {
      if (unit != "row") columns.emplace(unit, Wanted::text);
    }
    data = read_input(settings, columns);
    rows = complete_rows(data, data.all_rows(), names_of(columns));
    subsample(rows, std::ranges::max(sweep.sizes), 0);
  });
  return sweep.run(IntervalMethod::expanded, [&](const SweepPoint& point) {
    const Rows some = subsample(rows, point.size, point.options.seed);
    (fit ? fit->cluster : statistic.cluster) = point.unit == "row" ? std::nullopt : std::optional(point.unit);
    (fit ? fit->bootstrap : statistic.options) = point.options;
    if (fit && fit->formula.random.empty() && !has("errors"))
      fit->errors = fit->cluster ? ErrorKind::cluster : ErrorKind::classical;
    return fit ? fit_table(data, some, *fit, parallel) : bootstrap_table(data, some, statistic, parallel);
  });
}

void store_tables(const Tables& tables, const std::map<std::string, Names>& arguments, const fs::path& input,
                  const fs::path& out) {
  ResultsWriter::write(out, [&](ResultsWriter& results) {
    auto options = nlohmann::json::object();
    for (const auto& [name, values] : arguments) options[name] = join(values, "\n");
    results.set_attribute("arguments",
                          options.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    results.set_attribute("input_hash", hash_file(input));
    for (const auto& table : tables) results.append(table);
  });
}

}  // namespace biasgrid
