#include "base/parallel.hpp"

namespace biasgrid {
namespace {

struct Outcome {
  ExitStatus status = ExitStatus::done;
  std::string message;
  void fields(auto& io) { io(status, message); }
};

}  // namespace

void Parallel::together(const std::function<void()>& work) {
  Outcome outcome;
  try {
    work();
  } catch (const std::exception& error) {
    outcome = {status_of(error), error.what()};
  }
  for (const auto& bytes : gather(pack(outcome))) {
    if (outcome.status == ExitStatus::done) outcome = unpack<Outcome>(bytes);
  }
  std::string first = pack(outcome);
  broadcast(first);
  outcome = unpack<Outcome>(first);
  if (outcome.status != ExitStatus::done) throw SharedError(outcome.status, outcome.message);
}

std::optional<Parallel::Letter> Serial::receive() {
  if (letters_.empty()) return std::nullopt;
  Letter letter = std::move(letters_.front());
  letters_.pop_front();
  return letter;
}

}  // namespace biasgrid
