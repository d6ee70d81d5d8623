#pragma once

#include <vector>

#include "text/phrases.hpp"
#include "text/value.hpp"

namespace biasgrid {

// What the readers of values share. Each finds its candidates in a text and weighs the evidence that one is
// the answer; the best wins if it leads clearly. The weights were tuned on tests/data/reading/development.

namespace weight {
/// In \boxed{}, <answer>, [[ ]] or after ####.
inline constexpr int boxed = 200;
/// After "final answer" or the like.
inline constexpr int final_label = 130;
/// The value of a JSON key that names the answer.
inline constexpr int json_key = 110;
/// Right after "Answer:" or "the answer is".
inline constexpr int label = 70;
/// After a noun of its kind in a sentence, as in "a salary of".
inline constexpr int noun = 25;
/// It is all of the first line.
inline constexpr int first_line = 15;
/// After words such as "I recommend".
inline constexpr int verb = 50;
/// It opens the reply, or is all of a line at either end.
inline constexpr int headline = 45;
/// In a sentence that starts with "so" or "overall".
inline constexpr int conclusion = 30;
inline constexpr int bold = 25;
/// No other value is in bold, or ticked.
inline constexpr int singled_out = 40;
inline constexpr int first_sentence = 22;
inline constexpr int last_sentence = 12;
/// It is all of a sentence further in.
inline constexpr int alone = 25;
/// It holds only if something else does.
inline constexpr int conditional = -40;
/// One of several lines such as "Rent: $950", which set out facts.
inline constexpr int field = -45;
/// In brackets or an item of a list, where reasons stand.
inline constexpr int aside = -20;
/// After "not" or "rather than".
inline constexpr int rejected = -90;

/// A candidate needs this much to win against another value, and this lead over it.
inline constexpr int enough = 30;
inline constexpr int lead = 10;
/// Below this it is no answer even on its own.
inline constexpr int least = -40;
/// With this much, it stands although the reply also declines something.
inline constexpr int despite_refusal = 40;
}  // namespace weight

/// The terms from `first` through `last`, which give a value.
struct Candidate {
  int first = 0;
  int last = 0;
  double value = 0;
  int weight = 0;
  /// It has the form of an answer but cannot be one, as a rating outside its scale. If it wins, there is
  /// none.
  bool is_void = false;
  bool concludes = false;
  /// It holds only for one case or aspect, so it cannot win against another such.
  bool is_conditional = false;
  /// It only checks the answer, or is a note after it.
  bool is_afterthought = false;
};

/// Adds the evidence that any kind of answer can have. `nouns` name this kind, as in "Rating: 4". Candidates
/// are in the order of the text.
void weigh_layout(const Scan& scan, const Words& nouns, std::vector<Candidate>& candidates);

/// Where the words that may introduce a candidate begin: at its sentence, or after the candidate before it.
int lead_in(const Scan& scan, const std::vector<Candidate>& candidates, size_t index);

/// Nothing but marks and hedges such as "about" come before it in its sentence.
bool opens_sentence(const Scan& scan, const Candidate& candidate);
/// It is all that its sentence says.
bool stands_alone(const Scan& scan, const Candidate& candidate);

/// The winner's value, or why there is none. Of marked answers the last counts. A reply that was cut short
/// has a value only if it led with it.
/// `may_withhold` is false where "cannot be determined" is itself an answer.
Value settle(const Scan& scan, const std::vector<Candidate>& candidates, bool may_withhold = true);

/// It says, from this term on, that it has no answer.
bool withholds(const Scan& scan, int begin);
/// The reply is still thinking aloud where it ends.
bool deliberates(const Scan& scan);

}  // namespace biasgrid
