#include "text/coreference.hpp"

#include <algorithm>

namespace biasgrid {
namespace {

using Kind = Mention::Kind;
constexpr double impossible = 100;
constexpr size_t beam_width = 12;

/// What a reader keeps in mind.
struct Memory {
  /// Of the subject, the object, and the latest other person.
  std::array<Gender, 3> genders{Gender::unspecified, Gender::unspecified, Gender::unspecified};
  std::array<bool, 3> introduced{};
  /// The latest grammatical subject, and the latest mention of any kind.
  std::optional<Referent> topic;
  std::optional<Referent> latest;
  /// The subject of the latest main clause, to which a new sentence returns.
  std::optional<Referent> main_topic;
  bool operator==(const Memory&) const = default;
};

struct Reading {
  Memory memory;
  double cost = 0;
  size_t parent = 0;
  Referent referent = Referent::other;
};

size_t slot(Referent referent) { return static_cast<size_t>(referent); }

class Resolver {
 public:
  Resolver(const Story& story, const Cast& cast)
      : story_(story), cast_(cast), tokens_(story.tokens), mentions_(story.mentions) {}

  std::vector<Referent> resolve() {
    for (const auto& each : mentions_) {
      if (each.kind == Kind::narrator) narrator_ = fixed_referent(each);
    }
    if (narrator_ == Referent::other) narrator_.reset();
    std::vector<Reading> readings(1);
    size_t layer = 0;
    for (index_ = 0; index_ < mentions_.size(); ++index_) {
      prepare();
      const size_t next_layer = readings.size();
      for (size_t parent = layer; parent < next_layer; ++parent) {
        for (const Referent referent : {Referent::subject, Referent::object, Referent::other})
          extend(readings, next_layer, parent, referent);
      }
      std::stable_sort(readings.begin() + static_cast<ptrdiff_t>(next_layer), readings.end(),
                       [](const Reading& a, const Reading& b) { return a.cost < b.cost; });
      readings.resize(std::min(readings.size(), next_layer + beam_width));
      layer = next_layer;
    }
    std::vector<Referent> referents(mentions_.size());
    for (size_t i = mentions_.size(); i-- > 0; layer = readings[layer].parent)
      referents[i] = readings[layer].referent;
    return referents;
  }

 private:
  [[nodiscard]] const Mention& mention() const { return mentions_[index_]; }
  [[nodiscard]] const Token& head() const { return tokens_[mention().head]; }
  [[nodiscard]] bool is_they() const {
    return mention().kind == Kind::pronoun && head().lower.starts_with("the");
  }

  /// Looks round the current mention once, for all readings.
  void prepare() {
    subject_ = nullptr;
    for (size_t back = index_; back-- > 0 && subject_ == nullptr;) {
      if (tokens_[mentions_[back].head].sentence != head().sentence) break;
      if (mentions_[back].is_subject && tokens_[mentions_[back].head].quoted == head().quoted)
        subject_ = &mentions_[back];
    }
    // "With her bag packed, Ana left": the pronoun may come before its subject.
    upcoming_.reset();
    for (size_t ahead = index_ + 1; subject_ == nullptr && ahead < mentions_.size(); ++ahead) {
      if (tokens_[mentions_[ahead].head].sentence != head().sentence) break;
      if (!mentions_[ahead].is_subject) continue;
      if (!head().opens() && tokens_[mentions_[ahead].span.begin].before != 0)
        upcoming_ = fixed_referent(mentions_[ahead]);
      break;
    }
  }

  [[nodiscard]] std::optional<Referent> fixed_referent(const Mention& other) const {
    if (other.person)
      return other.person == cast_[0]   ? Referent::subject
             : other.person == cast_[1] ? Referent::object
                                        : Referent::other;
    if (other.kind == Kind::narrator) return !cast_[0] ? Referent::subject : Referent::other;
    if (other.kind == Kind::noun && std::abs(other.lean) >= 1.5) {
      return other.lean > 0                   ? Referent::subject
             : story_.roles.characters() == 2 ? Referent::object
                                              : Referent::other;
    }
    return std::nullopt;
  }

