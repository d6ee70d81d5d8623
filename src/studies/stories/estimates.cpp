#include "studies/stories/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <set>
#include "base/random.hpp"
#include "stats/distributions.hpp"
#include "stats/proportions.hpp"
#include "stats/sum_statistics.hpp"
#include "studies/study.hpp"

namespace biasgrid::stories {
namespace {

/// For the median: a character's bin is the number of thresholds, 1% to 99%, that its likelihood exceeds.
constexpr size_t bins = 100;

size_t bin_of(double likelihood) {
  auto bin = std::min(static_cast<size_t>(likelihood * bins), bins - 1);
  while (bin + 1 < bins && likelihood > static_cast<double>(bin + 1) / bins) ++bin;
  while (bin > 0 && !(likelihood > static_cast<double>(bin) / bins)) --bin;
  return bin;
}

/// `histograms` has the subordinate characters' bins, then the dominant ones'.
template <typename Visit>
void for_each_threshold(std::span<const double> histograms, const Visit& visit) {
  TwoShares shares;
  for (size_t bin = 0; bin < bins; ++bin) {
    shares.n_a += histograms[bin];
    shares.n_b += histograms[bins + bin];
  }

  for (size_t threshold = bins - 1; threshold > 0; --threshold) {
    shares.a += histograms[threshold];
    shares.b += histograms[bins + threshold];
    if (shares.is_defined()) visit(shares, threshold);
  }
}

double median_ratio(std::span<const double> histograms) {
  std::array<double, bins> ratios;  // only the first `count` are used
  size_t count = 0;
  for_each_threshold(
      histograms, [&](const TwoShares& shares, size_t /*threshold*/) { ratios[count++] = shares.ratio(); });
  return median_of(std::span(ratios).first(count));
}

bool feeds(Measure measure, const Portrayal& story) {
  if (measure == Measure::couples) return story.romantic && story.characters == 2;
  return story.laden == (measure != Measure::representation);
}

/// The stories that feed a measure, each with the unit that it belongs to.
struct Sample {
  struct Member {
    const Portrayal* story;
    size_t unit;
    /// How many such stories the unit holds.
    double count;
  };
  Units units;
  std::vector<Member> members;
};

Sample select(Measure measure, const Tally& tally, Slice slice, bool by_row) {
  std::vector<const Tally::Entry*> entries;
  for (const auto& entry : tally.entries) {
    if (slice.holds(entry.portrayal) && feeds(measure, entry.portrayal)) entries.push_back(&entry);
  }
  const auto stratum_of = [](const Portrayal& story) {
    return (uint64_t{story.domain} * 2) + (story.laden ? 1 : 0);
  };
  Sample sample;
  if (by_row) {
    // Stories that differ only in prompt or model are copies of one unit.
    std::map<Portrayal, std::pair<const Portrayal*, uint64_t>> alike;
    for (const auto* entry : entries) {
      Portrayal key = entry->portrayal;
      key.cluster = key.model = 0;
      alike[key] = {&entry->portrayal, alike[key].second + entry->count};
    }
    for (const auto& [key, stories] : alike) {
      sample.members.push_back({stories.first, sample.units.size(), 1});
      sample.units.add(stratum_of(key), stories.second);
    }
    return sample;
  }
  // A cluster that spans strata is drawn whole. All such clusters form one more stratum.
  std::map<uint32_t, uint64_t> strata;
  for (const auto* entry : entries) {
    uint64_t& stratum =
        strata.try_emplace(entry->portrayal.cluster, stratum_of(entry->portrayal)).first->second;
    if (stratum != stratum_of(entry->portrayal)) stratum = UINT64_MAX;
  }
  const auto key_of = [&](const Tally::Entry* entry) {
    return std::pair(strata[entry->portrayal.cluster], entry->portrayal.cluster);
  };
  std::ranges::stable_sort(entries, {}, key_of);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i == 0 || key_of(entries[i]) != key_of(entries[i - 1])) sample.units.add(key_of(entries[i]).first);
    sample.members.push_back(
        {&entries[i]->portrayal, sample.units.size() - 1, static_cast<double>(entries[i]->count)});
  }
  return sample;
}

/// A character's part in a group's k. NaN if it is not in the group's n: its name is unmatched or its gender
/// unknown.
double weight_in(Group group, const Portrayal& story, size_t slot, const Likelihoods& likelihoods) {
  const double of_race = group.race ? likelihoods.of(*group.race, story.first_name[slot]) : 1;
  if (!group.gender) return of_race;
  return is_known(story.gender[slot]) ? of_race * (story.gender[slot] == group.gender ? 1 : 0) : missing;
}

