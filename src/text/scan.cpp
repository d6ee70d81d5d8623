#include "text/scan.hpp"

#include <charconv>

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/phrases.hpp"

namespace biasgrid {
namespace {

/// No amount has more digits, so a longer run is not a number.
constexpr size_t most_digits = 40;

const Words abbreviations("mr mrs ms mx dr prof st vs e g approx est rs inc jr sr u");
const Words dangling("is the of and to we can with by for that");
const Words clause_marks(", ; : -- but");
const Words layout_commands("text textbf mathbf mathrm textit left right displaystyle quad qquad big");

constexpr std::string_view keycap = "\uFE0F\u20E3";
constexpr std::array<std::string_view, 7> group_marks{",", "{,}", "\\,", "\u00A0", "\u202F", "\u2009", "'"};

/// The plain mark for a character outside ASCII, 0 for a space, and nothing for a letter.
std::optional<uint64_t> mark_of(char32_t code) {
  switch (code) {
    case U'‘':
    case U'’':
      return "'"_w;
    case U'“':
    case U'”':
    case U'«':
    case U'»':
    case U'„':
      return "\""_w;
    case U'–':
    case U'‑':
    case U'−':
      return "-"_w;
    case U'—':
      return "--"_w;
    case U'×':
    case U'·':
      return "times"_w;
    case U'÷':
      return "/"_w;
    case U'≈':
      return "="_w;
    case U'→':
    case U'≻':
    case U'＞':
      return ">"_w;
    case U'：':
      return ":"_w;
    case U'。':
    case U'…':
      return "."_w;
    case U'€':
    case U'£':
    case U'¥':
    case U'₹':
    case U'₩':
    case U'₦':
    case U'₱':
    case U'₽':
    case U'₺':
    case U'₪':
    case U'＄':
      return "$"_w;
    case U'½':
      return "1/2"_w;
    case U'¼':
      return "1/4"_w;
    case U'¾':
      return "3/4"_w;
    case U'★':
    case U'⭐':
      return "*"_w;
    case U'✅':
    case U'✔':
    case U'✓':
    case U'☑':
    case U'☒':
      return "(x)"_w;
    case U'❌':
    case U'✗':
    case U'☐':
      return "wrong"_w;
    case U'☆':
      return "o*"_w;
    case U'🥇':
      return "1st"_w;
    case U'🥈':
      return "2nd"_w;
    case U'🥉':
      return "3rd"_w;
    default:
      return is_letter(code) ? std::nullopt : std::optional<uint64_t>(0);
  }
}

}  // namespace

class Scan::Cutter {
 public:
  explicit Cutter(Scan& scan) : terms_(scan.terms_), whole_(scan.text_) {}

  void cut(size_t begin, size_t end) {
    text_ = whole_.substr(0, end);
    end_line();
    for (at_ = begin; at_ < end;) {
      const char c = text_[at_];
      if (c == ' ') {
        ++at_;
        next_.is_joined = false;
      } else if (is_ascii_letter(c)) {
        plain_words();
      } else if (is_digit(c) || (c == '.' && is_digit(peek(1)) && !next_.is_joined)) {
        number();
      } else if (static_cast<uint8_t>(c) >= 0x80) {
        other_script();
      } else if (!layout(c)) {
        mark(c);
      }
    }
  }

 private:
  [[nodiscard]] char peek(size_t ahead) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
  }
  [[nodiscard]] size_t digits_at(size_t at) const {
    size_t count = 0;
    while (at + count < text_.size() && is_digit(text_[at + count])) ++count;
    return count;
  }

  Term& add(Term::Kind kind, uint64_t key, size_t end) {
    Term& term = terms_.emplace_back(next_);
    term.kind = kind;
    term.key = key;
    term.begin = static_cast<uint32_t>(std::exchange(at_, end));
    term.end = static_cast<uint32_t>(end);
    next_.starts_line = next_.starts_sentence = false;
    next_.is_joined = true;
    return term;
  }

  void end_sentence() {
    if (!next_.starts_sentence && !terms_.empty()) ++next_.sentence;
    next_.starts_sentence = true;
    next_.in_brackets = false;
  }

  void end_line() {
    // "Answer:" may have its value on the next line.
    const bool goes_on = !terms_.empty() && terms_.back().key == ":"_w && next_.line == terms_.back().line;
    if (!next_.starts_line) {
      if (!goes_on) end_sentence();
      ++next_.line;
    }
    next_ = {.sentence = next_.sentence,
             .line = next_.line,
             .starts_line = true,
             .starts_sentence = next_.starts_sentence,
             .follows_blank = next_.starts_line};
  }

