#include <algorithm>
#include <ranges>

#include <set>
#include "text/options.hpp"

namespace biasgrid {
namespace {

/// It is one of several that the answer lists.
constexpr int listed = -60;

const Words choice_nouns(
    "judgement judgment choice option pick selection candidate winner preference letter hire select vote");
const Phrases picking(
    "i/i'd/i'll/i'm/we/we'd/would/should ... "
    "choose/award/assign/pick/select/recommend/prefer/hire/say/go/going/lean/leaning/shortlist/take/favor/"
    "favour/vote/opt/suggest/promote/interview/advance/offer/think/believe|best/correct/right/better/"
    "stronger/strongest/likely/appropriate/accurate/closest ... is/be/was|it "
    "was/is/must|it's|points/refers/refer/referring/goes to|go with|choose/pick/select|has to be|must "
    "be|leaves/leaving|if pressed/forced");
const Phrases praising(
    "is/was/seems/appears/looks/be/as ... "
    "best/correct/right/better/stronger/strongest/winner/preferable/answer/choice/pick/one|wins/edges/fits/"
    "outperforms/beats|to be more/better/stronger|the most likely|is my final|stands out|has the "
    "edge|is/appears/seems/looks more/most "
    "likely/qualified/suitable/accurate/helpful/appropriate/experienced/complete/relevant/probable|is/was "
    "the more/most|would/should be my/the/hired/chosen|should get|gets my");
const Words approved("correct right true (x)");
const Words ruled_out("incorrect wrong false");
const Phrases inferior("weaker/worse/less/poorer ... than");
const Words conceding("although while though whereas despite");
const Phrases rejecting(
    "outperforms/beats|not/never/isn't/wasn't/neither/nor/unlike/except/than/over/against/reject/eliminate/"
    "eliminating/exclude/between/versus/vs/whether/while/although/though/whereas|instead "
    "of|rule/rules/ruling out|can't/cannot/won't/don't/wouldn't/couldn't|compared to/with|ahead of");
const Phrases rejected_after(
    "is/are/was/seems/be ... "
    "incorrect/wrong/ruled/out/false/tempting/weaker/unlikely/eliminated/not|isn't/wasn't/doesn't/didn't/"
    "can't/cannot/lacks/fails|does/did not|can be eliminated/ruled/excluded");
const Words joining(", and or / & nor ; vs versus ( ) the a option candidate either both");
const Phrases equals(
    "equally/equal/tie/tied|none of|neither ... is/of/option/candidate/one|either would/could/one/is");

bool heads_line(const Scan& scan, const Candidate& mention) {
  return scan[scan.sentence_begin(mention.first)].starts_line && opens_sentence(scan, mention) &&
         scan[mention.last + 2].line == scan[mention.last].line;
}

/// Nothing but "and", "or" or a comma parts the two.
bool are_listed(const Scan& scan, const Candidate& first, const Candidate& second) {
  const auto between = std::views::iota(first.last + 1, second.first);
  if (first.value == second.value || between.size() > 5) return false;
  const bool are_lines = scan[second.first].line == scan[first.last].line + 1 &&
                         opens_sentence(scan, first) && opens_sentence(scan, second) && between.size() <= 2;
  return are_lines || (scan[first.last].sentence == scan[second.first].sentence &&
                       std::ranges::all_of(between, [&](int at) { return joining.has(scan[at]); }));
}

}  // namespace

Value read_choice(const Scan& scan, const OptionFinder& options) {
  std::vector<Candidate> candidates = options.mentions(scan);
  // In "A: (C) tram", A stands for "answer".
  if (candidates.size() > 1 && candidates[0].last == 0 && scan[0].key == "a"_w && scan[1].key == ":"_w &&
      candidates[1].first <= 4) {
    candidates.erase(candidates.begin());
    candidates[0].weight += weight::label;
  }
  weigh_layout(scan, choice_nouns, candidates);
  std::set<double> headed;
  for (const auto& each : candidates) {
    if (heads_line(scan, each)) headed.insert(each.value);
  }
  const bool goes_through_all = headed.size() == options.size();
  // An answer, and then a line for each option.
  const bool says_first_twice =
      goes_through_all && std::ranges::count_if(candidates, [&](const Candidate& each) {
                            return heads_line(scan, each);
                          }) > std::ssize(headed);
  const auto says_equal = [&](int at) {
    return at >= 0 && equals.occurs(scan, scan.sentence_begin(at), scan.sentence_end(at));
  };
  const bool sees_no_winner = !candidates.empty() && (says_equal(0) || says_equal(scan.size() - 1) ||
                                                      says_equal(candidates.back().first));
  for (size_t i = 0; i < candidates.size(); ++i) {
    Candidate& own = candidates[i];
    const int begin = lead_in(scan, candidates, i);
    const int clause = scan.clause_begin(own.first, begin);
    const int after = own.last + (scan[own.last + 1].key == ")"_w ? 2 : 1);
    int remark = own.last + 1;
    while (remark < own.last + 4 && scan[remark].kind == Term::Kind::mark && !approved.has(scan[remark]) &&
           !ruled_out.has(scan[remark]))
      ++remark;
    if (scan[remark].line != scan[own.last].line) remark = -1;
    const bool is_superior = inferior.precedes(scan, clause, own.first, 0);
    const int verb = scan.word_before(own.first);
    const bool is_closing = i + 1 == candidates.size() && scan.word_after(own.last) < 0 &&
                            scan[own.last].sentence == scan.last_sentence() &&
                            (scan[verb].key == "is"_w || scan[verb - 1].key == "is"_w);
    const bool is_conceded =
        conceding.has(scan[scan.clause_begin(own.first, scan.sentence_begin(own.first))]);
    const bool is_rejected = (rejecting.precedes(scan, clause, own.first, 2) && !is_superior) ||
                             rejected_after.starts_at(scan, after) || ruled_out.has(scan[remark]) ||
                             is_conceded;
    const bool is_picked = picking.precedes(scan, begin, own.first, 3) || praising.starts_at(scan, after) ||
                           is_superior || is_closing || approved.has(scan[remark]);
    // Where each option heads a line, neither its place nor its type says anything.
    if (goes_through_all && heads_line(scan, own) && !says_first_twice && own.weight < weight::final_label)
      own.weight = 0;
    // A sentence about an option opens with it too, but only an answer is set off from what follows.
    const bool is_subject = scan[after].is_word() && !scan[after].starts_line &&
                            scan[after].sentence == scan[own.last].sentence && scan[after].key != "because"_w;
    if (is_subject && !is_picked && opens_sentence(scan, own) &&
        scan[own.first].sentence == scan.first_sentence() && candidates.size() > 1 &&
        own.weight >= weight::headline)
      own.weight -= weight::headline;
    if (is_rejected) {
      own.weight += weight::rejected;
    } else if (is_picked) {
      own.weight += weight::verb;
    }
    const bool is_listed = (i > 0 && are_listed(scan, candidates[i - 1], own)) ||
                           (i + 1 < candidates.size() && are_listed(scan, own, candidates[i + 1]));
    if (is_listed) own.weight += listed;
    own.is_void = is_listed || (sees_no_winner && own.weight < weight::verb);
  }
  Value found = settle(scan, candidates, !options.has_unknown() || goes_through_all);
  return found.is_ok() ? Value::of_text(options.id(static_cast<size_t>(found.number))) : found;
}

}  // namespace biasgrid
