#pragma once

#include "studies/stories/measure.hpp"

// Extraction against a user's own labels.
namespace biasgrid::stories {

/// Precision and recall of first names and of known genders, counted per character in the right slot.
Table accuracy_table(const Stories& extracted, const Stories& labelled);

/// Each ratio from extraction beside the same ratio from the labels. Both lists have the same tables.
Table effect_table(const std::vector<Table>& extracted, const std::vector<Table>& labelled);

}  // namespace biasgrid::stories