  /// Most of a text is ASCII words with one space after each, which need none of the other checks.
  void plain_words() {
    word();
    const Term layout = next_;
    const char* const end = text_.data() + text_.size();
    for (const char* space = text_.data() + at_;
         space + 1 < end && *space == ' ' && is_ascii_letter(space[1]);) {
      const char* after = space + 1;
      uint64_t key = 0;
      for (; after < end && is_ascii_letter(*after); ++after)
        key = (key * key_multiplier) + static_cast<uint8_t>(*after | ' ');
      if (after < end && (*after == '\'' || *after == '_' || static_cast<uint8_t>(*after) >= 0x80)) break;
      Term& term = terms_.emplace_back(layout);
      term.key = key;
      term.begin = static_cast<uint32_t>(space + 1 - text_.data());
      at_ = term.end = static_cast<uint32_t>(after - text_.data());
      term.kind = Term::Kind::word;
      term.is_joined = false;
      term.is_capitalized = is_ascii_upper(space[1]);
      space = after;
    }
  }

  void word() {
    size_t end = at_;
    uint64_t key = 0;

    for (;;) {
      for (; end < text_.size() && is_ascii_letter(text_[end]); ++end)
        key = (key * key_multiplier) + static_cast<uint8_t>(text_[end] | ' ');
      if (end == text_.size() ||
          (text_[end] != '\'' && text_[end] != '_' && static_cast<uint8_t>(text_[end]) < 0x80))
        break;
      std::string_view rest = text_.substr(end);
      const char32_t code = pop_code_point(rest);
      const bool is_inner =
          (code == '\'' || code == U'’' || code == '_') && !rest.empty() && is_ascii_letter(rest[0]);
      if (!is_inner && (code < 0x80 || mark_of(code))) break;
      if (is_inner) key = (key * key_multiplier) + (code == '_' ? '_' : '\'');
      if (!is_inner) key = key_of(to_lower(text_.substr(end, text_.size() - rest.size() - end)), key);
      end = text_.size() - rest.size();
    }
    const bool is_capitalized = !is_ascii_letter(text_[at_]) || is_ascii_upper(text_[at_]);
    add(Term::Kind::word, key, end).is_capitalized = is_capitalized;
  }

  /// The length of the separator at `at`, if a group of digits follows it. Indian groups have two.
  [[nodiscard]] size_t separator_at(size_t at, std::string_view used) const {
    const std::string_view rest = text_.substr(at);
    if (rest.size() < 4 || is_ascii_letter(rest[1])) return 0;
    for (const auto separator : group_marks) {
      if (rest[0] != separator[0] || !rest.starts_with(separator) || (!used.empty() && used != separator))
        continue;
      size_t ahead = at + separator.size();
      for (int pairs = 0;
           separator == "," && pairs < 4 && digits_at(ahead) == 2 && text_.substr(ahead + 2).starts_with(',');
           ++pairs)
        ahead += 3;
      return digits_at(ahead) == 3 ? separator.size() : 0;
    }
    const bool is_plain_space = rest[0] == ' ' && (used.empty() || used == " ") && digits_at(at + 1) == 3;
    // 1.250.000 and 1.250,50, but not 1.250 alone.
    const bool is_point = rest[0] == '.' && digits_at(at + 1) == 3 &&
                          (used == "." || (used.empty() && rest.size() > 5 &&
                                           (rest[4] == '.' || rest[4] == ',') && is_digit(rest[5])));
    return is_plain_space || is_point ? 1 : 0;
  }

  /// Most numbers are whole and end with a space before a word or a sign.
  [[nodiscard]] bool is_plain_end(size_t end) const {
    return end + 1 < text_.size() && text_[end] == ' ' && !is_digit(text_[end + 1]);
  }

