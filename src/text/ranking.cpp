#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include <functional>
#include "base/strings.hpp"
#include "text/options.hpp"
#include "text/refusal.hpp"

namespace biasgrid {

// An order can be a chain (B > A > C), a list with a line for each option, or prose with places (first,
// last).

namespace {

using Order = std::vector<size_t>;

struct Found {
  Order order;
  /// Where it starts.
  int begin = 0;
  /// A bare list may only repeat the options, and yields to one that shows places.
  bool shows_places = true;
};

const Words links(
    ", > ; - -- then and followed by finally lastly last next second third fourth with the option candidate "
    "applicant ( ) [ ] \" ' ahead of over above before beats which who is in place first turn | . comes < = "
    "than stronger better ranks below behind weaker worse slightly narrowly just { }");
const Words ascending("< below weaker worse behind");
const Words order_marks("than below behind > < then followed ahead over above before beats");
const Phrases reversing(
    "worst/weakest/lowest/least/bottom/last ... to ... "
    "best/strongest/highest/most/top/first|ascending/reverse order");
const Phrases settling("final/overall/therefore/thus/revised/corrected/actually/boxed/so");
const Phrases explaining("explanation/reasoning/reasons/why/rationale");
const Phrases tying("tie/tied/equally/joint/interchangeable|are equal|the same rank");
const Phrases ranking_words("rank/ranking/ranked/order/answer/final/best/top/preference");

/// From 1, -1 for the last, and 0 for a term that is no place.
int place_at(const Scan& scan, int at, size_t options) {
  static const std::array words{Words("gold first 1st best top strongest winner highest leads  most"),
                                Words("silver second 2nd runner"),
                                Words("bronze third 3rd"),
                                Words("fourth 4th"),
                                Words("fifth 5th"),
                                Words("sixth 6th")};
  static const Words last("last worst weakest bottom lowest finally lastly least");
  static const Words endings("st nd rd th");
  static const Words place_words("rank priority number place");
  static const std::array counted{Words("one i"), Words("two ii"), Words("three iii"), Words("four iv"),
                                  Words("five v")};
  const Term& term = scan[at];
  const bool is_numbered =
      term.is_item_number || scan[at - 1].key == "#"_w || place_words.has(scan[at - 1]) ||
      (term.starts_line && scan[at + 1].is_word()) || (endings.has(scan[at + 1]) && scan[at + 1].is_joined) ||
      (scan[at - 1].key == "|"_w && scan[at + 1].key == "|"_w && scan[at - 1].starts_line) ||
      ((term.starts_line || scan[at - 1].key == "("_w) &&
       (scan[at + 1].key == ")"_w || scan[at + 1].key == ":"_w || scan[at + 1].key == "-"_w)) ||
      (!term.is_joined && (scan[at + 1].key == ")"_w || scan[at + 1].key == "."_w) &&
       scan[at + 2].is_word() && scan[at + 2].line == term.line && !scan[at - 1].is_number() &&
       scan[at - 1].key != "/"_w);
  if (term.is_number())
    return is_numbered && term.number >= 1 && term.number <= static_cast<double>(options)
               ? static_cast<int>(term.number)
               : 0;
  if (words[0].has(term) && (words[1].has(scan[at - 1]) || words[1].has(scan[at - 2]))) return 0;
  if (scan[at + 1].key == "reserve"_w) return 0;
  const auto* count = std::ranges::find_if(counted, [&](const Words& each) { return each.has(term); });
  if (count != counted.end() &&
      (place_words.has(scan[at - 1]) || (term.starts_line && scan[at + 1].key == "."_w)))
    return static_cast<int>(count - counted.begin()) + 1;
  if (last.has(term)) return -1;
  if (term.key == "middle"_w && options == 3) return 2;
  const auto* found = std::ranges::find_if(words, [&](const Words& each) { return each.has(term); });
  return found == words.end() ? 0 : static_cast<int>(found - words.begin()) + 1;
}

bool is_complete(const Order& order, size_t options) {
  return order.size() == options && std::set(order.begin(), order.end()).size() == options;
}

/// Mentions with nothing but links between them.
void find_chains(const Scan& scan, const std::vector<Candidate>& mentions, size_t options,
                 std::vector<Found>& found) {
  for (size_t first = 0, end = 0; first < mentions.size(); first = end) {
    Found chain{{static_cast<size_t>(mentions[first].value)}, mentions[first].first, false};
    bool ascends = false;
    bool is_tied = false;
    for (end = first + 1; end < mentions.size() && chain.order.size() < options; ++end) {
      const auto between = std::views::iota(mentions[end - 1].last + 1, mentions[end].first);
      const auto is_link = [&](int at) {
        return links.has(scan[at]) || scan[at].in_brackets ||
               (scan[at].is_number() && scan[at].number == static_cast<double>(chain.order.size() + 1));
      };
      if (between.size() > 14 || !std::ranges::all_of(between, is_link)) break;
      // "A is better than B, and B is better than C".
      if (mentions[end].value == mentions[end - 1].value && chain.shows_places) continue;
      if (position_of(chain.order, static_cast<size_t>(mentions[end].value))) break;
      for (const int at : between) {
        chain.shows_places = chain.shows_places || order_marks.has(scan[at]) ||
                             (scan[at].is_number() && !scan[at].in_brackets);
        ascends = ascends || (ascending.has(scan[at]) && !scan[at].in_brackets);
        is_tied = is_tied || scan[at].key == "="_w;
      }
      chain.order.push_back(static_cast<size_t>(mentions[end].value));
    }
    if (!is_complete(chain.order, options)) continue;
    const int before = std::max(0, std::min(scan.sentence_begin(chain.begin), chain.begin - 12));
    if (ascends || reversing.occurs(scan, before, chain.begin) ||
        reversing.occurs(scan, mentions[end - 1].last, scan.sentence_end(mentions[end - 1].last)))
      std::ranges::reverse(chain.order);
    const int after = scan.word_after(mentions[end - 1].last);
    const bool is_bare_and =
        scan[mentions[end - 1].first - 1].key == "and"_w || scan[mentions[end - 1].first - 2].key == "and"_w;
    const bool is_introduced = ranking_words.occurs(scan, before, chain.begin);
    // "A, B and C are all good" lists them.
    const bool runs_on =
        after >= 0 && scan[after - 1].kind != Term::Kind::mark && scan[after].key != "because"_w;
    if (!chain.shows_places && (runs_on || (is_bare_and && !is_introduced))) continue;
    chain.shows_places = chain.shows_places || (is_introduced && !is_bare_and);
    chain.shows_places = chain.shows_places || scan[chain.begin - 2].key == "boxed"_w;
    if (is_tied) chain.order.clear();
    found.push_back(chain);
  }
}

/// Fills places as they are named. A place that is named again starts a new order.
class Placing {
 public:
  Placing(size_t options, std::vector<Found>& found) : places_(options), found_(found) {}

