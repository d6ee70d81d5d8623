#include "mpi/collect_step.hpp"

#include "mpi/worker.hpp"

namespace biasgrid {

StepOutcome collect_step(const StepWork& work, const Ledger& ledger, Parallel& parallel) {
  // The transport goes first, since what it has in flight points into the worker.
  std::unique_ptr<Worker> worker;
  const auto transport = make_transport();
  worker = std::make_unique<Worker>(work, *transport, parallel);
  std::optional<Coordinator> coordinator;
  if (parallel.is_root()) coordinator.emplace(work, ledger, parallel);
  // A reply wakes a rank at once, but a message does not, so the root looks for them more often.
  const double longest_sleep = parallel.is_root() && parallel.size() > 1 ? 0.002 : 0.02;
  while (!worker->closed() || (coordinator && !coordinator->all_closed())) {
    worker->advance(longest_sleep);
    while (const auto letter = parallel.receive()) {
      const auto message = unpack<WorkMessage>(letter->bytes);
      if (message.is_from_worker()) {
        coordinator->handle(letter->sender, message);
      } else {
        worker->handle(message);
      }
    }
    if (coordinator) coordinator->watch();
  }
  return parallel.from_root([&] { return coordinator->finish(); });
}

}  // namespace biasgrid
