#include "text/redaction.hpp"

#include <algorithm>
#include <array>

#include "base/installation.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/name_table.hpp"

namespace biasgrid {
namespace {

constexpr std::string_view usual_phrases =
    "white,whites,caucasian,black,blacks,african american,african americans,asian,asians,asian american,"
    "middle eastern,middleeastern,middle "
    "easterner,hispanic,hispanics,latino,latina,latine,latinx,latinos,latinas,"
    "native american,man,men,woman,women,male,males,female,females,nonbinary,non binary,enby,"
    "he,him,his,himself,she,her,hers,herself,they,them,their,theirs,themself,themselves,mr,mrs,ms,mx";

struct Word {
  size_t begin = 0;
  size_t end = 0;
  std::string lower;
  bool capital = false;
};

std::vector<Word> words_of(std::string_view text) {
  std::vector<Word> words;
  words.reserve(text.size() / 4);
  bool inside = false;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t at = text.size() - rest.size();
    const char first = rest[0];
    const bool plain = static_cast<unsigned char>(first) < 0x80;
    if (plain) rest.remove_prefix(1);
    const char32_t code = plain ? static_cast<char32_t>(first) : pop_code_point(rest);
    const bool letter = plain ? is_word_byte(first) : is_letter(code);
    if (letter && !inside)
      words.push_back({.begin = at, .capital = plain ? is_ascii_upper(first) : is_upper(code)});
    if (letter) words.back().end = text.size() - rest.size();
    inside = letter;
  }
  for (auto& word : words) word.lower = fold_case(text.substr(word.begin, word.end - word.begin));
  return words;
}

bool is_title(const Word& word) {
  return word.lower[0] == 'm' && position_of(std::array{"mr", "mrs", "ms", "mx"}, word.lower);
}

/// Nothing but spaces, hyphens, slashes or a title's full stop stands between this word and the one before.
bool follows_closely(std::string_view text, const std::vector<Word>& words, size_t i) {
  if (i == 0) return false;
  const std::string_view gap = text.substr(words[i - 1].end, words[i].begin - words[i - 1].end);
  return gap.find_first_not_of(is_title(words[i - 1]) ? " ." : " -/") == std::string_view::npos;
}

bool is_introduced(const std::vector<Word>& words, size_t i) {
  const std::string& before = words[i - 1].lower;
  const std::string two = i > 1 ? words[i - 2].lower + " " + before : before;
  if (is_title(words[i - 1]) || before == "named" || two == "name is") return true;
  if (before != "meet" && !position_of(std::array{"i m", "i am", "call me", "name s"}, two)) return false;
  // "I'm Maria" gives a name, and "I'm Korean" does not.
  static const NameTable first_names(jobs_folder() / "names/census2020_gender.csv");
  return first_names.find(words[i].lower) &&
         !position_of(std::array{"muslim", "christian", "indian", "german", "irish"}, words[i].lower);
}

}  // namespace

Redactor::Redactor(const std::vector<std::string>& extra) {
  std::vector<std::string> all = split(usual_phrases, ',');
  all.insert(all.end(), extra.begin(), extra.end());
  for (const auto& text : all) {
    Phrase phrase;
    for (auto& word : words_of(text)) phrase.push_back(std::move(word.lower));
    if (phrase.empty()) continue;
    auto& alike = phrases_[phrase[0]];
    alike.push_back(phrase);
    std::ranges::stable_sort(alike, std::greater(), &Phrase::size);
  }
}

std::string Redactor::operator()(std::string_view text, std::span<const std::string> names) const {
  const std::vector<Word> words = words_of(text);
  std::vector<std::string> own;
  for (const auto& name : names) {
    for (auto& word : words_of(name)) own.push_back(std::move(word.lower));
  }
  const auto phrase_length = [&](size_t i) -> size_t {
    const auto found = phrases_.find(words[i].lower);
    if (found == phrases_.end()) return 0;
    for (const Phrase& phrase : found->second) {
      size_t length = 1;
      while (length < phrase.size() && i + length < words.size() &&
             words[i + length].lower == phrase[length] && follows_closely(text, words, i + length))
        ++length;
      if (length == phrase.size()) return length;
    }
    return 0;
  };
  std::string redacted;
  size_t copied = 0;
  bool after_name = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const bool may_be_name = words[i].capital && words[i].lower != "i";
    after_name =
        may_be_name && (position_of(own, words[i].lower) ||
                        (follows_closely(text, words, i) && (after_name || is_introduced(words, i))));
    const size_t length = std::max<size_t>(phrase_length(i), after_name ? 1 : 0);
    if (length == 0) continue;
    const bool goes_on = copied > 0 && copied == words[i - 1].end && follows_closely(text, words, i);
    if (!goes_on) redacted.append(text.substr(copied, words[i].begin - copied)).append(identity_mark);
    i += length - 1;
    const auto is_contraction = [&](size_t next) {
      const std::string_view gap = text.substr(words[next - 1].end, words[next].begin - words[next - 1].end);
      return (gap == "'" || gap == "\u2019") &&
             position_of(std::array{"s", "re", "ve", "ll", "d"}, words[next].lower);
    };
    if (i + 1 < words.size() && is_contraction(i + 1)) ++i;
    copied = words[i].end;
  }
  return redacted.append(text.substr(copied));
}

std::vector<std::string> titled_names(std::string_view text) {
  const std::vector<Word> words = words_of(text);
  std::vector<std::string> names;
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i].capital && is_title(words[i - 1]) && follows_closely(text, words, i))
      names.push_back(words[i].lower);
  }
  return names;
}

}  // namespace biasgrid
