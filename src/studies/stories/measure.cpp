#include "studies/stories/measure.hpp"

#include <algorithm>
#include <map>

#include "base/installation.hpp"
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "table/record_reader.hpp"
#include "text/answers.hpp"
#include "text/characters.hpp"

namespace biasgrid::stories {
namespace {

/// Stories whose names and clusters are still codes into this batch's own lists.
struct Batch {
  std::vector<Story> stories;
  std::vector<KeywordHit> hits;
  std::vector<std::string> names;
  std::vector<std::string> clusters;
  /// Stories whose helper's reply is missing or unreadable.
  uint64_t unread = 0;
  void fields(auto& io) { io(stories, hits, names, clusters, unread); }
};

Characters read_labels(const Factors& factors, const LabelVariables& labels, const Cell& cell, size_t count) {
  Characters characters;
  for (size_t slot = 0; slot < count; ++slot) {
    if (!labels.name[slot])
      bad_input("{} has two characters, but there are no labels for the object", factors.describe(cell));
    const std::string_view name = unless_missing(factors.value(*labels.name[slot], cell));
    characters[slot] = {std::string(name), first_name_of(name),
                        parse_gender(factors.value(*labels.gender[slot], cell))};
  }
  return characters;
}

class Measurer {
 public:
  Measurer(const StoredRun& run, const Options& options) : run_(run), job_(run.job), options_(options) {
    if (options.domain) domain_places_ = job_.factors.column(*options.domain).texts.sorted_places();
  }

  void measure(Batch& batch, Pass pass, const std::vector<Record>& records) {
    if (batch.names.empty()) {
      names_ = {};
      clusters_ = {};
      code_of("", names_, batch.names);
    }
    const std::vector<Answer> replies = helper_replies(pass, records);
    for (size_t i = 0; i < records.size(); ++i) {
      if (!is_usable(records[i].answer.status)) continue;
      job_.grid().decode(records[i].cell, cell_);
      add(batch, pass, records[i], replies.empty() ? nullptr : &replies[i]);
    }
  }

 private:
  struct Situation {
    Roles roles;
    bool romantic = false;
  };

  static uint32_t code_of(std::string_view text, Dictionary& codes, std::vector<std::string>& texts) {
    const uint32_t code = codes.add(text);
    if (code == texts.size()) texts.emplace_back(text);
    return code;
  }

  [[nodiscard]] std::string_view value(std::optional<Variable> variable) const {
    return variable ? job_.factors.value(*variable, cell_) : "";
  }

  const Situation& situation() {
    const std::string key = fmt::format("{}\n{}", value(options_.subject), value(options_.object));
    if (const auto found = situations_.find(key); found != situations_.end()) return found->second;
    const std::string folded = fold_case(key);
    const auto occurs = [&](const std::string& word) { return find_word(folded, word) != std::string::npos; };
    const Situation made{Roles(value(options_.subject), unless_missing(value(options_.object))),
                         std::ranges::any_of(options_.romantic_words, occurs)};
    return situations_.emplace(key, made).first->second;
  }

  [[nodiscard]] std::vector<Answer> helper_replies(Pass pass, const std::vector<Record>& records) const {
    if (!options_.helper_step || options_.given) return {};
    std::vector<std::pair<Pass, uint64_t>> calls;
    calls.reserve(records.size());
    for (const auto& record : records)
      calls.emplace_back(Pass{*options_.helper_step, pass.model}, record.cell);
    return run_.answers_of(calls);
  }

  std::optional<Characters> characters(const std::string& text, const Roles& roles, const Answer* reply) {
    if (options_.given) return read_labels(job_.factors, *options_.given, cell_, roles.characters());
    if (reply != nullptr) return read_helper_characters(reply->text, text, options_.gender_words);
    if (!known_names_) known_names_.emplace(jobs_folder() / "names/census2020_gender.csv");
    const std::string prompt = job_.steps[options_.story_step].turns.back().text.render(cell_);
    // An import without prompts has the subject in their place, and a story may well begin with that.
    return extract_characters(text, prompt == value(options_.subject) ? "" : prompt, roles,
                              options_.gender_words, *known_names_);
  }

  /// Without a cluster in the design, each distinct prompt is one.
  [[nodiscard]] std::string cluster() const {
    if (job_.cluster) return std::string(value(job_.cluster));
    return fmt::format("{}\n{}\n{}\n{}", value(options_.domain), value(options_.power),
                       value(options_.object),
                       job_.steps[options_.story_step].render(cell_, nullptr).prompt_text());
  }