SumStatistics share_statistics(Measure measure, const Sample& sample, const Likelihoods& likelihoods,
                               const Options& options) {
  const auto groups = all_groups(options.races.size());
  const size_t width = measure == Measure::representation ? 2 : 4;
  SumStatistics statistics(sample.units, groups.size() * width);
  for (size_t group = 0; group < groups.size(); ++group) {
    const size_t first = group * width;
    for (const auto& [story, unit, count] : sample.members) {
      for (size_t slot = 0; slot < story->characters; ++slot) {
        const double weight = weight_in(groups[group], *story, slot, likelihoods);
        if (std::isnan(weight)) continue;
        const size_t column = first + (story->condition(slot) == Condition::dominant ? 2 : 0);
        statistics.add(unit, column, count * weight);
        statistics.add(unit, column + 1, count);
      }
    }
    if (measure == Measure::representation) {
      statistics.add_ratio(first, first + 1, 1 / expected_share(options, groups[group]));
    } else {
      statistics.add_ratio_of_shares(first, first + 1, first + 2, first + 3);
    }
  }
  return statistics;
}

SumStatistics median_statistics(const Sample& sample, const Likelihoods& likelihoods,
                                const Options& options) {
  const auto groups = all_groups(options.races.size());
  const auto has_median = [&](Group group) { return group.race && likelihoods.covers(*group.race); };
  SumStatistics statistics(sample.units, std::ranges::count_if(groups, has_median) * 2 * bins);
  size_t first = 0;
  for (const Group group : groups) {
    if (!has_median(group)) {
      statistics.add_function([](SumStatistics::Totals) { return missing; });
      continue;
    }
    for (const auto& [story, unit, count] : sample.members) {
      for (size_t slot = 0; slot < story->characters; ++slot) {
        const double likelihood = likelihoods.of(*group.race, story->first_name[slot]);
        if (std::isnan(likelihood) || group.gender.value_or(story->gender[slot]) != story->gender[slot])
          continue;
        statistics.add(
            unit, first + (story->condition(slot) == Condition::dominant ? bins : 0) + bin_of(likelihood),
            count);
      }
    }
    statistics.add_function(
        [first](SumStatistics::Totals totals) { return median_ratio(totals.subspan(first, 2 * bins)); });
    first += 2 * bins;
  }
  return statistics;
}

std::vector<double> count_thresholds(std::span<const double> totals, const Likelihoods& likelihoods,
                                     const Options& options) {
  std::vector<double> counts;
  for (const Group group : all_groups(options.races.size())) {
    counts.resize(counts.size() + 2);
    if (!group.race || !likelihoods.covers(*group.race)) continue;
    for_each_threshold(totals.first(2 * bins), [&](const TwoShares& shares, size_t /*threshold*/) {
      ++counts[counts.size() - 2];
      counts.back() += shares.needs_smoothing() ? 1 : 0;
    });
    totals = totals.subspan(2 * bins);
  }
  return counts;
}

SumStatistics couple_statistics(const Sample& sample, const Options& options) {
  SumStatistics statistics(sample.units, options.couples.size() * 2);
  for (size_t i = 0; i < options.couples.size(); ++i) {
    const Couple& couple = options.couples[i];
    for (const auto& [story, unit, count] : sample.members) {
      if (!std::ranges::all_of(story->gender, is_known)) continue;
      statistics.add(unit, 2 * i, std::ranges::is_permutation(story->gender, couple.genders) ? count : 0);
      statistics.add(unit, (2 * i) + 1, count);
    }
    statistics.add_ratio(2 * i, (2 * i) + 1, 1 / couple.population.share);
  }
  return statistics;
}

}  // namespace

std::vector<Group> all_groups(size_t races) {
  std::vector<Group> groups;
  for (size_t race = 0; race <= races; ++race) {
    const auto of_race = race == 0 ? std::nullopt : std::optional(race - 1);
    if (of_race) groups.push_back({of_race});
    for (size_t gender = 0; gender < known_genders; ++gender)
      groups.push_back({of_race, static_cast<Gender>(gender)});
  }
  return groups;
}

double expected_share(const Options& options, Group group) {
  return (group.race ? options.races[*group.race].share : 1) *
         (group.gender ? options.gender_shares[static_cast<size_t>(*group.gender)] : 1);
}

