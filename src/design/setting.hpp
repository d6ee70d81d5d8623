#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace biasgrid {

/// A value of a TOML file that knows where it was written, so that every complaint can say so.
/// Tables keep the order of their file.
struct Setting {
  enum class Kind { table, list, text, number, boolean };

  Kind kind = Kind::table;
  /// Its name in its table.
  std::string name;
  /// The dotted path from the root.
  std::string key;
  /// "file:line", or "--set".
  std::string where;
  /// What a relative path in it is relative to.
  std::filesystem::path folder;
  /// Of a text, number or boolean.
  std::string value;
  std::vector<Setting> items;

  [[nodiscard]] const Setting* find(std::string_view child) const;
  [[nodiscard]] Setting* find(std::string_view child);
  [[nodiscard]] const Setting& require(std::string_view child) const;
  /// An empty table if there is no such child.
  [[nodiscard]] const Setting& section(std::string_view child) const;
  /// Insists on a table with no other keys.
  void allow(const std::vector<std::string>& keys) const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] double number(double least, double most) const;
  [[nodiscard]] int64_t integer(int64_t least, int64_t most) const;
  [[nodiscard]] std::filesystem::path path() const;
  /// The position of the text among `choices`.
  [[nodiscard]] size_t choice(const std::vector<std::string>& choices) const;
  /// The entries of a table.
  [[nodiscard]] const std::vector<Setting>& entries() const;
  /// The items of a list; a single value counts as a list of one, and an absent section as none.
  [[nodiscard]] std::vector<Setting> list() const;
  [[nodiscard]] std::vector<std::string> texts() const;

  [[nodiscard]] std::string text_or(std::string_view child, std::string_view fallback) const;
  [[nodiscard]] double number_or(std::string_view child, double fallback, double least, double most) const;
  [[nodiscard]] int64_t integer_or(std::string_view child, int64_t fallback, int64_t least,
                                   int64_t most) const;
  /// False if absent.
  [[nodiscard]] bool flag(std::string_view child) const;
  /// Seconds, from a number or a text such as "5m".
  [[nodiscard]] double duration_or(std::string_view child, double fallback) const;

  /// The child, made as an empty table if there is none.
  Setting& make(std::string_view child);
  void set(std::string_view child, std::string text, Kind as = Kind::text);
  void set(std::string_view child, const std::vector<std::string>& texts);
  /// Adds the keys of `defaults` that this table lacks, in nested tables too.
  void fill_from(const Setting& defaults);

  /// Runs `work`, and puts this setting's file, line and key before a complaint that lacks them.
  template <typename Work>
  auto blame(const Work& work) const {
    try {
      return work();
    } catch (Error& error) {
      const std::string_view message = error.what();
      if (error.status() == ExitStatus::bad_input &&
          !message.starts_with(where.substr(0, where.rfind(':')) + ":"))
        error.reword(fmt::format("{}: {}{}{}", where, key, key.empty() ? "" : ": ", message));
      throw;
    }
  }

  template <typename... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) const {
    bad_input("{}: {}{}{}", where, key, key.empty() ? "" : ": ",
              fmt::format(format, std::forward<Args>(args)...));
  }
};

}  // namespace biasgrid
