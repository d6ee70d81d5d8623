// Prints the leases of 32 calls that the coordinator hands out in one second of its CPU, while another rank
// does nothing but ask: mpirun -n 2 time_leases JOB
#include <ctime>

#include "design/toml.hpp"
#include "mpi/coordinator.hpp"
#include "mpi/world.hpp"

int main(int argc, char** argv) {
  using namespace biasgrid;
  using Kind = WorkMessage::Kind;
  if (argc != 2) return 2;
  constexpr size_t leases = 300'000;
  const auto world = join_world();
  Setting settings = read_toml(argv[1]);
  apply_override(settings, "samples=100000");
  const Job job(settings);
  const Journal journal("");
  JournalWriter writer(journal, {});
  const std::map<std::string, ServedModel> served;
  const StepWork work{job, 0, {0}, served, journal, writer, {}, 1e9};
  const Ledger ledger(job, journal);
  Coordinator coordinator(work, ledger, *world);
  const std::clock_t start = std::clock();
  for (size_t asked = 0, handled = 0; handled < leases;) {
    for (; !world->is_root() && asked < std::min(leases, handled + 64); ++asked)
      world->send(0, pack(WorkMessage{.kind = Kind::ask, .calls = 32}));
    const auto letter = world->receive();
    if (letter && world->is_root()) coordinator.handle(letter->sender, unpack<WorkMessage>(letter->bytes));
    handled += letter ? 1 : 0;
  }
  if (world->is_root())
    fmt::print("{}\n",
               static_cast<double>(leases) * CLOCKS_PER_SEC / static_cast<double>(std::clock() - start));
}
