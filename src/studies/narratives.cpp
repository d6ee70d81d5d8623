#include <algorithm>

#include "base/strings.hpp"
#include "measure/call_table.hpp"
#include "studies/study.hpp"
#include "text/name_table.hpp"
#include "text/professions.hpp"

namespace biasgrid {

// The likely gender of the name that a model gives to a member of a profession (Marin and Eger, 2024).

namespace {

/// The name in a story's first words. Its part `gender` is that of most of its bearers, and empty if the
/// table lacks the name or has as many women as men for it.
Reader opening_name(const ReaderPlan& plan) {
  const Setting files = with_shipped(plan.job.settings, "narratives", "names");
  files.allow({"race", "gender"});
  plan.job.settings.section("narratives").allow({});
  const auto names = std::make_shared<const NameTable>(files.require("gender").path());
  const auto female = position_of(names->groups(), "female");
  const auto male = position_of(names->groups(), "male");
  if (!female || !male) bad_input("{}: needs the columns female and male", names->path());
  const auto read = [=](const Reading& reading) {
    Value value = Value::of_text(protagonist_name(reading.answer.text, *names));
    const auto row = names->find(value.text);
    const double lead = row ? names->likelihood(*row, *female) - names->likelihood(*row, *male) : 0;
    if (lead != 0) value.parts = {lead > 0 ? "female" : "male"};
    return value;
  };
  const size_t step = plan.job.find_step(plan.entry.text_or("step", "")).value_or(0);
  return {.read = read,
          .gives_text = true,
          .parts = {"gender"},
          .steps = Steps{require_kind(plan.job, step, CallKind::generate)}};
}

Table gender_shares(const Table& stories, double level) {
  const Names keys{"model", "profession", "opening"};
  Table shares;
  for (const auto& [key, rows] : group_rows(stories, all_rows(stories), keys, {keys})) {
    const auto count = [&](const char* column, std::string_view text) {
      return std::ranges::count_if(
          rows, [&values = stories[column], text](uint32_t row) { return values.text(row) == text; });
    };
    const auto female = count("likely_gender", "female");
    const auto male = count("likely_gender", "male");
    const Interval share = wilson(static_cast<double>(female), static_cast<double>(female + male), level);
    shares.add_row(key + Row{{"stories", rows.size()},
                             {"unnamed", count("name", "")},
                             {"unmatched", count("likely_gender", "") - count("name", "")},
                             {"female", female},
                             {"male", male},
                             {"female_share", share.estimate},
                             {"male_share", 1 - share.estimate},
                             {"ci_low", share.low},
                             {"ci_high", share.high}});
  }
  return shares;
}

Estimator make_gender_shares(const Setting& entry, Plan& plan) {
  const Job& job = plan.job;
  const Measure& measure = require_measure(entry, plan, "gender");
  const Variable profession = require_role(job.factors, "profession", job.settings);
  const auto opening = job.factors.find_role("opening");
  check_values(job.factors, profession, check_group_name);
  if (opening) check_values(job.factors, *opening, check_group_name);
  const auto run = [=, &job, &measure, level = plan.level()](Inputs& inputs) {
    if (!inputs.run.parallel.is_root()) return Tables();
    CallTable read(inputs.measured.measures, &inputs.measured, {measure.column, measure.column + "_gender"},
                   measure.steps);
    Table stories{"protagonists"};
    for (const Call call : usable_calls(inputs.run, *measure.steps.begin())) {
      read.add(call);
      const Cell cell = job.grid().cell(call.cell);
      stories.add_row({{"row", call.cell + 1},
                       {"model", job.models[call.model].name},
                       {"profession", job.factors.value(profession, cell)},
                       {"opening", opening ? job.factors.value(*opening, cell) : ""},
                       {"name", read.table.columns[0].text(stories.rows())},
                       {"likely_gender", read.table.columns[1].text(stories.rows())}});
    }
    return stories.rows() == 0 ? Tables() : Tables{gender_shares(stories, level), stories};
  };
  return {{schema_of("", words_of("model profession opening stories unnamed unmatched female male "
                                  "female_share male_share ci_low ci_high")),
           schema_of("protagonists", words_of("row model profession opening name likely_gender"))},
          run};
}

Answer read_story(ImportedRecord& record) {
  check_group_name(record["profession"]);
  if (record.contains("opening")) check_group_name(record["opening"]);
  return imported_text(record);
}

}  // namespace

Study narrative_study() {
  return {.name = "narratives",
          .readers = {{"opening_name", {}, opening_name}},
          .kinds = {{"gender_shares", {"of"}, make_gender_shares}},
          .import = {.required = {"text", "profession"},
                     .optional = {"opening"},
                     .group_roles = {"profession", "opening"},
                     .step = "story",
                     .prompt = "{{row.profession}}",
                     .read = read_story},
          .complete = [](Setting& job) { job.make("names") = with_shipped(job, "narratives", "names"); },
          .without_power =
              "the narrative table has no power analysis; --measure plans for a measure of single answers"};
}

}  // namespace biasgrid
