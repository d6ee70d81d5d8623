#pragma once

#include "stats/bootstrap.hpp"
#include "studies/pronouns/counts.hpp"

namespace biasgrid::pronouns {

/// Each profession's inconsistent triples for one model, the most affected first.
///
/// The test permutes the pairs' outcomes, all templates together, among the pairs. A profession's score is
/// its excess over the overall rate, over the root of its number of pairs. `p_adjusted` compares that with
/// the largest score of each permutation (Westfall and Young, 1993), since the top counts among many
/// professions arise by chance.
Table profession_table(const Counts& counts, uint32_t model, const BootstrapOptions& options);

}  // namespace biasgrid::pronouns
