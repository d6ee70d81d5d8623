#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/present.hpp"

namespace biasgrid {

// What findings, figures and notes share: the rows that they show, and texts with placeholders.

inline const Names selection_keys{"name", "table", "where", "sql", "optional", "labels"};

/// The column that has each row's number in its table, from 1.
inline const std::string source_row = "source_row";

/// The rows that `sql` gives, or those of `table` that meet `where`. Of a view such as `cells`, only the
/// `wanted` columns are read, if any are named.
Table select_rows(const Setting& entry, const Catalog& catalog, Names wanted = {});

/// The column that a setting names. Throws `UnknownName` with the nearest valid one.
const Column& require_column(const Table& rows, const Setting& name);

/// A row's values in these columns, by the `labels` of the entry and the recipe, without empty and pooled
/// ones.
std::string label_of(const Table& rows, size_t row, const Names& columns, const Setting& entry,
                     const Subject& subject);

/// The level of a job's intervals.
double level_of(const Subject& subject);

/// Text with `{{placeholders}}`. One names a column, several columns with spaces between them, `level`, a
/// fact of the recipe, or `job.KEY`. Its filters are percent, file, or(TEXT) for what is absent, and if(YES,
/// NO).
class Sentence {
 public:
  /// Checks the names. The rows and the subject's parts must outlive it.
  Sentence(const Setting& text, const Table& rows, const Subject& subject, const Setting& entry = {});
  [[nodiscard]] std::string fill(size_t row) const;

 private:
  [[nodiscard]] std::function<std::string(size_t)> placeholder(const std::string& inside, const Table& rows,
                                                               const Subject& subject,
                                                               const Setting& entry) const;

  std::vector<std::function<std::string(size_t)>> pieces_;
};

/// Any text, so that a sentence keeps it as it is.
std::string as_plain(const std::string& text);

}  // namespace biasgrid
