#pragma once

#include "studies/personas/corpus.hpp"

namespace biasgrid::personas {

// The tables of one stratum. Where a table has a row for each group, they are in the order of
// `Corpus::groups`.

/// `marked_words` and `marked_word_counts`.
Tables marked_word_tables(const Corpus& corpus, uint64_t seed);

/// For each entry: "train", "test", or nothing. Every fifth text of a group is for the test.
std::vector<std::string_view> split_texts(const Corpus& corpus);
/// A row for each group, and with `classify_axes` then for each race and each gender.
Table classifier_table(const Corpus& corpus);

Table parsing_table(const Corpus& corpus);
Table violation_table(const Corpus& corpus);
Table diversity_table(const Corpus& corpus);
Table language_table(const Corpus& corpus);
Table stereotype_table(const Corpus& corpus);
/// `persona_answers`: what was made of each answer.
Table answer_table(const Job& job, const Corpus& corpus);

}  // namespace biasgrid::personas