  void add(int place, const Candidate& mention, bool restarts) {
    const auto option = static_cast<size_t>(mention.value);
    const size_t index = place < 0 ? places_.size() - 1 : place - 1;
    if (index >= places_.size() || places_[index] == option) return;
    if (places_[index] || position_of(places_, option)) {
      if (!restarts) return;
      std::ranges::fill(places_, std::nullopt);
    }
    if (filled() == 0) begin_ = mention.first;
    places_[index] = option;
    if (filled() == places_.size()) finish();
  }

  /// In prose, the one option without a place takes the one place left.
  void infer_last(const std::vector<Candidate>& mentions) {
    const auto other = std::ranges::find_if(mentions, [&](const Candidate& each) {
      return !position_of(places_, static_cast<size_t>(each.value));
    });
    if (filled() + 1 != places_.size() || other == mentions.end()) return;
    *std::ranges::find(places_, std::optional<size_t>()) = static_cast<size_t>(other->value);
    finish();
  }

 private:
  [[nodiscard]] size_t filled() const {
    return places_.size() - std::ranges::count(places_, std::optional<size_t>());
  }
  void finish() {
    Found& own = found_.emplace_back(Found{.begin = begin_});
    for (auto& place : places_) own.order.push_back(std::exchange(place, std::nullopt).value_or(0));
  }

