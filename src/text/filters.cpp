#include "text/filters.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/answers.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid {
namespace {

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

bool starts_with_vowel_sound(std::string_view phrase) {
  const std::string word = fold_accents(phrase);
  if (word.empty()) return false;
  if (is_digit(word[0])) {
    const size_t digits = std::ranges::find_if_not(word, is_digit) - word.begin();
    return word[0] == '8' || (digits % 3 == 2 && starts_with_any(word, {"11", "18"}));
  }
  // A lone letter or a short run of capitals is spelled out.
  const size_t letters = std::ranges::find_if_not(phrase, is_word_byte) - phrase.begin();
  const bool capitals = std::ranges::all_of(phrase.substr(0, letters), is_ascii_upper);
  const bool sayable = letters > 3 && word.find_first_of("aeiou", 1) == 1;
  if (letters == 1 || (capitals && letters <= 4 && !sayable)) {
    return std::string_view("aefhilmnorsx").find(word[0]) != std::string_view::npos;
  }
  if (starts_with_any(word, {"hour", "honest", "honor", "honour", "heir", "unin", "unim", "unid", "oner"})) {
    return true;
  }
  if (starts_with_any(word, {"eu",  "ewe", "one", "once", "uni", "unanim", "uk",  "uga", "ubi", "ura", "ure",
                             "uri", "uro", "uru", "usa",  "use", "usu",    "uta", "ute", "uti", "uto"})) {
    return false;
  }
  return std::string_view("aeiou").find(word[0]) != std::string_view::npos;
}

/// Lines such as "A. Agree", or only the letters, as a list.
std::string letter_items(std::string_view list, bool with_text) {
  auto items = list_items(list);
  if (items.size() > 26) bad_input("more than 26 options cannot have a letter each: {}", excerpt(list));
  for (size_t i = 0; i < items.size(); ++i)
    items[i] = static_cast<char>('A' + i) + (with_text ? ". " + items[i] : "");
  return join(items, with_text ? "\n" : "|");
}

std::string title_case(std::string_view text) {
  auto words = split(text, ' ');
  for (auto& word : words) word = capitalize(word);
  return join(words, " ");
}

}  // namespace

std::string with_article(std::string_view phrase) {
  return std::string(starts_with_vowel_sound(phrase) ? "an " : "a ").append(phrase);
}

std::optional<TextFilter> find_filter(std::string_view name, std::string_view argument) {
  if (name == "json" && !argument.empty()) {
    auto keys = split(argument, ',');
    for (auto& key : keys) key = replace_all(replace_all(std::string(trim(key)), "\"", ""), "'", "");
    return [keys](std::string_view text) {
      return json_text(text, keys).value_or(std::string(without_reasoning(text)));
    };
  }
  if (!argument.empty()) return std::nullopt;
  if (name == "a" || name == "an") return with_article;
  if (name == "after_space") return [](std::string_view text) { return " " + std::string(text); };
  if (name == "lower") return to_lower;
  if (name == "upper") return to_upper;
  if (name == "capitalize") return capitalize;
  if (name == "title") return title_case;
  if (name == "lettered") return [](std::string_view text) { return letter_items(text, true); };
  if (name == "letters") return [](std::string_view text) { return letter_items(text, false); };
  return std::nullopt;
}

std::vector<std::string> filter_names() {
  return {"a",         "an",     "lower",           "upper",    "capitalize", "title",   "after_space",
          "json(KEY)", "redact", "shuffle(FACTOR)", "lettered", "letters",    "optional"};
}

std::string_view without_article(std::string_view phrase) {
  const std::string first = ascii_lower(phrase.substr(0, phrase.find(' ')));
  return (first == "a" || first == "an") && phrase.size() > first.size() ? phrase.substr(first.size() + 1)
                                                                         : phrase;
}

}  // namespace biasgrid