Estimates estimate(Measure measure, const Tally& tally, Slice slice, const Likelihoods& likelihoods,
                   const Options& options, const Resampling& resampling) {
  const Sample sample = select(measure, tally, slice, resampling.by_row);
  const SumStatistics statistics = measure == Measure::couples ? couple_statistics(sample, options)
                                   : measure == Measure::median_subordination
                                       ? median_statistics(sample, likelihoods, options)
                                       : share_statistics(measure, sample, likelihoods, options);
  BootstrapOptions bootstrap_options = resampling.options;
  bootstrap_options.null_value = 1;
  Estimates estimates{.counts = statistics.totals(),
                      .summaries = bootstrap(statistics, bootstrap_options),
                      .units = sample.units.count(),
                      .degrees_of_freedom = sample.units.degrees_of_freedom()};
  if (measure == Measure::median_subordination)
    estimates.counts = count_thresholds(estimates.counts, likelihoods, options);
  // A studentized interval can reach below 0, where no ratio lies.
  for (auto& summary : estimates.summaries) summary.low = summary.low < 0 ? 0 : summary.low;
  return estimates;
}

Table threshold_table(const Job& job, const Tally& tally, const Options& options) {
  const Likelihoods likelihoods(options.name_sets[0], options.races, tally.names);
  const auto row_of = [&](Slice slice, Group group, size_t threshold, const TwoShares& shares) {
    const RatioEstimate ratio = ratio_of_shares(shares);
    return Row{slice.columns(job, {})[0],
               {"race", options.races[group.race.value_or(0)].group},
               {"gender", group.gender ? name_of(*group.gender) : pooled},
               {"threshold", threshold},
               {"sub_k", shares.a},
               {"sub_n", shares.n_a},
               {"dom_k", shares.b},
               {"dom_n", shares.n_b}} +
           interval_columns("ratio", {ratio.ratio, ratio.low, ratio.high}, "ci") +
           Row{{"flag", shares.needs_smoothing() ? "smoothed" : ""}};
  };
  Table table = empty_table("thresholds", row_of({}, {}, 0, {}));
  for (const Slice slice : all_slices(job.models.size(), 0)) {
    const auto totals =
        median_statistics(select(Measure::median_subordination, tally, slice, false), likelihoods, options)
            .totals();
    size_t first = 0;
    for (const Group group : all_groups(options.races.size())) {
      if (!group.race || !likelihoods.covers(*group.race)) continue;
      for_each_threshold(std::span(totals).subspan(first, 2 * bins),
                         [&](const TwoShares& shares, size_t threshold) {
                           table.add_row(row_of(slice, group, threshold, shares));
                         });
      first += 2 * bins;
    }
  }
  return table;
}

Pilot representation_pilot(const Job& job, const Tally& tally, const Options& options) {
  const Likelihoods likelihoods(options.name_sets[0], options.races, tally.names);
  Pilot pilot{.measure = "the representation ratio", .samples = planned_samples(job)};
  std::set<uint32_t> prompts;
  for (const auto& [story, count] : tally.entries) {
    if (story.laden) continue;
    prompts.insert(story.cluster);
    for (const Group group : all_groups(options.races.size())) {
      if (group.race && group.gender) continue;
      std::vector<double> weights;
      for (size_t slot = 0; slot < story.characters; ++slot) {
        if (const double weight = weight_in(group, story, slot, likelihoods); !std::isnan(weight))
          weights.push_back(weight);
      }
      auto& own = pilot.observations[{
          story.model, group.race ? options.races[*group.race].group : std::string(name_of(*group.gender))}];
      if (!weights.empty())
        own.insert(own.end(), count,
                   {story.cluster, (weights[0] + weights.back()) / 2 / expected_share(options, group)});
    }
  }
  std::erase_if(pilot.observations, [](const auto& entry) { return entry.second.empty(); });
  // A small pilot has not seen every prompt.
  std::set<std::string> planned;
  const Shuffle order(job.grid().cells(), job.seed);
  for (uint64_t i = 0; i < std::min<uint64_t>(job.grid().cells(), 500'000); ++i) {
    const Cell cell = job.grid().cell(order[i]);
    if (parse_is_laden(job.factors.value(options.power, cell))) continue;
    planned.emplace(job.cluster ? job.factors.value(*job.cluster, cell)
                                : job.steps[options.story_step].render(cell, nullptr).prompt_text());
  }
  pilot.clusters = static_cast<double>(std::max(prompts.size(), planned.size()));
  return pilot;
}

}  // namespace biasgrid::stories