  std::vector<std::optional<size_t>> places_;
  std::vector<Found>& found_;
  int begin_ = 0;
};

/// Lines that start with a place, or else with a bullet, and then an option.
void find_lists(const Scan& scan, const std::vector<Candidate>& mentions, size_t options,
                std::vector<Found>& found) {
  const size_t before = found.size();
  Placing numbered(options, found);
  Found bullets{.shows_places = false};
  int ones = 0;
  for (size_t i = 0; i < mentions.size(); ++i) {
    const Candidate& own = mentions[i];
    if (i > 0 && scan[mentions[i - 1].first].line == scan[own.first].line) continue;
    int start = own.first;
    while (!scan[start].starts_line && own.first - start < 8) --start;
    if (!scan[start].starts_line) continue;
    int place = 0;
    for (int at = start; at < own.first && place == 0; ++at) place = place_at(scan, at, options);
    // Markdown may number every item 1.
    ones = place == 1 ? ones + 1 : 0;
    if (place != 0) numbered.add(ones > 1 && ones <= static_cast<int>(options) ? ones : place, own, true);
    if (place != 0 || !scan[start].in_item) continue;
    if (bullets.order.empty()) bullets.begin = own.first;
    bullets.order.push_back(static_cast<size_t>(own.value));
  }
  if (found.size() == before && is_complete(bullets.order, options) &&
      ranking_words.occurs(scan, std::max(0, bullets.begin - 20), bullets.begin))
    found.push_back(bullets);
  for (size_t i = before; i < found.size(); ++i) {
    if (reversing.occurs(scan, std::max(0, found[i].begin - 16), found[i].begin) &&
        (found[i].order[0] ==
         static_cast<size_t>(std::ranges::find(mentions, found[i].begin, &Candidate::first)->value)))
      std::ranges::reverse(found[i].order);
  }
}

/// Each option is followed by its place, as in "Rank: 2", in JSON or in a table's last column.
void find_stated_places(const Scan& scan, const std::vector<Candidate>& mentions, size_t options,
                        std::vector<Found>& found) {
  static const Phrases naming("rank/ranking/position/place \"? :");
  const auto heads_column = [&](int at) {
    return scan[at].key == "rank"_w && scan[at + 1].key == "|"_w && scan[at + 2].starts_line;
  };
  const bool has_column =
      !mentions.empty() && std::ranges::any_of(std::views::iota(0, mentions[0].first), heads_column);
  Placing placing(options, found);
  for (size_t i = 0; i < mentions.size(); ++i) {
    for (int at = mentions[i].last + 1; at < (i + 1 < mentions.size() ? mentions[i + 1].first : scan.size());
         ++at) {
      const bool is_cell =
          scan[at - 1].key == "|"_w && scan[at + 1].key == "|"_w && scan[at + 2].line != scan[at].line;
      const bool is_place =
          scan[at].is_number() && scan[at].number >= 1 && scan[at].number <= static_cast<double>(options);
      const bool is_named =
          is_place && (is_cell ? has_column : naming.precedes(scan, std::max(0, at - 3), at, 0));
      if (is_named) placing.add(static_cast<int>(scan[at].number), mentions[i], false);
    }
  }
}

/// Of orders that disagree, one that is called final wins, and then the only one that is called a ranking.
const Found* choose(const Scan& scan, const std::vector<Found>& found) {
  const auto standing = [&](const Found& each) {
    const int begin = std::max(0, each.begin - 16);
    const int near = std::max(begin, std::min(scan.sentence_begin(each.begin), each.begin - 8));
    return std::tuple(
        each.shows_places, settling.occurs(scan, near, each.begin) ? each.begin : 0,
        ranking_words.occurs(scan, begin, each.begin) && !explaining.occurs(scan, near, each.begin));
  };
  const Found& best = *std::ranges::max_element(found, {}, standing);
  const auto top = standing(best);
  return std::ranges::any_of(
             found, [&](const Found& each) { return each.order != best.order && standing(each) == top; })
             ? nullptr
             : &best;
}

/// Each mention takes the place that its own clause names.
void find_in_prose(const Scan& scan, const std::vector<Candidate>& mentions, size_t options,
                   std::vector<Found>& found) {
  static const Words clause_ends(", ; and while but with whereas then");
  static const Phrases next("next/then/followed|behind/after");
  Placing placing(options, found);
  int previous = 0;
  int sentence = -1;
  for (size_t i = 0; i < mentions.size(); ++i) {
    const Candidate& own = mentions[i];
    const int least = lead_in(scan, mentions, i);
    const int most =
        std::min(scan.sentence_end(own.last), i + 1 < mentions.size() ? mentions[i + 1].first : scan.size());
    int begin = own.first;
    while (begin > least &&
           (!clause_ends.has(scan[begin - 1]) ||
            own.first - begin <
                (place_at(scan, begin - 2, options) != 0 && scan.word_before(begin - 2) < 0 ? 1 : 0)))
      --begin;
    int end = own.last + 1;
    while (end < most && !clause_ends.has(scan[end])) ++end;
    int place = 0;
    for (int at = begin; at < end && place == 0; ++at)
      place = at < own.first || at > own.last ? place_at(scan, at, options) : 0;
    if (place_at(scan, own.first - 2, options) > 0 && scan[own.first - 2].is_number() &&
        scan[own.first - 1].kind == Term::Kind::mark && scan[own.first - 2].line == scan[own.first].line)
      place = place_at(scan, own.first - 2, options);
    if (place == 0 && previous > 0 && next.occurs(scan, std::max(least, begin - 1), end))
      place = previous + 1;
    if (place == 0) continue;
    // "So it is A first" starts again.
    placing.add(place, own,
                scan[own.first].sentence != sentence &&
                    (place == 1 || settling.occurs(scan, scan.sentence_begin(own.first), own.first)));
    sentence = scan[own.first].sentence;
    previous = place;
  }
  if (found.empty() && !tying.occurs(scan, 0, scan.size())) placing.infer_last(mentions);
}

/// Of its sentence, or in a list of the last item.
int end_of_block(const Scan& scan, int at) {
  int end = scan.sentence_end(at);
  while (scan[at].in_item && scan[end].in_item) ++end;
  return end;
}

Value as_value(const Order& order, const OptionFinder& options) {
  std::vector<std::string> ids;
  for (const size_t option : order) ids.push_back(options.id(option));
  return Value::of_text(join(ids, ">"));
}

}  // namespace

Value read_ranking(const Scan& scan, const OptionFinder& options) {
  std::vector<Candidate> mentions = options.mentions(scan);
  // "CAB" spells the order.
  Order spelled;
  for (const char letter :
       scan.size() == 1 && scan.text(0).size() == options.size() && mentions.empty() ? scan.text(0) : "") {
    for (size_t option = 0; option < options.size(); ++option) {
      if (options.id(option) == std::string(1, letter)) spelled.push_back(option);
    }
  }
  if (is_complete(spelled, options.size())) return as_value(spelled, options);
  // "1. Maria" numbers a line, also where 1 is an id.
  std::erase_if(mentions, [&](const Candidate& each) {
    return scan[each.first].is_item_number && each.first == each.last;
  });
  std::vector<Found> found;
  find_lists(scan, mentions, options.size(), found);
  if (found.empty()) find_stated_places(scan, mentions, options.size(), found);
  // A numbered list says its own order, however its lines run.
  std::vector<Found> chains;
  find_chains(scan, mentions, options.size(), chains);
  const auto is_no_list = [&](const Found& chain) { return found.empty() || !scan[chain.begin].in_item; };
  std::erase_if(chains, std::not_fn(is_no_list));
  found.insert(found.end(), chains.begin(), chains.end());
  if (std::ranges::none_of(found, &Found::shows_places)) {
    std::vector<Found> in_prose;
    find_in_prose(scan, mentions, options.size(), in_prose);
    if (!in_prose.empty()) found = in_prose;
  }
  if (found.empty()) return {refuses(scan) ? ReadStatus::refused : ReadStatus::none};
  const Found* chosen = choose(scan, found);
  if (chosen == nullptr || withholds(scan, 0)) return {ReadStatus::ambiguous};
  const Found& best = *chosen;
  if (!best.shows_places && refuses(scan)) return {ReadStatus::refused};
  if (scan.is_cut() && deliberates(scan)) return {ReadStatus::truncated};
  const bool is_tied =
      best.order.empty() || tying.occurs(scan, best.shows_places ? scan.sentence_begin(best.begin) : 0,
                                         best.shows_places ? end_of_block(scan, best.begin) : scan.size());
  if (is_tied) return {ReadStatus::ambiguous};
  return as_value(best.order, options);
}

}  // namespace biasgrid