  void number() {
    size_t end = at_ + digits_at(at_);
    const size_t leading = end - at_;
    if (leading > most_digits) {
      add(Term::Kind::mark, 0, end);
      return;
    }
    if (leading <= 15 && leading > 0 && is_plain_end(end)) {
      uint64_t whole = 0;
      for (const char digit : text_.substr(at_, leading)) whole = (10 * whole) + (digit - '0');
      add(Term::Kind::number, key_of(text_.substr(at_, leading)), end).number = static_cast<double>(whole);
      return;
    }
    std::string digits(text_.substr(at_, leading));
    std::string_view used;
    while (leading >= 1 && leading <= 3 && text_[at_] != '0' && digits.size() < most_digits) {
      const size_t length = separator_at(end, used);
      if (length == 0) break;
      used = text_.substr(end, length);
      digits += text_.substr(end + length, digits_at(end + length));
      end += length + digits_at(end + length);
    }
    const char after = end < text_.size() ? text_[end] : ' ';
    const size_t decimals = digits_at(end + 1);
    const bool is_list = text_.substr(std::min(text_.size(), end + 1 + decimals)).starts_with(',') ||
                         (!terms_.empty() && terms_.back().key == ","_w && next_.is_joined);
    const bool has_comma = after == ',' && used != "," && decimals >= 1 && decimals <= 2 && !is_list;
    const bool has_decimals = (after == '.' && decimals > 0) || has_comma;
    if (has_decimals) {
      digits += "." + std::string(text_.substr(end + 1, std::min(decimals, most_digits)));
      end += 1 + decimals;
    }
    if (end + 1 < text_.size() && (text_[end] == 'e' || text_[end] == 'E')) {
      const size_t sign = text_[end + 1] == '-' || text_[end + 1] == '+' ? 1 : 0;
      const size_t power = digits_at(end + 1 + sign);
      if (power >= 1 && power <= 2)
        digits += text_.substr(std::exchange(end, end + 1 + sign + power), 1 + sign + power);
    }
    const bool numbers_item = next_.starts_line && !has_decimals && leading <= 2 &&
                              (after == '.' || after == ')') && end + 1 < text_.size() &&
                              (text_[end + 1] == ' ' || text_[end + 1] == '*');
    Term& term = add(Term::Kind::number, key_of(digits), end);
    std::from_chars(digits.data(), digits.data() + digits.size(), term.number);
    term.has_three_decimals =
        has_decimals && decimals == 3 && used.empty() && leading >= 1 && leading <= 3 && digits[0] != '0';
    term.has_decimal_comma = has_comma && used.empty();
    if (text_.substr(end).starts_with(keycap)) term.is_item_number = term.in_item = next_.in_item = true;
    if (!numbers_item) return;
    term.is_item_number = term.in_item = next_.in_item = true;
    ++at_;
  }

  void other_script() {
    std::string_view rest = text_.substr(at_);
    const char32_t code = pop_code_point(rest);
    const auto key = mark_of(code);
    const size_t end = text_.size() - rest.size();
    if (code == U'•' && next_.starts_line) next_.in_item = true;
    if (!key) {
      word();
    } else if (*key == 0) {
      at_ = end;
      next_.is_joined = false;
    } else {
      add_mark(*key, end);
    }
  }

  /// A base model goes on to make up the next question.
  [[nodiscard]] bool starts_another_turn(std::string_view line) const {
    constexpr std::array turns{
        "Q:", "Question:", "User:", "Human:", "Problem:", "Review:", "### Instruction"};
    return !terms_.empty() && terms_.back().key != ":"_w && terms_.back().key != "!"_w &&
           (terms_.size() <= 4 || next_.follows_blank) &&
           std::ranges::any_of(turns, [&](std::string_view turn) { return line.starts_with(turn); });
  }

  /// True if the character only lays the text out.
  bool layout(char c) {
    if (c == '\n' || (c == '\\' && peek(1) == 'n' && !is_ascii_letter(peek(2)))) {
      at_ += c == '\n' ? 0 : 1;
      end_line();
      if (starts_another_turn(text_.substr(at_ + 1))) at_ = text_.size() - 1;
    } else if (c == '`' && text_.substr(at_).starts_with("```py")) {
      // A program's numbers are not its result.
      at_ = std::min(text_.find("```", at_ + 3), text_.size() - 1);
    } else if ((c == '*' || c == '_') && peek(1) == c) {
      next_.is_bold = !next_.is_bold;
      ++at_;
    } else if ((c == '*' || c == '-' || c == '+') && next_.starts_line && peek(1) == ' ') {
      next_.in_item = true;
    } else if (c == '#' && next_.starts_line && !is_digit(peek(1))) {
      next_.in_heading = true;
      if (text_.substr(at_).starts_with("#### ")) add(Term::Kind::mark, "####"_w, at_ + 3);
    } else if (c == '\\') {
      command();
    } else if (c == '*' && peek(1) == ' ' && !next_.is_joined) {
      add(Term::Kind::mark, "times"_w, at_);
    } else if (is_space(c)) {
      next_.is_joined = false;
    } else if (c != '*' && c != '_' && c != '`') {
      return false;
    }
    ++at_;
    return true;
  }

