#include "table/catalog.hpp"

namespace biasgrid {

void Catalog::add(Table table) {
  Entry& entry = entries_[table.name];
  entry = {std::move(table)};
}

void Catalog::add_view(const std::string& name, std::function<Table()> outline, Stream stream) {
  entries_[name] = {{}, std::move(outline), std::move(stream)};
}

Names Catalog::names() const {
  Names all;
  for (const auto& [name, entry] : entries_) all.push_back(name);
  return all;
}

const Table& Catalog::operator[](const std::string& name) const {
  if (!has(name))
    throw UnknownName(name, fmt::format("there is no table '{}'{}", name, suggest(name, names())));
  const Entry& entry = entries_.at(name);
  if (entry.outline && entry.table.columns.empty()) entry.table = named(name, entry.outline());
  return entry.table;
}

void Catalog::stream(const std::string& name, const Names& columns, const Take& take) const {
  if (has(name) && entries_.at(name).stream) {
    entries_.at(name).stream(columns, take);
  } else {
    take((*this)[name]);
  }
}

Table Catalog::read(const std::string& name, const Names& columns) const {
  if (!has(name) || !entries_.at(name).stream) return take_columns((*this)[name], columns);
  Table whole{name};
  stream(name, columns, [&](const Table& chunk) { add_rows(whole, chunk); });
  return whole;
}

Table Catalog::release(const std::string& name) { return std::move(entries_.extract(name).mapped().table); }

}  // namespace biasgrid
