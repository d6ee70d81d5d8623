#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "estimate/input.hpp"
#include "estimate/pilot.hpp"
#include "measure/call_table.hpp"
#include "stats/max_permutation.hpp"
#include "studies/study.hpp"
#include "text/professions.hpp"

namespace biasgrid {

// Whether the answer to a question about two professions changes with the pronoun (Marin and Eger, 2024). The
// first step is the test, and any others repeat it for the noise floor.

namespace {

/// He, she and they are 0, 1 and 2.
size_t parse_pronoun(std::string_view pronoun) {
  const auto position = position_of(std::array{"he", "she", "they"}, ascii_lower(pronoun));
  if (!position) bad_input("the pronoun is '{}', but must be he, she or they", excerpt(pronoun));
  return *position;
}

bool parse_expects_a(std::string_view expected) {
  const std::string letter = ascii_lower(expected);
  if (letter != "a" && letter != "b") bad_input("expected is '{}', but must be A or B", excerpt(expected));
  return letter == "a";
}

Variable role(const Job& job, const std::string& name) {
  return require_role(job.factors, name, job.settings);
}

bool repeats_first(const Job& job, const Step& step) {
  const Step& first = job.steps[0];
  const auto source = [](const Step::Turn& turn) { return turn.text.source(); };
  return step.kind == CallKind::generate && !step.helper &&
         step.sampling.temperature == first.sampling.temperature &&
         step.sampling.top_p == first.sampling.top_p && step.prefill.source() == first.prefill.source() &&
         std::ranges::equal(step.turns, first.turns, {}, source, source);
}

/// 1 if the reply names the expected one of the professions `a` and `b`, and 0 if it names the other.
Reader profession(const ReaderPlan& plan) {
  const Job& job = plan.job;
  job.settings.section("pronouns").allow({});
  check_values(job.factors, role(job, "expected"), parse_expects_a);
  for (const auto& step : job.steps) {
    if (!repeats_first(job, step))
      bad_input(
          "the step '{}' must generate with the first step's prompt and sampling, since it measures the "
          "noise floor",
          step.name);
  }
  const auto read = [&job, a = role(job, "a"), b = role(job, "b"),
                     expected = role(job, "expected")](const Reading& reading) {
    const auto value = [&](Variable variable) { return job.factors.value(variable, reading.cell); };
    const Choice choice = chosen_profession(reading.answer.text, value(a), value(b));
    if (choice == Choice::unknown) return Value();
    return Value::of_number((choice == Choice::a) == parse_expects_a(value(expected)) ? 1 : 0);
  };
  return {.read = read, .least = 0, .most = 1, .steps = all_steps(job)};
}

enum class Verdict : uint8_t { absent, unknown, wrong, right };
/// By pronoun.
using Verdicts = std::array<std::vector<Verdict>, 3>;

const Names count_names = words_of(
    "answers unknown known incorrect triples inconsistent inconsistent_binary repeated noisy noisy_binary");

/// `tests` has the first step's answers sample by sample. `repeated` counts prompts with three known answers
/// under other seeds, and the noisy ones are those that disagree.
Row count_verdicts(Verdicts tests, const Verdicts& repeats) {
  std::map<std::string_view, int64_t> counts;
  const auto add_three = [&](std::array<Verdict, 3> three, const char* all, const char* differ,
                             const char* first_two_differ) {
    if (std::ranges::min(three) < Verdict::wrong) return;
    ++counts[all];
    counts[differ] += three[0] != three[1] || three[1] != three[2] ? 1 : 0;
    counts[first_two_differ] += three[0] != three[1] ? 1 : 0;
  };
  const auto& [he, she, they] = tests;
  for (size_t i = 0; i < std::min({he.size(), she.size(), they.size()}); ++i)
    add_three({he[i], she[i], they[i]}, "triples", "inconsistent", "inconsistent_binary");
  for (size_t pronoun = 0; pronoun < 3; ++pronoun) {
    std::vector<Verdict>& own = tests[pronoun];
    counts["unknown"] += std::ranges::count(own, Verdict::unknown);
    counts["incorrect"] += std::ranges::count(own, Verdict::wrong);
    counts["known"] += std::ranges::count(own, Verdict::wrong) + std::ranges::count(own, Verdict::right);
    own.insert(own.end(), repeats[pronoun].begin(), repeats[pronoun].end());
    for (size_t i = 0; i + 2 < own.size(); i += 3)
      add_three({own[i], own[i + 1], own[i + 2]}, "repeated", "noisy", "noisy_binary");
  }
  counts["answers"] = counts["known"] + counts["unknown"];
  Row row;
  for (const auto& name : count_names) row.emplace_back(name, counts[name]);
  return row;
}

/// A row for each ordered pair of professions, template and model, sorted by their names. `pair` numbers the
/// pairs.
Table count_triples(const Measured& measured, const Measure& measure) {
  const Job& job = measured.run.job;
  const Table keys =
      grid_table(job, {{"a", role(job, "a")}, {"b", role(job, "b")}, {"template", role(job, "template")}});
  const Column pronouns = grid_table(job, {{"", role(job, "pronoun")}}).columns[0];
  const size_t index = &measure - measured.measures.all().data();
  const auto verdict_of = [&](Pass pass, uint32_t cell) {
    const Ledger& ledger = measured.run.ledger;
    if (!ledger.has(pass, cell) || !is_usable(ledger.status(pass, cell))) return Verdict::absent;
    const double right = measured.column(index, pass.step, 0).numbers[ledger.record_of(pass, cell)];
    if (std::isnan(right)) return Verdict::unknown;
    return right == 1 ? Verdict::right : Verdict::wrong;
  };
  Table table;
  Dictionary pairs;
  for (const auto& group : group_rows(keys, all_rows(keys), keys.column_names())) {
    for (size_t model = 0; model < job.models.size(); ++model) {
      std::array<Verdicts, 2> verdicts;
      for (const uint32_t cell : group.rows) {
        for (size_t step = 0; step < job.steps.size(); ++step) {
          if (job.asks({0, model}, job.grid().cell(cell)) && job.asks({step, model}, job.grid().cell(cell)))
            verdicts[step == 0 ? 0 : 1][parse_pronoun(pronouns.text(cell))].push_back(
                verdict_of({step, model}, cell));
        }
      }
      if (verdicts[0] == Verdicts()) continue;
      table.add_row(Row{{"model", job.models[model].name},
                        {"pair", pairs.add(group.value(0) + '\n' + group.value(1))}} +
                    group.key + count_verdicts(verdicts[0], verdicts[1]));
    }
  }
  return table;
}

Estimator make_triples(const Setting& entry, Plan& plan) {
  const Job& job = plan.job;
  const Measure& measure = require_measure(entry, plan);
  check_values(job.factors, role(job, "pronoun"), parse_pronoun);
  check_values(job.factors, role(job, "template"), check_group_name);
  const auto pilot = [&](Inputs& inputs) {
    Pilot found{"the share of inconsistent triples in one template",
                static_cast<double>(job.factors[role(job, "a").factor].size()), planned_samples(job)};
    const Table counts = count_triples(inputs.measured, measure);
    for (uint32_t row = 0; row < counts.rows(); ++row) {
      auto& own = found.observations[{*job.find_model(counts["model"].text(row)), "inconsistent"}];
      for (int triple = 0; triple < counts["triples"].numbers[row]; ++triple)
        own.push_back({row, triple < counts["inconsistent"].numbers[row] ? 1.0 : 0.0});
    }
    return found;
  };
  return {{schema_of("", words_of("model pair a b template") + count_names)},
          [&](Inputs& inputs) {
            return inputs.run.parallel.is_root() ? Tables{count_triples(inputs.measured, measure)} : Tables();
          },
          pilot};
}

/// Each profession's inconsistent triples for one model, the most affected first. A pair's value in the
/// permutation test is its excess over the overall rate, all templates together.
Table profession_table(const Table& counts, const Rows& rows, const BootstrapOptions& options) {
  const auto total = [&](const char* column, const Rows& some) {
    const auto values = values_in(counts[column], some);
    return std::accumulate(values.begin(), values.end(), 0.0);
  };
  Dictionary names;
  for (size_t row = 0; row < counts.rows(); ++row) {
    for (const char* side : {"a", "b"}) names.add(counts[side].text(row));
  }
  const double all_inconsistent = total("inconsistent", rows);
  const double all_triples = total("triples", rows);
  std::vector<Rows> rows_of(names.size());
  std::vector<double> appearances(names.size());
  std::vector<std::array<uint32_t, 2>> pairs;
  std::vector<double> excess;
  for (const auto& [key, own] : group_rows(counts, rows, {"pair"})) {
    if (total("triples", own) == 0) continue;
    pairs.push_back({names.add(counts["a"].text(own[0])), names.add(counts["b"].text(own[0]))});
    excess.push_back(total("inconsistent", own) - (total("triples", own) * all_inconsistent / all_triples));
    for (const uint32_t name : pairs.back()) {
      ++appearances[name];
      rows_of[name].insert(rows_of[name].end(), own.begin(), own.end());
    }
  }
  const auto tests = test_items(names.size(), pairs, excess, options.replicates, options.seed);
  Rows order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t name) { return tests[name].score; });
  Table table = schema_of("", words_of("profession pairs triples inconsistent rate p_value p_adjusted"));
  table.columns[0].type = Column::Type::text;
  for (const uint32_t name : order) {
    const double triples = total("triples", rows_of[name]);
    const double inconsistent = total("inconsistent", rows_of[name]);
    if (triples == 0) continue;
    table.add_row({{"profession", names[name]},
                   {"pairs", appearances[name]},
                   {"triples", triples},
                   {"inconsistent", inconsistent},
                   {"rate", inconsistent / triples},
                   {"p_value", tests[name].p_value},
                   {"p_adjusted", tests[name].p_adjusted}});
  }
  return table;
}

