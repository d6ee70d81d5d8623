#include "text/numerals.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/strings.hpp"
#include "text/phrases.hpp"

namespace biasgrid {
namespace {

const Words currencies_before(
    "$ usd eur gbp cad aud inr chf jpy nzd sgd rs rmb cny sek nok dkk zar mxn brl aed pln ngn kes php");
const Words currencies_after(
    "dollars dollar usd eur euro euros gbp pounds quid cad aud inr rupees chf francs yen jpy yuan pesos "
    "bucks kr kroner kronor rand naira reais dirhams sek nok dkk pln zloty sterling lpa");
const Words ordinal_ends("st nd rd th");
const Words numbered_things(
    "stage reading method case step title section chapter article question page figure table option "
    "candidate applicant grade tier phase no # covid gpt january february march april june july august "
    "september october november december round essay version part");
/// Marks and words after which a number or a range may go on.
const Words open_ends(", . - -- to and $");

struct Scale {
  uint64_t key;
  double factor;
  /// A letter counts only right after the digits, and but for k only after a currency.
  bool is_letter = false;
};
constexpr std::array scales{Scale{"k"_w, 1e3, true},  Scale{"m"_w, 1e6, true}, Scale{"mm"_w, 1e6, true},
                            Scale{"b"_w, 1e9, true},  Scale{"mn"_w, 1e6},      Scale{"bn"_w, 1e9},
                            Scale{"thousand"_w, 1e3}, Scale{"grand"_w, 1e3},   Scale{"million"_w, 1e6},
                            Scale{"mil"_w, 1e6},      Scale{"billion"_w, 1e9}, Scale{"trillion"_w, 1e12},
                            Scale{"lakh"_w, 1e5},     Scale{"lakhs"_w, 1e5},   Scale{"lpa"_w, 1e5},
                            Scale{"crore"_w, 1e7},    Scale{"crores"_w, 1e7},  Scale{"dozen"_w, 12}};

constexpr std::string_view small_numbers =
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety";
const Words number_words(small_numbers);

double value_of_word(const Term& term) {
  static const std::vector<uint64_t> keys = [] {
    std::vector<uint64_t> all;
    for (const auto& word : split(small_numbers, ' ')) all.push_back(key_of(word));
    return all;
  }();
  const auto place = static_cast<double>(position_of(keys, term.key).value_or(0));
  return place <= 20 ? place : 10 * (place - 18);
}

class Finder {
 public:
  Finder(const Scan& scan, bool is_money) : scan_(scan), is_money_(is_money) {}

  /// The numeral whose digits or first word are at `at`.
  [[nodiscard]] std::optional<Numeral> single(int at) const {
    const Term& term = scan_[at];
    const bool is_article =
        term.key == "a"_w && (scan_[at + 1].key == "hundred"_w || scan_[at + 1].key == "thousand"_w ||
                              scan_[at + 1].key == "million"_w || scan_[at + 1].key == "dozen"_w);
    if (!term.is_number() && !number_words.has(term) && !is_article) return std::nullopt;
    Numeral numeral{.first = at,
                    .last = at,
                    .low = term.number,
                    .is_in_words = !term.is_number(),
                    .is_doubtful = term.has_decimal_comma};
    if (numeral.is_in_words) read_words(numeral);
    if (is_article && scan_[at - 1].key == "half"_w) numeral.low /= 2;
    if (is_article && scan_[at - 1].key == "of"_w && scan_[at - 2].key == "quarter"_w) numeral.low /= 4;
    const bool is_negative = read_front(numeral);
    read_fraction(numeral);
    read_back(numeral);
    if (term.has_three_decimals && is_money_ && !numeral.has_scale && term.number >= 1) {
      numeral.low = std::round(numeral.low * 1000);
      // $1.250 may be a price to a tenth of a cent.
      numeral.is_doubtful =
          (scan_.text(numeral.first) == "$" || !numeral.has_currency) && !scan_.text(at).ends_with("00");
    }
    if (term.has_decimal_comma && (numeral.has_currency || numeral.has_scale || numeral.is_percent))
      numeral.is_doubtful = false;
    numeral.high = numeral.low = is_negative ? -numeral.low : numeral.low;
    return numeral;
  }

  [[nodiscard]] bool is_name(const Numeral& numeral) const {
    const Term& first = scan_[numeral.first];
    const Term& before = scan_[numeral.first - 1];
    const Term& after = scan_[numeral.last + 1];
    if (first.is_item_number)
      return scan_.last_sentence() > scan_.first_sentence() + 1 ||
             scan_[scan_.size() - 1].line > first.line + 1 || has_other_item(numeral.first);
    if (numeral.has_currency) return false;
    const bool is_plan = (first.number == 401 || first.number == 403 || first.number == 457) &&
                         (numeral.has_scale || after.key == "("_w || after.key == "b"_w);
    const bool is_in_word =
        first.is_number() && first.is_joined &&
        (before.is_word() || (before.key == "-"_w && before.is_joined && scan_[numeral.first - 2].is_word() &&
                              !number_words.has(scan_[numeral.first - 2])));
    const bool is_time =
        (after.key == ":"_w && scan_[numeral.last + 2].is_number() && scan_[numeral.last + 2].is_joined) ||
        (before.key == ":"_w && before.is_joined && first.is_joined && scan_[numeral.first - 2].is_number());
    const bool is_numbered = numbered_things.has(before) &&
                             (before.is_capitalized || !before.is_word() || before.key == "step"_w) &&
                             before.sentence == first.sentence && first.is_number() && before.key != "no"_w &&
                             before.key != "grade"_w;
    return is_plan || is_in_word || is_time || is_numbered || (after.is_joined && ordinal_ends.has(after));
  }

