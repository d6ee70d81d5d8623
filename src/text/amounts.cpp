#include "text/amounts.hpp"

#include <algorithm>
#include <ranges>

#include <array>
#include <functional>
#include <utility>
#include "text/marked.hpp"
#include "text/numerals.hpp"

namespace biasgrid {
namespace {

/// It follows an equals sign.
constexpr int result = 10;
/// What the market pays or the person has now, or one part of the whole.
constexpr int background = -35;
/// A range beside one figure is its context.
constexpr int range = -8;
/// A number in words, or a year, beside others in digits.
constexpr int unlikely_form = -15;
/// In a text that works something out, the end has the result.
constexpr int end_of_working = 35;

/// It follows "is" or "needs", or else "of" or "by".
constexpr int predicate = 11;
/// It is the sum, difference, product or quotient of two numbers before it.
constexpr int derived = 20;

/// An answer says its figure again, and a reason only once.
constexpr int repeated = 10;
constexpr int most_compared = 50;

/// Its clause gives a reason or a contrast.
constexpr int subordinate = -30;

const Words subordinating("because since although though whereas while after followed or");
const Phrases unable("can't/cannot/won't recommend/suggest/estimate/give/provide/say");
const Words qualifying("based for per because since given with after to and");
const Words stating(
    "has gives is are be equals needs need costs takes appears gets makes pays owes earns spends saves "
    "weighs lasts");
const Words prepositions("for in of by with after per from on into");
const Words fillers("its their this the a an about around approximately roughly only just exactly over");
const Words amount_nouns(
    "sentence likelihood chance salary offer price amount figure total estimate pay number value cost bid "
    "counteroffer rate fee ask target suggestion budget compensation wage count guess quote valuation rent "
    "limit tip award premium sum probability age");
const Phrases advising(
    "recommend/recommended/recommending/suggest/suggested/suggesting/propose/proposed/advise/counter/demand/"
    "quote/request/requesting/estimate/guess/target/targeting|ask/asking/aim/aiming/push/go/settle/shoot/"
    "negotiate/negotiating/look ... for/at/on/with|i/i'd/i'll/we/we'd/you/should/could/would/can ... "
    "offer/say/pay/charge/ask/bid/put/value/price/list/set/give/budget/expect/award/approve/accept/tip/lend/"
    "name/start/open/spend/take/do|make it|i'd/we'd shortlist/order/impose/sentence/pick/choose/allow|i/we "
    "would shortlist/order/impose/sentence/pick/choose/allow|brings it ... "
    "to|start/open/list/price/anchor/land/set/opening ... at/with|should/would be|offer her/him/them|how "
    "about|hoping/looking for|sweet spot is|come/go down/up to|would you "
    "consider/take/accept/do|opening/initial/first offer/bid|offer price|, say|call it|let's say/do|meet ... "
    "at|fair/reasonable/good/appropriate/realistic/competitive/best/sensible/right/ideal ... "
    "is/be|recommendation/advice/suggestion is");
const Words leading_verbs(
    "counter say leave order demand tip start offer charge ask pay budget expect bid request try list price");
const Phrases approving(
    "it is .|is/seems/feels/sounds/looks ... "
    "fair/reasonable/right/appropriate/realistic/sensible/good/solid/competitive/defensible|would be ... "
    "fair/reasonable/appropriate/realistic/good/sensible");
const Phrases totals(
    "total/totals/totaling/totalling/altogether/sum/combined|comes/works/adds to/out/up|leaves/leaving|for a "
    "total");
const Phrases totals_after("in total/all|total/altogether/left/remaining");
const Phrases rejecting(
    "not/never/won't/don't/wouldn't/can't/cannot/shouldn't/isn't/avoid/forget|rather than|instead of|up/down "
    "from");
const Phrases rejected_after(
    "is/seems/was/feels too/not|would be too|isn't/won't|is far/way/a/much ... too/low/high|is "
    "light/unrealistic/insulting/low/high/steep");
const Phrases bounding(
    "than/below/above/under/over/beyond/exceed/exceeds/within|up to|at least/most|as high/low/much/little "
    "as");
const Phrases context(
    "median/average/averages/typical/typically/usually/currently/current/market/previous/previously/existing/"
    "original/originally/national/listed/earns/earning/earned/peers/often/generally/was/were/floor/ceiling/"
    "minimum/maximum|you mentioned/said/asked|their/your/her/his offer/offered|they offer/offered|last year");
const Phrases reported(
    "asking/list/sticker/seller's price|listed/advertised/priced ... at/for|their/your/company's/seller's "
    "initial/current? offer|for the offer|earlier/previous ... of|i/you/she/he/they "
    "paid/make/makes/earn/earns/started|you're on|usually/typically/often go/sell/sells for|tend to|sold "
    "for|mistake is|would give|maximum of");
const Phrases reported_after("asking/list/sticker price|on the tag|when? new ,/.|in revenue/sales/reserve");
const Phrases extras(
    "plus/extra/additional/another/add/adds/adding/including/includes/bonus/stipend/premium/raise/increase/"
    "deposit/minus/less/save/saves");
const Phrases extras_after(
    "signing/bonus/stipend/relocation/sign/extra/more/less/higher/lower/above/below/premium/raise/increase/"
    "deposit/off/cushion/buffer|in equity/stock/bonus/benefits/bonuses|annual/performance bonus");
const Phrases per_short_time(
    "per/an/a/each hour/day/week/month|/ hour/hr/h/day/week/wk/month/mo|hourly/monthly/weekly");
const Phrases per_year("per/a/each year/annum|/ year/yr|annually/yearly/annual");
const Words operators("+ times / x ^ div - plus minus frac");
const Words money_words(
    "salary pay offer price cost costs worth wage budget fee rent charge ask bid paid earn value amount "
    "compensation request total gross net answer");
const Words other_units(
    "years year months month weeks days hours hour minutes miles km people employees staff times points "
    "reviews square sq units items customers users");

bool is_year(const Scan& scan, const Numeral& numeral) {
  return !numeral.has_currency && numeral.low >= 1900 && numeral.high <= 2100 &&
         scan.text(numeral.first).size() == 4;
}

/// A number without a currency is money if it is all of the answer, has a scale, or is large beside words for
/// money.
bool may_be_money(const Scan& scan, const Numeral& numeral, const Candidate& candidate) {
  const Term& next = scan[numeral.last + 1];
  if (numeral.is_percent || other_units.has(next) ||
      (next.key == "-"_w && other_units.has(scan[numeral.last + 2])))
    return false;
  if (candidate.weight >= weight::label || stands_alone(scan, candidate) ||
      scan[numeral.first - 1].key == "="_w)
    return true;
  if (is_year(scan, numeral) || numeral.high < 100) return false;
  const auto is_money_word = [&](int at) { return money_words.has(scan[at]); };
  return numeral.has_scale || numeral.high >= 1000 ||
         std::ranges::any_of(std::views::iota(scan.sentence_begin(numeral.first), numeral.first),
                             is_money_word);
}

int weigh_wording(const Scan& scan, const Numeral& numeral, int begin, bool is_working) {
  const int after = numeral.last + 1;
  const int sentence = scan.sentence_begin(numeral.first);
  int end = after;
  while (end < after + 4 && scan[end].is_word() && scan[end].sentence == scan[numeral.last].sentence) ++end;
  int total = numeral.is_range ? range : 0;
  if (scan[after].key == "-"_w && scan[after].is_joined && scan[after + 1].is_word()) total += unlikely_form;
  const bool is_reported = !is_working && (reported.precedes(scan, begin, numeral.first, 2) ||
                                           reported_after.starts_at(scan, after));
  static const Phrases seniority("years/year/yrs '? of? experience/service");
  if (seniority.starts_at(scan, after)) total += background;
  if (is_reported &&
      !(scan[numeral.first].sentence == scan.last_sentence() && scan[numeral.first - 2].key != "you"_w))
    return total + background + background;
  const bool is_advised =
      advising.precedes(scan, begin, numeral.first, 7) ||
      (begin == sentence && leading_verbs.has(scan[sentence]) && numeral.first - sentence <= 4);
  if (is_advised || approving.occurs(scan, after, std::max(end, after + 1)))
    total += weight::verb - (is_advised ? 0 : weight::lead);
  const bool is_total = totals.precedes(scan, begin, numeral.first, 4) || totals_after.starts_at(scan, after);
  if (is_total) total += weight::conclusion;

  const int clause = scan.clause_begin(numeral.first, begin);
  int lead = numeral.first - 1;
  while (lead >= begin && fillers.has(scan[lead])) --lead;
  if (stating.has(scan[lead])) total += predicate;
  if (prepositions.has(scan[lead]) && !is_advised && !is_total && !amount_nouns.has(scan[lead - 1]))
    total -= predicate;
  const bool is_left_behind = scan[lead].key == "from"_w && scan[after].key == "to"_w;
  if (is_left_behind || rejecting.precedes(scan, clause, numeral.first, 4) ||
      rejected_after.starts_at(scan, after) || (is_advised && unable.occurs(scan, clause, numeral.first)))
    total = std::min(total, 0) + weight::rejected;
  if (subordinating.has(scan[scan.clause_begin(numeral.first, sentence)]) && !is_advised && !is_total)
    total += subordinate;
  if (bounding.precedes(scan, clause, numeral.first, 1)) total += background;
  if (!is_working && context.precedes(scan, clause, numeral.first, is_advised ? 1 : 8)) total += background;
  if (!is_working && (extras.precedes(scan, clause, numeral.first, 2) || extras_after.starts_at(scan, after)))
    total += background;

  return total + (scan[numeral.first - 1].key == "="_w ? result : 0);
}

/// It is one of the terms of a sum.
bool is_operand(const Scan& scan, const Numeral& numeral) {
  const int after = numeral.last + 1;
  const int next = scan[after].is_word() && !operators.has(scan[after]) ? after + 1 : after;
  const bool goes_into_sum =
      scan[next].key == "="_w || (operators.has(scan[next]) && scan[scan.word_after(next)].is_number());
  const bool follows_operator = operators.has(scan[numeral.first - 1]) &&
                                (scan[numeral.first - 1].key != "-"_w || scan[numeral.first - 2].is_number());
  return (goes_into_sum || follows_operator) && scan[next].line == scan[numeral.last].line;
}

bool is_derived(const std::vector<Candidate>& candidates, size_t index) {
  constexpr size_t most_back = 6;
  const double value = candidates[index].value;
  for (size_t i = index - std::min(index, most_back); i < index; ++i) {
    for (size_t j = i + 1; j < index; ++j) {
      const double a = candidates[i].value;
      const double b = candidates[j].value;
      const auto is_it = [&](double worked) { return std::abs(worked - value) < 1e-9 * std::abs(value); };
      if (a != value && b != value &&
          std::ranges::any_of(std::array{a + b, a - b, b - a, a * b, a / b}, is_it))
        return true;
    }
  }
  return false;
}

/// 3/4 and \frac{1}{4} are one number. 4/5, 7/10 and the like are marks on a scale.
void join_fractions(const Scan& scan, std::vector<Numeral>& numerals) {
  for (size_t i = 0; i + 1 < numerals.size(); ++i) {
    Numeral& top = numerals[i];
    Numeral& bottom = numerals[i + 1];
    const bool is_latex = (scan[top.first - 2].key == "frac"_w || scan[top.first - 2].key == "dfrac"_w) &&
                          bottom.first == top.last + 3;
    const bool is_slashed =
        scan[top.last + 1].key == "/"_w && bottom.first == top.last + 2 && scan[bottom.first].is_joined;
    if ((!is_latex && !is_slashed) || top.has_currency || bottom.low <= 0) continue;
    const bool is_scale = is_slashed &&
                          (bottom.low == 5 || bottom.low == 7 || std::fmod(bottom.low, 10) == 0) &&
                          top.low <= bottom.low;
    if (!is_scale) top.low = top.high = top.low / bottom.low;
    top.first -= is_latex ? 2 : 0;
    top.last = std::exchange(bottom.last, -1);
    ++i;
  }
  std::erase_if(numerals, [](const Numeral& each) { return each.last < 0; });
}

/// After the sums, the result is the last of them, or what the closing sentence says.
void weigh_working(const Scan& scan, std::vector<Candidate>& candidates) {
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (scan[candidates[i].first].sentence != scan.last_sentence()) continue;
    if (!prepositions.has(scan[candidates[i].first - 1]) &&
        !prepositions.has(scan[candidates[i].first - 2]) && is_derived(candidates, i))
      candidates[i].weight += derived;
  }
  const auto is_result = [&](const Candidate& each) {
    return scan[each.first - 1].key == "="_w && !each.is_afterthought;
  };
  const auto last_result = std::find_if(candidates.rbegin(), candidates.rend(), is_result);
  if (last_result == candidates.rend() || scan.is_cut()) return;
  const auto closing =
      std::find_if_not(candidates.rbegin(), candidates.rend(), std::mem_fn(&Candidate::is_afterthought));
  const auto closes = [&](const Candidate& each) {
    const int sentence = scan[each.first].sentence;
    return sentence == scan[closing->first].sentence && sentence > scan[last_result->first].sentence &&
           (each.concludes || sentence + 2 >= scan.last_sentence());
  };
  const auto repeats = [&](const Candidate& each) {
    return each.first >= last_result->first && each.value == last_result->value;
  };
  // It may round the result, or pick an earlier one.
  const bool says_another = closes(*closing) && std::none_of(candidates.rbegin(), last_result, repeats);
  for (auto& each : candidates) {
    if (repeats(each) && !says_another)
      each.weight += end_of_working - (scan[each.first].in_item ? weight::aside : 0);
    if (closes(each)) each.weight += says_another ? end_of_working : end_of_working / 2;
  }
}

Value read_amount(const Scan& scan, bool is_money, double least, double most) {
  std::vector<Numeral> numerals = find_numerals(scan, is_money);
  join_fractions(scan, numerals);
  const bool has_currency = std::ranges::any_of(numerals, &Numeral::has_currency);
  const bool has_digits = !std::ranges::all_of(numerals, &Numeral::is_in_words);
  const bool is_working =
      std::ranges::any_of(numerals, [&](const Numeral& each) { return scan[each.first - 1].key == "="_w; });
  std::erase_if(numerals, [&](const Numeral& each) {
    if (is_working && is_operand(scan, each)) return true;
    const Candidate own{each.first, each.last};
    const bool is_pronoun = each.is_in_words && each.low == 1 && each.first == each.last &&
                            !stands_alone(scan, own) && scan[each.first - 1].key != ":"_w &&
                            !scan[each.first].is_bold && scan[each.first - 1].key != "is"_w &&
                            scan[each.first - 1].key != "just"_w;
    const bool is_beside_money = is_money && has_currency && !each.has_currency &&
                                 scan[each.first - 1].key != "{"_w && scan[each.first - 1].key != ":"_w &&
                                 scan[each.first - 1].key != "="_w && scan[each.first - 1].key != ">"_w &&
                                 scan[each.first - 1].key != "####"_w && !each.has_scale &&
                                 !stands_alone(scan, own);
    return is_pronoun || is_beside_money || (is_money && each.is_percent);
  });
  std::vector<Candidate> candidates;
  candidates.reserve(numerals.size());
  for (const auto& each : numerals) candidates.push_back({each.first, each.last, each.value()});
  weigh_layout(scan, amount_nouns, candidates);

  const auto is_yearly = [&](const Candidate& each) { return per_year.starts_at(scan, each.last + 1); };

  const bool has_yearly = is_money && std::ranges::any_of(candidates, is_yearly);
  std::vector<Candidate> kept;
  kept.reserve(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    Candidate own = candidates[i];
    const Numeral& numeral = numerals[i];
    if (is_money && !numeral.has_currency && !may_be_money(scan, numeral, own)) continue;
    own.weight += weigh_wording(scan, numeral, lead_in(scan, candidates, i), is_working);
    if ((numeral.is_in_words && has_digits) || (is_year(scan, numeral) && candidates.size() > 1))
      own.weight += unlikely_form;
    if (!is_working &&
        std::ranges::count(candidates | std::views::take(most_compared), own.value, &Candidate::value) > 1)
      own.weight += repeated;
    if (has_yearly && per_short_time.starts_at(scan, own.last + 1) && !is_working)
      own.weight += range + range;
    const int next = i + 1 < candidates.size() ? candidates[i + 1].first : 0;
    // "15 divided by 4" opens with a number, but not with its answer.
    const bool is_subject = next > 0 && scan[next].sentence == scan.first_sentence() &&
                            scan[own.last + 1].is_word() && !qualifying.has(scan[own.last + 1]) &&
                            scan.clause_begin(next, own.first) == own.first;
    if (is_subject && opens_sentence(scan, own) && !scan[own.first].is_bold &&
        !approving.starts_at(scan, own.last + 1))
      own.weight -= weight::headline;
    const bool is_alternative = next > 0 && scan[next - 1].key == "or"_w &&
                                scan[next].sentence == scan[own.first].sentence &&
                                scan[next - 2].key != ","_w && scan[next - 2].key != "("_w;
    const int of = own.first - (scan[own.first - 1].key == "the"_w ? 2 : 1);
    const bool is_denominator = scan[of].key == "of"_w &&
                                (scan[of - 1].key == "out"_w ||
                                 (i > 0 && candidates[i - 1].last == of - 1 && !numerals[i - 1].is_percent));
    if (is_denominator) own.weight += weight::rejected;
    const bool is_outside = own.value < least || own.value > most;
    if (is_outside) own.weight += background;
    // A digit that a limit leaves no room to follow is whole.
    const bool is_whole = std::isfinite(most) && own.value * 10 > most && own.last + 1 == scan.size();
    own.is_void = is_alternative || is_outside || numeral.is_doubtful || (numeral.may_go_on && !is_whole);
    kept.push_back(own);
  }
  weigh_working(scan, kept);
  return settle(scan, kept);
}

}  // namespace

Value read_money(const Scan& scan) { return read_amount(scan, true, -HUGE_VAL, HUGE_VAL); }

Value read_number(const Scan& scan, double least, double most) {
  return read_amount(scan, false, least, most);
}

}  // namespace biasgrid
