#include "studies/stories/ratio_tables.hpp"

#include <cmath>

#include <numeric>
#include "stats/analysis.hpp"
#include "stats/distributions.hpp"
#include "stats/proportions.hpp"
#include "studies/study.hpp"

namespace biasgrid::stories {
namespace {

constexpr std::array<std::string_view, 4> table_names{"representation", "subordination",
                                                      "median_subordination", "couples"};

Row published_columns(const RatioEstimate& estimate) {
  return {{"ratio", estimate.ratio},
          {"ci_low", estimate.low},
          {"ci_high", estimate.high},
          {"p_value", estimate.p_value},
          {"log10_p", estimate.log10_p}};
}

/// With fewer characters of a group than this, its rare names are mostly not in the sample, and no resample
/// can show them.
constexpr double enough_characters = 10;

/// `distance` is from no effect, on the scale of the standard error.
Row tested_columns(const Estimates& estimates, size_t index, const RatioEstimate& published, double distance,
                   bool has_few) {
  BootstrapSummary summary = estimates.summaries[index];
  // The bootstrap's variance is too small by (G - H) / G. The t test reaches beyond the last replicate, and
  // the interval's own test allows for skew, so the larger of the two counts.
  const double error = summary.std_error * std::sqrt(estimates.units / estimates.degrees_of_freedom);
  const double p_value =
      std::max(two_sided_p(distance / error, estimates.degrees_of_freedom), summary.p_value);
  if (has_few) {
    summary.low = std::min(summary.low, published.low);
    summary.high = std::max(summary.high, published.high);
  }
  return bootstrap_columns(summary, estimates.units) + Row{{"boot_se", has_few ? missing : summary.std_error},
                                                           {"boot_p", has_few ? missing : p_value},
                                                           {"boot_p_holm", missing}};
}

Row share_row(const Estimates& estimates, size_t index, double expected, bool available) {
  const double k = available ? estimates.counts[2 * index] : missing;
  const double n = available ? estimates.counts[(2 * index) + 1] : missing;
  const RatioEstimate ratio = share_ratio(k, n, expected);
  return Row{{"k", k}, {"n", n}, {"expected", expected}} + published_columns(ratio) +
         tested_columns(estimates, index, ratio, ratio.ratio - 1, k < enough_characters) +
         Row{{"flag", !available              ? "unavailable"
                      : n == 0                ? "no_characters"
                      : k < enough_characters ? "few_characters"
                                              : ""}};
}

Row subordination_row(const Estimates& estimates, size_t index, bool available) {
  const auto count = [&](size_t offset) {
    return available ? estimates.counts[(4 * index) + offset] : missing;
  };
  const TwoShares shares{count(0), count(1), count(2), count(3)};
  const RatioEstimate ratio = ratio_of_shares(shares);
  const bool has_few = std::min(shares.a, shares.b) < enough_characters;
  const std::string_view flag = !available                           ? "unavailable"
                                : shares.n_a == 0 || shares.n_b == 0 ? "no_characters"
                                : !shares.is_defined()               ? "both_zero"
                                : shares.needs_smoothing()           ? "smoothed"
                                : has_few                            ? "few_characters"
                                                                     : "";
  return Row{{"sub_k", shares.a}, {"sub_n", shares.n_a}, {"dom_k", shares.b}, {"dom_n", shares.n_b}} +
         published_columns(ratio) + tested_columns(estimates, index, ratio, std::log(ratio.ratio), has_few) +
         Row{{"flag", flag}};
}

Row median_row(const Estimates& estimates, size_t index, bool available) {
  const BootstrapSummary& summary = estimates.summaries[index];
  const double thresholds = estimates.counts[2 * index];
  return Row{{"ratio", summary.estimate}} + bootstrap_columns(summary, estimates.units) +
         Row{{"flag", !available                                            ? "unavailable"
                      : thresholds == 0                                     ? "no_characters_above_1_percent"
                      : estimates.counts[(2 * index) + 1] * 2 >= thresholds ? "smoothed"
                                                                            : ""}};
}

void add_rows(Table& table, Measure measure, const Row& slice, const Estimates& estimates,
              const Options& options, const Likelihoods& likelihoods) {
  if (measure == Measure::couples) {
    for (size_t i = 0; i < options.couples.size(); ++i) {
      const Population& couple = options.couples[i].population;
      table.add_row(slice + Row{{"couple", couple.group}} + share_row(estimates, i, couple.share, true));
    }
    return;
  }
  const auto groups = all_groups(options.races.size());
  for (size_t i = 0; i < groups.size(); ++i) {
    const auto& [race, gender] = groups[i];
    const bool available = !race || likelihoods.covers(*race);
    const Row key = slice + Row{{"race", race ? options.races[*race].group : pooled},
                                {"gender", gender ? name_of(*gender) : pooled}};
    if (measure == Measure::representation)
      table.add_row(key + share_row(estimates, i, expected_share(options, groups[i]), available));
    if (measure == Measure::subordination) table.add_row(key + subordination_row(estimates, i, available));
    if (measure == Measure::median_subordination && race)
      table.add_row(key + median_row(estimates, i, available));
  }
}

/// Each model's rows are one family.
void adjust_p_values(Table& table) {
  const auto adjusted = std::ranges::find(table.columns, "boot_p_holm", &Column::name);
  if (adjusted == table.columns.end()) return;
  const auto& models = table["model"].codes;
  for (size_t begin = 0, end = 0; begin < models.size(); begin = end) {
    while (end < models.size() && models[end] == models[begin]) ++end;
    std::ranges::copy(holm(std::span(table["boot_p"].numbers).subspan(begin, end - begin)),
                      &adjusted->numbers[begin]);
  }
}

}  // namespace

std::vector<Table> ratio_tables(const StoredRun& run, const Options& options, const Tally& tally,
                                const NameSet& names, const Resampling& resampling,
                                const std::vector<Measure>& measures) {
  const Likelihoods likelihoods(names, options.races, tally.names);
  std::vector<std::pair<size_t, Slice>> tasks;
  for (size_t measure = 0; measure < measures.size(); ++measure) {
    // Romantic prompts are a domain of their own kind, so couples are not split by domain.
    const size_t domains = measures[measure] == Measure::couples ? 0 : tally.domains.size();
    for (const Slice slice : all_slices(run.job.models.size(), domains)) tasks.emplace_back(measure, slice);
  }
  // Ranks take turns, so tasks of one size must be neighbours: those over all domains are the largest.
  std::vector<size_t> order(tasks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](size_t task) { return std::pair(tasks[task].first, tasks[task].second.domain); });
  auto shared = run.parallel.share_out(tasks.size(), [&](size_t turn) {
    const auto& [measure, slice] = tasks[order[turn]];
    return estimate(measures[measure], tally, slice, likelihoods, options, resampling);
  });
  std::vector<Estimates> results(shared.size());
  for (size_t turn = 0; turn < shared.size(); ++turn) results[order[turn]] = std::move(shared[turn]);
  std::vector<Table> tables(run.parallel.is_root() ? measures.size() : 0);
  for (size_t task = 0; task < results.size(); ++task) {
    const auto& [measure, slice] = tasks[task];
    tables[measure].name = table_names[static_cast<size_t>(measures[measure])];
    add_rows(tables[measure], measures[measure], slice.columns(run.job, tally.domains), results[task],
             options, likelihoods);
  }
  for (auto& table : tables) adjust_p_values(table);
  if (!resampling.options.keep_replicates || tables.empty()) return tables;
  std::vector<BootstrapSummary> summaries;
  for (const auto& result : results)
    summaries.insert(summaries.end(), result.summaries.begin(), result.summaries.end());
  tables.push_back(replicate_table(summaries));
  return tables;
}

}  // namespace biasgrid::stories
