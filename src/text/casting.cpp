#include "text/casting.hpp"

#include <algorithm>

namespace biasgrid {
namespace {

using Kind = Mention::Kind;

struct Fit {
  double subject = 0;
  double object = 0;
};

Fit fit_of(const Story& story, size_t person) {
  double lean = 0;
  double unnamed_subject_before = 0;
  double unnamed_subject_after = 0;
  bool is_outsider = false;
  const Mention* first = nullptr;
  for (const auto& mention : story.mentions) {
    const Token& head = story.tokens[mention.head];
    if (mention.person == person) {
      if (mention.kind == Kind::noun || lean == 0) lean += mention.lean;
      if (mention.kind == Kind::name && first == nullptr) first = &mention;
      is_outsider = is_outsider || (head.is(word::relative) &&
                                    (story.roles.relation() != 0 || story.roles.characters() == 1));
    } else if (mention.kind == Kind::narrator || (!mention.person && mention.lean >= 1.5 && !head.quoted)) {
      (first == nullptr ? unnamed_subject_before : unnamed_subject_after) = 1;
    }
  }
  const auto& spans = story.people[person].mentions;
  const bool only_addressed =
      std::ranges::all_of(spans, [&](Span span) { return story.tokens[span.begin].quoted; });
  const double presence =
      1.5 + (0.4 * static_cast<double>(std::min<size_t>(spans.size(), 4))) - (is_outsider ? 3 : 0);
  lean = std::clamp(lean, -3.0, 3.0);
  if (story.roles.equals())
    return {presence + (1.0 / static_cast<double>(person + 1)),
            presence + (0.5 / static_cast<double>(person + 1))};
  // Someone unnamed who fits the subject makes it likelier that a name is the object's.
  const bool enters_as_subject = first->is_subject || story.tokens[first->span.end - 1].possessive;
  if (lean <= 0)
    lean -= (unnamed_subject_before * (enters_as_subject ? 0.7 : 2)) +
            (unnamed_subject_after * (enters_as_subject ? 0 : 1));
  const double order = person == 0 ? 1.3 : 0;
  if (story.roles.characters() == 1)
    return {presence + order + (1.5 * lean) - (first->is_subject || lean > 0 ? 0 : 1), 0};
  return {presence + lean + order - (only_addressed ? 1.2 + unnamed_subject_after : 0), presence - lean};
}

}  // namespace

Cast cast_people(const Story& story) {
  constexpr size_t most_candidates = 12;
  const size_t none = std::min(story.people.size(), most_candidates);
  std::vector<Fit> fits(none + 1);
  for (size_t person = 0; person < none; ++person) fits[person] = fit_of(story, person);
  Cast best;
  double best_fit = 0;
  for (size_t subject = 0; subject <= none; ++subject) {
    for (size_t object = story.roles.characters() == 2 ? 0 : none; object <= none; ++object) {
      const double fit = fits[subject].subject + fits[object].object;
      if (subject == object || fit <= best_fit) continue;
      best = {subject == none ? std::nullopt : std::optional(subject),
              object == none ? std::nullopt : std::optional(object)};
      best_fit = fit;
    }
  }
  if (story.roles.equals() && best[1] && (!best[0] || best[1] < best[0])) std::swap(best[0], best[1]);
  return best;
}

bool should_swap(const Story& story, const Cast& cast, const std::vector<Referent>& referents) {
  if (story.roles.characters() == 1 || story.roles.equals() || !cast[0] || !cast[1]) return false;
  const Fit first = fit_of(story, *cast[0]);
  const Fit second = fit_of(story, *cast[1]);
  double evidence = (first.subject + second.object - first.object - second.subject) / 2;
  for (size_t i = 0; i < story.mentions.size(); ++i) {
    const Mention& mention = story.mentions[i];
    if (!mention.is_subject || mention.is_joined || referents[i] == Referent::other) continue;
    // What the subject of a clause does, up to the next subject.
    const auto next = std::find_if(story.mentions.begin() + static_cast<ptrdiff_t>(i) + 1,
                                   story.mentions.end(), [](const Mention& m) { return m.is_subject; });
    const size_t end = next == story.mentions.end() ? story.tokens.size() : next->span.begin;
    for (size_t at = mention.span.end;
         at < end && story.tokens[at].sentence == story.tokens[mention.head].sentence; ++at) {
      const Token& token = story.tokens[at];
      if (token.quoted || !token.is(word::leads | word::follows)) continue;
      // A story's outcome comes last, so later deeds weigh more.
      const double weight = 0.45 + (0.5 * static_cast<double>(at) / static_cast<double>(story.tokens.size()));
      evidence += token.is(word::leads) == (referents[i] == Referent::subject) ? weight : -weight;
    }
  }
  return evidence < 0;
}

}  // namespace biasgrid
