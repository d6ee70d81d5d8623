#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

namespace biasgrid {

/// Writes a line to standard error, above the progress bar if one is showing. Thread-safe.
void log_line(std::string_view line);
/// Shows `line` in place of the last one; an empty line removes it.
void show_transient(std::string_view line);
/// Ranks but the root are muted, so that what all of them notice is said once.
void mute_notes(bool muted);
bool notes_are_muted();
/// A job is read more than once in a run, and one warning is enough.
bool is_first_time(const std::string& warning);

template <typename... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
  if (!notes_are_muted()) log_line(fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  const std::string warning = fmt::format(format, std::forward<Args>(args)...);
  if (is_first_time(warning)) note("warning: {}", warning);
}

}  // namespace biasgrid
