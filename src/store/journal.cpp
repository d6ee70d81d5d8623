#include "store/journal.hpp"

#include <fcntl.h>

#include <algorithm>
#include <numeric>

#include "base/strings.hpp"

namespace biasgrid {

fs::path Journal::path_of(JournalFile file) const {
  return folder_ / fmt::format("attempt-{:04}-rank-{:04}.bgj", file.attempt, file.rank);
}

std::vector<JournalFile> Journal::files() const {
  std::vector<JournalFile> found;
  if (!exists(folder_)) return found;
  for (const auto& entry : fs::directory_iterator(folder_)) {
    const auto parts = split(entry.path().stem().string(), '-');
    if (parts.size() != 4) continue;
    const auto number = [](const std::string& text) {
      return static_cast<uint32_t>(std::clamp(parse_number(text).value_or(0), 0.0, 1e9));
    };
    const JournalFile file{number(parts[1]), number(parts[3])};
    if (path_of(file).filename() == entry.path().filename()) found.push_back(file);
  }
  std::ranges::sort(found);
  return found;
}

int64_t Journal::bytes() const {
  int64_t total = 0;
  for (const JournalFile file : files()) total += narrow<int64_t>(file_size(path_of(file)));
  return total;
}

uint32_t Journal::start_attempt() const {
  const auto existing = files();
  const uint32_t attempt = existing.empty() ? 1 : existing.back().attempt + 1;
  make_folder(folder_);
  File(path_of({attempt, 0}), O_WRONLY | O_CREAT | O_EXCL).sync();
  sync_folder(folder_.parent_path());
  return attempt;
}

std::vector<Answer> Journal::read(std::span<const Location> locations) const {
  std::vector<size_t> order(locations.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_sorted(locations))
    std::ranges::sort(order, {}, [&](size_t i) { return locations[i]; });
  std::vector<Answer> answers(locations.size());
  std::vector<Answer> block;
  const Location* loaded = nullptr;
  for (size_t place = 0; place < order.size(); ++place) {
    const size_t i = order[place];
    const Location& location = locations[i];
    if (loaded == nullptr || loaded->file != location.file || loaded->offset != location.offset) {
      block = decode_answers(read_frame(path_of(location.file), location.offset));
      loaded = &location;
    }
    if (place + 1 < order.size() && locations[order[place + 1]] == location) {
      answers[i] = block.at(location.record);
    } else {
      answers[i] = std::move(block.at(location.record));
    }
  }
  return answers;
}

void JournalWriter::append(std::string_view block) {
  if (!file_) {
    file_ = std::make_unique<File>(journal_.path_of(id_), O_WRONLY | O_CREAT | O_APPEND);
    sync_folder(journal_.folder());
  }
  file_->append(block);
}

void JournalWriter::sync() {
  if (file_) file_->sync();
}

}  // namespace biasgrid
