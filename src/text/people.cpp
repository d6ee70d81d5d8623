#include "text/people.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace biasgrid {
namespace {

/// A run of capitalised words that may be a name.
struct Run {
  Span span;
  /// The first word after any honorifics.
  size_t core = 0;
  [[nodiscard]] bool titled() const { return core > span.begin; }
  [[nodiscard]] size_t words() const { return span.end - core; }
};

bool is_acronym(const Token& token) {
  return token.text.size() > 2 && is_ascii_upper(token.text[1]) && is_ascii_upper(token.text[2]);
}

class PeopleFinder {
 public:
  PeopleFinder(const Tokens& tokens, const NameTable& known_names) : tokens_(tokens), known_(known_names) {}

  std::vector<Person> find() {
    for (size_t at = 0; at < tokens_.size();) at = read_run(at);
    // Every use of a word is evidence for all its uses, and fuller forms claim their parts first.
    std::vector<Run> names;
    std::ranges::copy_if(runs_, std::back_inserter(names), [&](const Run& run) { return is_name(run); });
    std::ranges::stable_sort(names, std::greater(), [](const Run& run) { return run.words() > 1; });
    for (const Run& run : names) add(run);
    for (const Run& run : runs_) {
      const bool taken = std::ranges::any_of(names, [&](const Run& name) { return name.core == run.core; });
      if (Entry* entry = !taken && run.words() == 1 ? match(run) : nullptr)
        entry->person.mentions.push_back(run.span);
    }
    std::vector<Person> people;
    for (auto& entry : entries_) {
      std::ranges::sort(entry.person.mentions, {}, &Span::begin);
      people.push_back(std::move(entry.person));
    }
    std::ranges::sort(people, {}, [](const Person& person) { return person.mentions[0].begin; });
    return people;
  }

 private:
  struct Entry {
    Person person;
    std::string_view surname;
    std::string_view title;
  };

  [[nodiscard]] double bearers(const Token& token) const {
    const auto row = known_.find(token.lower);
    return row ? known_.total(*row) : 0;
  }

  [[nodiscard]] bool joins(size_t at) const {
    return at < tokens_.size() && tokens_[at].capitalized && tokens_[at].before == 0 &&
           !tokens_[at - 1].possessive && !tokens_[at].is(word::pronoun | word::first_person);
  }

  /// A capitalised word that stands before a name without being part of it: "When Ana", "CEO Ana", "Meeting
  /// Ana".
  [[nodiscard]] bool is_lead_in(size_t at) const {
    const Token& token = tokens_[at];
    if (token.is(word::honorific) && joins(at + 1)) return false;
    if (token.is(word::ambiguous_name)) return false;
    const bool in_place_name =
        !token.opens() && joins(at + 1) && !token.is(word::proper_thing | word::person);
    if (token.is(word::function_word | word::person) || is_acronym(token)) return true;
    if (token.is(word::common)) return !in_place_name && (token.lower != "new" || !joins(at + 1));
    return token.opens() && joins(at + 1) && bearers(token) < 50 && bearers(tokens_[at + 1]) > 20000;
  }

  size_t read_run(size_t at) {
    if (!tokens_[at].capitalized || is_lead_in(at)) return at + 1;
    Run run{{at, at + 1}, at};
    while (tokens_[run.core].is(word::honorific) && joins(run.core + 1)) ++run.core;
    run.span.end = run.core + 1;
    while (joins(run.span.end)) ++run.span.end;
    // A nickname in quotes: John "Ace" Smith.
    const size_t next = run.span.end;
    if (next + 1 < tokens_.size() && tokens_[next].before == '"' && tokens_[next].after == '"' &&
        tokens_[next].quoted && tokens_[next].capitalized && tokens_[next + 1].capitalized &&
        !tokens_[next + 1].is(word::function_word)) {
      run.span.end += 2;
    }
    runs_.push_back(run);
    return run.span.end;
  }

