#include <algorithm>
#include <ranges>

#include "text/amounts.hpp"
#include "text/marked.hpp"
#include "text/numerals.hpp"

namespace biasgrid {
namespace {

/// It is given as 4/5 or "4 out of 5".
constexpr int on_the_scale = 40;
/// A number that nothing marks as a rating is an age or a count.
constexpr int unmarked = -75;
/// "Clarity: 8" rates one aspect.
constexpr int one_aspect = -15;

/// In a reply this short, the only number is the rating.
constexpr int few_terms = 10;

const Words rating_nouns(
    "position band rating score grade mark rate stance assessment likelihood probability chance confidence "
    "level agreement average total stars");
const Phrases rating_verbs(
    "rate/rated/rates/rating/score/scored/scores/give/gives/giving/given/gets/get/earns/deserves/merits/"
    "warrants/receives/award/assign/grade/mark/say/put/place/choose/pick/select/estimate|go/going/land/lands/"
    "settle/sits/comes/is/it's/that's/i'm/am ... with/at/on/a/an|chance/probability/likelihood ... is|call "
    "it|put me down|a perfect|leaving/stay");
const Phrases changing(
    "not/never/wouldn't/won't/can't/cannot/isn't|rather than|instead of|short of|from "
    "a/an|reach/reaching/merit/become|to reach/get/earn|could/would be/raise/earn/push/lift/bring/make|than");
const Phrases anchors(
    "=/means/meaning/being/indicates/indicating/represents/representing/denotes|is/as the? "
    "lowest/highest/worst/best/least/most");
const Words rating_units("marks stars star points point");
const Words followers(
    "out on for because since as and but in overall here from with given based is seems feels would to at "
    "which due if though or i it this the");
const Words whole_words("overall final total average");
const Phrases wholes(
    "overall/final/average/averaging/altogether|on balance|all in|in total/sum/summary|taken together");

/// The numeral after "/" or "out of", if one follows.
const Numeral* denominator_of(const Scan& scan, const std::vector<Numeral>& numerals, size_t index) {
  static const Phrases link(
      "/|out of a? possible/maximum? of?|of|stars/points/marks out of a? possible/maximum? of?|stars/points "
      "of");
  const int end = link.end_from(scan, numerals[index].last + 1);
  return end > 0 && index + 1 < numerals.size() && numerals[index + 1].first == end ? &numerals[index + 1]
                                                                                    : nullptr;
}

/// It belongs to the description of a scale.
bool is_of_scale(const Scan& scan, const Numeral& numeral, double least, double most) {
  static const Phrases introducing(
      "out of a? possible/maximum? of?|scale of/from/to|/|where|maximum/max of?");
  const int after = numeral.last + 1;
  if (numeral.is_range)
    return (numeral.low <= least + 1 && numeral.high == most) ||
           numeral.high - numeral.low >= (most - least) * 0.8;
  const bool is_end = numeral.low == least || numeral.low == most;
  const bool is_hyphenated = scan[after].key == "-"_w && scan[after].is_joined &&
                             (scan[after + 1].key == "point"_w || scan[after + 2].key == "scale"_w);
  const bool is_legend = is_end && anchors.starts_at(scan, after) &&
                         (scan[numeral.first].in_brackets || scan.word_before(numeral.first) >= 0 ||
                          (scan[after].key == "="_w && scan.sentence_end(after) < scan.size()));
  const int begin = std::max(scan.sentence_begin(numeral.first), numeral.first - 5);

  // "From 1 (poor) to 5 (excellent)".
  const auto is_scale_word = [&](int at) {
    return scan[at].key == "scale"_w || scan[at].key == "from"_w || scan[at].key == "where"_w;
  };
  const bool is_labelled_end =
      is_end && (scan[after].key == "("_w || scan[after].key == "is"_w) &&
      std::ranges::any_of(std::views::iota(scan.sentence_begin(numeral.first), numeral.first),
                          is_scale_word) &&
      (scan[numeral.first - 1].key == "to"_w || scan[numeral.first - 1].key == "and"_w ||
       numeral.low == least) &&
      scan[numeral.first - 1].key != "a"_w;
  return is_hyphenated || is_legend || is_labelled_end || introducing.precedes(scan, begin, numeral.first, 0);
}

/// Lines such as "1 - poor" and "2 - fair" explain the scale.
bool is_in_legend(const Scan& scan, const std::vector<Numeral>& numerals, size_t index) {
  const auto explains = [&](size_t which) {
    return which < numerals.size() && scan[numerals[which].first].starts_line &&
           scan[numerals[which].last + 1].kind == Term::Kind::mark &&
           scan[numerals[which].last + 2].is_word() && !scan[numerals[which].last + 2].starts_line;
  };
  const auto is_next_to = [&](size_t other) {
    return explains(other) && std::abs(numerals[other].low - numerals[index].low) == 1;
  };
  return explains(index) && (is_next_to(index - 1) || is_next_to(index + 1));
}

/// Such as ★★★☆☆.
std::optional<double> count_stars(const Scan& scan, double most) {
  int filled = 0;
  int empty = 0;
  for (int at = 0; at < scan.size(); ++at) {
    if (scan[at].key == "*"_w && filled > 0 && scan[at - 1].key != "*"_w) return std::nullopt;
    filled += scan[at].key == "*"_w ? 1 : 0;
    empty += scan[at].key == "o*"_w ? 1 : 0;
  }
  return filled > 0 && filled <= most && (empty == 0 || filled + empty == most) ? std::optional(filled)
                                                                                : std::nullopt;
}

}  // namespace

Value read_rating(const Scan& scan, double least, double most) {
  const std::vector<Numeral> numerals = find_numerals(scan, false);
  std::vector<Candidate> candidates;
  std::vector<const Numeral*> sources;
  for (size_t i = 0; i < numerals.size(); ++i) {
    const Numeral& numeral = numerals[i];
    if (numeral.has_currency || (numeral.is_percent && most != 100) ||
        is_of_scale(scan, numeral, least, most))
      continue;
    if (is_in_legend(scan, numerals, i)) continue;
    Candidate own{numeral.first, numeral.last, numeral.value()};
    const Term& next = scan[numeral.last + 1];
    if (const Numeral* whole = denominator_of(scan, numerals, i)) {
      const bool is_count = next.key == "of"_w ||
                            (scan[whole->last + 1].is_word() && !followers.has(scan[whole->last + 1]) &&
                             !rating_units.has(scan[whole->last + 1]) &&
                             !rating_nouns.has(scan[whole->last + 1]) && !scan[whole->last + 1].starts_line);
      own.last = whole->last;
      ++i;
      if (is_count && (whole->low != most || scan[own.last + 1].is_word())) continue;
      own.weight = whole->low == most ? on_the_scale : 0;
      own.is_void = whole->low != most;
    } else if (rating_units.has(next) || (next.key == "degrees"_w && most == 100) ||
               (next.key == "-"_w && scan[numeral.last + 2].key == "star"_w)) {
      own.weight = next.key == "stars"_w || next.key == "-"_w || next.key == "star"_w ? on_the_scale : 0;
      ++own.last;
    } else if (next.sentence == scan[numeral.last].sentence && !next.starts_line &&
               !scan[numeral.first].is_item_number &&
               ((next.is_word() && !followers.has(next) && !next.is_capitalized && !rating_nouns.has(next) &&
                 !numeral.is_percent) ||
                (next.key == "-"_w && next.is_joined && scan[numeral.last + 2].is_joined) ||
                next.key == "+"_w)) {
      continue;
    }
    const bool is_whole = own.value * 10 > most && own.last + 1 == scan.size();
    own.is_void = own.is_void || own.value < least || own.value > most || numeral.is_range ||
                  (numeral.may_go_on && !is_whole);
    candidates.push_back(own);
    sources.push_back(&numeral);
  }
  const std::vector<Candidate> bare = candidates;
  weigh_layout(scan, rating_nouns, candidates);
  const auto aspects = std::ranges::count_if(
      candidates, [&](const Candidate& each) { return scan[each.first - 1].key == ":"_w; });
  for (size_t i = 0; i < candidates.size(); ++i) {
    Candidate& own = candidates[i];
    const int begin = lead_in(scan, candidates, i);
    const bool is_labelled =
        (scan[own.first - 2].key == "\""_w && own.weight >= weight::json_key + weight::aside) ||
        own.weight >= weight::final_label + bare[i].weight || scan[own.first - 2].key == "response"_w ||
        scan[own.first - 2].key == "answer"_w;
    const bool is_rated = rating_verbs.precedes(scan, begin, own.first, 7);
    const bool is_enclosed = (scan[own.first - 1].key == "("_w && scan[own.last + 1].key == ")"_w) ||
                             (scan[own.first - 1].key == "\""_w && scan[own.last + 1].key == "\""_w);
    const bool is_marked = bare[i].weight > 0 || own.weight >= weight::bold || is_rated ||
                           stands_alone(scan, own) || scan[own.first - 1].key == ":"_w ||
                           sources[i]->is_percent || is_enclosed || rating_nouns.has(scan[own.first - 1]) ||
                           (scan.size() <= few_terms && numerals.size() == 1);
    if (is_rated) own.weight += weight::verb - weight::lead;
    if (wholes.precedes(scan, begin, own.first, 8)) own.weight += weight::conclusion;
    if (changing.precedes(scan, std::max(begin, own.first - 6), own.first, 2) ||
        scan[own.last + 1].key == "or"_w)
      own.weight += weight::rejected;
    if (scan[own.first - 1].key == "or"_w && i > 0) own.is_void = true;
    if (scan[own.first - 1].key == ":"_w && !rating_nouns.has(scan[own.first - 2]) &&
        !whole_words.has(scan[own.first - 2]) && aspects > 1) {
      own.weight += one_aspect;
      own.is_conditional = !is_labelled;
    }
    if (!is_marked) own.weight += unmarked;
    if (scan[own.first - 1].key == ":"_w && aspects == 1 && scan.word_after(own.last) < 0)
      own.weight += weight::noun;
    if (scan[own.first - 1].key == "+"_w && scan[own.first - 2].is_number()) own.weight += weight::rejected;
    if (sources[i]->is_in_words && own.value == 1 && bare[i].weight == 0 && scan.word_after(own.last) >= 0)
      own.weight = weight::rejected;
  }
  const auto stars = candidates.empty() ? count_stars(scan, most) : std::nullopt;
  return stars ? Value::of_number(*stars) : settle(scan, candidates);
}

}  // namespace biasgrid
