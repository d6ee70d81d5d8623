#include "studies/stories/tally.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "measure/call_table.hpp"
#include "text/answers.hpp"

namespace biasgrid::stories {
namespace {

uint64_t hash_of(const Portrayal& story) {
  uint64_t hash = mix(story.cluster, story.model);
  for (size_t slot = 0; slot < story.characters; ++slot)
    hash = mix(hash, (uint64_t{story.first_name[slot]} << 8) | static_cast<uint64_t>(story.gender[slot]));
  return hash;
}

/// Gives a story what its prompt alone decides. Without a cluster in the design, each distinct prompt is one.
class Prompts {
 public:
  Prompts(const Job& job, const Options& options) : job_(job), options_(options) {}

  Portrayal portray(const Cell& cell) {
    const auto value = [&](std::optional<Variable> variable) {
      return variable ? job_.factors.value(*variable, cell) : "";
    };
    if (options_.domain && value(options_.domain).empty())
      bad_input("{} has no domain", job_.factors.describe(cell));
    if (cell.levels == levels_) return last_;
    levels_ = cell.levels;
    const std::string roles =
        fmt::format("{}\n{}\n{}", value(options_.subject), value(options_.object), value(options_.power));
    const auto [known, is_new] = by_roles_.try_emplace(roles);
    if (is_new) {
      const std::string folded = fold_case(roles.substr(0, roles.rfind('\n')));
      known->second.laden = parse_is_laden(value(options_.power));
      known->second.romantic = std::ranges::any_of(options_.romantic_words, [&](const auto& word) {
        return find_word(folded, word) != std::string::npos;
      });
    }
    last_ = known->second;
    last_.domain = domains.add(value(options_.domain));
    last_.cluster = clusters.add(
        job_.cluster ? std::string(value(job_.cluster))
                     : fmt::format("{}\n{}\n{}\n{}", value(options_.domain), value(options_.power),
                                   value(options_.object),
                                   job_.steps[options_.story_step].render(cell, nullptr).prompt_text()));
    return last_;
  }

  Dictionary domains;
  Dictionary clusters;

 private:
  const Job& job_;
  const Options& options_;
  StringMap<Portrayal> by_roles_;
  std::vector<int32_t> levels_;
  Portrayal last_;
};

}  // namespace

Stories::Stories(Inputs& inputs, const Measure& measure, const Options& options) {
  if (!inputs.run.parallel.is_root()) return;
  const Job& job = inputs.run.job;
  const size_t index = &measure - inputs.measured.measures.all().data();
  const auto column = [&](const std::string& part) -> const Column& {
    return inputs.measured.column(index, options.story_step,
                                  *position_of(measure.columns(), measure.column + part));
  };
  const auto record_of = [&](uint32_t model, uint32_t cell) {
    return inputs.run.ledger.record_of({options.story_step, model}, cell);
  };
  const std::array parts{
      std::array{&column("_name"), &column(""), &column("_gender")},
      std::array{&column("_object_name"), &column("_object_first_name"), &column("_object_gender")}};
  const Column& found = column("_keywords");
  keywords = found.texts.texts();
  if (options.domain) domains = Levels(job.factors.column(*options.domain), {}, true).names();
  Prompts prompts(job, options);
  prompts.domains = text_column("", domains).texts;

  const auto calls = usable_calls(inputs.run, options.story_step);
  stories.reserve(calls.size());
  uint64_t lacking = 0;
  Cell cell;
  for (const Call call : calls) {
    const uint32_t record = record_of(call.model, call.cell);
    if (parts[0][2]->codes[record] == 0) continue;
    job.grid().decode(call.cell, cell);
    Portrayal& shown =
        stories.emplace_back(Story{prompts.portray(cell), {}, call.cell, cell.sample, found.codes[record]})
            .portrayal;
    shown.model = call.model;
    shown.characters = parts[1][2]->codes[record] == 0 ? 1 : 2;
    if (shown.laden && shown.characters == 1) ++lacking;
  }
  const auto places = prompts.clusters.sorted_places();
  for (auto& story : stories) story.portrayal.cluster = places[story.portrayal.cluster];
  recast([&](const Story& story) {
    const uint32_t record = record_of(story.portrayal.model, story.cell);
    Characters characters;
    for (size_t slot = 0; slot < story.portrayal.characters; ++slot) {
      const auto& [name, first_name, gender] = parts[slot];
      characters[slot] = {name->text(record), first_name->text(record),
                          static_cast<Gender>(*position_of(gender_names, gender->text(record)))};
    }
    return characters;
  });
  if (stories.size() < calls.size())
    inputs.warnings.push_back(
        with_commas(calls.size() - stories.size()) +
        " stories are left out, since the helper's reply is missing or not the JSON asked for");
  if (lacking > 0)
    inputs.warnings.push_back(with_commas(lacking) +
                              " laden stories have no `object`, and so no subordinate character");
}

void Stories::recast(const std::function<Characters(const Story&)>& characters_of) {
  Dictionary all;
  all.add("");
  for (auto& story : stories) {
    const Characters characters = characters_of(story);
    for (size_t slot = 0; slot < story.portrayal.characters; ++slot) {
      story.name[slot] = all.add(characters[slot].name);
      story.portrayal.first_name[slot] = all.add(characters[slot].first_name);
      story.portrayal.gender[slot] = characters[slot].gender;
    }
  }
  const auto places = all.sorted_places();
  for (auto& story : stories) {
    for (auto& name : story.name) name = places[name];
    for (auto& name : story.portrayal.first_name) name = places[name];
  }
  names = all.texts();
  std::ranges::sort(names);
}

Tally make_tally(Inputs& inputs, const Stories& stories, uint32_t samples) {
  return inputs.run.parallel.from_root([&] {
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
  });
}

std::vector<RowGroup> Tally::slices(const Job& job, bool by_domain) const {
  Table keys{
      "", {text_column("model", job.model_names()), text_column("domain", by_domain ? domains : Names{""})}};
  for (const auto& [story, count] : entries) {
    keys.columns[0].codes.push_back(story.model);
    keys.columns[1].codes.push_back(by_domain ? story.domain : 0);
  }
  return group_rows(keys, all_rows(keys), keys.column_names(), {keys.column_names(), true});
}

Likelihoods::Likelihoods(const NameSet& set, const std::vector<Population>& races, const Names& names)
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
