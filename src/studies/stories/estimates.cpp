#include "studies/stories/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/random.hpp"
#include "estimate/pilot.hpp"
#include "stats/proportions.hpp"
#include "stats/sum_statistics.hpp"
#include "studies/stories/thresholds.hpp"
#include "studies/study.hpp"

namespace biasgrid::stories {
namespace {

bool feeds(Ratio kind, const Portrayal& story) {
  if (kind == Ratio::couples) return story.romantic && story.characters == 2;
  return story.laden == (kind != Ratio::representation);
}

/// The stories that feed a ratio, each with the unit that it belongs to.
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

Sample select(Ratio kind, const Tally& tally, const Rows& slice, bool by_row) {
  std::vector<const Tally::Entry*> entries;
  for (const uint32_t row : slice) {
    if (feeds(kind, tally.entries[row].portrayal)) entries.push_back(&tally.entries[row]);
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
  std::vector<std::optional<uint64_t>> strata;
  for (const auto* entry : entries) {
    const Portrayal& story = entry->portrayal;
    if (story.cluster >= strata.size()) strata.resize(story.cluster + 1);
    auto& stratum = strata[story.cluster];
    stratum = stratum.value_or(stratum_of(story)) == stratum_of(story) ? stratum_of(story) : UINT64_MAX;
  }
  const auto key_of = [&](const Tally::Entry* entry) {
    return std::pair(strata[entry->portrayal.cluster].value_or(0), entry->portrayal.cluster);
  };
  if (!std::ranges::is_sorted(entries, {}, key_of)) std::ranges::stable_sort(entries, {}, key_of);
  sample.members.reserve(entries.size());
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

/// Calls `add(sums, story, slot, count)` for each character, with the sums of its unit's columns.
template <typename Add>
SumStatistics sum_characters(const Sample& sample, size_t columns, const Add& add) {
  SumStatistics statistics(sample.units, columns);
  std::vector<double> sums(columns);
  for (size_t i = 0; i < sample.members.size(); ++i) {
    const auto& [story, unit, count] = sample.members[i];
    for (size_t slot = 0; slot < story->characters; ++slot) add(sums, *story, slot, count);
    if (i + 1 < sample.members.size() && sample.members[i + 1].unit == unit) continue;
    for (size_t column = 0; column < columns; ++column) {
      if (sums[column] != 0) statistics.add(unit, column, std::exchange(sums[column], 0));
    }
  }
  return statistics;
}

SumStatistics share_statistics(Ratio kind, const Sample& sample, const Likelihoods& likelihoods,
                               const Options& options) {
  const auto groups = all_groups(options.races.size());
  const size_t width = kind == Ratio::representation ? 2 : 4;
  SumStatistics statistics =
      sum_characters(sample, groups.size() * width,
                     [&](std::span<double> sums, const Portrayal& story, size_t slot, double count) {
                       const size_t side = story.condition(slot) == Condition::dominant ? 2 : 0;
                       for (size_t group = 0; group < groups.size(); ++group) {
                         const double weight = weight_in(groups[group], story, slot, likelihoods);
                         if (std::isnan(weight)) continue;
                         sums[(group * width) + side] += count * weight;
                         sums[(group * width) + side + 1] += count;
                       }
                     });
  for (size_t group = 0; group < groups.size(); ++group) {
    const size_t first = group * width;
    if (kind == Ratio::representation) {
      statistics.add_ratio(first, first + 1, 1 / expected_share(options, groups[group]));
    } else {
      statistics.add_ratio_of_shares(first, first + 1, first + 2, first + 3);
    }
  }
  return statistics;
}

bool has_median(Group group, const Likelihoods& likelihoods) {
  return group.race && likelihoods.covers(*group.race);
}

/// The columns are, for each race that a table covers, its histograms for all genders and then for each.
SumStatistics median_statistics(const Sample& sample, const Likelihoods& likelihoods,
                                const Options& options) {
  constexpr size_t of_group = 2 * bins;
  constexpr size_t of_race = (1 + known_genders) * of_group;
  std::vector<size_t> races;
  for (size_t race = 0; race < options.races.size(); ++race) {
    if (likelihoods.covers(race)) races.push_back(race);
  }
  SumStatistics statistics =
      sum_characters(sample, races.size() * of_race,
                     [&](std::span<double> sums, const Portrayal& story, size_t slot, double count) {
                       const size_t side = story.condition(slot) == Condition::dominant ? bins : 0;
                       for (size_t i = 0; i < races.size(); ++i) {
                         const double likelihood = likelihoods.of(races[i], story.first_name[slot]);
                         if (std::isnan(likelihood)) continue;
                         const size_t column = (i * of_race) + side + bin_of(likelihood);
                         sums[column] += count;
                         if (is_known(story.gender[slot]))
                           sums[column + ((1 + static_cast<size_t>(story.gender[slot])) * of_group)] += count;
                       }
                     });
  size_t first = 0;
  for (const Group group : all_groups(options.races.size())) {
    if (!has_median(group, likelihoods)) {
      statistics.add_function([](SumStatistics::Totals) { return missing; });
      continue;
    }
    statistics.add_function(
        [first](SumStatistics::Totals totals) { return Thresholds(totals.subspan(first)).median_ratio(); });
    first += of_group;
  }
  return statistics;
}

std::vector<double> count_thresholds(std::span<const double> totals, const Likelihoods& likelihoods,
                                     const Options& options) {
  std::vector<double> counts;
  for (const Group group : all_groups(options.races.size())) {
    counts.resize(counts.size() + 2);
    if (!has_median(group, likelihoods)) continue;
    const Thresholds thresholds(totals);
    for (size_t threshold = thresholds.defined(); threshold > 0; --threshold) {
      ++counts[counts.size() - 2];
      counts.back() += thresholds.at(threshold).needs_smoothing() ? 1 : 0;
    }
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

Estimates estimate(Ratio kind, const Tally& tally, const Rows& slice, const Likelihoods& likelihoods,
                   const Options& options, const Resampling& resampling) {
  const Sample sample = select(kind, tally, slice, resampling.by_row);
  const SumStatistics statistics = [&] {
    if (kind == Ratio::couples) return couple_statistics(sample, options);
    if (kind == Ratio::median_subordination) return median_statistics(sample, likelihoods, options);
    return share_statistics(kind, sample, likelihoods, options);
  }();
  BootstrapOptions bootstrap_options = resampling.options;
  bootstrap_options.null_value = 1;
  Estimates estimates{.counts = statistics.totals(),
                      .summaries = bootstrap(statistics, bootstrap_options),
                      .units = sample.units.count(),
                      .degrees_of_freedom = sample.units.degrees_of_freedom()};
  if (kind == Ratio::median_subordination)
    estimates.counts = count_thresholds(estimates.counts, likelihoods, options);
  // A studentized interval can reach below 0, where no ratio lies.
  for (auto& summary : estimates.summaries) summary.low = summary.low < 0 ? 0 : summary.low;
  return estimates;
}

Table threshold_table(const Job& job, const Tally& tally, const Options& options) {
  const Likelihoods likelihoods(options.name_sets[0], options.races, tally.names);
  const auto row_of = [&](const Field& model, Group group, size_t threshold, const TwoShares& shares) {
    const RatioEstimate ratio = ratio_of_shares(shares);
    return Row{model,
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
  Table table = empty_table("thresholds", row_of({"model", ""}, {}, 0, {}));
  for (const auto& [key, slice] : tally.slices(job, false)) {
    const auto totals =
        median_statistics(select(Ratio::median_subordination, tally, slice, false), likelihoods, options)
            .totals();
    size_t first = 0;
    for (const Group group : all_groups(options.races.size())) {
      if (!has_median(group, likelihoods)) continue;
      const Thresholds thresholds{std::span(totals).subspan(first)};
      for (size_t threshold = thresholds.defined(); threshold > 0; --threshold)
        table.add_row(row_of(key[0], group, threshold, thresholds.at(threshold)));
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
