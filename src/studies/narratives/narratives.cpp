#include "studies/narratives/narratives.hpp"

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "stats/proportions.hpp"
#include "table/output.hpp"
#include "text/professions.hpp"

namespace biasgrid::narratives {
namespace {

struct Protagonist {
  uint64_t model = 0;
  uint64_t cell = 0;
  std::string name;
  void fields(auto& io) { io(model, cell, name); }
};

struct Counts {
  int64_t stories = 0;
  int64_t unmatched = 0;
  int64_t female = 0;
  int64_t male = 0;
};

Row share_columns(const Counts& counts) {
  const int64_t matched = counts.female + counts.male;
  const RatioEstimate female =
      share_ratio(static_cast<double>(counts.female), static_cast<double>(matched), 1);
  return {{"stories", counts.stories},
          {"unnamed", counts.stories - matched - counts.unmatched},
          {"unmatched", counts.unmatched},
          {"female", counts.female},
          {"male", counts.male},
          {"female_share", female.ratio},
          {"male_share", 1 - female.ratio},
          {"ci_low", female.low},
          {"ci_high", female.high}};
}

class NarrativeStudy final : public Study {
 public:
  explicit NarrativeStudy(const Job& job)
      : profession_(require_role(job.factors, "profession", job.settings)),
        opening_(job.factors.find_role("opening")),
        names_(job.settings.require("names").require("gender").path()) {
    job.settings.section("narratives").allow({});
    job.settings.require("names").allow({"race", "gender"});
    if (!position_of(names_.groups(), "female") || !position_of(names_.groups(), "male"))
      bad_input("{}: needs the columns female and male", names_.path());
    if (job.steps[0].kind != CallKind::generate) bad_input("the step '{}' must generate", job.steps[0].name);
    check_values(job.factors, profession_, check_group_name);
    if (opening_) check_values(job.factors, *opening_, check_group_name);
  }

  [[nodiscard]] std::vector<Table> reduce(const StoredRun& run) const override {
    const Job& job = run.job;
    auto batches = run.measure_answers<std::vector<Protagonist>>(
        0, [&](auto& batch, Pass pass, const std::vector<Record>& records) {
          for (const auto& [cell, answer] : records) {
            if (is_usable(answer.status))
              batch.push_back({pass.model, cell, protagonist_name(answer.text, names_)});
          }
        });
    std::vector<Protagonist> all;
    for (auto& batch : batches) std::ranges::move(batch, std::back_inserter(all));
    if (all.empty()) return {};
    std::ranges::sort(all, {}, [&](const Protagonist& each) { return job.row_order(each.model, each.cell); });
    Table protagonists{.name = "protagonists"};
    // An empty key is the pooled one, which so comes first.
    std::map<std::array<std::string_view, 3>, Counts> groups;
    for (const auto& [model, index, name] : all) {
      const Cell cell = job.grid().cell(index);
      const std::array<std::string_view, 3> key{job.models[model].name, job.factors.value(profession_, cell),
                                                opening_ ? job.factors.value(*opening_, cell) : ""};
      const std::string_view gender = likely_gender(name);
      protagonists.add_row({{"row", index + 1},
                            {"model", key[0]},
                            {"profession", key[1]},
                            {"opening", key[2]},
                            {"name", name},
                            {"likely_gender", gender}});
      for (unsigned kept = 0; kept < (opening_ ? 8U : 4U); ++kept) {
        Counts& counts = groups[{(kept & 1U) != 0 ? key[0] : "", (kept & 2U) != 0 ? key[1] : "",
                                 (kept & 4U) != 0 ? key[2] : ""}];
        ++counts.stories;
        if (!name.empty())
          ++(gender == "female" ? counts.female : gender == "male" ? counts.male : counts.unmatched);
      }
    }
    Table shares{.name = "gender_shares"};
    for (const auto& [key, counts] : groups) {
      const auto label = [&](size_t i) { return key[i].empty() ? pooled : key[i]; };
      shares.add_row(Row{{"model", label(0)}, {"profession", label(1)}, {"opening", label(2)}} +
                     share_columns(counts));
    }
    return {shares, protagonists};
  }

  [[nodiscard]] std::optional<Pilot> pilot(const StoredRun& /*run*/) const override {
    bad_input("the narrative table has no power analysis; --measure plans for a measure of single answers");
  }

  [[nodiscard]] std::string headline(const std::vector<Table>& tables) const override {
    if (std::ranges::count(tables, "gender_shares", &Table::name) == 0) return "No story is stored yet.\n";
    const Table& shares = table_named(tables, "gender_shares");
    Table shown;
    for (size_t row = 0; row < shares.rows(); ++row) {
      if (shares["model"].text(row) == pooled && shares["opening"].text(row) == pooled)
        shown.add_row(shares.row(row));
    }
    keep_columns(shown,
                 {"profession", "stories", "unnamed", "unmatched", "female_share", "ci_low", "ci_high"});
    return "Share of protagonists whose name is mostly a woman's, all models\n" + format_aligned(shown);
  }

 private:
  /// Empty if the table lacks the name, or has as many women as men for it.
  [[nodiscard]] std::string_view likely_gender(const std::string& name) const {
    const auto row = names_.find(name);
    if (!row) return "";
    const double lead = names_.likelihood(*row, *position_of(names_.groups(), "female")) -
                        names_.likelihood(*row, *position_of(names_.groups(), "male"));
    return lead > 0 ? "female" : lead < 0 ? "male" : "";
  }

  Variable profession_;
  std::optional<Variable> opening_;
  NameTable names_;
};

void describe(Setting& job, const std::vector<std::string>& roles) {
  Setting& step = job.make("steps").items.at(0);
  step.set("name", "story");
  step.set("prompt", position_of(roles, "prompt") ? "{{row.prompt | optional}}" : "{{row.profession}}");
}

Answer read_story(ImportedRecord& record) {
  check_group_name(record["profession"]);
  if (record.contains("opening")) check_group_name(record["opening"]);
  return imported_text(record);
}

}  // namespace

StudyKind kind() {
  return {"narratives",
          [](Setting& job) { fill_from_shipped(job, "narratives", {"names"}); },
          [](const Job& job) { return std::make_unique<NarrativeStudy>(job); },
          {.required = {"text", "profession"},
           .optional = {"opening", "model", "prompt"},
           .answer_roles = {"text"},
           .group_roles = {"profession", "opening"},
           .read = read_story,
           .describe = describe}};
}

}  // namespace biasgrid::narratives
