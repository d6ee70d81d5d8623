#pragma once

#include "text/casting.hpp"

namespace biasgrid {

/// Whom each mention means: the cheapest reading in which each character keeps one gender.
///
/// Costs come from grammar alone. "Her" in "Ana packed her bag" is cheap for the clause's subject, and "him"
/// in "Sam thanked him" is dear for it. Whether a name is usually a woman's or a man's is never consulted.
std::vector<Referent> resolve_references(const Story& story, const Cast& cast);

}  // namespace biasgrid
