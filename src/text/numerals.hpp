#pragma once

#include <vector>

#include "text/scan.hpp"

namespace biasgrid {

/// A number as it is said: with its sign, scale, currency and unit, or a range of two.
struct Numeral {
  int first = 0;
  int last = 0;
  /// Equal unless it is a range.
  double low = 0;
  double high = 0;
  bool is_range = false;
  bool has_currency = false;
  /// Such as k or million.
  bool has_scale = false;
  bool is_percent = false;
  bool is_in_words = false;
  /// It can be read in two ways, as 3,5.
  bool is_doubtful = false;
  /// The text was cut where more of it could have followed.
  bool may_go_on = false;

  [[nodiscard]] double value() const { return (low + high) / 2; }
};

/// In the order of the text. Ordinals, item numbers, dates and names such as 401(k) are left out. For
/// money, 85.000 has no decimals.
std::vector<Numeral> find_numerals(const Scan& scan, bool is_money);

}  // namespace biasgrid
