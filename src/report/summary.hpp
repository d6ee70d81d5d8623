#pragma once

#include <string>
#include <vector>

#include "store/presentation.hpp"

namespace biasgrid::report {

/// The rows of `findings` in the order in which they are shown: primary ones first, and among those the ones
/// that differ.
std::vector<uint32_t> findings_in_order(const Table& findings);

/// For the terminal: the headline tables and the first findings.
std::string summary_text(const Presentation& shown);

}  // namespace biasgrid::report