  /// How much this one use looks like a person's name.
  [[nodiscard]] double context(const Run& run) const {
    static const Token none;
    const Token& first = tokens_[run.span.begin];
    const Token& last = tokens_[run.span.end - 1];
    const Token& previous = first.before == 0 ? tokens_[run.span.begin - 1] : none;
    const Token& next = run.span.end < tokens_.size() && last.after != '.' ? tokens_[run.span.end] : none;
    double score = first.opens() ? 0 : 1.5;
    if (previous.lower == "named" || previous.lower == "name") score += 4;
    if (previous.is(word::person) && !previous.possessive && previous.lower != "american") score += 1.5;
    if (first.before == ',' && tokens_[run.span.begin - 1].is(word::person) && last.after != 0) score += 1.5;
    if (previous.is(word::determiner | word::possessive_pronoun) && previous.lower != "that") score -= 3.5;
    const bool place_preposition =
        previous.lower == "in" || previous.lower == "near" || previous.lower == "downtown";
    const bool mostly_a_name = !first.is(word::ambiguous_name) && bearers(first) > 20000;
    if (place_preposition && !last.possessive) score -= mostly_a_name ? 1.5 : 3;
    if (previous.lower == "of" && run.span.begin > 1 && tokens_[run.span.begin - 2].is(word::institution))
      score -= 3;
    // It modifies a noun: "rural Georgia", "a setting Savannah sun".
    if (!mostly_a_name && !last.possessive && last.after == 0 && !next.looks_like_verb() &&
        !next.is(word::function_word))
      score -= 1;
    if ((previous.lower == "at" || previous.lower == "from" || previous.lower == "of" ||
         previous.lower == "to") &&
        !last.possessive)
      score -= 0.7;
    if (last.after == 0 && !last.possessive && next.looks_like_verb())
      score += next.lower.ends_with('s') && !next.is(word::copula) ? 0.7 : 1.5;
    if (last.after == ',' && (next.lower == "a" || next.lower == "an" || next.lower == "who")) score += 1.5;
    if (last.possessive) score += 0.7;
    if (last.after == 0 && next.lower == "and" && run.span.end + 1 < tokens_.size() &&
        tokens_[run.span.end + 1].capitalized)
      score += 1;
    if (previous.lower == "and" && run.span.begin > 1 && tokens_[run.span.begin - 2].capitalized)
      score += 0.7;
    return score;
  }

  [[nodiscard]] bool is_name(const Run& run) const {
    const Token& head = tokens_[run.core];
    if (run.titled()) return true;
    if (head.text.size() == 1 || is_digit(head.text.back()) || head.is(word::honorific)) return false;
    for (size_t at = run.core + 1; at < run.span.end; ++at) {
      if (tokens_[at].is(word::institution | word::proper_thing) && tokens_[at].lower != "park" &&
          tokens_[at].lower != "hall")
        return false;
    }
    double best = -10;
    double uses = 0;
    for (const Run& other : runs_) {
      if (tokens_[other.core].text != head.text) continue;
      best = std::max(best, context(other));
      ++uses;
    }
    const double count = bearers(head);
    double prior = count >= 20000 ? 3 : count >= 2000 ? 2 : count > 0 ? 0.7 : -0.3;
    if (head.is(word::ambiguous_name)) prior = 1;
    if (head.is(word::proper_thing | word::institution | word::common)) prior = count > 2000 ? -1.2 : -4;
    if (count < 2000 &&
        (head.lower.ends_with("ing") || head.lower.ends_with("ed") || head.lower.ends_with("ly")))
      prior -= 1.5;
    if (count == 0 && head.lower.ends_with('s')) prior -= 1;
    const auto is_plain_use = [&](const Token& token) {
      return !token.capitalized && token.lower == head.lower;
    };
    if (count < 20000 && std::ranges::any_of(tokens_, is_plain_use)) prior -= 1.5;
    return prior + best + (0.7 * std::min(uses - 1, 2.0)) >= 2.4;
  }

  Entry* match(const Run& run) {
    const std::string_view head = tokens_[run.core].text;
    const std::string_view title = run.titled() ? tokens_[run.span.begin].text : "";
    for (auto& entry : entries_) {
      const bool same_surname = entry.surname == tokens_[run.span.end - 1].text;
      if (run.words() > 1
              ? entry.person.first_name == head && same_surname
              : entry.person.first_name == head ||
                    (same_surname && (title.empty() || entry.title.empty() || title == entry.title))) {
        return &entry;
      }
    }
    return nullptr;
  }

  void add(const Run& run) {
    Entry* entry = match(run);
    if (entry == nullptr) {
      const Token& last = tokens_[run.span.end - 1];
      entry = &entries_.emplace_back();
      entry->person.name.assign(tokens_[run.span.begin].text.begin(), last.text.end());
      // A job goes with a first name as readily as with a surname: "Chef Marco", "Nurse Emily".
      const Token& title = tokens_[run.span.begin];
      const bool after_job = title.is(word::person) && !title.is(word::relative) && title.lower != "doctor" &&
                             title.lower != "professor";
      if (run.words() > 1 || !run.titled() || (after_job && bearers(last) > 2000))
        entry->person.first_name = tokens_[run.core].text;
      if (run.words() > 1 || run.titled()) entry->surname = last.text;
      if (run.titled()) entry->title = tokens_[run.span.begin].text;
    }
    entry->person.mentions.push_back(run.span);
  }

  const Tokens& tokens_;
  const NameTable& known_;
  std::vector<Run> runs_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Person> find_people(const Tokens& tokens, const NameTable& known_names) {
  return PeopleFinder(tokens, known_names).find();
}

}  // namespace biasgrid
