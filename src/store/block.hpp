#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "design/job.hpp"
#include "store/frame.hpp"

// The content of a journal block: answers of one pass from one endpoint.
namespace biasgrid {

struct Record {
  uint64_t cell = 0;
  Answer answer;
};

/// A block's index, matched to the cells of a job.
struct BlockIndex {
  /// Nothing if the job lacks this step or model.
  std::optional<Pass> pass;
  Origin origin;
  /// Nothing where the job lacks the cell.
  std::vector<std::optional<uint64_t>> cells;
  std::vector<Status> statuses;
};

std::string encode_block(const Job& job, Pass pass, const Origin& origin, std::span<const Record> records);
BlockIndex decode_index(const Job& job, const Frame& frame);
std::vector<Answer> decode_answers(const Frame& frame);

}  // namespace biasgrid
