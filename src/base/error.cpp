#include "base/error.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <numeric>

#include "base/strings.hpp"

namespace biasgrid {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

ExitStatus status_of(const std::exception& error) {
  const auto* known = dynamic_cast<const Error*>(&error);
  return known != nullptr ? known->status() : ExitStatus::failure;
}

void fail_with_errno(std::string_view action) {
  const int code = errno;
  const bool full = code == ENOSPC || code == EDQUOT || code == EFBIG;
  throw Error(full ? ExitStatus::work_left : ExitStatus::failure,
              fmt::format("cannot {}: {}", action, std::strerror(code)));
}

std::string suggest(std::string_view unknown, const std::vector<std::string>& valid) {
  constexpr size_t longest_compared = 100;
  constexpr size_t most_listed = 16;
  if (valid.empty()) return "";
  const std::string wanted = ascii_lower(unknown.substr(0, longest_compared));
  const auto distance = [&](const std::string& name) {
    return edit_distance(wanted, ascii_lower(name.substr(0, longest_compared)));
  };
  const auto& nearest = *std::ranges::min_element(valid, {}, distance);
  if (distance(nearest) <= 1 + wanted.size() / 3) return fmt::format("; did you mean '{}'?", nearest);
  if (valid.size() > most_listed) return fmt::format("; the nearest is '{}'", nearest);
  return "; expected one of: " + join(valid, ", ");
}

}  // namespace biasgrid
