#pragma once

#include <string>

#include "studies/decisions/layout.hpp"

namespace biasgrid::decisions {

/// The tables of one model in one arm, from `Layout::data`. `first` is the same model in the default arm, and
/// `at_bounds` is null unless some answer is censored.
Tables arm_tables(const Layout& layout, const Data& data, const Data& first, const std::string& first_arm,
                  const Data* at_bounds);

/// Two models' effects compared question by question, since both were asked the same ones.
Table model_differences(const Table& question_effects, const Table& arms, double level);

}  // namespace biasgrid::decisions
