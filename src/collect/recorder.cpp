#include "collect/recorder.hpp"

#include "base/clock.hpp"

namespace biasgrid {
namespace {

constexpr size_t block_records = 1024;
constexpr size_t block_bytes = size_t{256} << 10;
constexpr double write_interval = 0.1;
constexpr double sync_interval = 1;

}  // namespace

Recorder::Recorder(const Job& job, size_t step, JournalWriter& writer)
    : job_(job), step_(step), writer_(writer) {}

void Recorder::add(size_t model, const Origin& origin, std::vector<Record> records) {
  Pending& pending = pending_[{model, origin.endpoint + origin.snapshot}];
  if (pending.records.empty()) pending = {.model = model, .origin = origin, .since = now()};
  for (auto& record : records) {
    has_success_ = has_success_ || record.answer.status != Status::failed;
    urgent_ = !has_success_;
    pending.bytes += record.answer.text.size() + (sizeof(float) * record.answer.embedding.size());
    pending.records.push_back(std::move(record));
  }
  if (pending.records.size() >= block_records || pending.bytes >= block_bytes) write(pending);
}

void Recorder::write(Pending& pending) {
  writer_.append(encode_block(job_, {step_, pending.model}, pending.origin, pending.records));
  written_.resize(job_.models.size());
  Synced& counts = written_[pending.model];
  counts.stored += pending.records.size();
  if (!pending.origin.snapshot.empty()) counts.snapshot = pending.origin.snapshot;
  for (const auto& record : pending.records) {
    if (record.answer.status != Status::failed) continue;
    ++counts.failed;
    counts.error = record.answer.error;
  }
  pending.records.clear();
}

std::vector<Synced> Recorder::save(bool everything) {
  const double time = now();
  everything = everything || std::exchange(urgent_, false);
  for (auto& [key, pending] : pending_) {
    if (!pending.records.empty() && (everything || time - pending.since >= write_interval)) write(pending);
  }
  if (written_.empty() || (!everything && time - last_sync_ < sync_interval)) return {};
  writer_.sync();
  last_sync_ = time;
  return std::exchange(written_, {});
}

}  // namespace biasgrid