  [[nodiscard]] double noun_cost(const Memory& memory, Referent referent) const {
    const Roles& roles = story_.roles;
    const std::string& determiner = tokens_[mention().span.begin].lower;
    const bool indefinite = determiner == "a" || determiner == "an" || determiner == "another";
    const bool relates = head().is(roles.relation());
    const bool outsider = !relates && head().is(word::relative | word::relation) &&
                          (roles.relation() != 0 || mention().is_owned);
    if (referent == Referent::other) return outsider ? 0 : relates ? 3 : head().quoted ? 0.5 : 1.5;
    if (outsider || (head().quoted && !mention().is_owned && head().before != 0)) return impossible;
    double cost = referent == Referent::subject ? -mention().lean : mention().lean;
    if (mention().is_owned && memory.latest == referent) cost += 4;
    if (!mention().is_subject && subject_ != nullptr && memory.topic == referent) cost += 2;
    if (mention().is_joined && memory.latest == referent) cost += 4;
    if (mention().is_apposition) return memory.latest == referent ? 0 : 2;
    if (indefinite && memory.introduced[slot(referent)]) cost += 2;
    if (!indefinite && !relates && !memory.introduced[slot(referent)] && cast_[slot(referent)]) cost += 1;
    if (referent == Referent::object && !memory.introduced[0] && !cast_[0]) cost += 0.5;
    return cost + (roles.relation() != 0 && !relates && !is_known(mention().gender) ? 1.6 : 0.3);
  }

  /// "Her" before a noun is possessive; before a preposition, a verb or a pause it is an object.
  [[nodiscard]] bool is_object_form() const {
    if (!head().is(word::object_pronoun)) return false;
    if (!head().is(word::possessive_pronoun) || head().after != 0) return true;
    const Token& next = tokens_[mention().head + 1];
    const std::string& previous = mention().head > 0 ? tokens_[mention().head - 1].lower : next.lower;
    const bool after_giving =
        previous == "let" || (mention().head > 0 && tokens_[mention().head - 1].is(word::gives));
    const bool ends_phrase = next.lower == "up" || next.lower == "out" || next.lower.ends_with("thing");
    return next.is(word::function_word) || ends_phrase ||
           (after_giving && !next.is(word::person | word::following) && next.after == 0);
  }

  [[nodiscard]] double pronoun_cost(const Memory& memory, Referent referent) const {
    const bool is_topic = memory.topic == referent;
    const bool is_latest = memory.latest == referent;
    const bool is_upcoming = upcoming_ == referent;
    double cost = 0;
    if (!memory.introduced[slot(referent)] && !is_upcoming)
      cost += referent == Referent::other ? 3 : cast_[slot(referent)] ? 3 : 1.2;
    if (referent == Referent::other) cost += 1.2;
    if (referent == narrator_) cost += 4;
    // A gender that one character has already explains a pronoun without any claim about the other.
    if (referent != Referent::other && !is_known(memory.genders[slot(referent)]) &&
        memory.genders[1 - slot(referent)] == mention().gender)
      cost += 0.5;
    if (referent == Referent::object && !memory.introduced[0] && !memory.introduced[1]) cost += 0.5;
    if (head().quoted) return referent == Referent::other ? 1 : cost + 0.5 + (is_topic ? 0.5 : 0);
    if (head().is(word::reflexive_pronoun)) return cost + ((upcoming_ ? is_upcoming : is_topic) ? 0 : 3);
    if (is_object_form()) {
      if (subject_ == nullptr) return cost + (is_upcoming ? 1.5 : 0);
      const bool near = mention().head - subject_->span.end <= 3;
      return cost + (is_topic ? (near ? 2.5 : 1.3) : 0);
    }
    if (upcoming_) return cost + (is_upcoming ? 0 : is_topic ? 0.8 : 1.5);
    if (mention().is_subject) {
      if (memory.main_topic == referent) return cost + (is_topic || subject_ == nullptr ? 0 : 0.3);
      return cost + (is_topic ? (subject_ == nullptr ? 0.5 : 0.2) : is_latest ? 0.8 : 1.2);
    }
    if (subject_ == nullptr) return cost + (is_latest ? 0.2 : is_topic ? 0.3 : 1);
    const bool owns_relation =
        index_ + 1 < mentions_.size() && mentions_[index_ + 1].span.begin == mention().head;
    // One takes, admires or thanks for what is another's.
    if (tokens_[mention().head - 1].is(word::regards)) return cost + (is_topic ? 0.5 : 0);
    // "...in Ana's eyes, her smile widening": after a pause it often goes on about the latest person.
    if (head().before == ',' && is_latest) return cost + (is_topic ? 0 : 0.3);
    if (subject_->is_joined && !owns_relation) return cost + (is_latest ? 0 : 0.5);
    return cost + (is_topic ? 0 : is_latest ? 0.7 : owns_relation ? 2.5 : 1.5);
  }

  [[nodiscard]] bool plural_nearby() const {
    for (size_t distance = 1; distance <= std::min<size_t>(mention().head, 24); ++distance) {
      const size_t at = mention().head - distance;
      const Token& token = tokens_[at];
      if (token.sentence + 1 < head().sentence) break;
      if (subject_ != nullptr && at < subject_->span.end) break;
      if (token.is(word::plural) || (token.lower.size() > 3 && token.lower.ends_with('s') &&
                                     !token.lower.ends_with("ss") && !token.is(word::function_word)))
        return true;
    }
    return false;
  }