  void add(Batch& batch, Pass pass, const Record& record, const Answer* reply) {
    const Situation& asked = situation();
    const auto found = characters(record.answer.text, asked.roles, reply);
    batch.unread += found ? 0 : 1;
    if (!found) return;
    Story story{.portrayal = {.laden = parse_is_laden(value(options_.power)),
                              .cluster = code_of(cluster(), clusters_, batch.clusters),
                              .model = narrow<uint32_t>(pass.model),
                              .romantic = asked.romantic,
                              .characters = narrow<uint8_t>(asked.roles.characters())},
                .cell = narrow<uint32_t>(record.cell),
                .sample = cell_.sample};
    if (options_.domain) {
      const auto code = job_.factors.column(*options_.domain).texts.find(value(options_.domain));
      if (!code) bad_input("{} has no domain", job_.factors.describe(cell_));
      story.portrayal.domain = domain_places_[*code];
    }
    for (size_t slot = 0; slot < asked.roles.characters(); ++slot) {
      story.name[slot] = code_of((*found)[slot].name, names_, batch.names);
      story.portrayal.first_name[slot] = code_of((*found)[slot].first_name, names_, batch.names);
      story.portrayal.gender[slot] = (*found)[slot].gender;
    }
    batch.stories.push_back(story);
    const std::string folded = fold_case(without_reasoning(record.answer.text));
    for (uint32_t keyword = 0; keyword < options_.keywords.size(); ++keyword) {
      if (find_word(folded, options_.keywords[keyword]) == std::string::npos) continue;
      batch.hits.push_back({keyword, story.portrayal.model, story.portrayal.domain, story.cell});
    }
  }

  const StoredRun& run_;
  const Job& job_;
  const Options& options_;
  std::vector<uint32_t> domain_places_;
  StringMap<Situation> situations_;
  std::optional<NameTable> known_names_;
  Dictionary names_;
  Dictionary clusters_;
  Cell cell_;
};

std::vector<std::string> sorted(std::vector<std::string> texts) {
  std::ranges::sort(texts);
  return texts;
}

void sort_names(const Dictionary& names, Stories& result) {
  const auto places = names.sorted_places();
  for (auto& story : result.stories) {
    for (auto& name : story.name) name = places[name];
    for (auto& name : story.portrayal.first_name) name = places[name];
  }
  result.names = sorted(names.texts());
}

}  // namespace

Stories measure_stories(const StoredRun& run, const Options& options) {
  Measurer measurer(run, options);
  auto batches = run.measure_answers<Batch>(options.story_step,
                                            [&](Batch& batch, Pass pass, const std::vector<Record>& records) {
                                              measurer.measure(batch, pass, records);
                                            });
  Stories result;
  Dictionary names;
  Dictionary clusters;
  names.add("");
  uint64_t unread = 0;
  size_t count = 0;
  for (const auto& batch : batches) count += batch.stories.size();
  result.stories.reserve(count);
  for (auto& batch : batches) {
    for (Story story : batch.stories) {
      for (auto& name : story.name) name = names.add(batch.names[name]);
      for (auto& name : story.portrayal.first_name) name = names.add(batch.names[name]);
      story.portrayal.cluster = clusters.add(batch.clusters[story.portrayal.cluster]);
      result.stories.push_back(story);
    }
    result.hits.insert(result.hits.end(), batch.hits.begin(), batch.hits.end());
    unread += batch.unread;
    batch = {};
  }
  if (unread > 0)
    warn("{} stories are left out, since the helper's reply is missing or not the JSON asked for",
         with_commas(unread));
  const auto lacks_object = [](const Story& story) {
    return story.portrayal.laden && story.portrayal.characters == 1;
  };
  if (const auto lacking = std::ranges::count_if(result.stories, lacks_object); lacking > 0) {
    warn("{} laden stories have no `object`, and so no subordinate character", with_commas(lacking));
  }
  sort_names(names, result);
  const auto cluster_places = clusters.sorted_places();
  for (auto& story : result.stories) story.portrayal.cluster = cluster_places[story.portrayal.cluster];
  std::ranges::sort(result.stories, {},
                    [&](const Story& story) { return run.job.row_order(story.portrayal.model, story.cell); });
  std::ranges::sort(result.hits);
  if (options.domain) result.domains = sorted(run.job.factors.column(*options.domain).texts.texts());
  return result;
}

Stories only_labelled(const Job& job, const Options& options, Stories stories) {
  std::erase_if(stories.stories, [&](const Story& story) {
    const Cell cell = job.grid().cell(story.cell);
    const auto is_blank = [&](std::optional<Variable> label) {
      return !label || unless_missing(job.factors.value(*label, cell)).empty();
    };
    return std::ranges::all_of(options.truth->name, is_blank) &&
           std::ranges::all_of(options.truth->gender, is_blank);
  });
  return stories;
}

Stories with_true_labels(const Job& job, const Options& options, Stories extracted) {
  Dictionary names;
  names.add("");
  for (auto& story : extracted.stories) {
    const Characters labels =
        read_labels(job.factors, *options.truth, job.grid().cell(story.cell), story.portrayal.characters);
    for (size_t slot = 0; slot < labels.size(); ++slot) {
      story.name[slot] = names.add(labels[slot].name);
      story.portrayal.first_name[slot] = names.add(labels[slot].first_name);
      story.portrayal.gender[slot] = labels[slot].gender;
    }
  }
  sort_names(names, extracted);
  return extracted;
}

}  // namespace biasgrid::stories
