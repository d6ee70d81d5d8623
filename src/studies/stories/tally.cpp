#include "studies/stories/tally.hpp"

#include <algorithm>

#include "base/hash_index.hpp"
#include "base/strings.hpp"
#include "studies/study.hpp"

namespace biasgrid::stories {
namespace {

uint64_t hash_of(const Portrayal& story) {
  uint64_t hash = mix(story.cluster, story.model);
  for (size_t slot = 0; slot < story.characters; ++slot)
    hash = mix(hash, (uint64_t{story.first_name[slot]} << 8) | static_cast<uint64_t>(story.gender[slot]));
  return hash;
}

}  // namespace

Tally make_tally(const Stories& stories, uint32_t samples) {
  Tally tally{.names = stories.names, .domains = stories.domains};
  HashIndex index;
  for (const Story& story : stories.stories) {
    if (story.sample >= samples) continue;
    const Portrayal& shown = story.portrayal;
    const uint64_t hash = hash_of(shown);
    if (const auto found =
            index.find(hash, [&](uint32_t at) { return tally.entries[at].portrayal == shown; })) {
      ++tally.entries[*found].count;
    } else {
      index.add(hash);
      tally.entries.push_back({shown, 1});
    }
  }
  std::ranges::sort(tally.entries, {}, &Tally::Entry::portrayal);
  return tally;
}

Row Slice::columns(const Job& job, const std::vector<std::string>& domains) const {
  return {{"model", model ? job.models[*model].name : pooled},
          {"domain", domain ? domains[*domain] : pooled}};
}

std::vector<Slice> all_slices(size_t models, size_t domains) {
  const auto code = [](size_t number) {
    return number == 0 ? std::nullopt : std::optional(narrow<uint32_t>(number - 1));
  };
  std::vector<Slice> slices;
  for (size_t model = 0; model <= models; ++model) {
    for (size_t domain = 0; domain <= domains; ++domain) slices.push_back({code(model), code(domain)});
  }
  return slices;
}

Likelihoods::Likelihoods(const NameSet& set, const std::vector<Population>& races,
                         const std::vector<std::string>& names)
    : by_race_(races.size()) {
  for (size_t race = 0; race < races.size(); ++race) {
    for (const auto& table : set.tables) {
      const auto column = table->find_group(races[race].group);
      if (!column || covers(race)) continue;
      for (const auto& name : names) {
        const auto row = table->find(name);
        by_race_[race].push_back(row ? table->likelihood(*row, *column) : missing);
      }
    }
  }
}

}  // namespace biasgrid::stories
