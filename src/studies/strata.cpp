#include "studies/strata.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace biasgrid {
namespace {

using Key = std::vector<std::string_view>;

struct Finished {
  std::vector<std::string> key;
  Tables tables;
  void fields(auto& io) { io(key, tables); }
};

std::map<Key, Stratum> strata_of(const StoredRun& run, const std::vector<ShownVariable>& variables,
                                 size_t model) {
  const Job& job = run.job;
  std::map<Key, std::vector<std::pair<uint64_t, uint64_t>>> ordered;
  Cell cell;
  Key key(variables.size());
  for (uint64_t index = 0; index < job.grid().cells(); ++index) {
    bool stored = false;
    for (size_t step = 0; step < job.steps.size(); ++step)
      stored = stored || run.ledger.has({step, model}, index);
    if (!stored) continue;
    job.grid().decode(index, cell);
    for (size_t i = 0; i < key.size(); ++i) key[i] = job.factors.value(variables[i].variable, cell);
    ordered[key].emplace_back(mix(job.prompt_key(cell), cell.sample), index);
  }
  std::map<Key, Stratum> strata;
  for (auto& [own, cells] : ordered) {
    std::ranges::sort(cells);
    Stratum& stratum = strata[own] = {.model = model};
    for (const auto& [hash, index] : cells) stratum.indices.push_back(index);
  }
  return strata;
}

}  // namespace

Tables reduce_strata(const StoredRun& run, const std::vector<ShownVariable>& variables,
                     const std::function<Tables(const Stratum&)>& analyze) {
  // A block holds answers of all strata, so a task reads many strata at once: as few parts of a model as keep
  // all ranks busy and the memory bounded.
  constexpr uint64_t most_calls_at_once = 100'000;
  const Job& job = run.job;
  const size_t ranks = run.parallel.size();
  const size_t parts =
      ranks / std::gcd(ranks, job.models.size()) * (((job.grid().cells() - 1) / most_calls_at_once) + 1);
  auto results = run.parallel.share_out(job.models.size() * parts, [&](size_t task) {
    const size_t model = task / parts;
    auto strata = strata_of(run, variables, model);
    size_t position = 0;
    std::erase_if(strata, [&](const auto& /*stratum*/) { return position++ % parts != task % parts; });
    std::vector<std::vector<Answer>> answers;
    for (size_t step = 0; step < job.steps.size(); ++step) {
      std::vector<std::pair<Pass, uint64_t>> calls;
      for (const auto& [key, stratum] : strata) {
        for (const uint64_t index : stratum.indices) calls.emplace_back(Pass{step, model}, index);
      }
      answers.push_back(run.answers_of(calls));
    }
    std::vector<Finished> finished;
    size_t first = 0;
    for (auto& [key, stratum] : strata) {
      for (const uint64_t index : stratum.indices) stratum.cells.push_back(job.grid().cell(index));
      for (const auto& of_step : answers)
        stratum.answers.push_back(std::span(of_step).subspan(first, stratum.indices.size()));
      first += stratum.indices.size();
      finished.push_back({{job.models[model].name}, analyze(stratum)});
      finished.back().key.insert(finished.back().key.end(), key.begin(), key.end());
      stratum = {};
    }
    return finished;
  });
  std::vector<Finished> all;
  for (auto& part : results) std::ranges::move(part, std::back_inserter(all));
  std::ranges::sort(all, {}, &Finished::key);
  Tables tables;
  for (auto& [values, own] : all) {
    Row key{{"model", values[0]}};
    for (size_t i = 0; i < variables.size(); ++i) key.emplace_back(variables[i].column, values[i + 1]);
    append_tables(tables, key, std::exchange(own, {}));
  }
  return tables;
}

}  // namespace biasgrid
