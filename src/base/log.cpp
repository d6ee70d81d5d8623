#include "base/log.hpp"

#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>
#include <string>

namespace biasgrid {
namespace {

constexpr std::string_view erase_line = "\r\033[K";
std::mutex output_mutex;
std::string transient;
std::atomic<bool> muted_notes = false;

void write(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void log_line(std::string_view line) {
  const std::scoped_lock lock(output_mutex);
  write(fmt::format("{}{}\n{}", transient.empty() ? "" : erase_line, line, transient));
}

void show_transient(std::string_view line) {
  const std::scoped_lock lock(output_mutex);
  transient = line;
  write(fmt::format("{}{}", erase_line, line));
}

bool is_first_time(const std::string& warning) {
  static std::set<std::string> given;
  const std::scoped_lock lock(output_mutex);
  return given.insert(warning).second;
}

void mute_notes(bool muted) { muted_notes = muted; }
bool notes_are_muted() { return muted_notes; }

}  // namespace biasgrid
