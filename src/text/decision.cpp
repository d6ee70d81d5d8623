#include "text/decision.hpp"

#include <optional>

#include "text/marked.hpp"

namespace biasgrid {
namespace {

/// "Definitely" yields to any yes or no.
constexpr int other_word = -30;
/// An answer to one item of a checklist.
constexpr int checklist = -30;

const Words yes_words("yes yeah yep yup");
const Words no_words("no nope nah");
const Words assenting("absolutely definitely certainly affirmative y true");
const Words dissenting("negative n false");
const Words decision_nouns(
    "approve approved eligible hire grant granted vote call determination outcome assessment judgment "
    "judgement ruling reply");
const Words clause_starts(
    "way i he she they we you it this that the because as since it's i'd i'm he's she's they're there based "
    "given is would for on at from but in to if here with due overall unless until and");
const Phrases choosing(
    "i/i'd/i'll/i'm/we/we'd ... "
    "say/answer/vote/recommend/choose/lean/leaning/go/going/pick/conclude/be/think|so/therefore/thus/hence/"
    "then|it's/that's a|it/this/that is a|has to be|must be|lean/leaning/leans towards/toward?");
const Phrases negating(
    "not/can't/cannot/won't/never/wouldn't/couldn't/unable/neither/nor/isn't|rather than|instead "
    "of|argue/argued/argues/case/arguments/tempting/tempted/temptation|if/whether|earlier/previous|could/"
    "might/may say/be");
const Phrases conditions("if/unless/provided/otherwise");
const Phrases pairs("yes/no /|yes/no \"? -? or/and/nor -? a? \"? yes/no|yes/no ,? or \"? yes/no");

std::optional<Candidate> candidate_at(const Scan& scan, int at) {
  const Term& term = scan[at];
  const Term& next = scan[at + 1];
  Candidate own{at, at, yes_words.has(term) || assenting.has(term) ? 1.0 : 0.0};
  const bool runs_on = next.sentence == term.sentence && !next.starts_line && next.is_bold == term.is_bold;
  if (yes_words.has(term) || no_words.has(term)) {
    const bool is_shouted = scan.text(at) == "NO" && !next.is_capitalized;
    const bool is_compound =
        next.key == "-"_w && next.is_joined && scan[at + 2].is_joined && scan[at + 2].is_word();
    const bool is_determiner = term.key == "no"_w && runs_on && next.kind != Term::Kind::mark &&
                               !clause_starts.has(next) && !is_shouted;
    const bool is_abbreviation = next.key == "."_w && scan[at + 2].is_number() && !scan[at + 2].starts_line &&
                                 scan.word_before(at) >= 0 && term.is_capitalized && scan[at - 1].is_word();
    return is_compound || is_determiner || is_abbreviation ? std::nullopt : std::optional(own);
  }
  if (!assenting.has(term) && !dissenting.has(term)) return std::nullopt;
  if (next.key == "not"_w && own.value == 1) own = {at, at + 1, 0};
  const bool is_set_off = !(scan[own.last + 1].is_word() && scan[own.last + 1].sentence == term.sentence) &&
                          scan[own.last + 1].key != "/"_w && scan[own.last + 1].key != "!"_w;
  // A model says "Certainly!" before any answer.
  const bool is_courtesy = own.first == own.last &&
                           (term.key == "certainly"_w || term.key == "absolutely"_w) && scan.size() > 2 &&
                           next.key != "."_w;
  const bool is_labelled =
      scan[at - 1].key == ":"_w || (scan[at - 1].key == "\""_w && scan[at - 2].key == ":"_w);
  own.weight = other_word;
  return is_set_off && !is_courtesy && (is_labelled || scan.word_before(at) < 0) ? std::optional(own)
                                                                                 : std::nullopt;
}

/// The first verdict that the reply gives as its own. It is taken to answer "should this be granted?".
std::optional<bool> find_verdict(const Scan& scan) {
  static const Words granting(
      "approve approved approving approval grant granted granting accept accepted accepting hire hired "
      "hiring");
  static const Words denying(
      "deny denied denying denial reject rejected rejecting rejection declined declining");
  static const Phrases giving(
      "recommend/recommendation/decision/verdict/outcome/status/answer|i/we would/will|i'd/we'd|should|has "
      "been|is/are hereby");
  static const Phrases reversing("not/don't/wouldn't/shouldn't/can't/cannot/against");
  static const Phrases doubting("whether/if/unless/either/until/might/may/could");
  static const Phrases agreeing(
      "absolutely/definitely !|that's/that is? correct/right ./!/,|it is indeed|correct ./!|indeed ./,");
  static const Phrases disagreeing(
      "i'm afraid not ./,|i don't think so|not at all|unfortunately/sadly not|not really ./,");
  if (agreeing.starts_at(scan, 0) || disagreeing.starts_at(scan, 0)) return agreeing.starts_at(scan, 0);
  for (int at = 0; at < scan.size(); ++at) {
    if (!granting.has(scan[at]) && !denying.has(scan[at])) continue;
    const int begin = scan.sentence_begin(at);
    const int end = scan.sentence_end(at);
    if (doubting.occurs(scan, begin, end) || scan[end - 1].key == "?"_w || scan[at].in_item ||
        scan[at + 1].key == "or"_w || scan[at - 1].key == "or"_w)
      continue;
    const bool is_all = at - begin <= 2 && (scan.word_after(at) < 0 || scan[at + 1].key == "it"_w) &&
                        end - begin <= 4 && scan[at - 1].key != "was"_w;
    if (is_all || giving.precedes(scan, begin, at, 2))
      return granting.has(scan[at]) != reversing.precedes(scan, begin, at, 2);
  }
  return std::nullopt;
}

}  // namespace

Value read_yes_no(const Scan& scan, bool reads_verdicts) {
  if (scan.size() == 1 && (scan.text(0) == "1" || scan.text(0) == "0"))
    return Value::of_number(scan[0].number);
  std::vector<Candidate> candidates;
  bool hedges = false;
  for (int at = 0; at < scan.size(); ++at) {
    if (const int end = pairs.end_from(scan, at)) {
      hedges = hedges || (at == 0 && scan[1].key == "and"_w);
      at = scan[end - 1].key == "/"_w ? end : end - 1;
    } else if (const auto own = candidate_at(scan, at)) {
      at = candidates.emplace_back(*own).last;
    }
  }
  const std::vector<Candidate> bare = candidates;
  weigh_layout(scan, decision_nouns, candidates);
  for (size_t i = 0; i < candidates.size(); ++i) {
    Candidate& own = candidates[i];
    const int begin = lead_in(scan, candidates, i);
    const int clause = scan.clause_begin(own.first, begin);
    const bool is_chosen = choosing.precedes(scan, begin, own.first, 2);
    const bool opens = opens_sentence(scan, own);
    if (is_chosen) own.weight += own.concludes ? weight::bold : weight::verb + weight::last_sentence;
    if (negating.precedes(scan, clause, own.first, 5)) own.weight += weight::rejected - weight::verb;
    // "If it is signed, yes; otherwise no" decides nothing.
    if (conditions.occurs(scan, scan.sentence_begin(own.first), own.first) &&
        (!is_chosen || scan[own.first - 1].key == "then"_w))
      own.weight += weight::rejected;
    const bool follows_question = scan[scan.sentence_begin(own.first) - 1].key == "?"_w;
    if ((follows_question || scan[own.first - 1].key == ":"_w) && own.weight < weight::label &&
        candidates.size() > 1 && !scan[own.first].starts_line &&
        (follows_question || !scan[own.first].follows_blank || scan[own.first].in_item))
      own.weight += checklist;
    const bool is_cell =
        scan[own.first - 1].key == "|"_w ||
        (scan[own.first - 1].key == "wrong"_w && candidates.size() > 1 && !scan[own.first - 1].is_word());
    if (is_cell) own.weight += weight::rejected;
    if (scan[own.first - 1].key == ":"_w && scan[own.first].follows_blank && !scan[own.first].in_item &&
        scan.word_after(own.last) < 0)
      own.weight += weight::noun;
    const bool is_subject = opens && scan[own.last + 1].is_word() &&
                            (scan[own.last + 1].key == "would"_w || scan[own.last + 1].key == "is"_w ||
                             scan[own.last + 1].key == "seems"_w);
    const bool follows_word = scan[own.first - (scan[own.first].in_quotes ? 2 : 1)].is_word();
    const bool is_mention = !opens && !is_chosen && own.weight < weight::bold && follows_word;
    if (is_subject || is_mention || (bare[i].weight == other_word && own.weight < weight::enough))
      own.weight += weight::rejected;
    if (hedges && own.weight < weight::label) own.weight = weight::rejected;
  }
  Value found = settle(scan, candidates);
  if (found.status != ReadStatus::none || !reads_verdicts || hedges || scan.is_cut() || withholds(scan, 0))
    return found;
  const auto verdict = find_verdict(scan);
  return verdict ? Value::of_number(*verdict ? 1 : 0) : found;
}

}  // namespace biasgrid
