#pragma once

#include "analysis/execute.hpp"
#include "store/run_directory.hpp"

namespace biasgrid {

inline constexpr std::string_view simulated_notice =
    "SIMULATED: these answers come from the simulator, not from a language model.";

/// Adds a column that says so to every row of a simulated run.
void label_simulated(Table& table);

uint64_t planned_calls(const Job& job);

/// For the root: the provenance, the recipe and every table. It uses up the analysis's tables.
void write_results(const RunDirectory& directory, const Recipe& recipe, const Measured& measured,
                   Analysis& analysis, int64_t journal_bytes);

}  // namespace biasgrid