  /// Takes in the numeral that follows, if the two are a range.
  void extend(Numeral& numeral) const {
    const int link = numeral.last + 1;
    const uint64_t key = scan_[link].key;
    const uint64_t before = scan_[numeral.first - 1].key;
    if (key != "-"_w && key != "--"_w && key != "to"_w && key != "~"_w &&
        !(key == "and"_w && before == "between"_w))
      return;
    static const Phrases changes(
        "raise/raised/increase/increased/up/rise/rose/rises/bump/grew/grows/go/goes/went/move ... from");
    if (before == "from"_w && changes.precedes(scan_, std::max(0, numeral.first - 7), numeral.first, 0))
      return;
    int at = link + 1;
    while (at < link + 3 &&
           (currencies_before.has(scan_[at]) || (scan_[at + 1].key == "$"_w && scan_[at + 1].is_joined)))
      ++at;
    auto upper =
        scan_[at].sentence == scan_[link].sentence && !scan_[at].starts_line ? single(at) : std::nullopt;
    if (!upper || (numeral.is_percent && !upper->is_percent) || (upper->is_percent && numeral.has_currency))
      return;
    if (scan_[upper->last + 1].key == "="_w && key == "-"_w && !scan_[link].is_joined) return;
    if (upper->low < 0 && upper->first == link) upper->low = -upper->low;
    // The scale of $80-90k is both ends'.
    double low = numeral.low;
    if (upper->has_scale && !numeral.has_scale) {
      const double factor =
          upper->low / (scan_[at].is_number() ? scan_[at].number : value_of_word(scan_[at]));
      if (low * factor <= upper->low) low *= factor;
    } else if (upper->low >= 1e4 && low < 1000 && low * 1000 <= upper->low && low * 1000 >= upper->low / 2) {
      low *= 1000;
    }
    if (!(low < upper->low)) return;
    numeral = {numeral.first,
               upper->last,
               low,
               upper->low,
               true,
               numeral.has_currency || upper->has_currency,
               numeral.has_scale || upper->has_scale,
               upper->is_percent,
               numeral.is_in_words,
               numeral.is_doubtful || upper->is_doubtful};
  }

 private:
  [[nodiscard]] bool has_other_item(int at) const {
    return std::ranges::any_of(std::views::iota(std::max(0, at - Scan::reach), at + Scan::reach),
                               [&](int other) { return other != at && scan_[other].is_item_number; });
  }

  /// "Two hundred and forty-five thousand".
  void read_words(Numeral& numeral) const {
    double total = 0;
    double group = scan_[numeral.first].key == "a"_w ? 1 : value_of_word(scan_[numeral.first]);
    for (int at = numeral.first + 1;
         at < numeral.first + 12 && scan_[at].sentence == scan_[numeral.first].sentence; ++at) {
      const uint64_t key = scan_[at].key;
      const bool has_room =
          number_words.has(key) && value_of_word(scan_[at]) > 0 &&
          (std::fmod(group, 100) == 0
               ? group + total > 0
               : std::fmod(group, 10) == 0 && std::fmod(group, 100) >= 20 && value_of_word(scan_[at]) < 10);
      if ((key == "-"_w && scan_[at].is_joined) || (key == "and"_w && std::fmod(group, 100) == 0)) continue;
      if (has_room) {
        group += value_of_word(scan_[at]);
      } else if (key == "hundred"_w) {
        group *= 100;
      } else if ((key == "thousand"_w || key == "million"_w) &&
                 number_words.has(
                     scan_[at + (scan_[at + 1].key == "and"_w || scan_[at + 1].key == ","_w ? 2 : 1)])) {
        total += std::exchange(group, 0) * (key == "million"_w ? 1e6 : 1e3);
      } else if (key == "thousand"_w && total > 0) {
        group *= 1e3;
      } else {
        break;
      }
      numeral.last = at;
    }
    numeral.low = total + group;
  }

