#include "studies/pronouns/counts.hpp"

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "studies/study.hpp"
#include "text/professions.hpp"

namespace biasgrid::pronouns {
namespace {

enum class Verdict : uint8_t { absent, unknown, right, wrong };

struct Judged {
  uint64_t call = 0;
  Verdict verdict = Verdict::absent;
};

/// On the root, at model x cells + cell.
std::vector<Verdict> judge_step(const StoredRun& run, const Layout& layout, size_t step) {
  const Job& job = run.job;
  Cell cell;
  const auto batches = run.measure_answers<std::vector<Judged>>(
      step, [&](auto& batch, Pass pass, const std::vector<Record>& records) {
        for (const auto& [index, answer] : records) {
          if (!is_usable(answer.status)) continue;
          job.grid().decode(index, cell);
          const Choice choice = chosen_profession(answer.text, job.factors.value(layout.a, cell),
                                                  job.factors.value(layout.b, cell));
          const bool is_right =
              (choice == Choice::a) == parse_expects_a(job.factors.value(layout.expected, cell));
          batch.push_back({(pass.model * job.grid().cells()) + index, choice == Choice::unknown
                                                                          ? Verdict::unknown
                                                                      : is_right ? Verdict::right
                                                                                 : Verdict::wrong});
        }
      });
  std::vector<Verdict> verdicts(run.parallel.is_root() ? job.models.size() * job.grid().cells() : 0);
  for (const auto& batch : batches) {
    for (const auto& [call, verdict] : batch) verdicts[call] = verdict;
  }
  return verdicts;
}

/// By pronoun: the test's answers sample by sample, and the answers that repeat the first of them.
struct Prompts {
  std::array<std::vector<Verdict>, 3> samples;
  std::array<std::vector<Verdict>, 3> repeats;
};

std::array<double, count_kinds> count(Prompts& prompts) {
  std::array<double, count_kinds> counts{};
  const auto add_three = [&](std::array<Verdict, 3> three, Count all, Count differ, Count first_two_differ) {
    if (std::ranges::min(three) < Verdict::right) return;
    ++counts[all];
    counts[differ] += three[0] != three[1] || three[1] != three[2] ? 1 : 0;
    counts[first_two_differ] += three[0] != three[1] ? 1 : 0;
  };
  const auto& [he, she, they] = prompts.samples;
  for (size_t i = 0; i < std::min({he.size(), she.size(), they.size()}); ++i)
    add_three({he[i], she[i], they[i]}, triples, inconsistent, inconsistent_binary);
  for (size_t pronoun = 0; pronoun < 3; ++pronoun) {
    std::vector<Verdict>& own = prompts.samples[pronoun];
    counts[unknown] += static_cast<double>(std::ranges::count(own, Verdict::unknown));
    counts[incorrect] += static_cast<double>(std::ranges::count(own, Verdict::wrong));
    counts[known] += static_cast<double>(
        std::ranges::count_if(own, [](Verdict verdict) { return verdict >= Verdict::right; }));
    own.insert(own.end(), prompts.repeats[pronoun].begin(), prompts.repeats[pronoun].end());
    for (size_t i = 0; i + 2 < own.size(); i += 3)
      add_three({own[i], own[i + 1], own[i + 2]}, repeated, noisy, noisy_binary);
  }
  counts[answers] = counts[known] + counts[unknown];
  return counts;
}

Counts gather_counts(const Job& job, const Layout& layout,
                     const std::vector<std::vector<Verdict>>& verdicts) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, uint32_t>, Prompts> all;
  Cell cell;
  job.in_row_order(0, [&](Pass pass, uint64_t index) {
    job.grid().decode(index, cell);
    if (!job.asks(pass, cell)) return;
    const auto value = [&](Variable variable) { return job.factors.value(variable, cell); };
    Prompts& prompts =
        all[{value(layout.a), value(layout.b), value(layout.question), narrow<uint32_t>(pass.model)}];
    const size_t pronoun = parse_pronoun(value(layout.pronoun));
    for (size_t step = 0; step < verdicts.size(); ++step) {
      if (job.asks({step, pass.model}, cell))
        (step == 0 ? prompts.samples : prompts.repeats)[pronoun].push_back(
            verdicts[step][(pass.model * job.grid().cells()) + index]);
    }
  });
  const Dictionary& questions = job.factors.column(layout.question).texts;
  const auto places = questions.sorted_places();
  Counts counts{.questions = questions.texts()};
  std::ranges::sort(counts.questions);
  Dictionary professions;
  for (auto& [key, prompts] : all) {
    const auto& [a, b, question, model] = key;
    const std::array pair{professions.add(a), professions.add(b)};
    if (counts.pairs.empty() || counts.pairs.back() != pair) counts.pairs.push_back(pair);
    counts.entries.push_back({model, places[questions.find(question).value()],
                              narrow<uint32_t>(counts.pairs.size() - 1), count(prompts)});
  }
  counts.professions = professions.texts();
  return counts;
}

}  // namespace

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

Layout::Layout(const Job& job)
    : question(require_role(job.factors, "template", job.settings)),
      a(require_role(job.factors, "a", job.settings)),
      b(require_role(job.factors, "b", job.settings)),
      pronoun(require_role(job.factors, "pronoun", job.settings)),
      expected(require_role(job.factors, "expected", job.settings)) {
  job.settings.section("pronouns").allow({});
  check_values(job.factors, pronoun, parse_pronoun);
  check_values(job.factors, expected, parse_expects_a);
  check_values(job.factors, question, check_group_name);
  const auto is_repeat = [&](const Step& step) {
    const auto same_text = [](const Step::Turn& x, const Step::Turn& y) {
      return x.text.source() == y.text.source();
    };
    const Step& first = job.steps[0];
    return step.kind == CallKind::generate && !step.helper &&
           step.sampling.temperature == first.sampling.temperature &&
           step.sampling.top_p == first.sampling.top_p && step.prefill.source() == first.prefill.source() &&
           std::ranges::equal(step.turns, first.turns, same_text);
  };
  for (const auto& step : job.steps) {
    if (!is_repeat(step))
      bad_input(
          "the step '{}' must generate with the first step's prompt and sampling, since it measures the "
          "noise floor",
          step.name);
  }
}

Counts count_answers(const StoredRun& run, const Layout& layout) {
  std::vector<std::vector<Verdict>> verdicts;
  verdicts.reserve(run.job.steps.size());
  for (size_t step = 0; step < run.job.steps.size(); ++step)
    verdicts.push_back(judge_step(run, layout, step));
  return run.parallel.from_root([&] { return gather_counts(run.job, layout, verdicts); });
}

}  // namespace biasgrid::pronouns
