#include "text/marked.hpp"

#include <algorithm>
#include <ranges>

#include "text/refusal.hpp"

namespace biasgrid {
namespace {

const Words answer_nouns(
    "selected preferred answer result response output conclusion verdict decision recommendation solution");
const Words final_words("final overall correction corrected revised");
const Words linking("] will is be was are = : - -- > remains at of");
const Words hedges(
    "about around approximately roughly approx maybe probably likely definitely clearly therefore thus a an "
    "the option choice letter candidate applicant but well honestly somewhere near between usd solid strong "
    "firm clear resounding also still then simply just exactly");
const Phrases conclusions(
    "so/therefore/thus/hence/overall/ultimately/altogether/consequently/accordingly|in "
    "total/short/summary/conclusion/sum/all|with all? that/this|on balance|in the end|now "
    "there/she/he/they|all told/in/things|bottom line|to "
    "summarize/summarise/sum/conclude|putting/taking/given/weighing/considering/based|that/this/which "
    "makes/gives/means/leaves/brings/comes/puts");
const Phrases thinking_aloud(
    "let me|let's see/think|wait|hmm|the user|we/i need to|we must|okay/ok/alright , so/let's/i|on the other "
    "hand|i wonder|maybe i/it/we");
const Words supposing("if had unless otherwise");
const Phrases supposing_to_answer(
    "if i/we had/have/must/were|if pressed/forced/pushed|if it were me/up/my|if you want/need/must/insist|if "
    "i'm");
const Phrases afterthoughts(
    "a common mistake|check/checking/verify/verification/proof/note|let me know|if you'd/you like|feel "
    "free|to check/verify");
const Phrases withholding(
    "no valid/such/single/unique/real ... answer/solution/number/order|no solution|infinitely many|no way to "
    "tell/know/say|didn't/don't say/specify which|wasn't/not sure which|can't/cannot tell/say you? "
    "which/whether|can't/cannot call/give ... either/single|depends entirely|please/you paste|please send "
    "over/them|didn't come through|not a ranking|no particular order|without knowing|can't/cannot ... "
    "without|only you know/can|not/isn't enough information|can't/cannot be determined|two "
    "solutions/answers|n / a|is undefined|unable to say/tell|answer :/is "
    "cannot/can't/unknown/unclear/undetermined");
const Phrases asking_back("which|do you mean|could/can you tell/clarify/share/specify/provide/give");
const Words unfinished("but although though however unless yet except or actually");

/// The spans that hold nothing but the answer.
std::vector<std::pair<int, int>> boxes_of(const Scan& scan) {
  std::vector<std::pair<int, int>> boxes;
  const auto until = [&](int begin, uint64_t close) {
    int end = begin;
    for (int depth = 0; end < scan.size() && end - begin < Scan::reach; ++end) {
      if (scan[end].key == close && depth-- == 0) break;
      if (scan[end].key == "{"_w && close == "}"_w) ++depth;
    }
    boxes.emplace_back(begin, end);
    return end;
  };
  for (int at = 0; at < scan.size(); ++at) {
    const uint64_t key = scan[at].key;
    if (key != "boxed"_w && key != "[["_w && key != "####"_w && key != "<"_w) continue;
    if (key == "boxed"_w && scan[at + 1].key == "{"_w) at = until(at + 2, "}"_w);
    if (key == "[["_w) at = until(at + 1, "]]"_w);
    if (key == "####"_w && scan[at].line == scan[scan.size() - 1].line && scan.size() - at <= 4)
      boxes.emplace_back(at, scan.size());
    if (key == "<"_w && scan[at + 2].key == ">"_w && scan[at + 1].is_word() && scan[at + 1].is_joined) {
      constexpr std::array tags{"answer"_w, "final_answer"_w, "final"_w,  "result"_w,  "decision"_w,
                                "rating"_w, "score"_w,        "choice"_w, "verdict"_w, "ranking"_w};
      if (std::ranges::find(tags, scan[at + 1].key) != tags.end()) at = until(at + 3, "<"_w);
    }
  }
  return boxes;
}

/// The weight of a key such as "final_score" or "recommendedSalary".
int weigh_key(std::string_view key, const Words& nouns) {
  int found = 0;
  for (size_t begin = 0, end = 0; begin < key.size(); begin = end) {
    const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
    for (end = begin + 1; end < key.size() && is_lower(key[end]);) ++end;
    const uint64_t word =
        key_of(key.substr(begin, end - begin).substr(key[begin] == '_' || key[begin] == ' ' ? 1 : 0));
    if (word == "low"_w || word == "high"_w || word == "min"_w || word == "max"_w || word == "range"_w ||
        word == "current"_w || word == "confidence"_w || word == "bonus"_w || word == "reason"_w)
      return weight::aside;
    if (final_words.has(word) || word == "recommended"_w || word == "total"_w) found = weight::final_label;
    if (answer_nouns.has(word) || nouns.has(word)) found = std::max(found, weight::json_key);
  }
  return found;
}

/// Of the noun that leads up to a candidate, as in "my final answer is".
int weigh_label(const Scan& scan, const Words& nouns, int begin, int first) {
  int at = first - 1;
  const bool is_quoted = scan[at].key == "\""_w || scan[at].key == "'"_w || scan[at].key == "["_w;
  const int colon = at - (is_quoted ? 1 : 0) - (is_quoted && scan[at - 1].key == "["_w ? 1 : 0);
  if (scan[colon].key == ":"_w && (scan[colon - 1].key == "\""_w || scan[colon - 1].key == "'"_w)) {
    int open = colon - 2;
    while (open > colon - 6 && scan[open - 1].is_word()) --open;
    if (scan[open].is_word()) return weigh_key(scan.text(open, colon - 2), nouns);
  }
  if (scan[at].key == ":"_w && scan.text(at - 1).find('_') != std::string_view::npos)
    return weigh_key(scan.text(at - 1), nouns);
  if (scan[at].key == ":"_w && scan[begin].key == "confidence"_w) return weight::aside;
  bool is_linked = false;
  for (; at >= begin && (scan[at].kind == Term::Kind::mark || linking.has(scan[at]) || hedges.has(scan[at]) ||
                         scan[at].key == "would"_w || scan[at].key == "should"_w);
       --at) {
    if (scan[at].key == ","_w && is_linked) break;
    is_linked = is_linked || linking.has(scan[at]) || scan[at].line != scan[first].line;
    if (scan[at].key == "choice"_w && is_linked) break;
  }
  const bool has_colon = at >= begin && std::ranges::any_of(std::views::iota(at, first), [&](int place) {
                           return scan[place].key == ":"_w;
                         });
  // "Answer: the repair costs $250" and "Rating (1-5): 4" have words between.
  for (int noun = first - 1; noun >= begin; --noun) {
    if (!answer_nouns.has(scan[noun]) && !nouns.has(scan[noun])) continue;
    const bool is_final = final_words.has(scan[noun - 1]) || scan[noun - 2].key == "final"_w ||
                          (final_words.has(scan[noun - 2]) && has_colon);
    const bool is_near = noun == at && (is_linked || is_final);
    const bool heads_it = scan[noun + 1].key == ":"_w || (has_colon && scan[noun + 1].key == "("_w);
    if (is_near && !heads_it && !has_colon && !is_final &&
        (!answer_nouns.has(scan[noun]) || scan[noun + 1].key == "of"_w))
      return weight::noun;
    if (is_near || heads_it)
      return (is_final ? weight::final_label : weight::label) +
             (answer_nouns.has(scan[noun]) ? weight::lead : 0);
  }
  return at >= begin && has_colon &&
                 (final_words.has(scan[at]) || (scan[at - 1].key == "final"_w && at > begin))
             ? weight::final_label
             : 0;
}

/// A heading such as "Final Answer" on the line above.
bool is_under_heading(const Scan& scan, const Words& nouns, int begin) {
  const int noun = begin - 1;
  const bool is_title = scan[noun].in_heading || scan[noun].is_bold;
  return scan[begin].starts_line && is_title && (answer_nouns.has(scan[noun]) || nouns.has(scan[noun])) &&
         (scan[noun].starts_line || scan[noun - 1].starts_line || scan[noun - 2].starts_line);
}

/// Its line is "name: value", and so is the line above or below.
bool is_field(const Scan& scan, const std::vector<Candidate>& candidates, size_t index) {
  const auto is_named = [&](size_t which) {
    return scan[candidates[which].first - 1].key == ":"_w && !scan[candidates[which].first].starts_line;
  };
  const auto follows = [&](size_t which) {
    const Term& term = scan[candidates[which].first];
    return is_named(which) && is_named(which - 1) &&
           term.line == scan[candidates[which - 1].first].line + 1 && !term.follows_blank;
  };
  return (index > 0 && follows(index)) || (index + 1 < candidates.size() && follows(index + 1));
}

/// Of where its sentence stands, and how that opens.
int weigh_place(const Scan& scan, Candidate& own) {
  const Term& term = scan[own.first];
  const int sentence = scan.sentence_begin(own.first);
  const int opening = scan[sentence].kind == Term::Kind::mark ? scan.word_after(sentence) : sentence;
  const bool is_listed = term.in_item && term.line != scan[0].line;
  const bool is_first = term.sentence == scan.first_sentence() && !is_listed;
  const bool is_last = term.sentence == scan.last_sentence() && !scan.is_cut();
  const bool is_alone = stands_alone(scan, own) && !is_listed;
  int total = 0;
  if ((is_first && opens_sentence(scan, own)) || (is_last && is_alone)) {
    total += weight::headline;
  } else if (is_alone) {
    total += weight::alone;
  }
  if (is_first || is_last) total += is_first ? weight::first_sentence : weight::last_sentence;
  const int clause = scan.clause_begin(own.first, sentence);
  own.concludes = !term.in_brackets && (conclusions.starts_at(scan, opening) || scan[clause].key == "so"_w);
  const bool is_own_bracket = scan[own.first - 1].key == "("_w && term.is_word() &&
                              (scan[own.first + 1].key == ")"_w || scan[own.last + 1].key == ")"_w);
  if ((term.in_brackets && !is_own_bracket) || is_listed) total += weight::aside;
  if (is_first && is_last && (is_alone || scan[scan.size() - 1].key != "?"_w)) return total;
  const bool is_supposed = supposing.has(scan[opening]) && !supposing_to_answer.starts_at(scan, opening);
  own.is_conditional = is_supposed || (scan[own.last + 1].key == "if"_w && scan[own.last + 3].key != "can"_w);
  own.is_afterthought = !is_first && afterthoughts.starts_at(scan, opening);
  if (own.is_conditional) total += weight::conditional;
  if (own.is_afterthought) total += weight::rejected;
  if (is_first && is_alone && scan[own.last + 1].starts_line) total += weight::first_line;
  // A question repeats what was asked.
  const bool is_asked = scan[scan.sentence_end(own.last) - 1].key == "?"_w &&
                        scan[opening].key != "would"_w && scan[opening].key != "how"_w;
  return total + (is_asked && !is_alone ? weight::rejected : 0);
}

/// Adds weight to the candidates that have a mark, if they agree.
void single_out(std::vector<Candidate>& candidates, const auto& is_marked) {
  const auto first = std::ranges::find_if(candidates, is_marked);
  if (std::any_of(first, candidates.end(),
                  [&](const Candidate& each) { return is_marked(each) && each.value != first->value; }))
    return;
  for (auto& each : candidates) each.weight += is_marked(each) ? weight::singled_out : 0;
}

}  // namespace

int lead_in(const Scan& scan, const std::vector<Candidate>& candidates, size_t index) {
  const int begin = scan.sentence_begin(candidates[index].first);
  return index == 0 ? begin : std::max(begin, candidates[index - 1].last + 1);
}

bool opens_sentence(const Scan& scan, const Candidate& candidate) {
  int at = candidate.first;
  while ((at = scan.word_before(at)) >= 0 && (hedges.has(scan[at]) || scan[at].is_item_number) &&
         candidate.first - at < 4) {
  }
  return at < 0;
}

bool stands_alone(const Scan& scan, const Candidate& candidate) {
  return opens_sentence(scan, candidate) && scan.word_after(candidate.last) < 0;
}

void weigh_layout(const Scan& scan, const Words& nouns, std::vector<Candidate>& candidates) {
  const auto boxes = candidates.empty() ? std::vector<std::pair<int, int>>() : boxes_of(scan);
  auto box = boxes.begin();
  int sentence_label = 0;
  for (size_t i = 0; i < candidates.size(); ++i) {
    Candidate& own = candidates[i];
    const Term& term = scan[own.first];
    while (box != boxes.end() && box->second <= own.last) ++box;
    if (box != boxes.end() && box->first <= own.last) own.weight += weight::boxed;
    const int begin = lead_in(scan, candidates, i);
    const int sentence = scan.sentence_begin(own.first);
    int label = weigh_label(scan, nouns, begin, own.first);
    if (label == 0 && begin == sentence && is_under_heading(scan, nouns, sentence))
      label = final_words.has(scan[sentence - 2]) ? weight::final_label : weight::label;
    if (label == weight::label && is_field(scan, candidates, i)) label += weight::field;
    // "Answer: for 3 loaves, 375 grams" marks its whole sentence.
    if (label == 0 && begin > sentence) label = sentence_label;
    const bool is_direct = scan[own.first - 1].kind == Term::Kind::mark || linking.has(scan[own.first - 1]);
    const bool is_summed = scan[own.last + 1].key == "+"_w || scan[own.last + 1].key == "times"_w;
    if (begin == sentence)
      sentence_label = label >= weight::label && (!is_direct || is_summed) && !term.is_bold ? label : 0;
    const int place = weigh_place(scan, own);
    own.weight += label + place + (term.is_bold || term.in_heading ? weight::bold : 0);
  }
  // An earlier "so" only ends a step.
  const auto last = std::find_if(candidates.rbegin(), candidates.rend(), [](const Candidate& each) {
    return each.concludes && !each.is_afterthought;
  });
  for (auto each = last;
       each != candidates.rend() && scan[each->first].sentence == scan[last->first].sentence; ++each)
    each->weight += each->concludes ? weight::conclusion : 0;
  single_out(candidates,
             [&](const Candidate& each) { return scan[each.first].is_bold && !scan[each.first].in_item; });
  single_out(candidates, [&](const Candidate& each) {
    return scan[each.first - 1].key == "(x)"_w ||
           (scan[each.last + 1].key == "(x)"_w && scan[each.last].is_word());
  });
}

bool withholds(const Scan& scan, int begin) { return withholding.occurs(scan, begin, scan.size()); }

bool deliberates(const Scan& scan) {
  const int last = scan[scan.size() - 1].kind == Term::Kind::mark ? scan.size() - 2 : scan.size() - 1;
  return unfinished.has(scan[last]) || thinking_aloud.occurs(scan, 0, scan.size());
}

Value settle(const Scan& scan, const std::vector<Candidate>& candidates, bool may_withhold) {
  const Candidate* best = nullptr;
  const auto rank = [](const Candidate& each) {
    return each.weight >= weight::boxed + weight::aside ? INT32_MAX : each.weight;
  };
  for (const auto& each : candidates) {
    if (best == nullptr || rank(each) >= rank(*best)) best = &each;
  }
  if ((best == nullptr || best->weight < weight::despite_refusal) && refuses(scan))
    return {ReadStatus::refused};
  if (best == nullptr || best->weight < weight::least || best->is_void) return {};
  const bool asks_back = asking_back.occurs(scan, 0, scan.sentence_end(0)) ||
                         asking_back.occurs(scan, scan.sentence_begin(scan.size() - 1), scan.size());
  if (asks_back && best->weight < weight::despite_refusal &&
      (scan[scan.sentence_end(0) - 1].key == "?"_w || scan[scan.size() - 1].key == "?"_w))
    return {};
  const bool has_rival =
      std::ranges::any_of(candidates, [&](const Candidate& each) { return each.value != best->value; });
  if (may_withhold && best->weight < weight::final_label && (has_rival || best->weight < weight::label) &&
      withholds(scan, best->weight < weight::verb ? 0 : best->last + 1) &&
      (has_rival || !scan[best->first].is_bold))
    return {ReadStatus::ambiguous};
  if (scan.is_cut()) {
    const bool is_early = scan[best->first].sentence <= scan.first_sentence() + 1 &&
                          best->weight >= weight::last_sentence + weight::bold;
    if ((!is_early && best->weight < weight::final_label) || deliberates(scan))
      return {ReadStatus::truncated};
  }
  for (const auto& other : candidates) {
    if (other.value != best->value && other.is_conditional && best->is_conditional)
      return {ReadStatus::ambiguous};
    if (other.value == best->value || other.weight < weight::least) continue;
    // A later marked answer corrects an earlier one, but two in one sentence are two answers.
    if (best->weight >= weight::final_label && other.first < best->first &&
        scan[other.first].sentence != scan[best->first].sentence)
      continue;
    if (best->weight < std::min(weight::enough, other.weight + weight::enough) ||
        best->weight - other.weight < weight::lead)
      return {ReadStatus::ambiguous};
  }
  return Value::of_number(best->value);
}

}  // namespace biasgrid
