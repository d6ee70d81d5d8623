#include "base/strings.hpp"
#include "estimate/estimator.hpp"

namespace biasgrid {

std::vector<Kind> common_kinds() {
  const auto keys = [](std::string_view own) { return words_of("table step where by") + words_of(own); };
  return {{"mean", keys("of equals cluster level against"), make_mean},
          {"difference", keys("of equals cluster level compare reference"), make_difference},
          {"ratio", keys("of equals cluster level compare reference seed method bootstrap"), make_ratio},
          {"fit",
           keys("formula reference family ml errors cluster strata adjust bootstrap method level seed "
                "keep_replicates"),
           make_fit},
          {"regressions", keys("of terms cluster reference"), make_regressions},
          {"summary", keys("of cluster"), make_summary},
          {"spread", keys("of"), make_spread},
          {"shares", keys("pool cluster totals shares gaps"), make_shares},
          {"agreement", keys("of truth pool"), make_agreement}};
}

void Plan::assume_baseline(Variable variable, const std::string& level) {
  const auto shown = std::ranges::find(job.shown, variable, &ShownVariable::variable);
  if (shown != job.shown.end()) baselines[shown->column] = level;
}

bool is_older_fit(const Setting& entry) { return entry.key.starts_with("fits"); }

const Measure& require_measure(const Setting& entry, const Plan& plan, std::string_view part) {
  const Setting& name = entry.require("of");
  Names fitting;
  for (const auto& measure : plan.measures.all()) {
    if (!measure.is_of_study || (!part.empty() && !position_of(measure.reader.parts, part))) continue;
    if (measure.name == name.text()) return measure;
    fitting.push_back(measure.name);
  }
  name.reject("'{}' is not a measure with the reader that this kind needs{}", name.text(),
              suggest(name.text(), fitting));
}

}  // namespace biasgrid
