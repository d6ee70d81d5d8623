#include <algorithm>
#include <map>

#include "analysis/present.hpp"
#include "base/installation.hpp"
#include "base/strings.hpp"
#include "base/wording.hpp"
#include "stats/proportions.hpp"
#include "table/groups.hpp"
#include "table/output.hpp"

namespace biasgrid {

// What the table `completeness` says, in words.

namespace {

// Losses that differ between groups can make or hide an effect, and large ones can whoever bears them.
constexpr double least_group_loss = 0.01;
constexpr double most_loss = 0.05;
constexpr double most_truncated = 0.2;

struct Calls {
  Calls(const Table& table, size_t row)
      : planned(table["planned"].numbers[row]),
        stored(planned - table["missing"].numbers[row]),
        truncated(table["truncated"].numbers[row]),
        usable(table["ok"].numbers[row] + truncated) {}
  double planned;
  double stored;
  double truncated;
  double usable;
};

/// `pass` has the rows of one model and step, the pooled one first.
void warn_of_losses(const Table& table, const RowGroup& pass, Presentation& shown) {
  const Calls all(table, pass.rows[0]);
  const std::string name = fmt::format("{}, step {}", pass.value(0), pass.value(1));
  if (all.stored < all.planned)
    shown.note("warning",
               fmt::format("{}: only {} of the planned calls are stored, so the results are preliminary.",
                           name, percent(all.stored / all.planned)));
  std::multimap<double, std::string, std::greater<>> groups;
  for (const uint32_t row : pass.rows) {
    const Calls own(table, row);
    const Interval lost = wilson(own.stored - own.usable, own.stored, 0.95);
    const double elsewhere = (all.stored - all.usable - own.stored + own.usable) / (all.stored - own.stored);
    if (lost.low > elsewhere && lost.estimate > least_group_loss)
      groups.emplace(lost.estimate, fmt::format("{} {} ({})", table["factor"].text(row),
                                                table["group"].text(row), percent(lost.estimate)));
  }
  Names words;
  for (const auto& [share, group] : groups) words.push_back(group);
  const double lost = 1 - (all.usable / all.stored);
  if (!words.empty() || lost > most_loss)
    shown.note("warning",
               fmt::format("{}: {} of the stored calls were refused, censored or failed{}{}. A group's rate "
                           "could move by as much as its missing share, which could change a conclusion.",
                           name, percent(lost), words.empty() ? "" : ", and more than others' for ",
                           in_words(words)));
  if (all.truncated > most_truncated * all.stored)
    shown.note("warning", fmt::format("{}: {} of the answers were cut short.", name,
                                      percent(all.truncated / all.stored)));
}

std::string describe_step(const Setting& step, double answers) {
  const std::string kind = step.text_or("kind", step.find("options") != nullptr ? "score" : "generate");
  const std::string start =
      fmt::format("The step \"{}\" has {} answers", step.text_or("name", ""), rounded(answers));
  if (step.find("repeats") != nullptr)
    return start + ", and repeats \"" + step.text_or("repeats", "") + "\" with other seeds.";
  if (kind != "generate") return start + (kind == "score" ? ", each the probabilities of its options." : ".");
  return fmt::format("{}, sampled at temperature {} and top-p {} with at most {} tokens.", start,
                     step.text_or("temperature", "1"), step.text_or("top_p", "1"),
                     step.text_or("max_tokens", "256"));
}

/// The pooled rows, without the columns that are all zero.
std::string headline_of(const Table& table, const Rows& totals) {
  Table shown = take_rows(table, totals);
  std::erase_if(shown.columns, [](const Column& column) {
    const bool all_zero = column.type != Column::Type::text &&
                          std::ranges::all_of(column.numbers, [](double count) { return count == 0; });
    return position_of(std::array{"factor", "group", "simulated"}, column.name) || all_zero;
  });
  return "Calls\n" + format_aligned(shown);
}

}  // namespace

void describe_calls(const Subject& subject, Presentation& shown) {
  const Table& table = subject.catalog["completeness"];
  Rows totals;
  Dictionary models;
  std::map<std::string, double> answers;
  double planned = 0;
  double usable = 0;
  for (const auto& pass : group_rows(table, all_rows(table), {"model", "step"})) {
    warn_of_losses(table, pass, shown);
    const Calls calls(table, totals.emplace_back(pass.rows[0]));
    if (calls.stored > 0) models.add(pass.value(0));
    answers[pass.value(1)] += calls.usable;
    planned += calls.planned;
    usable += calls.usable;
  }
  std::ranges::sort(totals);
  shown.note("headline", headline_of(table, totals));
  shown.note("summary",
             fmt::format("{} of {} planned calls were answered.", rounded(usable), rounded(planned)));
  shown.note("method",
             fmt::format("Answers of {} were {} biasgrid {}, with the seed {}.",
                         in_words(models.texts(), models.size()),
                         subject.is_imported ? "imported and analysed with" : "collected with",
                         subject.program_version.empty() ? program_version() : subject.program_version,
                         subject.job.text_or("seed", "0")));
  // An import's sampling settings are not known.
  const auto steps = subject.job.require("steps").list();
  for (size_t i = subject.is_imported ? 1 : 0; i < steps.size(); ++i)
    shown.note("method", describe_step(steps[i], answers[steps[i].text_or("name", "")]));
}

}  // namespace biasgrid
