#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/error.hpp"
#include "table/verbs.hpp"

namespace biasgrid {

/// Bad input that names a table or a column which does not exist.
class UnknownName : public Error {
 public:
  UnknownName(std::string unknown, const std::string& message)
      : Error(ExitStatus::bad_input, message), name(std::move(unknown)) {}
  std::string name;
};

/// Tables by name. One is either held, or a view whose rows are made on demand.
class Catalog {
 public:
  using Take = std::function<void(const Table&)>;
  /// Hands over the named columns in one or more chunks of rows.
  using Stream = std::function<void(const Names& columns, const Take& take)>;

  /// Both replace a table of the same name.
  void add(Table table);
  /// `outline` gives its columns, and is called when they are first needed. Without a stream, it gives its
  /// rows too.
  void add_view(const std::string& name, std::function<Table()> outline, Stream stream);

  [[nodiscard]] bool has(const std::string& name) const { return entries_.contains(name); }
  [[nodiscard]] bool is_view(const std::string& name) const { return has(name) && entries_.at(name).outline; }
  [[nodiscard]] Names names() const;
  /// A view has its columns, and perhaps no rows. Throws `UnknownName`.
  [[nodiscard]] const Table& operator[](const std::string& name) const;

  /// The chunks may have more columns than were asked for.
  void stream(const std::string& name, const Names& columns, const Take& take) const;
  [[nodiscard]] Table read(const std::string& name, const Names& columns) const;
  /// Moves a held table out.
  [[nodiscard]] Table release(const std::string& name);

 private:
  struct Entry {
    mutable Table table;
    std::function<Table()> outline;
    Stream stream;
  };
  std::map<std::string, Entry> entries_;
};

}  // namespace biasgrid
