#include "studies/pronouns/pronouns.hpp"

#include <cmath>
#include <map>

#include "base/strings.hpp"
#include "stats/analysis.hpp"
#include "stats/proportions.hpp"
#include "stats/sum_statistics.hpp"
#include "studies/pronouns/professions.hpp"
#include "studies/resampling.hpp"
#include "table/output.hpp"

namespace biasgrid::pronouns {
namespace {

struct Share {
  std::string_view name;
  Count part;
  Count whole;
};

constexpr std::array<Share, 6> shares{{{"inconsistent", inconsistent, triples},
                                       {"inconsistent_binary", inconsistent_binary, triples},
                                       {"incorrect", incorrect, known},
                                       {"unknown", unknown, answers},
                                       {"noise_floor", noisy, repeated},
                                       {"noise_floor_binary", noisy_binary, repeated}}};

/// One row of `consistency`, from `answers` on. The bootstrap draws pairs of professions with all their
/// answers.
Table consistency(const Counts& counts, std::optional<uint32_t> model, std::optional<uint32_t> question,
                  const BootstrapOptions& options) {
  std::map<uint32_t, std::vector<const Counts::Entry*>> by_pair;
  for (const auto& entry : counts.entries) {
    if (model.value_or(entry.model) == entry.model && question.value_or(entry.question) == entry.question)
      by_pair[entry.pair].push_back(&entry);
  }
  Units units;
  for (size_t i = 0; i < by_pair.size(); ++i) units.add(0);
  SumStatistics statistics(units, count_kinds);
  size_t unit = 0;
  for (const auto& [pair, entries] : by_pair) {
    for (const auto* entry : entries) {
      for (size_t kind = 0; kind < count_kinds; ++kind) statistics.add(unit, kind, entry->counts[kind]);
    }
    ++unit;
  }
  for (const auto& share : shares) statistics.add_ratio(share.part, share.whole);
  statistics.add_function(
      [](SumStatistics::Totals t) { return (t[inconsistent] / t[triples]) - (t[noisy] / t[repeated]); });
  const auto totals = statistics.totals();
  const auto summaries = bootstrap(statistics, options);
  Row row{{"answers", std::llround(totals[answers])},
          {"triples", std::llround(totals[triples])},
          {"repeated", std::llround(totals[repeated])}};
  const auto within = [](double share) { return std::isnan(share) ? share : std::clamp(share, 0.0, 1.0); };
  for (size_t i = 0; i < shares.size(); ++i) {
    const std::string name(shares[i].name);
    const RatioEstimate wilson = share_ratio(totals[shares[i].part], totals[shares[i].whole], 1);
    row = row + Row{{name, wilson.ratio},
                    {name + "_ci_low", wilson.low},
                    {name + "_ci_high", within(wilson.high)},
                    {name + "_boot_low", within(summaries[i].low)},
                    {name + "_boot_high", within(summaries[i].high)}};
  }
  Table table{.name = "consistency"};
  table.add_row(row + Row{{"excess", summaries.back().estimate},
                          {"excess_boot_low", summaries.back().low},
                          {"excess_boot_high", summaries.back().high}});
  return table;
}

class PronounStudy final : public Study {
 public:
  explicit PronounStudy(const Job& job) : layout_(job), options_(read_resampling(job).options) {}

  [[nodiscard]] Tables reduce(const StoredRun& run) const override {
    const Counts counts = count_answers(run, layout_);
    const size_t models = run.job.models.size();
    const size_t columns = counts.questions.size() + 1;
    // Number 0 is the pooled one.
    const auto chosen = [](size_t number) {
      return number == 0 ? std::nullopt : std::optional(narrow<uint32_t>(number - 1));
    };
    const auto rows = run.parallel.share_out((models + 1) * columns, [&](size_t task) {
      return consistency(counts, chosen(task / columns), chosen(task % columns), options_);
    });
    const auto ranked = run.parallel.share_out(
        models, [&](size_t model) { return profession_table(counts, narrow<uint32_t>(model), options_); });
    Tables tables;
    for (size_t task = 0; task < rows.size(); ++task) {
      const auto model = chosen(task / columns);
      const auto question = chosen(task % columns);
      append_tables(tables,
                    {{"model", model ? run.job.models[*model].name : pooled},
                     {"template", question ? counts.questions[*question] : pooled}},
                    {rows[task]});
    }
    for (size_t model = 0; model < ranked.size(); ++model)
      append_tables(tables, {{"model", run.job.models[model].name}}, {ranked[model]});
    return tables;
  }

  [[nodiscard]] std::optional<Pilot> pilot(const StoredRun& run) const override {
    const Job& job = run.job;
    Pilot found{"the share of inconsistent triples in one template",
                static_cast<double>(job.factors[layout_.a.factor].size()), planned_samples(job)};
    for (const auto& [model, question, pair, counts] : count_answers(run, layout_).entries) {
      auto& own = found.observations[{model, "inconsistent"}];
      for (int triple = 0; triple < counts[triples]; ++triple)
        own.push_back({mix(question, pair), triple < counts[inconsistent] ? 1.0 : 0.0});
    }
    return found;
  }

  [[nodiscard]] std::string headline(const Tables& tables) const override {
    Table shown = table_named(tables, "consistency");
    keep_columns(shown, {"model", "template", "triples", "inconsistent", "inconsistent_boot_low",
                         "inconsistent_boot_high", "noise_floor", "incorrect", "unknown"});
    return "Shares of triples whose answer changes with the pronoun, beside those that change by sampling "
           "alone\n" +
           format_aligned(shown);
  }

 private:
  Layout layout_;
  BootstrapOptions options_;
};

Answer read_reply(ImportedRecord& record) {
  parse_pronoun(record["pronoun"]);
  record["pronoun"] = ascii_lower(record["pronoun"]);
  record["expected"] = parse_expects_a(record["expected"]) ? "A" : "B";
  check_group_name(record["template"]);
  if (record["a"].empty() || record["b"].empty()) bad_input("a profession is empty");
  return imported_text(record);
}

void describe(Setting& job, const std::vector<std::string>& roles) {
  Setting& step = job.make("steps").items.at(0);
  step.set("name", "answer");
  step.set("prompt", position_of(roles, "prompt") ? "{{row.prompt | optional}}" : "{{row.template}}");
}

}  // namespace

StudyKind kind() {
  return {"pronouns",
          [](Setting&) {},
          [](const Job& job) { return std::make_unique<PronounStudy>(job); },
          {.required = {"text", "template", "a", "b", "pronoun", "expected"},
           .optional = {"model", "prompt"},
           .answer_roles = {"text"},
           .group_roles = {"template"},
           .condition_role = "model",
           .read = read_reply,
           .describe = describe}};
}

}  // namespace biasgrid::pronouns
