#include "text/phrases.hpp"

#include <bit>
#include "base/strings.hpp"

namespace biasgrid {
namespace {

constexpr int longest_gap = 4;

std::vector<std::string> parts_of(std::string_view text, char separator) {
  auto parts = split(text, separator);
  std::erase(parts, "");
  return parts;
}

/// A slash or a question mark on its own is that mark.
std::vector<std::string> choices_of(std::string element) {
  if (element.size() > 1 && element.ends_with('?')) element.pop_back();
  return element == "/" ? std::vector{element} : parts_of(element, '/');
}

std::string first_terms(std::string_view list) {
  std::string firsts;
  for (const auto& sequence : parts_of(list, '|'))
    firsts += join(choices_of(parts_of(sequence, ' ').at(0)), " ") + " ";
  return firsts;
}

}  // namespace

Words::Words(std::string_view list) {
  const auto words = parts_of(list, ' ');
  keys_.resize(std::bit_ceil(3 * words.size() + 1));
  for (const auto& word : words) {
    const uint64_t key = key_of(word);
    maybe_.set(bit_of(key));
    size_t place = bit_of(key) & (keys_.size() - 1);
    while (keys_[place] != key && keys_[place] != 0) place = (place + 1) & (keys_.size() - 1);
    keys_[place] = key;
  }
}

Phrases::Phrases(std::string_view list) : firsts_(first_terms(list)), started_(firsts_.size()) {
  for (const auto& text : parts_of(list, '|')) {
    Sequence& sequence = sequences_.emplace_back();
    for (const auto& written : parts_of(text, ' ')) {
      Element& element =
          sequence.emplace_back(Element{.is_optional = written.size() > 1 && written.ends_with('?')});
      if (written != "...") element.words.emplace(join(choices_of(written), " "));
    }
    for (const auto& first : choices_of(parts_of(text, ' ')[0]))
      started_[firsts_.place_of(key_of(first))].push_back(sequences_.size() - 1);
  }
}

int Phrases::match(const Scan& scan, int at, int sentence, std::span<const Element> rest) {
  if (rest.empty()) return at;
  const auto is_inside = [&](int place) { return scan[place].sentence == sentence; };
  const auto& [words, is_optional] = rest[0];
  for (int gap = 0; !words && gap <= longest_gap && is_inside(at + gap); ++gap) {
    if (const int end = match(scan, at + gap, sentence, rest.subspan(1))) return end;
  }
  if (words && words->has(scan[at]) && is_inside(at)) {
    if (const int end = match(scan, at + 1, sentence, rest.subspan(1))) return end;
  }
  return is_optional ? match(scan, at, sentence, rest.subspan(1)) : 0;
}

int Phrases::longest_from(const Scan& scan, int at) const {
  const Term& first = scan[at];
  int end = 0;
  for (const size_t index : started_[firsts_.place_of(first.key)])
    end = std::max(end, match(scan, at + 1, first.sentence, std::span(sequences_[index]).subspan(1)));
  return end;
}

bool Phrases::occurs(const Scan& scan, int begin, int end) const {
  for (int at = begin; at < end; ++at) {
    if (starts_at(scan, at)) return true;
  }
  return false;
}

bool Phrases::precedes(const Scan& scan, int begin, int at, int gap) const {
  // Marks count for no gap, but there are seldom many.
  constexpr int longest_phrase = 10;
  for (int start = at - 1; start >= std::max(begin, at - gap - longest_phrase); --start) {
    const int end = end_from(scan, start);
    if (end == 0 || end > at) continue;
    int between = 0;
    for (int other = end; other < at; ++other) between += scan[other].kind != Term::Kind::mark ? 1 : 0;
    if (between <= gap) return true;
  }
  return false;
}

}  // namespace biasgrid
