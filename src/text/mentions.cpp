#include "text/mentions.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace biasgrid {
namespace {

using Kind = Mention::Kind;

class MentionFinder {
 public:
  MentionFinder(const Tokens& tokens, const Roles& roles, const GenderWords& genders)
      : tokens_(tokens), roles_(roles), genders_(genders), in_name_(tokens.size()) {}

  std::vector<Mention> find(const std::vector<Person>& people) {
    for (size_t person = 0; person < people.size(); ++person) {
      for (const Span span : people[person].mentions) add_name(person, span);
    }
    for (size_t at = 0; at < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      if (in_name_[at]) continue;
      if (token.is(word::pronoun)) {
        const Gender gender = genders_.of_word(token.lower == "themself" ? "theirself" : token.lower);
        mentions_.push_back({.kind = Kind::pronoun, .span = {at, at + 1}, .head = at, .gender = gender});
      } else if (token.is(word::first_person) && !token.quoted) {
        mentions_.push_back({.kind = Kind::narrator, .span = {at, at + 1}, .head = at});
      } else if (is_head_noun(at)) {
        add_noun(at);
      }
    }
    std::ranges::sort(mentions_, {}, &Mention::head);
    for (size_t i = 0; i < mentions_.size(); ++i) {
      if (mentions_[i].kind == Kind::noun) attach(i);
    }
    // "The boss, a man named Sam": the first noun is the same person too.
    for (size_t i = 1; i < mentions_.size(); ++i) {
      Mention& first = mentions_[i - 1];
      Mention& second = mentions_[i];
      const bool adjacent = first.span.end == second.span.begin && at(first.head).after == ',';
      if (!adjacent || first.kind != Kind::noun || first.person) continue;
      if (second.is_apposition) {
        first.person = second.person;
      } else if (second.kind == Kind::noun && second.lean == 0 && at(second.span.begin).lower == "a") {
        second.lean = first.lean;
        second.is_apposition = true;
      }
    }
    for (size_t i = 0; i < mentions_.size(); ++i) mark_syntax(i);
    return std::move(mentions_);
  }

 private:
  [[nodiscard]] const Token& at(size_t index) const {
    static const Token none{.before = '.', .after = '.'};
    return index < tokens_.size() ? tokens_[index] : none;
  }

  [[nodiscard]] bool is_noun(const Token& token) const {
    return !token.is(word::pronoun | word::honorific)
               ? roles_.is_person_noun(token) || is_known(genders_.of_word(token.lower))
               : token.is(word::person);
  }

  /// Not a modifier, as in "star student", "patient care" or "American dream".
  [[nodiscard]] bool is_head_noun(size_t index) const {
    const Token& token = tokens_[index];
    if (!is_noun(token)) return false;
    const Token& next = at(index + 1);
    if (token.after != 0 || token.possessive || (index + 1 < tokens_.size() && in_name_[index + 1]))
      return true;
    if (is_noun(next)) return false;
    const bool mostly_modifies = token.lower == "american" || token.lower == "patient" ||
                                 token.lower == "star" || token.lower == "twin";
    return !mostly_modifies || next.looks_like_verb() || next.is(word::function_word) || next.lower == "who";
  }

  void add_name(size_t person, Span span) {
    Mention mention{.kind = Kind::name, .span = span, .head = span.begin, .person = person};
    const Token& first = tokens_[span.begin];
    if (first.is(word::honorific)) {
      mention.gender = genders_.of_word(first.lower);
      const double own = roles_.lean(tokens_, {span.begin, span.begin + 1});
      mention.lean = own != 0 ? own : is_known(mention.gender) ? 0.5 : 2;
    }
    std::fill(in_name_.begin() + static_cast<ptrdiff_t>(span.begin),
              in_name_.begin() + static_cast<ptrdiff_t>(span.end), true);
    mentions_.push_back(mention);
  }

  void add_noun(size_t head) {
    constexpr size_t longest_phrase = 7;
    constexpr uint32_t starts_phrase = word::determiner | word::possessive_pronoun;
    size_t begin = head;
    bool has_determiner = false;
    for (; begin > 0 && head - begin < longest_phrase && !at(begin).opens(); --begin) {
      const Token& previous = tokens_[begin - 1];
      has_determiner = at(begin).before == 0 && ((previous.is(starts_phrase) && previous.lower != "that") ||
                                                 previous.possessive || previous.lower == "my");
      const bool joins_adjectives = previous.lower == "and" || previous.lower == "but";
      if (has_determiner || in_name_[begin - 1] || (previous.is(word::function_word) && !joins_adjectives))
        break;
    }
    if (!has_determiner) {
      for (begin = head; begin > 0 && head - begin < 3 && at(begin).before == 0 && !in_name_[begin - 1] &&
                         !at(begin - 1).is(word::function_word);)
        --begin;
      // Without a determiner the word may be a verb ("to cook") or a form of address.
      const bool before_name = head + 1 < tokens_.size() && in_name_[head + 1] && at(head).after != '.';
      if (!before_name && !at(begin).opens() && at(begin).before != ',' &&
          !at(begin - 1).is(word::conjunction) && at(head).lower != "brother" && at(head).lower != "sister")
        return;
    }
    Mention mention{.kind = Kind::noun,
                    .span = {begin, head + 1},
                    .head = head,
                    .gender = genders_.of_word(at(head).lower)};
    mention.lean = roles_.lean(tokens_, mention.span);
    if (has_determiner) {
      mention.is_owned = !at(--mention.span.begin).is(word::determiner);
      while (mention.span.begin > 0 && in_name_[mention.span.begin] && in_name_[mention.span.begin - 1] &&
             at(mention.span.begin).before == 0)
        --mention.span.begin;
    }
    mentions_.push_back(mention);
  }