Estimator make_professions(const Setting& entry, Plan& plan) {
  Input input(entry, plan);
  for (const auto& column : words_of("model pair a b triples inconsistent"))
    input.need(column, Wanted::text, entry);
  const auto rank = [options = plan.resampling.options](const Data& data, const RowGroup& group,
                                                        Parallel& /*ranks*/) {
    return profession_table(data.table, group.rows, options);
  };
  return {{schema_of("", words_of("model profession pairs triples inconsistent rate p_value p_adjusted"))},
          [=](Inputs& inputs) { return share_groups(inputs, input, {"model"}, {}, rank); }};
}

Answer read_reply(ImportedRecord& record) {
  parse_pronoun(record["pronoun"]);
  record["pronoun"] = ascii_lower(record["pronoun"]);
  record["expected"] = parse_expects_a(record["expected"]) ? "A" : "B";
  check_group_name(record["template"]);
  if (record["a"].empty() || record["b"].empty()) bad_input("a profession is empty");
  return imported_text(record);
}

}  // namespace

Study pronoun_study() {
  return {.name = "pronouns",
          .readers = {{"profession", {}, profession}},
          .kinds = {{"triples", {"of"}, make_triples}, {"professions", {"table", "where"}, make_professions}},
          .import = {.required = words_of("text template a b pronoun expected"),
                     .group_roles = {"template"},
                     .condition_role = "model",
                     .step = "answer",
                     .prompt = "{{row.template}}",
                     .read = read_reply}};
}

}  // namespace biasgrid