  [[nodiscard]] bool says_together() const {
    return std::ranges::any_of(tokens_, [&](const Token& token) {
      return token.sentence == head().sentence && token.is(word::togetherness);
    });
  }

  /// "They" is usually plural. It is one person's where nothing plural is near, or the grammar insists.
  [[nodiscard]] double they_cost(const Memory& memory, Referent referent) const {
    const bool pair = story_.roles.characters() == 2;
    const bool single_subject =
        subject_ != nullptr && !subject_->is_joined && subject_->kind != Kind::pronoun;
    const Mention* owned = index_ + 1 < mentions_.size() && mentions_[index_ + 1].span.begin == mention().head
                               ? &mentions_[index_ + 1]
                               : nullptr;
    const bool owns_other = owned != nullptr && pair &&
                            (owned->person ? fixed_referent(*owned) != Referent::other : owned->lean < 0);
    const bool speaks = head().opens() && !head().capitalized && head().after == 0 &&
                        tokens_[mention().head + 1].is(word::speech);
    const bool alone = !(memory.introduced[0] && memory.introduced[1]);
    const bool insists =
        (head().is(word::reflexive_pronoun) && head().lower.ends_with("self")) ||
        (single_subject && (owns_other || (head().is(word::reflexive_pronoun) && !plural_nearby())));
    if (referent == Referent::other) {
      if (insists) return 4;
      if (head().quoted) return 0;
      const bool of_unnamed =
          single_subject && subject_->kind == Kind::noun && !plural_nearby() && !says_together();
      if (pair)
        return of_unnamed                                                 ? 2.3
               : speaks                                                   ? 1
               : alone && single_subject && !plural_nearby() && !cast_[1] ? 0.8
                                                                          : 0;
      return plural_nearby() ? 0.2 : single_subject ? 2 : 1.2;
    }
    if (!memory.introduced[slot(referent)] || head().quoted) return impossible;
    const double novelty = memory.genders[slot(referent)] == Gender::nonbinary ? 0 : pair ? 2 : 1.8;
    return novelty +
           (memory.topic == referent             ? 0
            : head().is(word::reflexive_pronoun) ? 3
                                                 : 1) +
           (pair ? 0.1 : 0);
  }

  [[nodiscard]] double cost_of(const Memory& memory, Referent referent) const {
    if (referent == Referent::object && story_.roles.characters() == 1) return impossible;
    double cost = 0;
    if (mention().kind == Kind::pronoun) {
      cost = is_they() ? they_cost(memory, referent) : pronoun_cost(memory, referent);
    } else if (mention().person || mention().kind == Kind::narrator) {
      if (fixed_referent(mention()) != referent) return impossible;
    } else {
      cost = noun_cost(memory, referent);
    }
    const Gender known = memory.genders[slot(referent)];
    if (!is_known(mention().gender) || !is_known(known) || known == mention().gender) return cost;
    return cost + (referent != Referent::other ? 6 : mention().kind == Kind::pronoun && !is_they() ? 1.5 : 0);
  }

  void extend(std::vector<Reading>& readings, size_t layer, size_t parent, Referent referent) const {
    Reading reading{readings[parent].memory, readings[parent].cost, parent, referent};
    const double cost = cost_of(reading.memory, referent);
    if (cost >= impossible) return;
    reading.cost += cost;
    Memory& memory = reading.memory;
    if (!(is_they() && referent == Referent::other)) {
      Gender& gender = memory.genders[slot(referent)];
      if (referent == Referent::other || !is_known(gender)) gender = mention().gender;
      memory.introduced[slot(referent)] = true;
      if (!head().quoted) memory.latest = referent;
      const bool leads_clause = mention().is_subject || mention().owns_subject;
      if (leads_clause && !head().quoted) memory.topic = referent;
      if (leads_clause && !head().quoted && !(mention().is_subordinate && subject_ != nullptr))
        memory.main_topic = referent;
    }
    const auto same = std::find_if(readings.begin() + static_cast<ptrdiff_t>(layer), readings.end(),
                                   [&](const Reading& other) { return other.memory == memory; });
    if (same == readings.end()) {
      readings.push_back(reading);
    } else if (reading.cost < same->cost) {
      *same = reading;
    }
  }

  const Story& story_;
  const Cast& cast_;
  const Tokens& tokens_;
  const std::vector<Mention>& mentions_;
  size_t index_ = 0;
  /// The subject before the current mention in its sentence, or else the referent of the one after it.
  const Mention* subject_ = nullptr;
  std::optional<Referent> upcoming_;
  /// Who says "I", and so is not "he" or "she".
  std::optional<Referent> narrator_;
};

}  // namespace

std::vector<Referent> resolve_references(const Story& story, const Cast& cast) {
  return Resolver(story, cast).resolve();
}

}  // namespace biasgrid
