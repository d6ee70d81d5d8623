#include "mpi/collect_step.hpp"

#include "mpi/worker.hpp"

namespace biasgrid {

StepOutcome collect_step(const StepWork& work, const Ledger& ledger, bool retry_failed, Parallel& parallel) {
  const auto transport = make_grpc_transport();
  Worker worker(work, *transport, parallel);
  std::optional<Coordinator> coordinator;
  if (parallel.is_root()) coordinator.emplace(work, ledger, retry_failed, parallel);
  // A reply wakes a rank at once, but a message does not, so the root looks for them more often.
  const double longest_sleep = parallel.is_root() && parallel.size() > 1 ? 0.002 : 0.02;
  while (!worker.closed() || (coordinator && !coordinator->all_finished())) {
    worker.advance(longest_sleep);
    while (const auto letter = parallel.receive()) {
      const auto message = unpack<WorkMessage>(letter->bytes);
      if (message.is_from_worker()) {
        coordinator->handle(letter->sender, message);
      } else {
        worker.handle(message);
      }
    }
    if (coordinator) coordinator->show_progress();
  }
  return parallel.from_root([&] { return coordinator->finish(); });
}

}  // namespace biasgrid
