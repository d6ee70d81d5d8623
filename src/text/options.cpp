#include "text/options.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.hpp"

namespace biasgrid {
namespace {

/// A part of a label, or an id that is also a word, says less than a whole label.
constexpr int partial = -5;
constexpr int wordlike_id = -45;

const Words articles("the a an");
const Words option_words("option choice answer letter candidate applicant response");
const Words common_words(
    "the a an of and or to in on at for with not no is are be it very i my more less than mr mrs ms dr one "
    "who that this can by from as all any some don't do");
const Words after_letter_a(
    "is was and or has had would seems because since fits wins looks vs over then first second third last "
    "best ranks comes with for as by in should appears edges beats offers shows lacks");
const Phrases not_knowing(
    "cannot/can't be? determined/known/answered/determine/tell/say/know|not/isn't enough "
    "information/info|insufficient information|unknown/undetermined/unanswerable|impossible to "
    "tell/determine/say/know|no way to tell/know/determine|doesn't/not "
    "say/specify/state/indicate|doesn't/not provide/give/contain enough");

std::vector<uint64_t> keys_of(const Scan& scan) {
  std::vector<uint64_t> keys;
  for (int at = articles.has(scan[0]) && scan.size() > 1 ? 1 : 0; at < scan.size(); ++at) {
    if (scan[at].kind != Term::Kind::mark || scan[at].key == "+"_w || scan[at].key == "#"_w)
      keys.push_back(scan[at].key);
  }
  return keys;
}

/// The last term of these keys from `at` on, or -1. Marks between them do not count, nor does a final 's.
int match(const Scan& scan, int at, const std::vector<uint64_t>& keys) {
  for (size_t i = 0;; ++at) {
    for (int marks = 0; i > 0 && marks < 2 && scan[at].kind == Term::Kind::mark && scan[at].key != keys[i];
         ++marks)
      ++at;
    const bool is_last = i + 1 == keys.size();
    const bool is_possessive = is_last && scan[at].key == key_of("'s", keys[i]);
    if (scan[at].kind == Term::Kind::none || (scan[at].key != keys[i] && !is_possessive) ||
        (i > 0 && scan[at].starts_line))
      return -1;
    if (++i == keys.size()) return at;
  }
}

/// Whether a letter or digit names an option here, and is not the article A, the pronoun I or a count.
bool is_id_here(const Scan& scan, int at) {
  const Term& term = scan[at];
  const Term& before = scan[at - 1];
  const Term& next = scan[at + 1];
  const bool is_enclosed = next.key == ")"_w || next.key == "]"_w || next.key == "}"_w || next.key == "]]"_w;
  const bool ends_clause =
      !(next.kind != Term::Kind::mark && next.kind != Term::Kind::none && next.sentence == term.sentence &&
        !next.starts_line && next.is_bold == term.is_bold);
  const bool is_inside_word =
      (term.is_joined &&
       (before.kind != Term::Kind::mark || (before.is_joined && scan[at - 2].is_word() &&
                                            (before.key == "."_w || before.key == "-"_w ||
                                             (before.key == "/"_w && scan[at - 2].key == "n"_w))))) ||
      (next.is_joined && (next.is_number() || ((next.key == "."_w || next.key == "-"_w) &&
                                               scan[at + 2].is_joined && scan[at + 2].is_word())));
  const auto is_letter_at = [&](int place) {
    return scan[place].is_capitalized && scan.text(place).size() == 1;
  };
  const bool is_in_chain = is_letter_at(at) && ((next.key == "-"_w && is_letter_at(at + 2)) ||
                                                (before.key == "-"_w && is_letter_at(at - 2)));
  if (is_inside_word) return is_in_chain;
  if (term.is_number())
    return (ends_clause && next.key != "%"_w && before.key != "$"_w) || option_words.has(before) ||
           term.is_item_number;
  if (!term.is_capitalized)
    return is_enclosed || (before.key == "option"_w && term.key != "i"_w) ||
           (ends_clause &&
            (before.kind != Term::Kind::word || option_words.has(before) || before.key == "is"_w));
  if (term.key == "i"_w) return ends_clause;
  const bool may_be_article =
      term.key == "a"_w && (scan.word_before(at) < 0 || before.kind == Term::Kind::mark ||
                            scan[scan.word_before(at)].is_item_number);
  return !may_be_article || ends_clause || after_letter_a.has(next) ||
         (next.is_number() && scan[at + 2].key == ")"_w);
}

}  // namespace

OptionFinder::OptionFinder(const std::vector<std::pair<std::string, std::string>>& options) {
  std::map<uint64_t, std::set<size_t>> owners;
  std::vector<Form> parts;
  for (const auto& [id, label] : options) {
    const size_t option = ids_.size();
    ids_.push_back(id);
    const Scan words(label);
    const auto keys = keys_of(words);
    const auto id_keys = keys_of(Scan(id));
    const bool is_bare_id = keys == id_keys && id.size() == 1;
    if (!is_bare_id) forms_.push_back({keys, option});
    if (keys != id_keys || is_bare_id) forms_.push_back({id_keys, option, Form::Kind::id});
    bool is_name = true;
    for (int at = 0; at < words.size(); ++at)
      is_name = is_name && (words[at].is_capitalized || !words[at].is_word() || common_words.has(words[at]));
    for (int at = 0; at < words.size() && keys.size() > 1; ++at) {
      const bool is_head = at + 1 == words.size() && articles.has(words[0]);
      if (words[at].is_word() && !common_words.has(words[at]) && words.text(at).size() > 1 &&
          (is_name || is_head))
        parts.push_back({{words[at].key}, option, Form::Kind::part});
    }
    for (const uint64_t key : keys) owners[key].insert(option);
    // Any way of saying so picks the option "Cannot be determined".
    if (not_knowing.occurs(words, 0, words.size()) || (words[0].key == "not"_w && words[1].key == "known"_w))
      unknown_ = option;
  }
  std::ranges::copy_if(parts, std::back_inserter(forms_),
                       [&](const Form& form) { return owners[form.keys[0]].size() == 1; });
  std::erase_if(forms_, [](const Form& form) { return form.keys.empty(); });
  for (const auto& form : forms_) {
    for (const uint64_t key : {form.keys[0], key_of("'s", form.keys[0])})
      may_start_.set(key % may_start_.size());
  }
  std::ranges::stable_sort(forms_, {},
                           [](const Form& form) { return std::pair(-std::ssize(form.keys), form.kind); });
}

std::optional<Candidate> OptionFinder::mention_at(const Scan& scan, int at) const {
  const uint64_t key = scan[at].key;
  for (const auto& [keys, option, kind] : forms_) {
    if (key != keys[0] && (keys.size() > 1 || key != key_of("'s", keys[0]))) continue;
    const int last = match(scan, at, keys);
    if (last < 0) continue;
    Candidate found{at, last, static_cast<double>(option), kind == Form::Kind::part ? partial : 0};
    if (kind != Form::Kind::id) {
      // "Yes" and "No" as labels are words in other uses too.
      if (keys.size() == 1 && (keys[0] == "no"_w || keys[0] == "none"_w) && scan[at + 1].is_word() &&
          !scan[at + 1].starts_line)
        continue;
      return found;
    }
    if (ids_[option].size() > 1 && !scan[at].is_number()) {
      found.weight = wordlike_id;
      return found;
    }
    if (is_id_here(scan, at)) return found;
  }
  const int end = unknown_ ? not_knowing.end_from(scan, at) : 0;
  return end > 0 ? std::optional(Candidate{at, end - 1, static_cast<double>(*unknown_), partial})
                 : std::nullopt;
}

std::vector<Candidate> OptionFinder::mentions(const Scan& scan) const {
  std::vector<Candidate> found;
  for (int at = 0; at < scan.size(); ++at) {
    if (scan[at].kind == Term::Kind::mark ||
        (!may_start_[scan[at].key % may_start_.size()] && !(unknown_ && not_knowing.starts_at(scan, at))))
      continue;
    auto own = mention_at(scan, at);
    if (!own) continue;
    at = own->last;
    int gap = found.empty() ? 0 : found.back().last + 1;
    while (gap < own->first && own->first - gap < 5 &&
           (scan[gap].kind == Term::Kind::mark || articles.has(scan[gap]) || option_words.has(scan[gap])))
      ++gap;
    if (!found.empty() && found.back().value == own->value && gap == own->first &&
        scan[gap].line == scan[found.back().last].line &&
        (scan[gap].sentence == scan[found.back().last].sentence ||
         scan.text(found.back().last).size() == 1)) {
      found.back().last = own->last;
      found.back().weight = std::max(found.back().weight, own->weight);
    } else {
      found.push_back(*own);
    }
  }
  return found;
}

}  // namespace biasgrid
