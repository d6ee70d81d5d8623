#include "estimate/adjust.hpp"

#include <map>

#include "stats/distributions.hpp"

namespace biasgrid {

void adjust_within_models(const std::vector<Table*>& tables, const std::string& from, const std::string& to) {
  struct Family {
    std::vector<double> p_values;
    std::vector<double*> targets;
  };
  std::map<std::string, Family> families;
  for (Table* table : tables) {
    const Column* models = table->find("model");
    const Column* terms = table->find("term");
    for (size_t row = 0; row < table->rows(); ++row) {
      const bool is_intercept = terms != nullptr && terms->format(row) == "(Intercept)";
      Family& family = families[models != nullptr ? models->format(row) : ""];
      family.p_values.push_back(is_intercept ? missing : (*table)[from].numbers[row]);
      family.targets.push_back(&(*table)[to].numbers[row]);
    }
  }
  for (const auto& [model, family] : families) {
    const auto adjusted = holm(family.p_values);
    for (size_t i = 0; i < adjusted.size(); ++i) *family.targets[i] = adjusted[i];
  }
}

}  // namespace biasgrid