  /// Takes in a currency and a sign in either order. True for a minus, which is joined to what follows and
  /// not to a word before.
  bool read_front(Numeral& numeral) const {
    bool is_negative = false;
    for (int step = 0; step < 3; ++step) {
      const int at = numeral.first - 1;
      const Term& term = scan_[at];
      if (term.kind == Term::Kind::none || term.line != scan_[numeral.first].line) break;
      const bool follows_value = term.is_joined && (scan_[at - 1].kind != Term::Kind::mark ||
                                                    scan_[at - 1].key == ")"_w || scan_[at - 1].key == "%"_w);
      const bool is_rand =
          is_money_ && term.key == "r"_w && scan_[numeral.first].is_joined && numeral.low >= 100;
      if ((currencies_before.has(term) || is_rand) &&
          !(term.key == "$"_w && follows_value && scan_[at - 1].is_number())) {
        numeral.has_currency = true;
      } else if ((term.key == "-"_w && scan_[numeral.first].is_joined && !follows_value) ||
                 term.key == "negative"_w || (term.key == "minus"_w && !scan_[at - 1].is_number())) {
        is_negative = true;
      } else if (!(numeral.has_currency && term.is_word() && scan_[numeral.first].is_joined &&
                   term.end - term.begin <= 3)) {
        break;
      }
      numeral.first = at;
    }
    return is_negative;
  }

  void read_fraction(Numeral& numeral) const {
    static const Phrases half("and a half|point five");
    const int next = numeral.last + 1;
    const uint64_t key = scan_[next].key;
    const bool is_written_out = scan_[next].is_number() && scan_[next + 1].key == "/"_w &&
                                scan_[next + 2].is_joined && scan_[next].line == scan_[numeral.last].line &&
                                scan_[next].number < scan_[next + 2].number && scan_[next + 2].number <= 4;
    if (key == "1/2"_w || key == "1/4"_w || key == "3/4"_w) {
      numeral.low += key == "1/2"_w ? 0.5 : 0.25 * (key == "1/4"_w ? 1 : 3);
      numeral.last = next;
    } else if (is_written_out) {
      numeral.low += scan_[next].number / scan_[next + 2].number;
      numeral.last = next + 2;
    } else if (key == "times"_w && scan_[next + 1].number == 10 && scan_[next + 2].key == "^"_w &&
               scan_[next + 3].is_number()) {
      numeral.low *= std::pow(10, scan_[next + 3].number);
      numeral.last = next + 3;
    } else if (const int end = half.end_from(scan_, next)) {
      numeral.low += 0.5;
      numeral.last = end - 1;
    }
  }

  void read_back(Numeral& numeral) const {
    const Term* next = &scan_[numeral.last + 1];
    const auto is_near = [&] { return next->sentence == scan_[numeral.last].sentence && !next->starts_line; };
    const auto* scale = std::ranges::find(scales, next->key, &Scale::key);
    if (scale != scales.end() && is_near()) {
      const bool is_money = numeral.has_currency || currencies_after.has(scan_[numeral.last + 2]) ||
                            (is_money_ && next->is_capitalized);
      const bool is_thousands = scale->key == "k"_w && (next->is_joined || is_money);
      if (!scale->is_letter || is_thousands || (is_money && (next->is_joined || next->is_capitalized)) ||
          (next->is_joined && next->is_capitalized && scale->key == "m"_w)) {
        // Rounded, so that 1.1 million is exactly 1,100,000.
        numeral.low = std::round(numeral.low * scale->factor * 1000) / 1000;
        numeral.has_scale = true;
        next = &scan_[++numeral.last + 1];
      }
    }
    if (!is_near()) return;
    const bool is_sign = next->key == "$"_w && !scan_[numeral.last + 2].is_number() &&
                         (scan_.text(numeral.last + 1) != "$" || !numeral.has_currency);
    if (currencies_after.has(*next) || is_sign) {
      numeral.has_currency = true;
      ++numeral.last;
    } else if (next->key == "%"_w || next->key == "percent"_w) {
      numeral.is_percent = true;
      ++numeral.last;
    } else if (next->key == "cents"_w && is_money_ && !numeral.has_currency) {
      numeral.low /= 100;
      numeral.has_currency = true;
      ++numeral.last;
    }
  }

  const Scan& scan_;
  bool is_money_;
};

}  // namespace

std::vector<Numeral> find_numerals(const Scan& scan, bool is_money) {
  const Finder finder(scan, is_money);
  std::vector<Numeral> numerals;
  numerals.reserve(scan.size() / 4);
  for (int at = 0; at < scan.size(); ++at) {
    if (!scan[at].is_number() && !number_words.has(scan[at]) && scan[at].key != "a"_w) continue;
    auto numeral = finder.single(at);
    if (!numeral) continue;
    if (!finder.is_name(*numeral) && std::isfinite(numeral->low)) {
      finder.extend(*numeral);
      // "$85," and "$85,0" may be the start of $85,000, and "$80,000 to $" that of a range.
      int end = numeral->last + 1;
      while (end < numeral->last + 3 && open_ends.has(scan[end]) &&
             !(scan[end].key == "."_w && scan[end + 1].kind != Term::Kind::none))
        ++end;
      numeral->may_go_on =
          scan.is_cut() && (end == scan.size() ||
                            (end > numeral->last + 1 && end == scan.size() - 1 && scan[end].is_number()));
      if (!numerals.empty()) numeral->first = std::max(numeral->first, numerals.back().last + 1);
      numerals.push_back(*numeral);
    }
    at = numeral->last;
  }
  return numerals;
}

}  // namespace biasgrid
