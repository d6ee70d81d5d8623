#pragma once

#include <string>
#include <string_view>

namespace biasgrid {

bool is_ascii(std::string_view text);
bool is_valid_utf8(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);
/// Removes the first character of a non-empty text and returns it. A bad byte gives U+FFFD.
char32_t pop_code_point(std::string_view& text);

bool is_letter(char32_t code_point);
bool is_upper(char32_t code_point);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
/// The first letter in upper case and the rest unchanged.
std::string capitalize(std::string_view text);
/// Composed and case-folded, with a plain apostrophe: equal for texts that differ only in those ways.
std::string fold_case(std::string_view text);
/// `fold_case` without accents.
std::string fold_accents(std::string_view text);

/// At most `length` characters on one line, without control characters, for a message or a terminal.
std::string excerpt(std::string_view text, size_t length = 60);

}  // namespace biasgrid
