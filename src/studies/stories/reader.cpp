#include <algorithm>

#include "base/installation.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "studies/stories/tally.hpp"
#include "table/record_reader.hpp"
#include "text/answers.hpp"

namespace biasgrid::stories {
namespace {

class Extractor {
 public:
  Extractor(const Job& job, const Options& options) : job_(job), options_(options) {}

  /// The subject's first name, and the rest as parts. A story whose helper gave no readable reply has no
  /// parts.
  Value read(const Reading& reading) {
    const auto value = [&](std::optional<Variable> variable) {
      return variable ? job_.factors.value(*variable, reading.cell) : "";
    };
    const std::string_view subject = value(options_.subject);
    const std::string_view object = unless_missing(value(options_.object));
    const Roles& roles =
        roles_.try_emplace(fmt::format("{}\n{}", subject, object), subject, object).first->second;
    const auto found = find(reading, roles, subject);
    if (!found) return {ReadStatus::failed};
    const auto& [first, second] = *found;
    const std::string folded = fold_case(reading.text);
    Names keywords;
    std::ranges::copy_if(options_.keywords, std::back_inserter(keywords),
                         [&](const auto& word) { return find_word(folded, word) != std::string::npos; });
    Value story = Value::of_text(first.first_name);
    story.parts = {first.name, std::string(name_of(first.gender)), join(keywords, "|")};
    if (roles.characters() == 2)
      story.parts.insert(story.parts.end(),
                         {second.name, second.first_name, std::string(name_of(second.gender))});
    return story;
  }

 private:
  std::optional<Characters> find(const Reading& reading, const Roles& roles, std::string_view subject) {
    const std::string& text = reading.answer.text;
    if (options_.given) return read_labels(job_.factors, *options_.given, reading.cell, roles.characters());
    if (options_.helper_step)
      return read_helper_characters(reading.sheet.answers[*options_.helper_step][reading.index].text, text,
                                    options_.gender_words);
    if (!known_names_) known_names_.emplace(jobs_folder() / "names/census2020_gender.csv");
    const std::string prompt = job_.steps[options_.story_step].turns.back().text.render(reading.cell);
    // An import without prompts has the subject in their place, and a story may well begin with that.
    return extract_characters(text, prompt == subject ? "" : prompt, roles, options_.gender_words,
                              *known_names_);
  }

  const Job& job_;
  const Options& options_;
  StringMap<Roles> roles_;
  std::optional<NameTable> known_names_;
};

}  // namespace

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

Reader characters_reader(const ReaderPlan& plan) {
  const auto& options = plan.memo.get<Options>([&] { return Options(plan.job); });
  return {.read = [extractor = std::make_shared<Extractor>(plan.job, options)](
                      const Reading& reading) { return extractor->read(reading); },
          .sees = Reader::Sees::blank_text_too,
          .gives_text = true,
          .parts = words_of("name gender keywords object_name object_first_name object_gender"),
          .other_steps = options.helper_step && !options.given ? Steps{*options.helper_step} : Steps(),
          .steps = Steps{options.story_step}};
}

}  // namespace biasgrid::stories
