#pragma once

#include <map>
#include <string>

#include "stats/model_frame.hpp"
#include "table/data.hpp"

namespace biasgrid {

// From a table to the numbers that a regression reads.

/// The columns that a formula reads.
WantedColumns columns_of(const Formula& formula);

/// `rows` have all values. As in R, `scale()` uses the rows before any were dropped, which are `every_row`.
/// `references` are levels by column. The data must outlive the frame.
ModelFrame make_frame(const Formula& formula, const Data& data, const Rows& every_row, const Rows& rows,
                      const std::map<std::string, std::string>& references);

}  // namespace biasgrid