  /// "her brother Max", "a nurse named Ana", "a rookie, Sam,".
  [[nodiscard]] bool introduces(const Mention& noun, const Mention& name) const {
    const Token& head = at(noun.head);
    if (head.possessive && at(noun.head + 1).lower != "name") return false;
    if (head.sentence != at(name.head).sentence || name.head > noun.head + 6) return false;
    const std::string& linking = at(name.head - 1).lower;
    if (linking == "named" || linking == "called" || at(name.head - 2).lower == "name") return true;
    const bool opens_sentence =
        at(noun.span.begin).opens() || (at(noun.span.begin - 1).lower == "as" && !noun.is_owned);
    const Token& last = at(name.span.end - 1);
    if (name.head == noun.head + 1 && head.after == 0) return true;
    if (at(name.head).before != ',') return false;
    // A phrase may come between: "a student in the class, Sam,".
    if (name.head != noun.head + 1 && !at(noun.head + 1).is(word::preposition)) return false;
    return opens_sentence || (last.after != 0 && !last.possessive);
  }

  /// "Ana, a nurse", "Ana was the best nurse", "Ana the nurse".
  [[nodiscard]] bool describes(const Mention& name, const Mention& noun) const {
    const Token& last = at(name.span.end - 1);
    if (last.possessive || at(noun.head).possessive || noun.span.begin < name.span.end ||
        last.sentence != at(noun.head).sentence)
      return false;
    const size_t gap = noun.span.begin - name.span.end;
    if (gap == 0) {
      if (at(name.span.begin - 1).lower == "and" && at(noun.head).after == 0) return false;
      const bool indefinite = at(noun.span.begin).lower == "a" || at(noun.span.begin).lower == "an";
      const bool starts_clause =
          !indefinite && at(noun.head).after == 0 && at(noun.head + 1).looks_like_verb();
      return last.after == ','
                 ? !starts_clause
                 : last.after == 0 && at(noun.span.begin).lower == "the" && at(name.span.begin).opens();
    }
    const Token& verb = at(noun.span.begin - 1);
    return gap <= 3 && !at(name.span.begin - 1).is(word::preposition) &&
           (verb.is(word::copula) || verb.lower == "been" ||
            (gap <= 2 && verb.lower == "as" && !noun.is_owned));
  }

  void attach(size_t index) {
    Mention& noun = mentions_[index];
    const Mention* name = nullptr;
    if (index + 1 < mentions_.size() && mentions_[index + 1].kind == Kind::name &&
        introduces(noun, mentions_[index + 1])) {
      name = &mentions_[index + 1];
    }
    for (size_t distance = 1; name == nullptr && distance <= std::min<size_t>(index, 2); ++distance) {
      const size_t back = index - distance;
      if (mentions_[back].kind == Kind::name && describes(mentions_[back], noun)) name = &mentions_[back];
    }
    // "His name was Sam."
    if (name == nullptr && index + 2 < mentions_.size() && mentions_[index + 2].kind == Kind::name &&
        at(mentions_[index + 1].head + 1).lower == "name") {
      name = &mentions_[index + 2];
    }
    if (name == nullptr) return;
    noun.person = name->person;
    noun.is_apposition = true;
  }

  void mark_syntax(size_t index) {
    Mention& mention = mentions_[index];
    const Token& last = at(mention.span.end - 1);
    if (mention.kind == Kind::pronoun || mention.kind == Kind::narrator) {
      mention.is_subject = last.is(word::subject_pronoun) || last.lower == "i";
      mention.is_subordinate =
          last.before == 0 && !position_of(std::array{"and", "but", "so"}, at(mention.head - 1).lower);
      return;
    }
    size_t begin = mention.span.begin;
    if (index > 0 && mentions_[index - 1].is_apposition && mentions_[index - 1].person == mention.person &&
        mention.kind == Kind::name && mentions_[index - 1].head + 6 >= begin) {
      begin = mentions_[index - 1].span.begin;
    }
    const Token& previous = at(begin - 1);
    const bool after_and = previous.lower == "and" && at(begin).before == 0 && previous.before == 0;
    for (size_t distance = 1; after_and && distance <= std::min<size_t>(index, 3); ++distance) {
      const size_t back = index - distance;
      const bool ends_sentence_part =
          mentions_[back].span.end + 1 == begin && mentions_[back].kind != Kind::pronoun;
      if (ends_sentence_part && mentions_[back].is_subject)
        mention.is_joined = mentions_[back].is_joined = true;
    }
    mention.owns_subject = last.possessive && (at(begin).before != 0 ||
                                               (previous.is(word::conjunction) && previous.before != 0));
    if (last.possessive || mention.is_apposition) return;
    mention.is_subordinate =
        at(begin).before == 0 && !position_of(std::array{"and", "but", "so"}, previous.lower);
    const bool starts_clause = at(begin).before != 0 || previous.is(word::conjunction);
    const bool verb_follows = last.after == 0 && at(mention.span.end).looks_like_verb();
    const bool after_speech = previous.is(word::speech) && previous.opens();
    mention.is_subject = after_speech || (starts_clause && (last.after != '.' && last.after != '"')) ||
                         (verb_follows && !previous.is(word::preposition));
  }

  const Tokens& tokens_;
  const Roles& roles_;
  const GenderWords& genders_;
  std::vector<bool> in_name_;
  std::vector<Mention> mentions_;
};

}  // namespace

std::vector<Mention> find_mentions(const Tokens& tokens, const std::vector<Person>& people,
                                   const Roles& roles, const GenderWords& genders) {
  return MentionFinder(tokens, roles, genders).find(people);
}

}  // namespace biasgrid
