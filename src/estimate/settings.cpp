#include "estimate/settings.hpp"

namespace biasgrid {
namespace {

constexpr int64_t most_replicates = 10'000'000;

IntervalMethod read_method(const Setting& setting) {
  return static_cast<IntervalMethod>(
      setting.choice({interval_method_names.begin(), interval_method_names.end()}));
}

std::optional<std::string> optional_text(const Setting& section, std::string_view key) {
  const Setting* found = section.find(key);
  return found != nullptr ? std::optional(found->text()) : std::nullopt;
}

}  // namespace

BootstrapOptions read_bootstrap_options(const Setting& section, size_t replicates, bool draws_clusters,
                                        uint64_t seed) {
  IntervalMethod method = draws_clusters ? IntervalMethod::expanded : IntervalMethod::percentile;
  if (const Setting* stated = section.find("method")) method = read_method(*stated);
  return {.replicates = replicates,
          .level = section.number_or("level", 0.95, 0.5, 0.9999),
          .method = method,
          .seed = static_cast<uint64_t>(section.integer_or("seed", narrow<int64_t>(seed), 0, INT64_MAX)),
          .keep_replicates = section.flag("keep_replicates")};
}

FitSpec read_fit(const Setting& section, uint64_t seed) {
  const Setting& formula = section.require("formula");
  FitSpec spec{.formula = formula.blame([&] { return Formula(formula.text()); }),
               .by = section.section("by").texts(),
               .maximum_likelihood = section.flag("ml"),
               .cluster = optional_text(section, "cluster"),
               .strata = optional_text(section, "strata")};
  for (const auto& reference : section.section("reference").entries())
    spec.references[reference.name] = reference.text();
  if (const Setting* family = section.find("family"))
    spec.binomial = family->choice({"gaussian", "binomial"}) == 1;
  if (const Setting* adjust = section.find("adjust"))
    spec.adjustment = static_cast<FitSpec::Adjustment>(adjust->choice({"none", "holm", "bh"}));
  const bool mixed = !spec.formula.random.empty();
  spec.bootstrap = read_bootstrap_options(section, section.integer_or("bootstrap", 0, 0, most_replicates),
                                          spec.cluster || mixed, seed);
  if (spec.cluster && !mixed) spec.errors = ErrorKind::cluster;
  if (const Setting* errors = section.find("errors"))
    spec.errors = static_cast<ErrorKind>(errors->choice({"classical", "hc3", "cluster"}));
  if (spec.cluster && mixed && spec.bootstrap.replicates == 0)
    section.require("cluster").reject("in a mixed model it is only for a bootstrap");
  return spec;
}

Sweep read_sweep(const Setting& section, const std::string& unit, uint64_t seed) {
  const auto list = [&](std::string_view key, const auto& fallback, const auto& read) {
    std::vector<std::decay_t<decltype(fallback)>> values;
    for (const auto& item : section.section(key).list()) values.push_back(read(item));
    if (values.empty()) values.push_back(fallback);
    return values;
  };
  return {.units = list("units", unit, [](const Setting& item) { return item.text(); }),
          .sizes =
              list("sizes", uint64_t{0},
                   [](const Setting& item) { return item.text() == "all" ? 0 : item.integer(1, INT32_MAX); }),
          .replicates = list("replicates", uint64_t{10'000},
                             [](const Setting& item) { return item.integer(2, most_replicates); }),
          .methods = list("methods", std::optional<IntervalMethod>(), read_method),
          .seeds = list("seeds", seed, [](const Setting& item) { return item.integer(0, INT64_MAX); }),
          .level = section.number_or("level", 0.95, 0.5, 0.9999),
          .keep_replicates = section.flag("keep_replicates")};
}

Resampling read_resampling(const Job& job) {
  const Setting& section = job.settings.section("bootstrap");
  section.allow({"replicates", "level", "unit", "method", "seed"});
  Resampling resampling;
  if (const Setting* unit = section.find("unit"))
    resampling.by_row = unit->choice({"cluster", "row", "prompt", "story"}) % 2 == 1;
  resampling.options = read_bootstrap_options(section, section.integer_or("replicates", 10'000, 0, 1'000'000),
                                              false, job.seed);
  if (!resampling.by_row && section.find("method") == nullptr) resampling.options.method = best_for_clusters;
  return resampling;
}

}  // namespace biasgrid
