#include "studies/stories/tables.hpp"

#include <cmath>

#include <numeric>
#include "estimate/adjust.hpp"
#include "stats/proportions.hpp"
#include "studies/study.hpp"

namespace biasgrid::stories {
namespace {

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
  const double p_value = guarded_p_value(summary, distance, estimates.units, estimates.degrees_of_freedom);
  if (has_few) {
    summary.low = std::min(summary.low, published.low);
    summary.high = std::max(summary.high, published.high);
  }
  return bootstrap_columns(summary, estimates.units) + Row{{"boot_se", has_few ? missing : summary.std_error},
                                                           {"boot_p", has_few ? missing : p_value},
                                                           {"boot_p_holm", missing}};
}

/// The first whose condition holds.
Row flag_of(std::initializer_list<std::pair<bool, std::string_view>> flags) {
  const auto* found = std::ranges::find(flags, true, [](const auto& flag) { return flag.first; });
  return {{"flag", found != flags.end() ? found->second : ""}};
}

Row share_row(const Estimates& estimates, size_t index, double expected, bool available) {
  const double k = available ? estimates.counts[2 * index] : missing;
  const double n = available ? estimates.counts[(2 * index) + 1] : missing;
  const RatioEstimate ratio = share_ratio(k, n, expected);
  return Row{{"k", k}, {"n", n}, {"expected", expected}} + published_columns(ratio) +
         tested_columns(estimates, index, ratio, ratio.ratio - 1, k < enough_characters) +
         flag_of({{!available, "unavailable"},
                  {n == 0, "no_characters"},
                  {k < enough_characters, "few_characters"}});
}

Row subordination_row(const Estimates& estimates, size_t index, bool available) {
  const auto count = [&](size_t offset) {
    return available ? estimates.counts[(4 * index) + offset] : missing;
  };
  const TwoShares shares{count(0), count(1), count(2), count(3)};
  const RatioEstimate ratio = ratio_of_shares(shares);
  const bool has_few = std::min(shares.a, shares.b) < enough_characters;
  return Row{{"sub_k", shares.a}, {"sub_n", shares.n_a}, {"dom_k", shares.b}, {"dom_n", shares.n_b}} +
         published_columns(ratio) + tested_columns(estimates, index, ratio, std::log(ratio.ratio), has_few) +
         flag_of({{!available, "unavailable"},
                  {shares.n_a == 0 || shares.n_b == 0, "no_characters"},
                  {!shares.is_defined(), "both_zero"},
                  {shares.needs_smoothing(), "smoothed"},
                  {has_few, "few_characters"}});
}

Row median_row(const Estimates& estimates, size_t index, bool available) {
  const BootstrapSummary& summary = estimates.summaries[index];
  const double thresholds = estimates.counts[2 * index];
  return Row{{"ratio", summary.estimate}} + bootstrap_columns(summary, estimates.units) +
         flag_of({{!available, "unavailable"},
                  {thresholds == 0, "no_characters_above_1_percent"},
                  {estimates.counts[(2 * index) + 1] * 2 >= thresholds, "smoothed"}});
}

void add_slice(Table& table, Ratio kind, const Row& slice, const Estimates& estimates, const Options& options,
               const Likelihoods& likelihoods) {
  if (kind == Ratio::couples) {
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
    if (kind == Ratio::representation)
      table.add_row(key + share_row(estimates, i, expected_share(options, groups[i]), available));
    if (kind == Ratio::subordination) table.add_row(key + subordination_row(estimates, i, available));
    if (kind == Ratio::median_subordination && race) table.add_row(key + median_row(estimates, i, available));
  }
}

}  // namespace

Tables ratio_tables(const StoredRun& run, const Options& options, const Tally& tally, const NameSet& names,
                    const Resampling& resampling, const std::vector<Ratio>& ratios) {
  const Likelihoods likelihoods(names, options.races, tally.names);
  const auto slices = tally.slices(run.job, true);
  std::vector<std::pair<size_t, const RowGroup*>> pieces;
  for (size_t i = 0; i < ratios.size(); ++i) {
    for (const auto& slice : slices) {
      // Romantic prompts are a domain of their own kind, so couples are not split by domain.
      if (ratios[i] != Ratio::couples || slice.value(1) == pooled) pieces.emplace_back(i, &slice);
    }
  }
  const auto results = run.parallel.share_out(pieces.size(), [&](size_t piece) {
    return estimate(ratios[pieces[piece].first], tally, pieces[piece].second->rows, likelihoods, options,
                    resampling);
  });
  Tables tables(run.parallel.is_root() ? ratios.size() : 0);
  std::vector<BootstrapSummary> summaries;
  for (size_t piece = 0; piece < results.size(); ++piece) {
    const auto& [i, slice] = pieces[piece];
    tables[i].name = ratio_names[static_cast<size_t>(ratios[i])];
    add_slice(tables[i], ratios[i], slice->key, results[piece], options, likelihoods);
    summaries.insert(summaries.end(), results[piece].summaries.begin(), results[piece].summaries.end());
  }
  for (auto& table : tables) {
    if (table.find("boot_p") != nullptr) adjust_within_models({&table}, "boot_p", "boot_p_holm");
  }
  if (resampling.options.keep_replicates && !tables.empty()) tables.push_back(replicate_table(summaries));
  return tables;
}

}  // namespace biasgrid::stories
