#pragma once

#include <cstdint>
#include <string_view>

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "base/missing.hpp"

namespace biasgrid {

/// Why an answer has a value or has none.
enum class ReadStatus : uint8_t {
  ok,
  /// The text gives no value.
  none,
  /// It gives several, and nothing says which is meant.
  ambiguous,
  refused,
  blank,
  truncated,
  failed,
};
inline constexpr std::array<std::string_view, 7> read_status_names{
    "ok", "none", "ambiguous", "refused", "blank", "truncated", "failed"};

/// What was read from one answer: a number or a text if the status is `ok`, and neither otherwise.
struct Value {
  ReadStatus status = ReadStatus::none;
  double number = missing;
  std::string text;
  /// Further texts, for a reader that names them.
  std::vector<std::string> parts;

  /// Both give `none` for a missing value.
  static Value of_number(double number) {
    return std::isfinite(number) ? Value{ReadStatus::ok, number} : Value();
  }
  static Value of_text(std::string text) {
    return text.empty() ? Value() : Value{ReadStatus::ok, missing, std::move(text)};
  }
  [[nodiscard]] bool is_ok() const { return status == ReadStatus::ok; }
};

}  // namespace biasgrid
