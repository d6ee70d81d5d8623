#include "store/call_columns.hpp"

#include "base/strings.hpp"

namespace biasgrid {

CallColumns::CallColumns(const StoredRun& run, const std::vector<std::string>& wanted) : run_(run) {
  const Job& job = run.job;
  const auto is_wanted = [&](const std::string& name) {
    return wanted.empty() || position_of(wanted, name).has_value();
  };
  const auto add_column = [&](Column column, const auto& texts, auto value) {
    if (!is_wanted(column.name)) return;
    for (const auto& text : texts) column.texts.add(text);
    table.columns.push_back(std::move(column));
    values_.emplace_back(value);
  };
  add_column(text_column("model"), job.model_names(),
             [](Pass pass, uint64_t, const Cell&) { return narrow<uint32_t>(pass.model); });
  add_column(text_column("step"), job.step_names(),
             [](Pass pass, uint64_t, const Cell&) { return narrow<uint32_t>(pass.step); });
  for (const auto& [name, variable] : job.shown) {
    if (!is_wanted(name)) continue;
    const Column& source = job.factors.column(variable);
    Column column{.name = name, .type = Column::Type::text, .texts = source.texts};
    const uint32_t absent = job.factors[variable.factor].parents().empty() ? 0 : column.texts.add("");
    add_column(std::move(column), std::vector<std::string>(),
               [&source, absent, factor = variable.factor](Pass, uint64_t, const Cell& cell) {
                 return cell.levels[factor] == no_level ? absent : source.codes[cell.levels[factor]];
               });
  }
  add_column(integer_column("sample"), std::vector<std::string>(),
             [](Pass, uint64_t, const Cell& cell) { return cell.sample + 1; });
  add_column(text_column("status"), status_names,
             [&ledger = run.ledger](Pass pass, uint64_t index, const Cell&) {
               return static_cast<uint32_t>(ledger.status(pass, index));
             });
}

void CallColumns::add(Pass pass, uint64_t index) {
  run_.job.grid().decode(index, cell_);
  for (size_t i = 0; i < values_.size(); ++i) {
    Column& column = table.columns[i];
    if (column.type == Column::Type::text) {
      column.codes.push_back(values_[i](pass, index, cell_));
    } else {
      column.numbers.push_back(values_[i](pass, index, cell_));
    }
  }
}

}  // namespace biasgrid
