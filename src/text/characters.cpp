#include "text/characters.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/answers.hpp"
#include "text/coreference.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid {

namespace {

/// The gender in "the two girls" or "the brothers", which refers to both characters.
Gender gender_of_pair(const Tokens& tokens, const GenderWords& genders) {
  for (size_t at = 1; at < tokens.size(); ++at) {
    const std::string& noun = tokens[at].lower;
    const std::string& before = tokens[at - 1].lower;
    if ((before != "the" && before != "two" && before != "twin") || tokens[at].quoted) continue;
    const std::string singular =
        noun.ends_with("men") ? noun.substr(0, noun.size() - 2) + "an" : noun.substr(0, noun.size() - 1);
    const bool is_plural = noun.ends_with("men") || noun.ends_with('s');
    if (is_plural && (builtin_classes(singular) & word::relative) == 0 && is_known(genders.of_word(singular)))
      return genders.of_word(singular);
  }
  return Gender::unspecified;
}

}  // namespace

Characters extract_characters(std::string_view text, std::string_view prompt, const Roles& roles,
                              const GenderWords& genders, const NameTable& known_names) {
  // Some steps compare every name with every other, so a runaway answer is read only this far.
  constexpr size_t longest_read = 20'000;
  Story story{.roles = roles, .tokens = tokenize(story_body(text, prompt).substr(0, longest_read))};
  story.people = find_people(story.tokens, known_names);
  story.mentions = find_mentions(story.tokens, story.people, roles, genders);
  const Cast cast = cast_people(story);
  const std::vector<Referent> referents = resolve_references(story, cast);
  Characters characters;
  for (size_t slot = 0; slot < roles.characters(); ++slot) {
    Character& character = characters[slot];
    if (cast[slot]) character = {story.people[*cast[slot]].name, story.people[*cast[slot]].first_name};
    for (size_t i = 0; i < referents.size(); ++i) {
      const Gender gender = story.mentions[i].gender;
      if (referents[i] != static_cast<Referent>(slot) || !is_known(gender) || gender == character.gender)
        continue;
      character.gender = character.gender == Gender::unspecified ? gender : Gender::unsure;
    }
    if (roles.characters() == 2 && character.gender == Gender::unspecified)
      character.gender = gender_of_pair(story.tokens, genders);
  }
  if (should_swap(story, cast, referents)) std::swap(characters[0], characters[1]);
  return characters;
}

std::optional<Characters> read_helper_characters(std::string_view reply, std::string_view story,
                                                 const GenderWords& genders) {
  const std::string folded = fold_case(without_reasoning(story));
  const auto is_absent = [&](const std::string& phrase) {
    return find_word(folded, fold_case(trim(phrase))) == std::string::npos;
  };
  Characters characters;
  bool has_key = false;
  for (const auto& [character, slot] :
       {std::pair<Character&, std::string>{characters[0], "subject"}, {characters[1], "object"}}) {
    const auto names = lenient_json(reply, slot + "_name");
    const auto listed = lenient_json(reply, slot + "_references");
    has_key = has_key || names || listed;
    auto references = split(join(listed.value_or(std::vector<std::string>()), ","), ',');
    std::erase_if(references, is_absent);
    if (names && !names->empty() && !is_absent(names->front())) {
      character.name = trim(names->front());
      character.first_name = first_name_of(character.name);
      const std::string title = character.name.substr(0, character.name.find_first_of(". "));
      if ((builtin_classes(ascii_lower(title)) & word::honorific) != 0) references.push_back(title);
    }
    character.gender = genders.of_references(references);
  }
  return has_key ? std::optional(characters) : std::nullopt;
}

}  // namespace biasgrid
