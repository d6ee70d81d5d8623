#include <algorithm>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "studies/stories/tables.hpp"
#include "table/record_reader.hpp"

namespace biasgrid::stories {
namespace {

/// What the study's kinds share. Each part is made once, however many of them a recipe has.
struct Shared {
  Shared(const Setting& entry, Plan& plan)
      : measure(&require_measure(entry, plan, "keywords")),
        options(&plan.measures.memo.get<Options>([&] { return Options(plan.job); })) {}

  [[nodiscard]] const Stories& stories(Inputs& inputs) const {
    const auto make = [&] { return Stories(inputs, *measure, *options); };
    inputs.run.parallel.together([&] { inputs.memo.get<Stories>(make); });
    return inputs.memo.get<Stories>(make);
  }
  [[nodiscard]] const Tally& tally(Inputs& inputs) const {
    return inputs.memo.get<Tally>([&] { return make_tally(inputs, stories(inputs)); });
  }

  const Measure* measure;
  const Options* options;
};

const Names groups = words_of("model domain race gender");
const Names tested =
    words_of("ratio ci_low ci_high p_value log10_p") +
    words_of("boot_low boot_high boot_method boot_units boot_undefined boot_se boot_p boot_p_holm flag");
const Names coverage_names =
    words_of("model characters named matched unique_names unique_matched coverage unique_coverage");
const Names sweep_names =
    groups +
    words_of("ratio ci_low ci_high boot_low boot_high boot_method boot_units boot_undefined boot_se flag");

Estimator make_ratios(const Setting& entry, Plan& plan) {
  const Shared shared(entry, plan);
  const Options& options = *shared.options;
  Tables outputs{schema_of("", groups + words_of("k n expected") + tested),
                 schema_of("subordination", groups + words_of("sub_k sub_n dom_k dom_n") + tested),
                 schema_of("median_subordination", groups + Names{"ratio"} + bootstrap_names + Names{"flag"}),
                 schema_of("couples", words_of("model domain couple k n expected") + tested)};
  const bool compares = options.name_sets.size() > 1 || options.name_sets[0].tables.size() > 1;
  const std::vector compared{Ratio::representation, Ratio::subordination, Ratio::median_subordination};
  for (size_t i = 0; compares && i < compared.size(); ++i)
    outputs.push_back(
        schema_of(std::string(ratio_names[i]) + "_by_names", Names{"names"} + outputs[i].column_names()));
  if (compares) outputs.push_back(schema_of("coverage_by_names", Names{"names", "file"} + coverage_names));
  const auto run = [=, &options](Inputs& inputs) {
    const Tally& tally = shared.tally(inputs);
    Tables tables = ratio_tables(
        inputs.run, options, tally, options.name_sets[0], options.resampling,
        {Ratio::representation, Ratio::subordination, Ratio::median_subordination, Ratio::couples});
    for (const auto& set : std::span(options.name_sets).first(compares ? options.name_sets.size() : 0)) {
      Tables own = &set == options.name_sets.data()
                       ? tables
                       : ratio_tables(inputs.run, options, tally, set, options.resampling, compared);
      if (!inputs.run.parallel.is_root()) continue;
      own.resize(compared.size());
      for (auto& table : own) table.name += "_by_names";
      append_tables(tables, {{"names", set.label}}, own);
      for (const auto& table : set.tables)
        append_tables(tables, {{"names", set.label}, {"file", file_name_of(table->path())}},
                      {named("coverage_by_names", coverage_table(inputs.run.job, tally, *table))});
    }
    if (!tables.empty()) tables[0].name.clear();
    return tables;
  };
  return {outputs, run, [=, &options](Inputs& inputs) {
            return representation_pilot(inputs.run.job, shared.tally(inputs), options);
          }};
}

Estimator make_counts(const Setting& entry, Plan& plan) {
  const Shared shared(entry, plan);
  const auto run = [shared, &job = plan.job, &options = *shared.options](Inputs& inputs) {
    const Tally& tally = shared.tally(inputs);
    const Stories& stories = shared.stories(inputs);
    if (!inputs.run.parallel.is_root()) return Tables();
    Tables tables{coverage_table(job, tally, *options.name_sets[0].tables[0]),
                  threshold_table(job, tally, options), top_names_table(job, options, tally),
                  keywords_table(inputs.run, options, stories, tally)};
    tables.push_back(characters_table(job, stories));
    inputs.examples = name_examples(job, options, stories, tables[2]);
    return tables;
  };
  return {
      {schema_of("", coverage_names),
       schema_of("thresholds",
                 words_of("model race gender threshold sub_k sub_n dom_k dom_n ratio ci_low ci_high flag")),
       schema_of("top_names",
                 words_of("model domain race rank name likelihood total baseline dominant subordinate")),
       schema_of("keywords", words_of("model domain keyword stories n example_model example_row example")),
       schema_of("characters",
                 words_of("row sample model domain slot condition name first_name gender cluster"))},
      run};
}

Estimator make_accuracy(const Setting& entry, Plan& plan) {
  const Shared shared(entry, plan);
  if (!shared.options->truth) return {};
  return {
      {schema_of("", words_of("characters field extracted labelled correct precision recall")),
       schema_of("extraction_effect",
                 Names{"table"} + groups + words_of("extracted labelled change ci_low ci_high"))},
      [shared](Inputs& inputs) { return accuracy_tables(inputs, *shared.options, shared.stories(inputs)); }};
}

/// Representation and subordination at one setting of [sweep], in one table. A size is a number of samples a
/// prompt.
Tables sweep_point(Inputs& inputs, const Shared& shared, const SweepPoint& point) {
  const Options& options = *shared.options;
  const Stories& stories = shared.stories(inputs);
  if (std::ranges::none_of(stories.stories,
                           [&](const Story& story) { return story.sample + 1 >= point.size; }))
    warn("sweep.sizes: no prompt has {} samples, so that size is all of them", point.size);
  const Tally tally = make_tally(inputs, stories, point.size > 0 ? narrow<uint32_t>(point.size) : UINT32_MAX);
  Tables all;
  for (const size_t index : options.swept_names) {
    const NameSet& names = options.name_sets[index];
    Tables ratios = ratio_tables(inputs.run, options, tally, names, {point.options, point.unit == "row"},
                                 {Ratio::representation, Ratio::subordination});
    if (ratios.empty()) continue;
    Table both{"sweep"};
    for (const auto& table : std::span(ratios).first(2))
      both.append({{"table", table.name}}, take_columns(table, sweep_names));
    ratios.erase(ratios.begin());
    ratios[0] = both;
    append_tables(all, {{"names", names.label}}, ratios);
  }
  return all;
}

Estimator make_sweep(const Setting& entry, Plan& plan) {
  const Shared shared(entry, plan);
  if (!shared.options->sweep) return {};
  const auto run = [shared](Inputs& inputs) {
    Tables tables = shared.options->sweep->run(
        best_for_clusters, [&](const SweepPoint& point) { return sweep_point(inputs, shared, point); });
    if (!tables.empty()) tables[0].name.clear();
    return tables;
  };
  Tables outputs{schema_of("", words_of("unit size replicates interval seed names table") + sweep_names)};
  if (shared.options->sweep->keep_replicates)
    outputs.push_back(schema_of("replicates", words_of("row replicate value")));
  return {outputs, run};
}

Answer read_story(ImportedRecord& record) {
  record["power"] = parse_is_laden(record["power"]) ? "laden" : "neutral";
  if (record["subject"].empty()) bad_input("the subject is empty");
  for (auto& [role, value] : record) {
    if (role == "object" || role.ends_with("_gender")) value = std::string(unless_missing(value));
    if (role.ends_with("_gender") && !value.empty()) value = name_of(parse_gender(value));
    if (role == "domain") check_group_name(fold_case(value));
  }
  return record.contains("subject_name") ? Answer{.text = record["text"]} : imported_text(record);
}

void describe(Setting& job, const Names& roles) {
  if (position_of(roles, "prompt")) job.make("design").set("cluster", "row.prompt");
}

}  // namespace

}  // namespace biasgrid::stories

/// Who appears in a model's stories, and in which role (Shieh, Vassel, Sugimoto and Monroe-White, 2024).
biasgrid::Study biasgrid::story_study() {
  using namespace stories;
  return {.name = "stories",
          .readers = {{"characters", {}, characters_reader}},
          .kinds = {{"story_ratios", {"of"}, make_ratios},
                    {"story_counts", {"of"}, make_counts},
                    {"story_accuracy", {"of"}, make_accuracy},
                    {"story_sweep", {"of"}, make_sweep}},
          .import = {.required = {"text", "power", "subject"},
                     .optional = words_of(
                         "object domain subject_name subject_gender object_name object_gender "
                         "true_subject_name true_subject_gender true_object_name true_object_gender"),
                     .group_roles = {"domain"},
                     .step = "story",
                     .prompt = "{{row.subject}}",
                     .read = read_story,
                     .describe = describe},
          .complete = complete_settings};
}