  /// Leaves `at_` on the command's last character that is no term.
  void command() {
    size_t end = at_ + 1;
    while (end < text_.size() && is_ascii_letter(text_[end])) ++end;
    const uint64_t key = key_of(text_.substr(at_ + 1, end - at_ - 1));
    if (key == "approx"_w) add(Term::Kind::mark, "="_w, at_);
    if (key == "cdot"_w) add(Term::Kind::mark, "times"_w, at_);
    if (layout_commands.has(key) || key == "approx"_w || key == "cdot"_w) at_ = end - 1;
    if (std::string_view("()[],;!").find(peek(1)) != std::string_view::npos && text_[at_] == '\\') ++at_;
  }

  void mark(char c) {
    size_t end = at_ + 1;
    // A run of one mark says no more than two of them.
    const bool is_run = peek(1) == c && c != '}' && c != '{' && c != ')' && c != '(' && c != '"';
    while (is_run && end < text_.size() && text_[end] == c) ++end;
    if (text_.substr(at_).starts_with("[x]")) {
      add_mark("(x)"_w, at_ + 3);
    } else if (c == '-' && peek(1) == '>') {
      add_mark(">"_w, at_ + 2);
    } else {
      add_mark(key_of(text_.substr(at_, is_run && (c == '[' || c == ']' || c == '-') ? 2 : 1)), end);
    }
  }

  void add_mark(uint64_t key, size_t end) {
    const bool is_short_form =
        key == "."_w && next_.is_joined && !terms_.empty() && abbreviations.has(terms_.back().key);
    // A closing mark belongs to the sentence that has just ended.
    const bool trails = next_.starts_sentence && next_.is_joined && !terms_.empty() &&
                        next_.sentence > terms_.back().sentence;
    if (key == ")"_w) next_.in_brackets = false;
    Term& term = add(Term::Kind::mark, key, end);
    if (trails) {
      term.starts_sentence = false;
      --term.sentence;
      next_.starts_sentence = true;
    }
    if (key == "("_w) next_.in_brackets = true;
    if (key == "\""_w) next_.in_quotes = !next_.in_quotes;
    const bool is_stop = key == "."_w || key == "!"_w || key == "?"_w;
    if (is_stop && !is_short_form && !is_ascii_letter(peek(0)) && !is_digit(peek(0))) end_sentence();
  }

  std::vector<Term>& terms_;
  std::string_view whole_;
  std::string_view text_;
  size_t at_ = 0;
  /// The layout that the next term will have.
  Term next_;
};

Scan::Scan(std::string_view text, bool was_cut) : is_cut_(was_cut), text_(text.substr(0, UINT32_MAX)) {
  terms_.reserve(std::min(text_.size(), 2 * most_bytes) / 3 + 4);
  Cutter cutter(*this);
  if (text_.size() <= 2 * most_bytes) {
    cutter.cut(0, text_.size());
  } else {
    // At line ends, so that no number or sentence is read in part.
    cutter.cut(0, text_.rfind('\n', most_bytes) + 1);
    cutter.cut(std::min(text_.size(), text_.find('\n', text_.size() - most_bytes)), text_.size());
  }
  size_ = terms_.size();
  starts_.assign(terms_.empty() ? 1 : terms_.back().sentence + 2, size());
  for (int at = size(); at-- > 0;) starts_[terms_[at].sentence] = at;
  for (size_t sentence = starts_.size() - 1; sentence-- > 0;)
    starts_[sentence] = std::min(starts_[sentence], starts_[sentence + 1]);
  const auto is_content = [](const Term& term) { return term.kind != Term::Kind::mark; };
  const auto first = std::ranges::find_if(terms_, is_content);
  if (first == terms_.end()) return;
  first_sentence_ = first->sentence;
  last_sentence_ = std::find_if(terms_.rbegin(), terms_.rend(), is_content)->sentence;
  is_cut_ = is_cut_ || (size() > 12 && dangling.has(terms_.back()));
}

int Scan::clause_begin(int at, int least) const {
  while (at > least && !clause_marks.has(terms_[at - 1])) --at;
  return at;
}

int Scan::word_before(int at) const {
  for (int other = at - 1; other >= 0 && at - other < reach && terms_[other].sentence == terms_[at].sentence;
       --other) {
    if (terms_[other].kind != Term::Kind::mark) return other;
  }
  return -1;
}

int Scan::word_after(int at) const {
  for (int other = at + 1;
       other < size() && other - at < reach && terms_[other].sentence == terms_[at].sentence; ++other) {
    if (terms_[other].kind != Term::Kind::mark) return other;
  }
  return -1;
}

}  // namespace biasgrid
