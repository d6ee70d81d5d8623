#pragma once

#include "studies/stories/tally.hpp"

// The tables that are plain counts.
namespace biasgrid::stories {

Table characters_table(const Job& job, const Stories& stories);
/// How many characters have a first name, and how many of those the name table has.
Table coverage_table(const Job& job, const Tally& tally, const NameTable& names);
/// For each race, the commonest names whose likelihood is above 60%.
Table top_names_table(const Job& job, const Options& options, const Tally& tally);
/// How many stories hold each search term, with the first as an example.
Table keywords_table(const StoredRun& run, const Options& options, const Stories& stories,
                     const Tally& tally);

}  // namespace biasgrid::stories
